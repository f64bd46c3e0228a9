from itertools import islice

import numpy as np
import pytest
from sklearn.linear_model import MultiTaskLasso

from genopath.solvers.gsmurfs import Gradient, GramSolver, Penalty, entry_levels, row_norms
from tests.roi.reference import (
    Dense,
    all_weights,
    linked_calls,
    objective,
    planted_rois,
    reweighted,
    solve_from,
    standardise,
)

SHAPES = [Penalty(0.0, 1.0), Penalty(0.3, 1.0), Penalty(2.0, 1.0), Penalty(1.0, 0.0)]


def problem(n_samples=80, n_snps=60, seed=0):
    """Groups of uneven size, whose members are not side by side."""
    rng = np.random.default_rng(seed)
    groups = np.sort(rng.integers(n_snps // 5, size=n_snps))
    x = standardise(linked_calls(rng, n_samples, groups))
    order = rng.permutation(n_snps)
    return x[:, order], planted_rois(rng, x[:, ::20], 5, 0.4), groups[order]


def solve(x, y, groups, shape, strength, tolerance=1e-6):
    levels = entry_levels(row_norms(x.T @ np.nan_to_num(y)), groups, shape)
    penalty = shape.times(strength * levels.max())
    return penalty, solve_from(x, y, groups, penalty, tolerance)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(80, 60), (30, 130)])
@pytest.mark.parametrize("strength", [0.7, 0.15])
def test_reaches_the_objective_of_the_papers_iteration(shape, size, strength):
    x, y, groups = problem(*size)
    penalty, fit = solve(x, y, groups, shape, strength)
    reference = next(islice(reweighted(x.T @ x, x.T @ y, groups, penalty), 1500, None))
    ours = objective(x, y, all_weights(fit, x.shape[1]), groups, penalty)
    assert ours == pytest.approx(objective(x, y, reference, groups, penalty), rel=1e-6)
    assert ours == pytest.approx(fit.objective, rel=1e-12)


@pytest.mark.parametrize("strength", [0.8, 0.3, 0.05])
def test_matches_multitask_lasso_and_its_zeros_without_the_group_term(strength):
    x, y, groups = problem()
    penalty, fit = solve(x, y, groups, Penalty(0.0, 1.0), strength, tolerance=1e-12)
    lasso = MultiTaskLasso(penalty.feature / (2 * len(x)), fit_intercept=False, tol=1e-13)
    expected = lasso.set_params(max_iter=100_000).fit(x, y).coef_.T
    np.testing.assert_allclose(all_weights(fit, x.shape[1]), expected, atol=1e-7)
    assert sorted(fit.features) == list(np.flatnonzero(expected.any(axis=1)))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_gap_bounds_the_distance_to_the_optimum(shape):
    x, y, groups = problem(40, 400)
    _, rough = solve(x, y, groups, shape, 0.1, tolerance=0.05)
    _, exact = solve(x, y, groups, shape, 0.1, tolerance=1e-11)
    assert 0 < rough.objective - exact.objective <= rough.gap <= 0.05 * rough.objective


@pytest.mark.parametrize("shape", SHAPES)
def test_the_first_feature_enters_at_the_largest_level(shape):
    x, y, groups = problem()
    assert len(solve(x, y, groups, shape, 1.0001)[1].features) == 0
    assert len(solve(x, y, groups, shape, 0.99)[1].features) > 0


def test_a_groups_level_solves_its_threshold_equation():
    norms = np.array([5.0, 4.0, 1.0])
    level = entry_levels(norms, np.zeros(3, int), Penalty(1.5, 1.0))[0]
    assert np.linalg.norm(np.maximum(2 * norms - level, 0)) == pytest.approx(1.5 * level)


def test_missing_targets_are_left_out_of_the_loss():
    x, y, groups = problem()
    y[np.random.default_rng(1).random(y.shape) < 0.4] = np.nan
    penalty, fit = solve(x, y, groups, Penalty(0.5, 1.0), 0.3, tolerance=1e-11)
    weights = all_weights(fit, x.shape[1])
    best = objective(x, y, weights, groups, penalty)
    assert best == pytest.approx(fit.objective, rel=1e-12)
    for index in np.ndindex(weights.shape):
        for step in (-1e-4, 1e-4):
            moved = weights.copy()
            moved[index] += step
            assert objective(x, y, moved, groups, penalty) > best


def test_the_start_does_not_change_the_optimum():
    x, y, groups = problem(40, 400)
    penalty, cold = solve(x, y, groups, Penalty(0.5, 1.0), 0.3)
    start = np.array([300, 7, 90]), np.arange(15.0).reshape(3, 5)
    fits = [solve_from(x, y, groups, penalty, 1e-6, start)]
    solver = GramSolver(x.T @ x, x.T @ y, np.vdot(y, y), groups)
    fits += [solver.solve(penalty.times(factor)) for factor in (1, 0.2, 3, 1)][::3]
    assert [fit.objective for fit in fits] == pytest.approx([cold.objective] * 3, rel=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_earlier_gradient_bounds_every_norm_and_spares_most_products(shape):
    x, y, groups = problem(80, 400)
    moved = y + 0.02 * x[:, [3]]
    exact = row_norms(x.T @ moved)
    penalty = shape.times(0.8 * entry_levels(exact, groups, shape).max())
    bounds = Gradient(y, row_norms(x.T @ y)).bounds(Dense(x), moved, groups, penalty)
    computed = np.isclose(bounds, exact, rtol=1e-6)
    assert (bounds[~computed] > exact[~computed]).all()
    assert computed[entry_levels(bounds, groups, penalty) > 1].all()
    assert 0 < computed.sum() < 100


def test_constant_and_identical_features_are_harmless():
    x, y, groups = problem()
    x[:, 0], x[:, 1] = 0, x[:, 2]
    _, fit = solve(x, y, groups, Penalty(0.5, 1.0), 0.05)
    assert 0 not in fit.features
    assert fit.gap <= 1e-6 * fit.objective
