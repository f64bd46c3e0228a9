"""Genotypes as floats, imputed and standardised by the training samples alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.jit import kernel

BLOCK = 512  # SNPs that a pass reads at one time
TILE = 2048  # samples that are floats at one time


@dataclass(frozen=True)
class Dosages:
    """Some SNPs, standardised on the samples `train`. Serves G-SMuRFS as its design matrix X."""

    genotypes: np.ndarray  # as in RoiData
    train: np.ndarray
    snps: np.ndarray
    means: np.ndarray  # in alleles, over the training samples' calls
    deviations: np.ndarray  # A constant SNP's is taken as 1.

    @classmethod
    def learn(cls, genotypes: np.ndarray, snps: np.ndarray, train: np.ndarray) -> "Dosages":
        if genotypes.dtype == np.uint8:
            training = np.bincount(train, minlength=genotypes.shape[1]).astype(np.uint8)
            moments = [
                _moments(*_readable(genotypes, snps[block]), training, ALLELE)
                for block in slices(len(snps), BLOCK)
            ]
            return cls(genotypes, train, snps, *np.hstack(moments))
        values = np.ma.masked_invalid(genotypes[np.ix_(snps, train)])
        means = values.mean(axis=1).filled(0)
        deviations = (values - means[:, None]).filled(0).std(axis=1)
        varies = values.ptp(axis=1).filled(0) > 0
        return cls(genotypes, train, snps, means, np.where(varies, deviations, 1))

    def subset(self, features: np.ndarray | slice) -> "Dosages":
        parts = self.snps[features], self.means[features], self.deviations[features]
        return Dosages(self.genotypes, self.train, *parts)

    def in_memory(self) -> "Dosages":
        """The same dosages, with genotypes that can be read again and again without mapping."""
        genotypes, snps = _readable(self.genotypes, self.snps)
        return replace(self, genotypes=genotypes, snps=snps)

    def at(self, samples: np.ndarray) -> "Dosages":
        """A copy for `samples` alone, which take the place of the training samples."""
        genotypes = mapped.take(self.genotypes, self.snps, samples)
        snps, train = map(np.arange, genotypes.shape)
        return Dosages(genotypes, train, snps, self.means, self.deviations)

    def blocks(self) -> Iterator["Dosages"]:
        return (self.subset(block).in_memory() for block in slices(len(self.snps), BLOCK))

    def of(self, samples: np.ndarray, dtype: type = np.float64) -> np.ndarray:
        """Standardised dosages, SNPs by `samples`. A missing call is zero."""
        out: np.ndarray = np.empty((len(self.snps), len(samples)), dtype)
        if self.genotypes.dtype == np.uint8:
            means, scales = self.means * ALLELE, 1 / (self.deviations * ALLELE)
            scaling: np.ndarray = np.array([means, scales], dtype)
            _standardise(*_readable(self.genotypes, self.snps), samples, scaling, out)
        else:
            values = self.genotypes[np.ix_(self.snps, samples)]
            out[:] = np.nan_to_num((values - self.means[:, None]) / self.deviations[:, None])
        return out

    def products(self, residuals: np.ndarray) -> np.ndarray:
        """XᵀR, SNPs by tasks, multiplied in the precision of R (training samples by tasks)."""
        products = np.zeros((len(self.snps), residuals.shape[1]))
        for where, block in zip(slices(len(self.snps), BLOCK), self.blocks(), strict=True):
            for samples, tile in block._tiles(residuals.dtype.type):
                products[where] += tile @ residuals[samples]
        return products

    def fitted(self, weights: np.ndarray) -> np.ndarray:
        """XW, training samples by tasks, in the precision of W (SNPs by tasks)."""
        return np.concatenate([tile.T @ weights for _, tile in self._tiles(weights.dtype.type)])

    def gram(self, first: int = 0) -> np.ndarray:
        """The rows of XᵀX from `first` on, to single precision."""
        gram = np.zeros((len(self.snps) - first, len(self.snps)))
        for _, tile in self._tiles(np.float32):
            gram += tile[first:] @ tile.T
        return gram

    def _tiles(self, dtype: type) -> Iterator[tuple[slice, np.ndarray]]:
        held, train = self.in_memory(), self.train
        return ((tile, held.of(train[tile], dtype)) for tile in slices(len(train), TILE))


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of `size` that cover `length`. There is always at least one."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def _readable(genotypes: np.ndarray, snps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix and the rows of `snps` in it: a copy of them, if the mapping is a large one."""
    if mapped.releasable(genotypes) is not None:
        genotypes, snps = mapped.take(genotypes, snps), np.arange(len(snps))
    genotypes = genotypes.view()
    genotypes.flags.writeable = False  # Numba would compile its kernels anew for a writable one.
    return genotypes, np.ascontiguousarray(snps)


@kernel
def _moments(codes: np.ndarray, snps: np.ndarray, training: np.ndarray, allele: int) -> np.ndarray:
    """The means and the standard deviations, as two rows."""
    moments, n = np.empty((2, len(snps))), training.sum()
    for i, snp in enumerate(snps):
        count = total = squares = np.int64(0)
        for start in range(0, len(training), TILE):  # A tile's sums fit the faster 32 bits.
            row, used = codes[snp, start : start + TILE], training[start : start + TILE]
            calls = first = second = np.int32(0)
            for sample in range(len(row)):
                called = np.int32(used[sample] & ~row[sample] & 1)
                code = np.int32(-called & row[sample])
                calls, first = np.int32(calls + called), np.int32(first + code)
                second = np.int32(second + code * code)
            count, total, squares = count + calls, total + first, squares + second
        scatter = count * squares - total * total
        moments[0, i] = total / (count * allele) if count else 0.0
        moments[1, i] = np.sqrt(scatter / (count * n)) / allele if scatter else 1.0
    return moments


@kernel
def _standardise(
    codes: np.ndarray, snps: np.ndarray, samples: np.ndarray, scaling: np.ndarray, out: np.ndarray
) -> None:
    gathered = np.empty(len(samples), np.uint8)
    for i, snp in enumerate(snps):
        row, mean, scale = codes[snp], scaling[0, i], scaling[1, i]
        for j in range(len(samples)):
            gathered[j] = row[np.uintp(samples[j])]  # Unsigned, to skip the test for negatives.
        for j in range(len(samples)):
            value = (np.float32(gathered[j]) - mean) * scale
            out[i, j] = np.float32(0) if gathered[j] & 1 else value
