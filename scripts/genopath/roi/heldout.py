"""Every method's predictions for the samples that a fold holds out."""

import numpy as np

from genopath.roi.folds import Fold
from genopath.roi.methods import MEAN, METHODS, THREE_STAGE
from genopath.roi.metrics import Predictions
from genopath.roi.ranking import Ranking, TopSnps
from genopath.roi.regress import tuned_regressions
from genopath.roi.ridge import PENALTIES, fit_ridge, path_errors, tuning_path


def predict_held_out(
    fold: Fold, rankings: dict[str, Ranking], n_snps: list[int], kernels: list[str]
) -> Predictions:
    targets, sizes = fold.targets, sorted({min(n, len(fold.data.genotypes)) for n in n_snps})
    models = {(MEAN, 0): np.zeros_like(targets.test)}
    for method in sorted(rankings, key=METHODS.index):
        ranking = rankings[method]
        for smaller, size in zip([0, *sizes], sizes, strict=False):
            if smaller and not ranking.importances[:, smaller:].any():
                models[method, size] = models[method, smaller]
            else:
                models[method, size] = predict(fold, method, ranking.top(size), kernels)
    return Predictions(
        samples=fold.test,
        methods=np.array([method for method, _ in models]),
        sizes=np.array([size for _, size in models]),
        observed=fold.data.values[fold.test],
        covariate_effects=targets.covariate_effects,
        predicted=targets.means + targets.covariate_effects + targets.scales * [*models.values()],
    )


def predict(fold: Fold, method: str, tops: list[TopSnps], kernels: list[str]) -> np.ndarray:
    """The test samples' targets. `tops` has the fold's own SNPs, and then each inner fold's."""
    train, test = tops[0].features(fold)
    if method.startswith(THREE_STAGE):
        return tuned_regressions(fold, tops, kernels).predict(test)
    penalties = np.zeros(len(fold.data.rois))
    if method != "multivariate":
        errors = [_ridge_errors(*pair) for pair in zip(fold.inner, tops[1:], strict=True)]
        penalties = PENALTIES[np.sum(errors, axis=0).argmin(axis=0)] * train.shape[1]
    weights, intercepts = fit_ridge(train, fold.targets.train, penalties)
    return test @ weights + intercepts


def _ridge_errors(fold: Fold, top: TopSnps) -> np.ndarray:
    train, test = top.features(fold, np.float32)
    path, _ = tuning_path(train, fold.targets.train, PENALTIES * train.shape[1])
    return path_errors(test, path, fold.targets.test)
