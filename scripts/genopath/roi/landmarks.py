"""Explicit features that stand in for a kernel in large cohorts, by Nyström's method.

Each kernel is a series in products of SNPs. So the landmarks are not samples, but points on the
axes of the terms that matter most: the origin, a point per SNP, and sums of two or three of those.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from genopath.roi.dosages import slices
from genopath.roi.kernels import KERNELS, LINEAR
from genopath.roi.ridge import NEGLIGIBLE

FACTORS = 50  # the most important SNPs, whose products of two or three are candidates
CANDIDATES = 1500  # the products with the largest prior variance
PRODUCTS = 300  # of those, the ones that covary most with some ROI
MAX_SAMPLES = 10_000  # samples in which that is measured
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
        parts = (features[part] for part in slices(len(features), 512))  # Each fits in a cache.
        return np.concatenate([KERNELS[self.kernel](part, landmarks) @ transform for part in parts])


def landmarks_for(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Landmarks by SNPs, from training samples by SNPs and by ROIs."""
    count, some = features.shape[1], slice(None, None, 1 + len(features) // MAX_SAMPLES)
    # The last row is ones, so the index -1 pads a pair to three factors.
    x = np.vstack(
        [features[some].T / np.sqrt(count), np.ones(len(features[some]))], dtype=np.float32
    )
    shares = np.square(x).mean(axis=1, dtype=float)
    factors = np.argsort(-shares[:-1], kind="stable")[:FACTORS].tolist()
    products = np.array([*combinations_with_replacement([*factors, -1], 3)])
    products = products[products[:, 1] >= 0]
    products = products[np.argsort(-shares[products].prod(axis=1), kind="stable")[:CANDIDATES]]
    y = np.nan_to_num(targets[some]).astype(np.float32)
    y -= y.mean(axis=0)
    parts = (products[part].T for part in slices(len(products), 64))
    scores = np.concatenate([abs(x[i] * x[j] * x[k] @ y).max(axis=1) for i, j, k in parts])
    chosen = products[np.argsort(-scores, kind="stable")[:PRODUCTS]]
    axes = REACH * np.sqrt(count) * np.eye(count + 1, count)
    return np.vstack([axes, axes[chosen].sum(axis=1)])
