import numpy as np
import pytest
from sklearn.linear_model import LassoCV

from genopath.solvers.losses import Loss
from genopath.stats.stability.subsamples import tuning_folds
from genopath.stats.stability.tuning import RUNG, STRIDE, Tuner
from tests.solvers.reference import Problem


@pytest.mark.parametrize("seed", range(4))
def test_published_alpha_is_scikit_learns_on_the_same_folds(seed):
    problem = Problem.random(seed, Loss.SQUARED, 300, 200)
    problem.rows, training = tuning_folds(problem.regression.rows, 7)
    inside = [np.isin(problem.rows, fold) for fold in training]

    (alpha,) = Tuner(problem.regression, 7).published(problem.y[None])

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

    alphas, null_alphas = Tuner(problem.regression, 1).calibrated(
        outputs, rng.normal(size=(64, 1000))
    )

    assert alphas[0] == pytest.approx(2.9 / np.sqrt(500), rel=0.12)
    assert alphas[1] < alphas[0] / 2
    assert alphas[1] < null_alphas[1] <= null_alphas[0] == alphas[0]
