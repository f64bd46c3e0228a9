"""Fit outputs on half-samples, and keep only which features each fit selected."""

import logging

import numpy as np

from genopath.solvers.regression import Regression
from genopath.stats.selections import Selections

log = logging.getLogger(__name__)


def select(
    regression: Regression, outputs: np.ndarray, alphas: np.ndarray, subsamples: list[np.ndarray]
) -> Selections:
    """Fit every output on every subsample."""
    parts, size = [], len(regression.features.values)
    done, total, worst = 0, len(outputs) * len(subsamples), 0.0
    for output_of, subsample_of, solution in regression.fit(outputs, alphas, subsamples):
        fits = np.repeat(np.arange(len(output_of)), np.diff(solution.starts))
        fits, features = np.divmod(np.unique(fits * size + solution.features), size)
        columns = output_of[fits], subsample_of[fits], features
        parts.append(Selections(*(column.astype(np.int32) for column in columns)))
        before, done = done, done + len(output_of)
        worst = max(worst, solution.violations.max())
        if 10 * done // total > 10 * before // total:
            log.info("%d of %d fits, optimal to within %.0e of alpha", done, total, worst)
    return Selections.merged(parts)
