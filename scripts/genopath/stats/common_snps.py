"""A thinned set of common SNPs, and its division into parts that are not in LD with each other."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from genopath import mapped
from genopath.data.store import ALLELE

MIN_CHROMOSOMES = 4
SKIPPED = -2  # in place of a SNP's chromosome
PANEL_SNPS = 3_000
MIN_MAF = 0.05
MIN_R2 = 0.05  # of two SNPs in one cluster
MIN_CHI2 = 20  # the same, as r² times the samples


@dataclass(frozen=True)
class CommonSnps:
    """The SNPs `columns`, with their mean codes, and `values` standardised by `scale`."""

    columns: np.ndarray
    means: np.ndarray
    scale: np.ndarray
    values: np.ndarray  # SNPs by samples

    @classmethod
    def of(cls, codes: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> "CommonSnps":
        """Those of the SNPs `columns` that are common among the samples `rows`."""
        some = mapped.take(codes, columns, rows)
        observed = some & 1 == 0
        means = np.sum(some, axis=1, where=observed) / np.maximum(observed.sum(axis=1), 1)
        common = np.minimum(means, 2 * ALLELE - means) >= 2 * ALLELE * MIN_MAF
        values = centred(some[common], means[common])
        scale = 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", values, values) / len(rows)), 1)
        values *= scale[:, None]
        return cls(columns[common], means[common], scale, values)

    @classmethod
    def panel(cls, codes: np.ndarray, chromosomes: np.ndarray, rows: np.ndarray) -> "CommonSnps":
        """Few enough for all pairs to be compared, with or without a known chromosome."""
        return cls.of(codes, thinned(np.flatnonzero(chromosomes != SKIPPED), PANEL_SNPS), rows)

    def ld_clusters(self, chromosomes: np.ndarray) -> np.ndarray:
        """A number for each SNP, which those of a chromosome share if a chain of LD joins them."""
        samples, own = self.values.shape[1], chromosomes[self.columns]
        linked = np.abs(self.values @ self.values.T) > samples * np.sqrt(
            max(MIN_R2, MIN_CHI2 / samples)
        )
        return connected_components(linked & np.equal.outer(own, own), directed=False)[1]


def centred(codes: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Codes less each SNP's mean, and 0 where the call was missing."""
    values = codes - means[:, None]
    values[codes & 1 == 1] = 0
    return values


def thinned(columns: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of `columns`, evenly spaced."""
    return columns[:: max(-(-len(columns) // most), 1)]


def can_split(chromosomes: np.ndarray) -> bool:
    """Whether the SNPs lie on enough chromosomes to make two halves. -1 stands for unknown."""
    return len(np.unique(chromosomes[chromosomes >= 0])) >= MIN_CHROMOSOMES


def halves(parts: np.ndarray, most: int) -> list[np.ndarray]:
    """Two sets of up to `most` SNPs, from the whole chromosomes or clusters numbered from 0."""
    names, sizes = np.unique(parts[parts >= 0], return_counts=True)
    by_size = names[np.argsort(-sizes, kind="stable")]
    outer = np.isin(np.arange(len(names)) % 4, (0, 3))
    return [thinned(np.flatnonzero(np.isin(parts, by_size[s])), most) for s in (outer, ~outer)]
