"""The losses, as functions of the linear predictor η (one row, or a row per class).

SQUARED      (y − η)²/2
LOGISTIC     log(1 + exp η) − yη, for y in {0, 1}
MULTINOMIAL  log Σₖ exp ηₖ − η_y, for y in {0, …, K − 1}

Each is averaged over samples, and has the gradient −residual/n.
"""

from enum import IntEnum
from math import factorial

import numpy as np

from genopath.jit import inner_kernel, kernel

FACTORS = 1000  # Logarithms are slow, so one is taken of this many factors, each at most 2.
_SERIES = tuple(1 / factorial(k) for k in range(12, -1, -1))


class Loss(IntEnum):
    SQUARED = 0
    LOGISTIC = 1
    MULTINOMIAL = 2


@inner_kernel
def mean_loss(loss: int, y: np.ndarray, eta: np.ndarray) -> float:
    """The loss of `eta`, which is classes by samples, averaged over the samples."""
    total = 0.0
    if loss == Loss.LOGISTIC:
        for start in range(0, len(y), FACTORS):
            product = 1.0
            for i in range(np.uint64(start), np.uint64(min(start + FACTORS, len(y)))):
                total += max(eta[0, i], 0.0) - y[i] * eta[0, i]
                product *= 1 + _exp(-abs(eta[0, i]))
            total += np.log(product)
    elif loss == Loss.SQUARED:
        for i in range(len(y)):
            total += (y[i] - eta[0, i]) ** 2 / 2
    else:
        for i in range(len(y)):
            total += _log_partition(eta, i) - eta[int(y[i]), i]
    return total / len(y)


@kernel
def residuals(loss: int, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The outputs less their fitted means."""
    result = np.empty_like(eta)
    if loss == Loss.LOGISTIC:
        for i in range(len(y)):
            result[0, i] = y[i] - 1 / (1 + _exp(-eta[0, i]))
    elif loss == Loss.SQUARED:
        for i in range(len(y)):
            result[0, i] = y[i] - eta[0, i]
    else:
        for i in range(len(y)):
            partition = _log_partition(eta, i)
            for k in range(len(eta)):
                result[k, i] = (y[i] == k) - np.exp(eta[k, i] - partition)
    return result


@kernel
def curvature(loss: int, y: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Each sample's Hessian in η, as classes by classes by samples."""
    classes = len(residual)
    result = np.ones((classes, classes, len(y)))
    for k in range(0 if loss == Loss.SQUARED else classes):
        for other in range(classes):
            label, other_label = (1, 1) if loss == Loss.LOGISTIC else (k, other)
            for i in range(len(y)):
                fitted = (y[i] == label) - residual[k, i]
                other_fitted = (y[i] == other_label) - residual[other, i]
                result[k, other, i] = fitted * ((k == other) - other_fitted)
    return result


@inner_kernel
def _exp(x: float) -> float:
    """exp x, to a share of 1e-15 (1 + |x|). Unlike the C library's, it vectorises."""
    x = min(max(x, -700.0), 700.0)
    power = np.rint(x * (1 / np.log(2)))
    left, series = x - power * np.log(2), 0.0
    for coefficient in _SERIES:
        series = series * left + coefficient
    return series * np.int64(np.int64(np.int32(power)) + 1023 << 52).view(np.float64)


@inner_kernel
def _log_partition(eta: np.ndarray, i: int) -> float:
    largest, total = -np.inf, 0.0
    for k in range(len(eta)):
        largest = max(largest, eta[k, i])
    for k in range(len(eta)):
        total += np.exp(eta[k, i] - largest)
    return largest + np.log(total)
