"""Fit the final model on all samples, so that it holds no sample's genotypes."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from genopath.roi.folds import Fold
from genopath.roi.kernels import KERNELS, LINEAR, RoiRegressions
from genopath.roi.model import ModelRoi, ModelVariant, RoiModel
from genopath.roi.ranking import Ranking
from genopath.roi.regress import is_exact, tuned_regressions
from genopath.roi.summary import best_three_stage
from genopath.seeds import generator
from genopath.stats.loci import unit_rows

PEOPLE = 8000  # simulated, on whom the new regressions are fitted to the old ones' predictions
LANDMARKS = 800  # of those people, who become the support vectors
BLUR = 0.05  # With few samples, exact correlations would keep the people in the samples' span.
RIDGE = 1e-9


def final_model(
    fold: Fold,
    rankings: dict[str, Ranking],
    metrics: pd.DataFrame,
    markers: pd.DataFrame,
    kernels: list[str],
    seed: int,
) -> RoiModel:
    """Refit the best three-stage model on `fold`. `markers` has a row per distinct SNP."""
    final = best_three_stage(metrics)
    tops = rankings[final.method].top(final.n_snps)
    top, regressions = tops[0], tuned_regressions(fold, tops, kernels)
    if is_exact(fold):
        rng = generator(seed, "roi", "landmarks")
        regressions = anonymised(regressions, top.features(fold)[0], rng)
    dosages, targets = fold.dosages(top.snps), fold.targets
    snps = markers.iloc[top.snps].astype({"pos": "Int64"})
    snps = snps.assign(mean=dosages.means, deviation=dosages.deviations, importance=top.importances)
    own = metrics[(metrics["method"] == final.method) & (metrics["n_snps"] == final.n_snps)]
    rois = pd.DataFrame({"name": fold.data.rois, "mean": targets.means, "scale": targets.scales})
    rois["held_out_r2"] = rois["name"].map(own.set_index("roi")["r2"])
    parts = _instances(ModelVariant, snps), _instances(ModelRoi, rois), regressions
    return RoiModel(final.method, final.beats_mean, *parts)


def _instances(kind: type, table: pd.DataFrame) -> list[Any]:
    """A dataclass per row, with None for what is missing."""
    table = table[[field.name for field in fields(kind)]].astype(object)
    return [kind(**row) for row in table.where(table.notna(), None).to_dict("records")]


def anonymised(
    fitted: RoiRegressions, features: np.ndarray, rng: np.random.Generator
) -> RoiRegressions:
    """Regressions with the same kernels and nearly the same predictions, on made-up genotypes."""
    if not len(fitted.support):
        return fitted
    people = _made_up(features, rng)
    landmarks, wanted = np.unique(people[:LANDMARKS], axis=0), fitted.predict(people)
    rois = list(fitted.rois)
    for name in {roi.kernel for roi in rois} - {LINEAR}:
        basis = KERNELS[name](people, landmarks)
        means = basis.mean(axis=0)
        basis -= means
        gram = basis.T @ basis
        gram[np.diag_indices_from(gram)] += RIDGE * (gram.trace() + 1)
        solutions = np.linalg.solve(gram, basis.T @ wanted).T
        for r, (own, level) in enumerate(zip(solutions, wanted.mean(axis=0), strict=True)):
            if rois[r].kernel == name:
                rois[r] = replace(rois[r], intercept=level - means @ own, coefficients=own)
    return RoiRegressions(landmarks, rois)


def _made_up(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """People drawn from each SNP's frequencies and the SNPs' correlations (a Gaussian copula)."""
    units = unit_rows(features.T)
    correlations = (1 - BLUR) * units @ units.T
    np.fill_diagonal(correlations, 1)
    normals = rng.normal(size=(PEOPLE, len(correlations))) @ np.linalg.cholesky(correlations).T
    ranks = np.minimum(ndtr(normals) * len(features), len(features) - 1).astype(int)
    return np.take_along_axis(np.sort(features, axis=0), ranks, axis=0)
