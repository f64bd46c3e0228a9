"""Every method's predictions for the samples that a fold holds out."""

import numpy as np

from genopath.roi import ridge
from genopath.roi.folds import Fold
from genopath.roi.methods import MEAN, METHODS, THREE_STAGE
from genopath.roi.metrics import Predictions
from genopath.roi.ranking import Ranking, TopSnps
from genopath.roi.regress import tuned_regressions


def predict_held_out(
    fold: Fold, rankings: dict[str, Ranking], n_snps: list[int], kernels: list[str]
) -> Predictions:
    targets, sizes = fold.targets, sorted({min(n, len(fold.data.genotypes)) for n in n_snps})
    models = {(MEAN, 0): np.zeros_like(targets.test)}
    for method in sorted(rankings, key=METHODS.index):
        for size in sizes:
            models[method, size] = _predict(fold, method, rankings[method].top(size), kernels)
    return Predictions(
        samples=fold.test,
        methods=np.array([method for method, _ in models]),
        sizes=np.array([size for _, size in models]),
        observed=fold.data.values[fold.test],
        covariate_effects=targets.covariate_effects,
        predicted=targets.means + targets.covariate_effects + targets.scales * [*models.values()],
    )


def _predict(fold: Fold, method: str, tops: list[TopSnps], kernels: list[str]) -> np.ndarray:
    if method.startswith(THREE_STAGE):
        _, features = tops[0].features(fold)
        return tuned_regressions(fold, tops, kernels).predict(features)
    penalties = ridge.LEAST_SQUARES if method == "multivariate" else ridge.PENALTIES
    return ridge.predict_linear(fold, tops, penalties)
