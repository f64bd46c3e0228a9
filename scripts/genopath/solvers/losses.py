"""The losses, as functions of the linear predictor η (one row, or a row per class).

SQUARED      (y − η)²/2
LOGISTIC     log(1 + exp η) − yη, for y in {0, 1}
MULTINOMIAL  log Σₖ exp ηₖ − η_y, for y in {0, …, K − 1}

Each is averaged over samples, and has the gradient −residual/n.
"""

from enum import IntEnum

import numpy as np

from genopath.jit import kernel


class Loss(IntEnum):
    SQUARED = 0
    LOGISTIC = 1
    MULTINOMIAL = 2


@kernel
def mean_loss(loss: int, y: np.ndarray, eta: np.ndarray) -> float:
    total = 0.0
    for i in range(len(y)):
        if loss == Loss.SQUARED:
            total += (y[i] - eta[0, i]) ** 2 / 2
        elif loss == Loss.LOGISTIC:
            total += np.log1p(np.exp(-abs(eta[0, i]))) + max(eta[0, i], 0.0) - y[i] * eta[0, i]
        else:
            total += _log_partition(eta, i) - eta[int(y[i]), i]
    return total / len(y)


@kernel
def residuals(loss: int, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The outputs less their fitted means."""
    result = np.empty_like(eta)
    for i in range(len(y)):
        if loss == Loss.SQUARED:
            result[0, i] = y[i] - eta[0, i]
        elif loss == Loss.LOGISTIC:
            result[0, i] = y[i] - 1 / (1 + np.exp(-eta[0, i]))
        else:
            partition = _log_partition(eta, i)
            for k in range(len(eta)):
                result[k, i] = (y[i] == k) - np.exp(eta[k, i] - partition)
    return result


@kernel
def hessian(
    loss: int, y: np.ndarray, residual: np.ndarray, columns: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """The Hessian of a class loss in the coefficients of `columns`, each on one row of η."""
    weighted = np.empty_like(columns)
    for a, k in enumerate(classes):
        for i in range(len(y)):
            if loss == Loss.LOGISTIC:
                fitted = y[i] - residual[0, i]
                weighted[a, i] = columns[a, i] * fitted * (1 - fitted) / len(y)
            else:
                weighted[a, i] = columns[a, i] * ((y[i] == k) - residual[k, i]) / len(y)
    result = weighted @ columns.T
    if loss == Loss.MULTINOMIAL:  # the weights are diag(p) − ppᵀ
        outer = weighted @ weighted.T
        for a, k in enumerate(classes):
            for b, other in enumerate(classes):
                result[a, b] = result[a, b] * (k == other) - outer[a, b] * len(y)
    return result


@kernel
def _log_partition(eta: np.ndarray, i: int) -> float:
    largest, total = -np.inf, 0.0
    for k in range(len(eta)):
        largest = max(largest, eta[k, i])
    for k in range(len(eta)):
        total += np.exp(eta[k, i] - largest)
    return largest + np.log(total)
