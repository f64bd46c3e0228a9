"""The paper's six measures on held-out samples, and whether a model beats the mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genopath.roi.data import ALL
from genopath.roi.uncertainty import r2_uncertainty

METRICS = ["mae", "rmse", "meae", "mape", "r2", "rmspe"]
KEYS = ["method", "n_snps", "roi"]


@dataclass(frozen=True)
class Predictions:
    """In the ROIs' own units. A model is a method at a size, and the first model is the mean."""

    samples: np.ndarray
    methods: np.ndarray
    sizes: np.ndarray
    observed: np.ndarray  # samples by ROIs, NaN where missing
    covariate_effects: np.ndarray  # samples by ROIs; every prediction includes them
    predicted: np.ndarray  # models by samples by ROIs


def pool(folds: list[Predictions]) -> Predictions:
    return Predictions(
        np.concatenate([fold.samples for fold in folds]),
        folds[0].methods,
        folds[0].sizes,
        np.concatenate([fold.observed for fold in folds]),
        np.concatenate([fold.covariate_effects for fold in folds]),
        np.concatenate([fold.predicted for fold in folds], axis=1),
    )


def fold_metrics(folds: list[Predictions], rois: list[str]) -> pd.DataFrame:
    relative = _away_from_zero(np.concatenate([fold.observed for fold in folds]))
    tables = [_table(fold, rois, relative) for fold in folds]
    numbered = pd.concat(tables, keys=range(1, len(folds) + 1), names=["fold"])
    return numbered.reset_index("fold").reset_index(drop=True)


def overall_metrics(
    folds: list[Predictions], rois: list[str], families: np.ndarray
) -> pd.DataFrame:
    """On all held-out predictions together, with each measure's spread over the folds."""
    pooled = pool(folds)
    table = _table(pooled, rois, _away_from_zero(pooled.observed))
    spread = fold_metrics(folds, rois).groupby(KEYS)[METRICS].std()
    table = table.join(spread.add_suffix("_sd"), on=KEYS)
    r2 = table["r2"].to_numpy().reshape(len(pooled.methods), -1)
    errors, targets = pooled.predicted - pooled.observed, pooled.observed - pooled.covariate_effects
    return table.join(r2_uncertainty(r2, errors, targets, families[pooled.samples]))


def prediction_table(folds: list[Predictions], samples: list[str], rois: list[str]) -> pd.DataFrame:
    """A row per sample, ROI that it has, and number of SNPs, with a column per method."""
    pooled = pool(folds)
    numbers = np.repeat(range(1, len(folds) + 1), [len(fold.samples) for fold in folds])
    cells = rows, columns = np.nonzero(~np.isnan(pooled.observed))
    tables = []
    for size in np.unique(pooled.sizes[1:]):
        models = np.flatnonzero(np.isin(pooled.sizes, [0, size]))
        table = {
            "sample": np.array(samples, object)[pooled.samples[rows]],
            "fold": numbers[rows],
            "roi": np.array(rois, object)[columns],
            "n_snps": size,
            "observed": pooled.observed[cells],
            "covariate_effect": pooled.covariate_effects[cells],
            **{f"{pooled.methods[m]}_predicted": pooled.predicted[m][cells] for m in models},
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables).sort_values(["sample", "roi", "n_snps"])


def _table(predictions: Predictions, rois: list[str], relative: np.ndarray) -> pd.DataFrame:
    """A row per model and ROI. Each model's first is its mean over the ROIs that have a value."""
    scores = np.array([_scores(predictions, roi, relative[roi]) for roi in range(len(rois))])
    scores = np.concatenate([_mean(scores, axis=0)[None], scores])
    present = ~np.isnan(predictions.observed)
    counts = [present.any(axis=1).sum(), *present.sum(axis=0)]
    return pd.DataFrame(
        {
            "method": predictions.methods.repeat(len(scores)),
            "n_snps": predictions.sizes.repeat(len(scores)),
            "roi": [ALL, *rois] * len(predictions.methods),
            **{name: scores[:, index].T.ravel() for index, name in enumerate(METRICS)},
            "n_samples": counts * len(predictions.methods),
        }
    )


def _scores(predictions: Predictions, roi: int, relative: bool) -> np.ndarray:
    """METRICS by models, on the samples that have this ROI."""
    present = ~np.isnan(predictions.observed[:, roi])
    if not present.any():
        return np.full((len(METRICS), len(predictions.methods)), np.nan)
    observed = predictions.observed[present, roi]
    errors = abs(predictions.predicted[:, present, roi] - observed)
    shares = errors / (abs(observed) if relative else np.nan)
    squares = (errors**2).mean(axis=1)
    # R² is of what the covariates leave, so it credits the SNPs with none of their effect.
    variance = (observed - predictions.covariate_effects[present, roi]).var()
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


def _away_from_zero(observed: np.ndarray) -> np.ndarray:
    """Flag the ROIs that a percentage means something for: those that never reach zero."""
    return (np.nanmin(observed, axis=0) > 0) | (np.nanmax(observed, axis=0) < 0)


def _mean(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the values that are not NaN, or NaN if there are none."""
    counts = (~np.isnan(values)).sum(axis=axis)
    return np.nansum(values, axis=axis) / np.where(counts > 0, counts, np.nan)
