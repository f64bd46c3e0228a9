from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso, LogisticRegression

from genopath import mapped
from genopath.solvers.lasso.features import Features, Groups
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.products import TILE
from genopath.solvers.lasso.regression import Regression
from tests.solvers.lasso.reference import STEP, Problem, correlated_codes
from tests.test_mapped import resident_bytes

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)
seeds = st.integers(0, 10**6)
kinds = st.sampled_from(["calls", "dosages", "floats"])
all_losses = st.sampled_from(list(Loss))


@seeded
@given(seeds, kinds, st.integers(1, 600), st.integers(30, 700), st.floats(0.04, 0.4), st.booleans())
def test_lasso_agrees_with_scikit_learn(seed, kind, features, samples, alpha, own_screen):
    problem = Problem.random(seed, Loss.SQUARED, features, samples, covariates=seed % 3, kind=kind)
    terms = np.c_[np.ones(samples), problem.regression.covariates.T][problem.rows]
    x, y = (v - terms @ np.linalg.lstsq(terms, v)[0] for v in (problem.x, problem.y[problem.rows]))
    peer = Lasso(alpha, fit_intercept=False, tol=1e-12, max_iter=10**6).fit(x, y)

    solution, eta = problem.solve(alpha, own_screen)

    residual = y - x @ peer.coef_
    assert problem.loss(eta) + alpha * np.abs(solution.coefficients).sum() == pytest.approx(
        np.mean(residual**2) / 2 + alpha * np.abs(peer.coef_).sum(), abs=1e-9
    )
    tied_or_selected = np.flatnonzero(np.abs(residual @ x) / len(y) > alpha * (1 - 1e-6))
    assert set(np.flatnonzero(np.abs(peer.coef_) > 1e-9)) <= set(solution.features)
    assert set(solution.features) == set(tied_or_selected)


@settings(seeded, max_examples=8)
@given(seeds, st.sampled_from([Loss.LOGISTIC, Loss.MULTINOMIAL]), kinds, st.floats(0.04, 0.12))
def test_class_losses_agree_with_scikit_learn(seed, loss, kind, alpha):
    problem = Problem.random(seed, loss, 30, 120, kind=kind)
    peer = LogisticRegression(
        C=1 / (alpha * 60), l1_ratio=1, solver="saga", tol=1e-9, max_iter=10**5, random_state=0
    ).fit(problem.x, problem.y[problem.rows])

    solution, eta = problem.solve(alpha)

    peer_loss = problem.loss(peer.coef_ @ problem.x.T + peer.intercept_[:, None])
    assert problem.loss(eta) + alpha * np.abs(solution.coefficients).sum() == pytest.approx(
        peer_loss + alpha * np.abs(peer.coef_).sum(), abs=1e-6
    )
    assert set(np.flatnonzero(np.abs(peer.coef_).max(axis=0) > 1e-6)) <= set(solution.features)


def overlapping_sets(rng, features):
    return [np.arange(j, min(j + rng.integers(4, 12), features)) for j in range(0, features, 4)]


@settings(seeded, max_examples=60)
@given(seeds, all_losses, kinds, st.booleans(), st.floats(0.03, 0.3), st.booleans())
def test_every_fit_closes_the_duality_gap(seed, loss, kind, grouped, alpha, own_screen):
    """η is optimal if no gradient exceeds alpha and the penalty equals ⟨residual, η⟩/n."""
    rng = np.random.default_rng(seed)
    features = rng.choice([40, 700, 9000])
    sets = overlapping_sets(rng, features) if grouped else None
    problem = Problem.random(seed, loss, features, 160, covariates=2, kind=kind, sets=sets)

    solution, eta = problem.solve(alpha, own_screen)

    residuals, sizes = problem.residuals(eta), np.diff(problem.regression.features.groups.starts)
    penalty, first = 0.0, 0
    while first < len(solution.features):
        size = sizes[solution.features[first] // (4 if grouped else 1)]
        penalty += alpha * np.sqrt(size) * np.linalg.norm(solution.coefficients[first:][:size])
        first += size
    assert problem.pressures(eta).max() <= alpha * (1 + 1e-7)
    assert np.abs(residuals @ problem.regression.covariates.T[problem.rows]).max() < 1e-6
    assert np.sum(residuals * eta) / eta.shape[1] == pytest.approx(penalty, abs=1e-7)
    assert solution.violations[0] <= 1e-9


def selections(regression, outputs, alphas, subsets):
    chosen = {}
    for output_of, subset_of, solution in regression.fit(outputs, alphas, subsets):
        features = np.split(solution.features, solution.starts[1:-1])
        chosen.update(zip(zip(output_of, subset_of, strict=True), map(set, features), strict=True))
    return chosen


def test_selections_depend_on_neither_the_batch_nor_the_threads():
    rng = np.random.default_rng(0)
    features = Features(correlated_codes(rng, 3000, 90), Groups.singletons(3000), STEP)
    outputs, alphas = rng.normal(size=(100, 90)), rng.uniform(0.2, 0.4, 100)
    subsets = [np.sort(rng.permutation(90)[:45]) for _ in range(3)]
    one, two = (Regression(features, np.arange(90), np.empty((0, 90)), threads=t) for t in (1, 2))

    together = selections(one, outputs, alphas, subsets)
    few = selections(two, outputs[:7], alphas[:7], subsets)

    assert len(together) == 300
    assert sum(map(len, few.values())) > 100
    assert few == {key: together[key] for key in few}


@pytest.mark.parametrize("outputs", [7, 130])
@pytest.mark.parametrize("alpha", [0.24, 0.3, 0.36])
def test_no_fit_of_a_batch_leaves_out_a_feature_that_it_needs(outputs, alpha):
    """Most features are proven zero unseen here, from a sphere around a coarse residual."""
    rng = np.random.default_rng(1)
    problem = Problem.random(1, Loss.SQUARED, 20_000, 240)
    regression, y = problem.regression, rng.normal(size=(outputs, 240))
    y[::3] += 0.6 * problem.y
    subsets = [np.sort(rng.permutation(240)[:120]) for _ in range(max(70 // outputs, 1))]
    standardised = replace(problem, rows=np.arange(240)).x

    for output_of, subset_of, solution in regression.fit(y, np.full(outputs, alpha), subsets):
        for f, (output, subset) in enumerate(zip(output_of, subset_of, strict=True)):
            x, own = standardised[subsets[subset]], slice(*solution.starts[f : f + 2])
            residual = (
                y[output, subsets[subset]]
                - x[:, solution.features[own]] @ solution.coefficients[own]
            )
            pressures = np.abs((residual - residual.mean()) @ x) / 120 / alpha
            assert pressures.max() < 1 + 1e-7
            assert set(np.flatnonzero(pressures > 1 - 1e-6)) == set(solution.features[own])


@pytest.mark.parametrize("loss", [Loss.SQUARED, Loss.LOGISTIC])
@pytest.mark.parametrize("kind", ["dosages", "floats"])
@pytest.mark.parametrize("samples", [2 * TILE, 2 * TILE + 2])
def test_a_dense_fit_is_optimal_on_one_tile_of_samples_and_on_more(loss, kind, samples):
    problem = Problem.random(4, loss, 150, samples, covariates=12, kind=kind)
    solution, eta = problem.solve(0.002)
    assert len(solution.features) > 80
    np.testing.assert_allclose(problem.pressures(eta)[0, solution.features], 0.002, rtol=1e-7)
    assert problem.pressures(eta).max() <= 0.002 * (1 + 1e-7)


def test_features_that_tie_are_all_selected_and_constant_ones_never():
    problem = Problem.random(1, Loss.SQUARED, 20, 100)
    values = problem.regression.features.values
    values[1], values[2], values[3] = values[0], 2 * STEP - values[0], STEP
    problem.y = values[0] / values[0].std()

    assert set(problem.solve(0.3)[0].features) == {0, 1, 2}


@pytest.mark.parametrize("loss", [Loss.LOGISTIC, Loss.MULTINOMIAL])
@pytest.mark.parametrize("marked", [5, 100])
def test_a_covariate_that_separates_the_classes_is_no_obstacle(loss, marked):
    problem = Problem.random(2, loss, 50, 100, covariates=2)
    problem.regression.covariates[0] = 0
    problem.regression.covariates[0, np.flatnonzero(problem.y == 1)[:marked]] = 1

    _, eta = problem.solve(0.05)

    assert problem.pressures(eta).max() <= 0.05 * (1 + 1e-7)


@pytest.mark.parametrize("loss", [Loss.LOGISTIC, Loss.MULTINOMIAL])
def test_a_fit_selects_the_same_after_outputs_that_are_like_it_or_not(loss):
    """It may set out from the η and the Hessian of another fit, whose classes may separate."""
    problem, rng = Problem.random(2, loss, 200, 400, covariates=6), np.random.default_rng(0)
    regression, (first, second, *_) = problem.regression, problem.regression.covariates
    noisy = [*(first + rng.normal(size=(5, 400))), first, -first, second + rng.normal(size=400)]
    cuts = [0.8] if loss == Loss.LOGISTIC else [-0.5, 0.5]
    outputs, alphas = 1.0 * np.digitize([*noisy, *noisy[::-1]], cuts), np.full(16, 0.05)

    together = selections(regression, outputs, alphas, [problem.rows])

    assert sum(map(len, together.values())) > 20
    for o, output in enumerate(outputs):
        assert together[o, 0] == selections(regression, output[None], alphas, [problem.rows])[0, 0]


def test_a_rare_class_with_an_outlying_covariate_is_fitted():
    problem = Problem.random(5, Loss.LOGISTIC, 200, 2000, covariates=20)
    covariates = problem.regression.covariates
    covariates[0] = np.exp(2 * covariates[0])
    problem.y = 1.0 * (np.log(covariates[0]) + covariates[1] + 2 * problem.y > 6)

    solution, eta = problem.solve(0.002)

    assert 0.01 < problem.y.mean() < 0.05
    assert len(solution.features) > 0
    assert problem.pressures(eta).max() <= 0.002 * (1 + 1e-7)
    assert np.abs(problem.residuals(eta) @ covariates.T[problem.rows]).max() < 1e-6


@pytest.mark.skipif(not Path("/proc/self/smaps").exists(), reason="needs Linux's /proc")
def test_fits_on_a_mapped_matrix_hold_few_of_its_pages_and_select_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(mapped, "RESIDENT", 2 * mapped.HUGE_PAGE)
    rng, path = np.random.default_rng(0), tmp_path / "codes.npy"
    codes = rng.integers(2 * STEP, size=(20_000, 4000), dtype=np.uint8)
    np.save(path, codes)
    outputs, subsets = rng.normal(size=(2, 4000)), [np.arange(0, 4000, 2)]
    in_memory, on_disk = (
        Regression(Features(values, Groups.singletons(20_000)), np.arange(4000), outputs[:0])
        for values in (codes, np.load(path, mmap_mode="r"))
    )

    expected = selections(in_memory, outputs, np.full(2, 0.08), subsets)

    assert all(expected.values())
    assert selections(on_disk, outputs, np.full(2, 0.08), subsets) == expected
    assert 0 < resident_bytes(path) < codes.nbytes / 2


def test_case_control_fits_converge_where_the_loss_is_a_long_sum():
    """The last steps gain less than the rounding error of the loss of 30,000 samples."""
    rng, everyone = np.random.default_rng(0), np.arange(30_000)
    features = Features(correlated_codes(rng, 30, 30_000), Groups.singletons(30), STEP)
    regression = Regression(features, everyone, np.empty((0, 30_000)), Loss.LOGISTIC)
    outputs = 1.0 * (rng.random((30, 30_000)) < 0.3)

    ((*_, solution),) = regression.fit(outputs, np.full(30, 0.005), [everyone])

    assert solution.blocks.sum() > 20
    assert solution.violations.max() <= 1e-9
