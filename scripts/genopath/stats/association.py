"""Single-feature tests: the size of an edge's effect, and its p-value."""

import numpy as np
from scipy.special import chdtrc, stdtr

from genopath.solvers import losses
from genopath.solvers.losses import Loss
from genopath.solvers.problems import fit_covariates
from genopath.stats.stability.family import Family


def associate(family: Family, target: int, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each source's effect on `target` beyond the covariates, and its p-value.

    An effect is per allele or per standard deviation of a gene. It is in the target's standard
    deviations, or a log odds ratio for two classes, and NaN for more.
    """
    features = family.regression.features
    x = features.values[np.searchsorted(family.sources, sources)][
        :, family.regression.rows
    ] / float(features.step)
    if family.regression.loss == Loss.SQUARED:
        return _least_squares(family, x, family.values(target))
    return _likelihood_ratio(family, x, family.values(target))


def _least_squares(family: Family, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = family.null_model.adjusted(x), family.null_model.adjusted(y)
    squares, freedom = np.square(x).sum(axis=1), family.null_model.freedom - 1
    squares[squares < 1e-12] = np.nan
    effects = x @ y / squares
    noise = np.maximum(y @ y - effects**2 * squares, 1e-300) / freedom
    return effects, 2 * stdtr(freedom, -np.abs(effects) * np.sqrt(squares / noise))


def _likelihood_ratio(
    family: Family, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    loss, rows, null_model = family.regression.loss, family.regression.classes, family.null_model
    without = losses.mean_loss(
        int(loss), y, fit_covariates(loss, rows, y, null_model.covariates).eta
    )
    effects, p_values = np.full((2, len(x)), np.nan)
    for j, feature in enumerate(null_model.adjusted(x)):
        if feature @ feature < 1e-12:
            continue
        eta = fit_covariates(loss, rows, y, np.vstack([null_model.covariates, feature])).eta
        gain = 2 * len(y) * max(without - losses.mean_loss(int(loss), y, eta), 0)
        p_values[j] = chdtrc(max(rows - 1, 1), gain)
        if loss == Loss.LOGISTIC:
            effects[j] = eta[0] @ feature / (feature @ feature)
    return effects, p_values
