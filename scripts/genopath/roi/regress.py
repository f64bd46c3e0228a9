"""Stage 3: a support vector regression for each ROI, with its kernel and cost tuned."""

from collections.abc import Iterator, Sequence
from math import erfc

import numpy as np

from genopath.roi.folds import AdjustedRois, Fold, squared_errors
from genopath.roi.kernels import KERNELS, LINEAR, KernelRegression, RoiRegressions
from genopath.roi.landmarks import KernelMap, landmarks_for
from genopath.roi.ranking import TopSnps
from genopath.roi.ridge import observed_shares, path_errors, tuning_path
from genopath.solvers.svr import fit_primal_svr, fit_svr

EPSILON = 0.5  # in standard deviations; near the most efficient tube for Gaussian noise
COSTS = 4.0 ** np.arange(-4, 3)
MARGIN = 0.005  # a share of the inner error that is too small to tell two models apart
MAX_EXACT = 1000  # training samples, above which no kernel matrix is made
# The loss's mean curvature under Gaussian noise. An SVR shrinks as ridge does at 1 / (this × C).
CURVATURE = 2 * np.exp(-(EPSILON**2) / 2) / np.sqrt(2 * np.pi)
EFFICIENCY = CURVATURE**2 / erfc(EPSILON / np.sqrt(2))  # relative to least squares: 0.8

KernelErrors = Iterator[tuple[str, np.ndarray]]  # each kernel's inner errors, as costs by ROIs


def is_exact(fold: Fold) -> bool:
    """Whether the fold's SVRs are solved on the kernel matrix, with samples as support vectors."""
    return len(fold.train) <= MAX_EXACT


def tuned_regressions(fold: Fold, tops: list[TopSnps], kernels: list[str]) -> RoiRegressions:
    """Tune on the inner folds, each with its own top SNPs, and fit on the fold's, the first."""
    names, costs = tune(fold, tops[1:], kernels)
    fit = fit_regressions if is_exact(fold) else fit_on_landmarks
    return fit(tops[0].features(fold)[0], fold.targets.train, names, costs)


def tune(fold: Fold, tops: list[TopSnps], kernels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each ROI's kernel and cost, by the inner folds. A kernel must beat simpler ones by MARGIN."""
    n_rois, errors_of = len(fold.data.rois), _svr_errors if is_exact(fold) else _ridge_errors
    least, names, costs = np.full(n_rois, np.inf), np.empty(n_rois, object), np.empty(n_rois)
    for name, errors in errors_of(fold.inner, tops, [name for name in KERNELS if name in kernels]):
        better = errors.min(axis=0) < least * (1 - MARGIN)
        least[better], names[better] = errors.min(axis=0)[better], name
        costs[better] = COSTS[errors.argmin(axis=0)][better]
    return names, costs


def fit_on_landmarks(
    features: np.ndarray, targets: np.ndarray, kernels: np.ndarray, costs: np.ndarray
) -> RoiRegressions:
    """As `fit_regressions`, in time linear in the samples. No support vector is a sample."""
    landmarks, fitted = landmarks_for(features, targets), {}
    for name in set(kernels):
        rois, mapping = np.flatnonzero(kernels == name), KernelMap.of(name, landmarks)
        weights, intercepts = fit_primal_svr(
            mapping(features), targets[:, rois], costs[rois], EPSILON
        )
        for roi, own, level in zip(rois, (mapping.transform @ weights).T, intercepts, strict=True):
            fitted[int(roi)] = KernelRegression(name, costs[roi], float(level), own)
    support = landmarks[:0] if set(kernels) == {LINEAR} else landmarks
    return RoiRegressions(support, [fitted[roi] for roi in range(len(costs))])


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


def _svr_errors(folds: Sequence[Fold], tops: list[TopSnps], kernels: list[str]) -> KernelErrors:
    """High costs are slow to fit, so an ROI stops once its error has turned up."""
    features = [top.features(fold) for fold, top in zip(folds, tops, strict=True)]
    for name in kernels:
        kernel = KERNELS[name]
        matrices = [(kernel(train, train), kernel(test, train)) for train, test in features]
        duals = [np.zeros(fold.targets.train.shape[::-1]) for fold in folds]
        errors, rois = np.full((len(COSTS), len(duals[0])), np.inf), np.arange(len(duals[0]))
        for step, cost in enumerate(COSTS):
            errors[step, rois] = 0
            for fold, (train, test), dual in zip(folds, matrices, duals, strict=True):
                # As shares of the cost, duals at a bound start the next fit at its bound.
                costs, start, y = np.full(len(rois), cost), dual[rois] * cost, fold.targets
                machines = fit_svr(train, y.train[:, rois], costs, EPSILON, start)
                dual[rois] = machines.duals / cost
                errors[step, rois] += squared_errors(machines.predict(test), y.test[:, rois])
            rois = rois[errors[step, rois] <= errors[:, rois].min(axis=0) * (1 + MARGIN)]
        yield name, errors


def _ridge_errors(folds: Sequence[Fold], tops: list[TopSnps], kernels: list[str]) -> KernelErrors:
    """With ridge regressions on landmark features in place of SVRs.

    A kernel that gains under half of MARGIN for every ROI in the first fold is left out.
    """
    problems, least = [], np.full(len(folds[0].data.rois), np.inf)
    for fold, top in zip(folds, tops, strict=True):
        train, test = top.features(fold, np.float32)
        problems.append((train, test, fold.targets, landmarks_for(train, fold.targets.train)))
    for name in kernels:
        parts = (_errors_as_ridge(*problem, name) for problem in problems)
        first = next(parts)
        if (first.min(axis=0) < least * (1 - MARGIN / 2)).any():
            least = np.minimum(least, first.min(axis=0))
            yield name, sum(parts, first)


def _errors_as_ridge(
    train: np.ndarray, test: np.ndarray, targets: AdjustedRois, landmarks: np.ndarray, name: str
) -> np.ndarray:
    """Of the ridge regression that shrinks as each SVR does, plus the SVR's extra variance."""
    train, test = map(KernelMap.of(name, landmarks), (train, test))
    means = train.mean(axis=0, dtype=float).astype(np.float32)
    train -= means
    test -= means
    penalties = 1 / (CURVATURE * COSTS)
    path, freedom = tuning_path(train, targets.train, penalties)
    counts = len(train) * observed_shares(targets.train)
    return path_errors(test, path, targets.test) * (1 + (1 / EFFICIENCY - 1) * freedom / counts)
