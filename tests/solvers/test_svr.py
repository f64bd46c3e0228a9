import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVR

from genopath.solvers.svr import fit_primal_svr, fit_svr


def problem(metric="rbf"):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((70, 6))
    return pairwise_kernels(x, metric=metric), x[:, :3] ** 2 + x[:, 3:] + rng.normal(size=(70, 3))


def libsvm(gram, target, cost):
    return SVR(kernel="precomputed", C=cost, epsilon=0.5, tol=1e-8).fit(gram, target)


@pytest.mark.parametrize("metric", ["linear", "rbf", "poly"])
def test_each_task_matches_libsvm_at_its_own_cost(metric):
    gram, targets = problem(metric)
    costs = np.array([0.01, 0.3, 5.0])
    predicted = fit_svr(gram, targets, costs, 0.5, tolerance=1e-8).predict(gram)
    for ours, target, cost in zip(predicted.T, targets.T, costs, strict=True):
        np.testing.assert_allclose(ours, libsvm(gram, target, cost).predict(gram), atol=1e-4)


def test_a_kernel_that_is_not_positive_definite_reaches_a_stationary_point():
    gram, targets = problem("sigmoid")
    assert np.linalg.eigvalsh(gram)[0] < 0
    machines = fit_svr(gram, targets, np.ones(3), 0.5, tolerance=1e-8)
    duals, residuals = machines.duals.T, targets - machines.predict(gram)
    np.testing.assert_allclose(duals.sum(axis=0), 0, atol=1e-12)
    assert (abs(residuals[abs(duals) < 1]) <= 0.5 + 1e-7).all()
    assert ((residuals * np.sign(duals))[duals != 0] >= 0.5 - 1e-7).all()


def test_samples_without_a_target_are_left_out():
    gram, targets = problem()
    targets[:25, 0] = np.nan
    machines = fit_svr(gram, targets, np.ones(3), 0.5, tolerance=1e-8)
    expected = libsvm(gram[25:, 25:], targets[25:, 0], 1.0).predict(gram[:, 25:])
    np.testing.assert_allclose(machines.predict(gram)[:, 0], expected, atol=1e-4)


def test_the_primal_fit_matches_libsvm_on_the_samples_that_have_a_target():
    rng = np.random.default_rng(0)
    x = rng.normal(1, 1, (300, 6))
    targets, costs = x[:, :3] / 2 + rng.normal(size=(300, 3)), np.array([0.01, 0.3, 5.0])
    targets[:200, 1] = np.nan
    weights, intercepts = fit_primal_svr(x, targets, costs, 0.5, tolerance=1e-6)
    for ours, target, cost in zip((x @ weights + intercepts).T, targets.T, costs, strict=True):
        seen = ~np.isnan(target)
        exact = libsvm(x[seen] @ x[seen].T, target[seen], cost).predict(x @ x[seen].T)
        np.testing.assert_allclose(ours, exact, atol=0.005)


def test_a_warm_start_reaches_the_same_fit():
    gram, targets = problem()
    start = 4 * fit_svr(gram, targets, np.full(3, 0.25), 0.5).duals
    cold, warm = (fit_svr(gram, targets, np.ones(3), 0.5, each, 1e-8) for each in (None, start))
    np.testing.assert_allclose(warm.predict(gram), cold.predict(gram), atol=1e-6)


def test_a_task_with_no_samples_predicts_zero():
    gram, targets = problem()
    assert not fit_svr(gram, targets * np.nan, np.ones(3), 0.5).predict(gram).any()
