"""Correlation between relatives, which a null output must have as much of as the real one."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

HERITABILITIES = np.linspace(0, 0.95, 20)


@dataclass(frozen=True)
class Relatives:
    """A sparse relationship matrix K, as `vectors` diag(`values`) `vectors`ᵀ."""

    values: np.ndarray
    vectors: sparse.csr_array

    @classmethod
    def of(cls, pairs: np.ndarray, rows: np.ndarray) -> "Relatives":
        """Among the samples `rows`, given rows of (sample, sample, coefficient of relationship)."""
        pairs = pairs[np.isin(pairs[:, :2], rows).all(axis=1)]
        first, second = np.searchsorted(rows, pairs[:, :2].T)
        upper = sparse.csr_array((pairs[:, 2], (first, second)), shape=(len(rows), len(rows)))
        matrix = upper + upper.T + sparse.eye_array(len(rows))
        family = connected_components(upper, directed=False)[1]
        order = np.argsort(family, kind="stable")
        matrix, ends = matrix[order][:, order], np.cumsum(np.bincount(family))
        parts = [
            np.linalg.eigh(matrix[start:end, start:end].toarray())
            for start, end in zip([0, *ends[:-1]], ends, strict=True)
        ]
        vectors = sparse.csr_array(sparse.block_diag([part.eigenvectors for part in parts]))
        values = np.concatenate([part.eigenvalues for part in parts])
        return cls(np.maximum(values, 0), vectors[np.argsort(order)])

    def heritability(self, residual: np.ndarray) -> float:
        """The most likely h for a covariance proportional to hK + (1 − h)I."""
        variances = 1 + np.outer(HERITABILITIES, self.values - 1)
        scale = np.mean((self.vectors.T @ residual) ** 2 / variances, axis=1)
        return HERITABILITIES[np.argmin(np.log(scale + 1e-300) + np.log(variances).mean(axis=1))]

    def colour(self, vector: np.ndarray, heritability: float, power: float = 0.5) -> np.ndarray:
        """(hK + (1 − h)I)^power × vector."""
        gains = (1 + heritability * (self.values - 1)) ** power
        return self.vectors @ (gains * (self.vectors.T @ vector))
