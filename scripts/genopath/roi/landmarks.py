"""Explicit features that stand in for a kernel in large cohorts, by Nyström's method.

Each kernel is a series in products of SNPs, and a product's prior variance grows with its SNPs'
importances. So the landmarks are not samples, but points on the axes of the likeliest products: the
origin, one point for each SNP, and the sums of two or three of those points.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from genopath.roi.kernels import KERNELS, LINEAR
from genopath.roi.ridge import NEGLIGIBLE

PRODUCTS = 300  # of two or three SNPs
FACTORS = 30  # the most important SNPs, whose products are considered
REACH = 0.5  # of a landmark along each of its axes, as a share of a typical sample's length


@dataclass(frozen=True)
class KernelMap:
    """Φ(x) = k(x, landmarks) × transform, so that Φ(x)·Φ(y) is near k(x, y)."""

    kernel: str
    landmarks: np.ndarray  # landmarks by SNPs
    transform: np.ndarray

    @classmethod
    def of(cls, kernel: str, landmarks: np.ndarray) -> "KernelMap":
        """The linear kernel's map is exact. The sigmoid's loses its negative eigenvalues."""
        if kernel == LINEAR:
            return cls(kernel, landmarks, np.eye(landmarks.shape[1]) / np.sqrt(landmarks.shape[1]))
        values, vectors = np.linalg.eigh(KERNELS[kernel](landmarks, landmarks))
        kept = values > NEGLIGIBLE * values[-1]
        return cls(kernel, landmarks, vectors[:, kept] / np.sqrt(values[kept]))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Φ in single precision, from samples by SNPs."""
        features = features.astype(np.float32, copy=False)
        if self.kernel == LINEAR:
            return features * np.float32(self.transform[0, 0])
        landmarks, transform = self.landmarks.astype(np.float32), self.transform.astype(np.float32)
        parts = np.array_split(features, 1 + len(features) // 512)  # Each fits in a cache.
        return np.concatenate([KERNELS[self.kernel](part, landmarks) @ transform for part in parts])


def landmarks_for(features: np.ndarray) -> np.ndarray:
    """Landmarks by SNPs. They depend on `features` (samples by SNPs) only by its variances."""
    count = features.shape[1]
    shares = np.square(features).mean(axis=0, dtype=float).round(4) / count
    factors = np.argsort(-shares, kind="stable")[:FACTORS].tolist()
    # The index -1 pads a pair to three factors.
    products = np.array([*combinations_with_replacement([*factors, -1], 3)])
    products = products[products[:, 1] >= 0]
    likeliest = np.argsort(-np.append(shares, 1)[products].prod(axis=1), kind="stable")[:PRODUCTS]
    axes = REACH * np.sqrt(count) * np.eye(count + 1, count)
    return np.vstack([axes, axes[products[likeliest]].sum(axis=1)])
