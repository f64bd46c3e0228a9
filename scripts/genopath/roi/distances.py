"""Distances between SNPs, from counts of minor alleles."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial.distance import squareform

from genopath.stats.loci import unit_rows

# A number is Minkowski's p. The paper's best was 0.23.
Distance = str | float
DISTANCES: list[Distance] = ["euclidean", "cityblock", "hamming", "correlation", 0.5, 0.23]
_POWERS = {"euclidean": 2.0, "cityblock": 1.0}


def distance_name(distance: Distance) -> str:
    return distance if isinstance(distance, str) else f"minkowski_{distance:g}"


@dataclass(frozen=True)
class SnpWindow:
    """Neighbouring SNPs, few enough for a matrix of their pairwise distances."""

    dosages: np.ndarray  # SNPs by samples, in alleles, complete
    _known: dict[Distance, np.ndarray] = field(default_factory=dict)

    @cached_property
    def units(self) -> np.ndarray:
        """Rows whose products are correlations. A constant SNP has none with any other."""
        return unit_rows(self.dosages - self.dosages[:, :1])

    @cached_property
    def r2(self) -> np.ndarray:
        """Rounded, so that SNPs in perfect LD are at exactly 1."""
        return np.round((self.units @ self.units.T) ** 2, 10)

    def distances(self, distance: Distance) -> np.ndarray:
        """In SciPy's condensed form. Minkowski's are divided by n^(1/p), to stay finite."""
        if distance not in self._known:
            self._known[distance] = self._computed(distance)
        return self._known[distance]

    def _computed(self, distance: Distance) -> np.ndarray:
        if distance == "correlation":
            return 1 - np.sqrt(_condense(self.r2))
        ones, twos = self._differences
        if distance == "hamming":
            return ones + twos
        power = _POWERS[distance] if isinstance(distance, str) else distance
        return (ones + 2.0**power * twos) ** (1 / power)

    @cached_property
    def _differences(self) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the shares of samples that differ by one minor allele and by two.

        Every Minkowski distance follows from these, and they take two matrix products.
        """
        calls = np.rint(self.dosages).astype(np.float32)
        major = calls.mean(axis=1) > 1
        calls[major] = 2 - calls[major]
        opposite = (calls == 0).astype(np.float32) @ (calls == 2).astype(np.float32).T
        gram = calls @ calls.T
        twos = _condense(opposite + opposite.T)
        squares = _condense(gram.diagonal()[:, None] + gram.diagonal() - 2 * gram)
        return (squares - 4 * twos) / calls.shape[1], twos / calls.shape[1]


def _condense(square: np.ndarray) -> np.ndarray:
    return squareform(square, checks=False).astype(float)
