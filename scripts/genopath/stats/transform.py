"""Standardise genes and quantities, with a rank-based inverse normal transformation if needed."""

import numpy as np

from genopath import mapped
from genopath.stats.null_model import NullModel
from genopath.stats.variances import normal_scores


def scaled(values: np.ndarray, covariates: np.ndarray | None = None) -> np.ndarray:
    """Rows of `values` with unit variance as float32. A sample has all of them or none.

    With `covariates` (variables by samples, perhaps none), rows whose residuals have heavier tails
    than the normal's are transformed. Others keep their shape, since ranks would blur the separate
    modes that a strong locus makes.
    """
    result = np.full(values.shape, np.nan, np.float32)
    if not len(present := np.flatnonzero(~np.isnan(values[:1]).all(axis=0))):
        return result
    model = None if covariates is None else NullModel(covariates[:, present])
    for where, stored in mapped.blocks(values, None, present):
        block = unit_variance(stored.astype(float))
        if model:
            # A normal sample's kurtosis is 3, with a variance of 24/n.
            kurtosis = np.square(np.square(model.standardised(block))).mean(axis=1)
            if (heavy := kurtosis > 3 + 2 * np.sqrt(24 / len(present))).any():
                block[heavy] = unit_variance(_transformed(block[heavy], model))
        result[where, present] = block
    return result


def unit_variance(rows: np.ndarray) -> np.ndarray:
    """Rows with a mean of 0 and a variance of 1. A constant row becomes exactly zero."""
    rows = rows - rows[:, :1]
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / (rows.std(axis=1, keepdims=True) + 1e-300)


def _transformed(rows: np.ndarray, model: NullModel) -> np.ndarray:
    """The normal scores of each row's residuals or of the row itself, whichever fits better.

    If a covariate adds to a row, scores of the row bend its effect. If it multiplies the row, or
    many values are tied, scores of the residuals do. Either bend would be shared by all variables
    that the covariate acts on, and so would associate them.
    """
    direct = normal_scores(rows)
    if len(model.basis) == 1:
        return direct
    # Rounded, so that samples that are alike stay tied.
    residuals = model.adjusted(rows).round(9)
    fitted = (rows - model.adjusted(rows)).round(9)
    indirect = fitted + residuals.std(axis=1, keepdims=True) * normal_scores(residuals)
    level = unit_variance(normal_scores(fitted))
    curves = model.standardised(level), model.standardised(level**2)

    def misfit(candidate: np.ndarray) -> np.ndarray:
        """How far the residuals' mean and spread still follow the fitted values."""
        rest = model.standardised(candidate)
        pairs = [(rest, curves[0]), (rest, curves[1]), (unit_variance(abs(rest)), level)]
        return np.sum([np.mean(a * b, axis=1) ** 2 for a, b in pairs], axis=0)

    return np.where((misfit(indirect) < misfit(direct) - 1e-9)[:, None], indirect, direct)
