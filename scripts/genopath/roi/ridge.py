"""Ridge and least squares, at every penalty from one decomposition."""

from dataclasses import dataclass, replace

import numpy as np

from genopath.roi.data import missing_patterns
from genopath.roi.dosages import Dosages
from genopath.roi.folds import Fold, squared_errors
from genopath.roi.ranking import TopSnps

# Penalties per SNP. The best is about (1 − h²) / h², if the SNPs explain the share h².
PENALTIES = np.logspace(4, -2, 13)
LEAST_SQUARES = np.zeros(1)  # Where that has many solutions, this gives the shortest.
_NEGLIGIBLE = 1e-6  # an eigenvalue's share of the largest


@dataclass(frozen=True)
class Spectrum:
    """XXᵀ = U diag(values) Uᵀ on the training samples."""

    values: np.ndarray
    train: np.ndarray  # U
    test: np.ndarray  # X_test XᵀU
    n_snps: int

    def duals(self, targets: np.ndarray, penalty: float) -> np.ndarray:
        """The α for which Xᵀα is the ridge weights."""
        return self.train @ self._shrunk(targets, np.array([penalty]))[0]

    def predict(self, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """Penalties by test samples by ROIs."""
        return self.test @ self._shrunk(targets, penalties)

    def _shrunk(self, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        divisors = self.values + self.n_snps * penalties[:, None]
        return self.train.T @ np.nan_to_num(targets) / divisors[:, :, None]


def decompose(dosages: Dosages, held_out: np.ndarray) -> Spectrum:
    """Work in the smaller of the two dimensions, so that many SNPs make no large matrix."""
    n_snps, n = len(dosages.snps), len(dosages.train)
    samples = np.concatenate([dosages.train, held_out])
    if n_snps <= n:
        train, test = np.hsplit(dosages.of(samples), [n])
        values, vectors = _eigenpairs(train @ train.T)
        roots = np.sqrt(values)
        return Spectrum(values, train.T @ vectors / roots, test.T @ vectors * roots, n_snps)
    kernel = np.zeros((len(samples), len(samples)))
    for block in dosages.blocks():
        rows = block.of(samples, np.float32)
        kernel += rows.T @ rows
    values, vectors = _eigenpairs(kernel[:n, :n])
    return Spectrum(values, vectors, kernel[n:, :n] @ vectors, n_snps)


def predict_linear(fold: Fold, tops: list[TopSnps], penalties: np.ndarray) -> np.ndarray:
    """The test samples' targets, each ROI at the inner folds' best penalty."""
    outer, *inner = (
        _predictions(each, top, penalties) for each, top in zip(fold.with_inner, tops, strict=True)
    )
    errors = sum(map(squared_errors, inner, (each.targets.test for each in fold.inner)))
    return np.take_along_axis(outer, np.argmin(errors, axis=0)[None, None], axis=0)[0]


def _predictions(fold: Fold, top: TopSnps, penalties: np.ndarray) -> np.ndarray:
    """Each ROI is fitted on the samples that have it."""
    predictions = np.zeros((len(penalties), *fold.targets.test.shape))
    for observed, rois in missing_patterns(fold.targets.train):
        spectrum = decompose(top.dosages(replace(fold, train=fold.train[observed])), fold.test)
        targets = fold.targets.train[np.ix_(observed, rois)]
        predictions[:, :, rois] = spectrum.predict(targets, penalties)
    return predictions


def _eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    kept = values > _NEGLIGIBLE * abs(values[-1])
    return values[kept], vectors[:, kept]
