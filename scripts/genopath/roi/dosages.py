"""Genotypes as floats, imputed and standardised by the training samples alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.jit import kernel
from genopath.solvers.gsmurfs import row_norms

BLOCK = 1024  # SNPs that are floats at one time


@dataclass(frozen=True)
class Dosages:
    """Some SNPs, standardised on the samples `train`. Serves G-SMuRFS as its design matrix."""

    genotypes: np.ndarray  # as in RoiData
    train: np.ndarray
    snps: np.ndarray
    means: np.ndarray  # in alleles, over the training samples' calls
    deviations: np.ndarray  # A constant SNP's is taken as 1.

    @classmethod
    def learn(cls, genotypes: np.ndarray, snps: np.ndarray, train: np.ndarray) -> "Dosages":
        if genotypes.dtype == np.uint8:
            training = np.bincount(train, minlength=genotypes.shape[1]).astype(np.uint8)
            means, deviations = np.empty((2, len(snps)))
            for where, codes in mapped.blocks(genotypes, snps):
                means[where], deviations[where] = _moments(codes, training, ALLELE)
            return cls(genotypes, train, snps, means, deviations)
        values = np.ma.masked_invalid(genotypes[np.ix_(snps, train)])
        means = values.mean(axis=1).filled(0)
        deviations = (values - means[:, None]).filled(0).std(axis=1)
        varies = values.ptp(axis=1).filled(0) > 0
        return cls(genotypes, train, snps, means, np.where(varies, deviations, 1))

    def subset(self, features: np.ndarray | slice) -> "Dosages":
        parts = self.snps[features], self.means[features], self.deviations[features]
        return Dosages(self.genotypes, self.train, *parts)

    def blocks(self) -> Iterator["Dosages"]:
        for start in range(0, len(self.snps), BLOCK):
            yield self.subset(slice(start, start + BLOCK))

    def of(self, samples: np.ndarray, dtype: type = np.float64) -> np.ndarray:
        """Standardised dosages, SNPs by `samples`. A missing call is zero."""
        out: np.ndarray = np.empty((len(self.snps), len(samples)), dtype)
        if self.genotypes.dtype == np.uint8:
            means, deviations = self.means * ALLELE, self.deviations * ALLELE
            for where, codes in mapped.blocks(self.genotypes, self.snps):
                _standardise(codes, samples, means[where], deviations[where], out[where])
        else:
            values = self.genotypes[np.ix_(self.snps, samples)]
            out[:] = np.nan_to_num((values - self.means[:, None]) / self.deviations[:, None])
        return out

    def rows(self, features: np.ndarray) -> np.ndarray:
        return self.subset(features).of(self.train)

    def product_norms(self, residuals: np.ndarray) -> np.ndarray:
        """In single precision, whose error of about 1e-7 is below the solver's tolerance."""
        singles = residuals.astype(np.float32)
        products = (block.of(self.train, np.float32) @ singles for block in self.blocks())
        return np.concatenate([row_norms(product.astype(float)) for product in products])


@kernel
def _moments(codes: np.ndarray, training: np.ndarray, allele: int) -> tuple[np.ndarray, np.ndarray]:
    means, deviations = np.empty(len(codes)), np.empty(len(codes))
    n = training.sum()
    for i, row in enumerate(codes):
        count = total = squares = np.int64(0)
        for sample in range(len(row)):
            called = np.int32(training[sample] & ~row[sample] & 1)
            code = np.int32(called * row[sample])
            count += called
            total += code
            squares += np.int32(code * code)
        means[i] = total / (count * allele) if count else 0.0
        scatter = count * squares - total * total
        deviations[i] = np.sqrt(scatter / (count * n)) / allele if scatter else 1.0
    return means, deviations


@kernel
def _standardise(
    codes: np.ndarray,
    samples: np.ndarray,
    means: np.ndarray,
    deviations: np.ndarray,
    out: np.ndarray,
) -> None:
    gathered = np.empty(len(samples), np.uint8)
    for i, row in enumerate(codes):
        mean, scale = means[i], 1 / deviations[i]
        for j in range(len(samples)):
            gathered[j] = row[np.uintp(samples[j])]  # Unsigned, to skip the test for negatives.
        for j in range(len(samples)):
            out[i, j] = 0.0 if gathered[j] & 1 else (gathered[j] - mean) * scale
