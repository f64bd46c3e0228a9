"""From q-values, which hold for a list, to the chance that each finding in it is false."""

import numpy as np
from scipy.optimize import isotonic_regression


def local_fdr(q_values: np.ndarray) -> np.ndarray:
    """For all the findings (findings,) of one pool up to some q-value. NaN stays NaN.

    The best k findings are expected to hold k·q false ones. Each finding's share is the step that
    it adds to that number, smoothed so that a better finding never has a larger one.
    """
    order, errors = np.argsort(q_values), np.array(q_values, float)
    if len(order) and not np.isnan(errors).any():
        steps = np.diff(errors[order] * np.arange(1, len(order) + 1), prepend=0)
        errors[order] = np.minimum(isotonic_regression(steps).x, 1)
    return errors
