"""A thinned set of common SNPs, and its division into parts that are not in LD with each other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.seeds import generator

MIN_CHROMOSOMES = 4
SKIPPED = -2  # in place of a SNP's chromosome
PANEL_SNPS, PANEL_SAMPLES = 3_000, 5_000  # A panel is held whole, as floats.
BLOCK = 2**21  # genotypes that are held as floats otherwise
LD_WINDOW, LD_SAMPLES = 256, 2_000  # SNPs and samples that give LD scores
MIN_MAF = 0.05
MIN_R2 = 0.05  # of two SNPs in one cluster
MIN_CHI2 = 20  # the same, as r² times the samples


@dataclass(frozen=True)
class CommonSnps:
    """The store's SNPs `columns` in some samples, with the `means` and `scale` that standardise."""

    columns: np.ndarray
    means: np.ndarray
    scale: np.ndarray
    codes: np.ndarray  # SNPs by samples

    @classmethod
    def of(cls, codes: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> "CommonSnps":
        """Those of the SNPs `columns` that are common among the samples `rows`."""
        kept = np.empty((len(columns), len(rows)), np.uint8)
        means, spreads = np.zeros((2, len(columns)))
        common, count = np.zeros(len(columns), bool), 0
        for at, some in mapped.blocks(codes, columns, rows):
            observed = some & 1 == 0
            mean = (some * observed).sum(axis=1) / np.maximum(observed.sum(axis=1), 1)
            values = centred(some, mean)
            means[at], spreads[at] = mean, np.sqrt(np.vecdot(values, values) / len(rows))
            common[at] = np.minimum(mean, 2 * ALLELE - mean) >= 2 * ALLELE * MIN_MAF
            kept[count : (count := common.sum())] = some[common[at]]
        return cls(columns[common], means[common], 1 / np.maximum(spreads[common], 1), kept[:count])

    @classmethod
    def panel(cls, codes: np.ndarray, chromosomes: np.ndarray, rows: np.ndarray) -> "CommonSnps":
        """Few enough for all pairs to be compared, with or without a known chromosome."""
        columns = thinned(np.flatnonzero(chromosomes != SKIPPED), PANEL_SNPS)
        return cls.of(codes, columns, sampled(rows, PANEL_SAMPLES))

    def weighted_by_ld(self) -> "CommonSnps":
        """With each SNP's variance divided by its LD score, so that a block of LD counts once.

        The score is the sum of r² over the SNP's window, less that over a distant window, since
        ancestry correlates SNPs at any distance.
        """
        rows, count = sampled(np.arange(self.codes.shape[1]), LD_SAMPLES), len(self.codes)
        if count < 4 * LD_WINDOW:
            return self
        some, scores = self.codes.take(rows, axis=1), []
        for near in np.array_split(np.arange(count), count // LD_WINDOW):
            own, distant = (
                centred(some[snps], self.means[snps]) * self.scale[snps, None]
                for snps in (near, (near + count // 2) % count)
            )
            scores.append((_linked_r2(own, own) - _linked_r2(own, distant)).sum(axis=1))
        return replace(self, scale=self.scale / np.sqrt(np.maximum(np.concatenate(scores), 1)))

    def values(self, samples: slice = slice(None)) -> np.ndarray:
        """SNPs by `samples`, standardised."""
        values = centred(self.codes[:, samples], self.means)
        values *= self.scale[:, None]
        return values

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """A few samples at a time, with their `values`."""
        size = BLOCK // max(len(self.codes), 1)
        for first in range(0, self.codes.shape[1], size):
            yield (samples := slice(first, first + size)), self.values(samples)


def ld_clusters(values: np.ndarray, chromosomes: np.ndarray) -> np.ndarray:
    """A number for each standardised SNP, shared by those of a chromosome that LD chains up."""
    linked = (_linked_r2(values, values) > 0) & np.equal.outer(chromosomes, chromosomes)
    return connected_components(linked, directed=False)[1]


def _linked_r2(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The r² of each standardised SNP with each of `others`, or 0 if too low to count as LD."""
    samples = values.shape[1]
    r2 = np.square(values @ others.T / samples)
    return r2 * (r2 > max(MIN_R2, MIN_CHI2 / samples))


def centred(codes: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Codes less each SNP's mean, and 0 where the call was missing."""
    values = codes.astype(float)
    values -= means[:, None]
    if (missing := (codes & 1).view(bool)).any():
        values[missing] = 0
    return values


def thinned(columns: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of `columns`, evenly spaced."""
    return columns[:: max(-(-len(columns) // most), 1)]


def sampled(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the ascending `rows`, at random, since samples' IDs may have a period."""
    return np.sort(generator(0, "samples").permutation(rows)[:most])


def can_split(chromosomes: np.ndarray) -> bool:
    """Whether the SNPs lie on enough chromosomes to make two halves. -1 stands for unknown."""
    return len(np.unique(chromosomes[chromosomes >= 0])) >= MIN_CHROMOSOMES


def halves(parts: np.ndarray, most: int) -> list[np.ndarray]:
    """Two sets of up to `most` SNPs, from the whole chromosomes or clusters numbered from 0."""
    names, sizes = np.unique(parts[parts >= 0], return_counts=True)
    by_size = names[np.argsort(-sizes, kind="stable")]
    outer = np.isin(np.arange(len(names)) % 4, (0, 3))
    return [thinned(np.flatnonzero(np.isin(parts, by_size[s])), most) for s in (outer, ~outer)]
