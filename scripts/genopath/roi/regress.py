"""Stage 3: a support vector regression for each ROI, with its kernel and cost tuned."""

from collections.abc import Sequence

import numpy as np

from genopath.roi.folds import Fold, squared_errors
from genopath.roi.kernels import KERNELS, LINEAR, KernelRegression, RoiRegressions
from genopath.roi.ranking import TopSnps
from genopath.solvers.svr import fit_svr

EPSILON = 0.5  # in standard deviations; near the most efficient tube for Gaussian noise
COSTS = 4.0 ** np.arange(-4, 3)
MARGIN = 0.005  # a share of the inner error that is too small to tell two models apart


def tuned_regressions(fold: Fold, tops: list[TopSnps], kernels: list[str]) -> RoiRegressions:
    """Tune on the inner folds, each with its own top SNPs, and fit on the fold's, the first."""
    names, costs = tune(fold.inner, tops[1:], kernels)
    features, _ = tops[0].features(fold)
    return fit_regressions(features, fold.targets.train, names, costs)


def tune(
    folds: Sequence[Fold], tops: list[TopSnps], kernels: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each ROI's kernel and cost. A kernel must beat the simpler ones by a margin."""
    features = [top.features(fold) for fold, top in zip(folds, tops, strict=True)]
    n_rois = len(folds[0].data.rois)
    least, names, costs = np.full(n_rois, np.inf), np.empty(n_rois, object), np.empty(n_rois)
    for name in (name for name in KERNELS if name in kernels):
        errors = _errors_by_cost(folds, features, name)
        better = errors.min(axis=0) < least * (1 - MARGIN)
        least[better], names[better] = errors.min(axis=0)[better], name
        costs[better] = COSTS[errors.argmin(axis=0)][better]
    return names, costs


def fit_regressions(
    features: np.ndarray, targets: np.ndarray, kernels: np.ndarray, costs: np.ndarray
) -> RoiRegressions:
    """ROIs with the same kernel share its matrix."""
    duals, intercepts = np.empty(targets.shape[::-1]), np.empty(len(costs))
    for name in set(kernels):
        rois = kernels == name
        matrix = KERNELS[name](features, features)
        machines = fit_svr(matrix, targets[:, rois], costs[rois], EPSILON)
        duals[rois], intercepts[rois] = machines.duals, machines.intercepts
    support = np.flatnonzero(duals[kernels != LINEAR].any(axis=0))
    weights = duals @ features / features.shape[1]
    return RoiRegressions(
        features[support],
        [
            KernelRegression(name, cost, intercept, weight if name == LINEAR else dual[support])
            for name, cost, intercept, weight, dual in zip(
                kernels, costs, intercepts, weights, duals, strict=True
            )
        ],
    )


def _errors_by_cost(
    folds: Sequence[Fold], features: list[tuple[np.ndarray, np.ndarray]], name: str
) -> np.ndarray:
    """Costs by ROIs. High costs are slow to fit, so an ROI stops once its error has turned up."""
    kernel = KERNELS[name]
    matrices = [(kernel(train, train), kernel(test, train)) for train, test in features]
    duals = [np.zeros(fold.targets.train.shape[::-1]) for fold in folds]
    errors = np.full((len(COSTS), len(duals[0])), np.inf)
    rois = np.arange(len(duals[0]))
    for step, cost in enumerate(COSTS):
        errors[step, rois] = 0
        for fold, (train, test), dual in zip(folds, matrices, duals, strict=True):
            # Duals are kept as shares of the cost, so those at a bound start the next fit there.
            costs, start = np.full(len(rois), cost), dual[rois] * cost
            machines = fit_svr(train, fold.targets.train[:, rois], costs, EPSILON, start)
            dual[rois] = machines.duals / cost
            errors[step, rois] += squared_errors(machines.predict(test), fold.targets.test[:, rois])
        rois = rois[errors[step, rois] <= errors[:, rois].min(axis=0) * (1 + MARGIN)]
    return errors
