import numpy as np
import pytest
from sklearn.linear_model import LassoCV

from genopath.solvers.lasso.losses import Loss
from genopath.stats.stability.subsamples import tuning_folds
from genopath.stats.stability.tuning import RUNG, STRIDE, calibrated_alphas, published_alphas
from tests.solvers.lasso.reference import Problem


@pytest.mark.parametrize("seed", range(4))
def test_published_alpha_is_scikit_learns_on_the_same_folds(seed):
    problem = Problem.random(seed, Loss.SQUARED, 300, 200)
    problem.rows, training = tuning_folds(problem.regression.rows, 7)
    inside = [np.isin(problem.rows, fold) for fold in training]

    (alpha,) = published_alphas(problem.regression, 7, problem.y[None])

    peer = LassoCV(
        alphas=alpha * RUNG ** (STRIDE * np.arange(-8, 4)),
        cv=[(np.flatnonzero(fold), np.flatnonzero(~fold)) for fold in inside],
        tol=1e-8,
        max_iter=10**5,
    ).fit(problem.x, problem.y[problem.rows])
    assert alpha == pytest.approx(peer.alpha_)


def test_calibrated_alphas_let_noise_select_a_handful_and_go_lower_for_a_dense_signal():
    problem, rng = Problem.random(0, Loss.SQUARED, 1000, 1000), np.random.default_rng(0)
    dense = rng.normal(size=30) @ problem.regression.features.values[::34]
    outputs = np.array([rng.normal(size=1000), dense / dense.std() + rng.normal(0, 0.3, 1000)])

    _, (alphas, null_alphas) = calibrated_alphas(
        problem.regression, 1, outputs, rng.normal(size=(64, 1000)), 8
    )

    assert alphas[0] == pytest.approx(2.9 / np.sqrt(500), rel=0.12)
    assert alphas[1] < alphas[0] / 2
    assert alphas[1] < null_alphas[1] <= null_alphas[0] == alphas[0]


def test_a_sparse_signal_keeps_the_null_ceiling_and_scales_by_its_noise_under_any_seed():
    problem, rng = Problem.random(0, Loss.SQUARED, 1000, 600), np.random.default_rng(0)
    signal = problem.regression.features.values[5].astype(float)
    output = 0.8 * signal / signal.std() + rng.normal(0, 0.6, 600)
    outputs = np.array([output, rng.normal(size=600)])

    for seed in range(3):
        nulls = np.random.default_rng(seed).normal(size=(64, 600))
        _, (alphas, null_alphas) = calibrated_alphas(problem.regression, seed, outputs, nulls, 16)
        assert null_alphas[0] == pytest.approx(null_alphas[1], rel=0.005)
        assert alphas[0] / null_alphas[0] == pytest.approx(0.63, abs=0.04)
