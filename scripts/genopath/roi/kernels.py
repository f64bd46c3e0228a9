"""Fitted support vector regressions, and the kernels that they use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

LINEAR = "linear"


def _linear(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return left @ right.T / left.shape[1]


def _rbf(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    squares = (left**2).mean(axis=1)[:, None] + (right**2).mean(axis=1)
    return np.exp(_linear(left, right) - squares / 2)


def _cube(values: np.ndarray) -> np.ndarray:
    return values * values * values  # NumPy's power is ten times slower.


# Of samples by standardised SNPs, simplest first. Dividing by the number of SNPs lets one range
# of costs serve for any number.
KERNELS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    LINEAR: _linear,
    "rbf": _rbf,
    "poly": lambda left, right: _cube(_linear(left, right) + 1),
    "sigmoid": lambda left, right: np.tanh(_linear(left, right)),
}


@dataclass(frozen=True)
class KernelRegression:
    """One ROI's. A linear one has a coefficient per SNP, and any other one per support vector."""

    kernel: str
    cost: float
    intercept: float
    coefficients: np.ndarray


@dataclass(frozen=True)
class RoiRegressions:
    support: np.ndarray  # support vectors by SNPs
    rois: list[KernelRegression]

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Samples by ROIs, from samples by SNPs, all standardised."""
        bases = {
            kernel: features if kernel == LINEAR else KERNELS[kernel](features, self.support)
            for kernel in {roi.kernel for roi in self.rois}
        }
        return np.column_stack(
            [bases[roi.kernel] @ roi.coefficients + roi.intercept for roi in self.rois]
        )
