"""The paper's six measures on held-out samples, and whether a model beats the mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from genopath.roi.data import ALL
from genopath.roi.uncertainty import r2_uncertainty

METRICS = ["mae", "rmse", "meae", "mape", "r2", "rmspe"]
KEYS = ["method", "n_snps", "roi"]
MAX_ROWS = 1_000_000  # of predictions.tsv, above which it keeps one number of SNPs
ROWS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Predictions:
    """In the ROIs' own units. A model is a method at a size, and the first model is the mean."""

    samples: np.ndarray
    methods: np.ndarray
    sizes: np.ndarray
    observed: np.ndarray  # samples by ROIs, NaN where missing
    covariate_effects: np.ndarray  # samples by ROIs; every prediction includes them
    predicted: np.ndarray  # models by samples by ROIs

    def of_roi(self, roi: int) -> "Predictions":
        """For one ROI, so that the arrays lose their last axis."""
        return replace(
            self,
            observed=self.observed[:, roi],
            covariate_effects=self.covariate_effects[:, roi],
            predicted=self.predicted[:, :, roi],
        )


def pool(folds: list[Predictions]) -> Predictions:
    return Predictions(
        np.concatenate([fold.samples for fold in folds]),
        folds[0].methods,
        folds[0].sizes,
        np.concatenate([fold.observed for fold in folds]),
        np.concatenate([fold.covariate_effects for fold in folds]),
        np.concatenate([fold.predicted for fold in folds], axis=1),
    )


def metric_tables(
    folds: list[Predictions], rois: list[str], families: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """metrics.tsv, on all held-out predictions together, and fold_metrics.tsv."""
    observed = np.concatenate([fold.observed for fold in folds])
    # A percentage means something only for the ROIs that never reach zero.
    relative = (np.nanmin(observed, axis=0) > 0) | (np.nanmax(observed, axis=0) < 0)

    def by_roi(some: list[Predictions]) -> Iterator[Predictions]:
        return (pool([fold.of_roi(roi) for fold in some]) for roi in range(len(rois)))

    def table_of(some: list[Predictions]) -> pd.DataFrame:
        present = ~np.isnan(np.concatenate([fold.observed for fold in some]))
        return _table(np.array([*map(_scores, by_roi(some), relative)]), present, some[0], rois)

    table, tables = table_of(folds), [table_of([fold]) for fold in folds]
    by_fold = pd.concat(tables, keys=range(1, len(folds) + 1), names=["fold"])
    by_fold = by_fold.reset_index("fold").reset_index(drop=True)
    table = table.join(by_fold.groupby(KEYS)[METRICS].std().add_suffix("_sd"), on=KEYS)
    r2 = table["r2"].to_numpy().reshape(len(folds[0].methods), -1)
    errors = ((p.predicted - p.observed, p.observed - p.covariate_effects) for p in by_roi(folds))
    samples = np.concatenate([fold.samples for fold in folds])
    return table.join(r2_uncertainty(r2, errors, families[samples])), by_fold


def prediction_table(
    folds: list[Predictions], samples: list[str], rois: list[str], final_size: int
) -> Iterator[pd.DataFrame]:
    """In parts: a row per sample, ROI that it has, and number of SNPs, with a column per method."""
    methods, sizes = folds[0].methods, np.unique(folds[0].sizes[1:])
    if len(sizes) * sum((~np.isnan(fold.observed)).sum() for fold in folds) > MAX_ROWS:
        sizes = np.array([final_size])
    names, roi_names = np.array(samples, object), np.array(rois, object)
    order = np.argsort(names)
    for part in np.array_split(order, 1 + len(order) * len(rois) * len(sizes) // ROWS_AT_ONCE):
        tables = []
        for (number, fold), size in product(enumerate(folds, 1), sizes):
            wanted = np.isin(fold.samples, part)[:, None] & ~np.isnan(fold.observed)
            cells = rows, columns = np.nonzero(wanted)
            models = np.flatnonzero(np.isin(fold.sizes, [0, size]))
            table = {
                "sample": names[fold.samples[rows]],
                "fold": number,
                "roi": roi_names[columns],
                "n_snps": size,
                "observed": fold.observed[cells],
                "covariate_effect": fold.covariate_effects[cells],
                **{f"{methods[m]}_predicted": fold.predicted[m][cells] for m in models},
            }
            tables.append(pd.DataFrame(table))
        yield pd.concat(tables).sort_values(["sample", "roi", "n_snps"])


def _table(
    scores: np.ndarray, present: np.ndarray, models: Predictions, rois: list[str]
) -> pd.DataFrame:
    """`scores` is ROIs by METRICS by models. Each model's first row is its mean over ROIs."""
    scores = np.concatenate(
        [np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan)[None], scores]
    )
    counts = [present.any(axis=1).sum(), *present.sum(axis=0)]
    return pd.DataFrame(
        {
            "method": models.methods.repeat(len(scores)),
            "n_snps": models.sizes.repeat(len(scores)),
            "roi": [ALL, *rois] * len(models.methods),
            **{name: scores[:, index].T.ravel() for index, name in enumerate(METRICS)},
            "n_samples": counts * len(models.methods),
        }
    )


def _scores(roi: Predictions, relative: bool) -> np.ndarray:
    """METRICS by models, on the samples that have the ROI."""
    present = ~np.isnan(roi.observed)
    if not present.any():
        return np.full((len(METRICS), len(roi.methods)), np.nan)
    observed = roi.observed[present]
    errors = abs(roi.predicted.compress(present, axis=1) - observed)
    shares = errors / (abs(observed) if relative else np.nan)
    squares = (errors**2).mean(axis=1)
    # R² is of what the covariates leave, so it credits the SNPs with none of their effect.
    variance = (observed - roi.covariate_effects[present]).var()
    varies = variance > 1e-18 * (observed**2).mean()
    return np.array(
        [
            errors.mean(axis=1),
            np.sqrt(squares),
            np.median(errors, axis=1),
            100 * shares.mean(axis=1),
            1 - squares / (variance if varies else np.nan),
            np.sqrt((shares**2).mean(axis=1)),
        ]
    )
