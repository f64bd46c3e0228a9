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
    """The loss of `eta`, which is classes by samples, averaged over the samples."""
    total, product = 0.0, 1.0
    for i in range(len(y)):
        if loss == Loss.SQUARED:
            total += (y[i] - eta[0, i]) ** 2 / 2
        elif loss == Loss.LOGISTIC:  # Logarithms are slow, so one is taken of many factors.
            total += max(eta[0, i], 0.0) - y[i] * eta[0, i]
            product *= 1 + np.exp(-abs(eta[0, i]))
            if product > 1e300:
                total, product = total + np.log(product), 1.0
        else:
            total += _log_partition(eta, i) - eta[int(y[i]), i]
    return (total + np.log(product)) / len(y)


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
def curvature(loss: int, y: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Factors u, and for a multinomial loss v, each as classes by samples.

    A sample's Hessian in η is diag(u²) − vvᵀ.
    """
    factors = np.ones((1 + (loss == Loss.MULTINOMIAL), len(residual), len(y)))
    for k in range(len(residual)):
        for i in range(len(y)):
            if loss == Loss.LOGISTIC:
                fitted = y[i] - residual[0, i]
                factors[0, 0, i] = np.sqrt(max(fitted * (1 - fitted), 0.0))
            elif loss == Loss.MULTINOMIAL:
                factors[1, k, i] = max((y[i] == k) - residual[k, i], 0.0)
                factors[0, k, i] = np.sqrt(factors[1, k, i])
    return factors


@kernel
def _log_partition(eta: np.ndarray, i: int) -> float:
    largest, total = -np.inf, 0.0
    for k in range(len(eta)):
        largest = max(largest, eta[k, i])
    for k in range(len(eta)):
        total += np.exp(eta[k, i] - largest)
    return largest + np.log(total)
