"""A kinship matrix with a block for each family, and the algebra of the mixed model.

A target's correlation matrix is R = h²K + (1 − h²)I. Each block of K is eigendecomposed once, so
any power of R costs two products per family, and samples without relatives cost nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

MAX_HERITABILITY = 0.95


@dataclass(frozen=True)
class Relatives:
    """K among some samples. Families of equal size are stacked, with an entry per size."""

    members: list[np.ndarray]  # families by members, as positions among the samples
    vectors: list[np.ndarray]  # families by members by eigenvectors
    values: np.ndarray  # an eigenvalue per sample, which is 1 outside families

    @classmethod
    def of(cls, pairs: np.ndarray, rows: np.ndarray) -> "Relatives | None":
        """Among the ascending samples `rows`, or None if no two of them are related.

        `pairs` has rows of (sample, later sample, coefficient of relationship).
        """
        pairs = pairs[np.isin(pairs[:, :2], rows).all(axis=1)]
        if not len(pairs):
            return None
        pairs = np.c_[np.searchsorted(rows, pairs[:, :2]), pairs[:, 2]]
        members, blocks = by_size(family_numbers(pairs, len(rows))), []
        first, second = pairs[:, :2].T.astype(int)
        for stack in members:
            slot = np.full(len(rows), -1)
            slot[stack.ravel()] = np.arange(stack.size)
            (family, place), here = np.divmod(slot, stack.shape[1]), slot[first] >= 0
            upper = np.zeros((*stack.shape, stack.shape[1]))
            upper[family[first[here]], place[first[here]], place[second[here]]] = pairs[here, 2]
            blocks.append(upper + upper.mT + np.eye(stack.shape[1]))
        return cls.of_blocks(members, blocks, len(rows))

    @classmethod
    def of_blocks(
        cls, members: list[np.ndarray], blocks: Iterable[np.ndarray], samples: int
    ) -> "Relatives":
        """From each size's blocks of K, as families by members by members."""
        values, vectors = np.ones(samples), []
        for stack, block in zip(members, blocks, strict=True):
            values[stack], eigenvectors = np.linalg.eigh(block)
            vectors.append(eigenvectors)
        return cls(members, vectors, np.maximum(values, 0))

    def colour(self, values: np.ndarray, heritability: float, power: float = 0.5) -> np.ndarray:
        """Each row times R^power."""
        if not heritability:
            return values
        rows, gains = np.array(values, float, ndmin=2), self._variances(heritability) ** power
        for stack, vectors, rotated in self._rotated(rows):
            rows[:, stack] = ((rotated * gains[stack][:, None]) @ vectors.mT).swapaxes(0, 1)
        return rows.reshape(values.shape)

    def excess_squares(
        self, values: np.ndarray, deviations: np.ndarray, heritability: float
    ) -> np.ndarray:
        """xᵀ(R⁻¹ − I)x for each row x of `values` / `deviations`."""
        total, gains = np.zeros(len(values)), 1 / self._variances(heritability) - 1
        for stack, _, rotated in self._rotated(values, deviations):
            total += np.einsum("fjm,fjm,fm->j", rotated, rotated, gains[stack])
        return total

    def score_variance(self, heritability: float) -> float:
        """That of a SNP's product with R⁻¹y, as a share of what it is among unrelated samples."""
        weights = 1 / self._variances(heritability)
        return float(np.average(self.values, weights=weights) / self.values.mean())

    def heritability(self, values: np.ndarray, terms: np.ndarray) -> float:
        """The REML estimate of h², to 0.01. `terms` are the fixed effects, as independent rows."""
        rows, plain = np.vstack([terms, values]), self.values == 1
        for stack, _, rotated in self._rotated(rows):
            rows[:, stack] = rotated.swapaxes(0, 1)
        # h² leaves samples without relatives alone, so a triangular factor can stand for them.
        triangle = np.asarray(np.linalg.qr(rows[:, plain].T, "r"))
        rows = np.hstack([triangle.T, rows[:, ~plain]])
        excess = np.r_[np.zeros(len(triangle)), self.values[~plain] - 1]

        def deviance(heritability: float) -> float:
            variances = 1 + heritability * excess
            # The last pivot is the length of the residual, and the others give det(C R⁻¹ Cᵀ).
            pivots = np.diagonal(np.linalg.qr((rows / np.sqrt(variances)).T, "r"))
            logs = np.log(pivots**2 + 1e-300)
            return np.log(variances).sum() + logs[:-1].sum() + (len(values) - len(terms)) * logs[-1]

        best = 0.5
        for step, reach in ((0.15, 4), (0.05, 2), (0.01, 3)):
            grid = np.clip(best + step * np.arange(-reach, reach + 1), 0, MAX_HERITABILITY)
            best = min(np.unique(grid.round(2)), key=lambda h: round(deviance(h), 6))
        return float(best)

    def _variances(self, heritability: float) -> np.ndarray:
        """The eigenvalues of R."""
        return 1 + heritability * (self.values - 1)

    def _rotated(
        self, rows: np.ndarray, deviations: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each size's members and vectors, and `rows` as families by rows by eigenvectors."""
        for stack, vectors in zip(self.members, self.vectors, strict=True):
            own = rows.take(stack, axis=1)
            own = own if deviations is None else own / deviations[stack]
            yield stack, vectors, own.swapaxes(0, 1) @ vectors


def family_numbers(pairs: np.ndarray, samples: int) -> np.ndarray:
    """A number for each sample, which those that `pairs` connect share."""
    graph = sparse.coo_array((pairs[:, 2], pairs[:, :2].T.astype(int)), shape=(samples, samples))
    return connected_components(graph, directed=False)[1]


def by_size(family: np.ndarray) -> list[np.ndarray]:
    """Given each sample's family number, the families of each size above one, by their members."""
    order, sizes = np.argsort(family, kind="stable"), np.bincount(family)[family]
    return [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]
