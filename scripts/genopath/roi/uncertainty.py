"""Standard errors, tests and simultaneous intervals for cross-validated R².

The delta method writes the error of an R² as a sum over samples. Relatives' terms are dependent,
so they are summed by family first (a cluster-robust variance). Folds are dependent too: a pair of
samples in different folds counts twice, since each trains the model that predicts the other. That
can double the variance, so it is doubled.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtr

from genopath.seeds import generator

LEVEL = 0.05  # the chance of any false claim to beat the mean, or that any interval misses
FOLD_DEPENDENCE = 2
DRAWS = 20_000


def r2_uncertainty(
    r2: np.ndarray, rois: Iterable[tuple[np.ndarray, np.ndarray]], families: np.ndarray
) -> pd.DataFrame:
    """A row per model and (all, *ROIs), which are the axes of `r2`. The first model is the mean.

    `rois` gives each ROI's errors (models by samples) and targets, NaN where missing.
    """
    order = np.argsort(families, kind="stable")
    starts = np.unique(families[order], return_index=True)[1]
    overall, tests = np.zeros((len(r2), len(starts))), []
    for own, (errors, targets) in zip(r2.T[1:], rois, strict=True):
        squares = (targets - np.nanmean(targets)) ** 2
        terms = ((1 - own[:, None]) * squares - errors**2) / (np.nansum(squares) + 1e-300)
        terms = np.add.reduceat(np.where(np.isnan(terms), 0, terms)[:, order], starts, axis=1)
        overall += terms / max(np.isfinite(r2[0, 1:]).sum(), 1)
        count = np.logical_or.reduceat(~np.isnan(targets[order]), starts).sum()
        tests.append(_test(own, _inflated(terms, count), count))
    overall = _inflated(overall, len(starts))
    se, p = np.stack([_test(r2[:, 0], overall, len(starts)), *tests], axis=2)
    # Bonferroni, with half of the level for the mean over ROIs and half for single ROIs.
    counts = 2 * (len(r2) - 1) * np.array([1, *[len(tests)] * len(tests)])
    table = {"r2_se": se, "p_value": p, "beats_mean": (p < LEVEL / counts) & (r2 > 0)}
    intervals = _simultaneous(r2[:, 0], overall, len(starts) - 1)
    intervals.index *= r2.shape[1]
    return pd.DataFrame({name: values.ravel() for name, values in table.items()}).join(intervals)


def _inflated(terms: np.ndarray, families: int) -> np.ndarray:
    """Models by families, scaled so that a model's squares sum to the variance of its R²."""
    return terms * np.sqrt(FOLD_DEPENDENCE * families / max(families - 1, 1))


def _test(r2: np.ndarray, terms: np.ndarray, families: int) -> np.ndarray:
    """Each model's standard error, and the p-value of its lead over the first."""
    spread = np.linalg.norm(terms - terms[0], axis=1)
    p = stdtr(families - 1, (r2[0] - r2) / np.where(spread > 0, spread, np.nan))
    return np.array([np.where(np.isnan(r2), np.nan, np.linalg.norm(terms, axis=1)), p])


def _simultaneous(r2: np.ndarray, terms: np.ndarray, freedom: int) -> pd.DataFrame:
    """Intervals that hold for all models at once, so also for the one picked as the best.

    A model may be the best unless another exceeds it by more than chance does in any pair (Tukey).
    Critical values are quantiles of the largest statistic in draws from a multivariate t.
    """
    rng, covariance = generator(0, "roi", "intervals"), terms @ terms.T
    values, vectors = np.linalg.eigh(covariance)
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    draws = rng.normal(size=(DRAWS, len(r2))) @ root
    draws /= np.sqrt(rng.chisquare(max(freedom, 1), (DRAWS, 1)) / max(freedom, 1))
    own = np.sqrt(covariance.diagonal()) + 1e-6  # Models that differ only by rounding are equal.
    paired = np.array([np.linalg.norm(terms - row, axis=1) for row in terms]) + 1e-6
    reach = own * np.quantile((abs(draws) / own).max(axis=1), 1 - LEVEL)
    gaps = [((draws - draws[:, [m]]) / paired[m]).max(axis=1) for m in range(len(r2))]
    behind = (r2 - r2[:, None] > paired * np.quantile(np.max(gaps, axis=0), 1 - LEVEL)).any(axis=1)
    bounds = {"r2_lower": r2 - reach, "r2_upper": np.minimum(r2 + reach, 1)}
    return pd.DataFrame(bounds | {"may_be_best": pd.array(~behind, "boolean")})
