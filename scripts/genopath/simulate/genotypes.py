"""Genotypes to plant effects on, and the choice of the SNPs that carry them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.seeds import generator

BLOCK_SNPS = 1024
MEAN_LD_BLOCK_SNPS = 15
COMMON_MAF = 0.15


class GenotypeStream(Protocol):
    """What `formats.genotypes.open_genotypes` returns, and what is made up here."""

    @property
    def samples(self) -> list[str]: ...

    @property
    def variants(self) -> pd.DataFrame: ...

    def blocks(self) -> Iterator[np.ndarray]: ...


def numbered(prefix: str, count: int) -> list[str]:
    """Names that sort in the order of their numbers."""
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def marker_map(n_snps: int, n_chromosomes: int) -> pd.DataFrame:
    """SNPs 20 kb apart on equal chromosomes, or closer to keep each within 200 Mb."""
    chrom = np.arange(n_snps) * n_chromosomes // n_snps
    rank = np.arange(n_snps) - np.searchsorted(chrom, chrom) + 1
    return pd.DataFrame(
        {
            "snp": numbered("snp", n_snps),
            "chrom": (chrom + 1).astype(str),
            "pos": rank * min(20_000, 200_000_000 // rank.max()),
            "effect_allele": "A",
            "other_allele": "G",
        }
    )


@dataclass(frozen=True)
class DosageMatrix:
    """Genotypes held in memory, as variants by samples."""

    samples: list[str]
    variants: pd.DataFrame
    dosages: np.ndarray

    @classmethod
    def named(cls, dosages: np.ndarray, n_chromosomes: int) -> "DosageMatrix":
        n_snps, n_samples = dosages.shape
        return cls(numbered("S", n_samples), marker_map(n_snps, n_chromosomes), dosages)

    def blocks(self) -> Iterator[np.ndarray]:
        yield self.dosages.astype(np.float32)


@dataclass(frozen=True)
class MadeUpGenotypes:
    """Unrelated people in Hardy-Weinberg equilibrium, with blocks of LD.

    A haplotype carries the effect allele where its uniform draw is below the allele's frequency.
    Within an LD block it keeps its draw from one SNP to the next with probability `linkage`, and
    frequencies are alike, so r falls off about as linkage ** distance.
    """

    n_samples: int
    n_snps: int
    n_chromosomes: int
    seed: int
    linkage: float = 0.93

    @cached_property
    def samples(self) -> list[str]:
        return numbered("S", self.n_samples)

    @cached_property
    def variants(self) -> pd.DataFrame:
        return marker_map(self.n_snps, self.n_chromosomes)

    def blocks(self) -> Iterator[np.ndarray]:
        for chrom, size in self.variants.groupby("chrom", sort=False).size().items():
            for start in range(0, size, BLOCK_SNPS):
                rng = generator(self.seed, "simulate", "genotypes", chrom, start)
                yield self._draw(min(BLOCK_SNPS, size - start), rng)

    def _draw(self, n_snps: int, rng: np.random.Generator) -> np.ndarray:
        starts_ld_block = rng.random(n_snps) < 1 / MEAN_LD_BLOCK_SNPS
        frequency = rng.uniform(0.06, 0.45, n_snps + 1)[starts_ld_block.cumsum()]
        frequency *= rng.uniform(0.9, 1.1, n_snps)
        shape = (n_snps, 2 * self.n_samples)
        draws = rng.random(shape, dtype=np.float32)
        kept = rng.random(shape, dtype=np.float32) < self.linkage
        for snp in np.flatnonzero(~starts_ld_block[1:]) + 1:
            np.copyto(draws[snp], draws[snp - 1], where=kept[snp])
        alleles = draws < frequency.astype(np.float32)[:, None]
        return np.add(*np.hsplit(alleles, 2), dtype=np.float32)


def choose_causal_snps(
    genotypes: GenotypeStream, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of `count` SNPs in random order, and their standardised dosages, in one pass.

    Each comes from its own stretch of the genome, so that few are in LD. It is any of the
    stretch's common and well-called SNPs, or else the nearest to being one.
    """
    n_snps = len(genotypes.variants)
    if count > n_snps:
        raise UserError(
            f"The planted effects need {count} SNPs, and there are {n_snps}.\n"
            "Use more SNPs, or lower --chains, --direct, --eqtls or --roi-snps."
        )
    rows, merits = np.zeros(count, dtype=int), np.zeros(count)
    dosages = np.zeros((count, len(genotypes.samples)))
    if count == 0:
        return rows, dosages
    start = 0
    for block in genotypes.blocks():
        merit = _merit(block) * rng.uniform(0.99, 1, len(block))
        stretches = (start + np.arange(len(block))) * count // n_snps
        for stretch in np.unique(stretches):
            best = np.argmax(merit * (stretches == stretch))
            if stretches[best] == stretch and merit[best] > merits[stretch]:
                rows[stretch], merits[stretch] = start + best, merit[best]
                dosages[stretch] = block[best]
        start += len(block)
    if not merits.all():
        raise UserError(
            f"Only {np.count_nonzero(merits)} of {count} stretches of the genome have a SNP that "
            "varies and is called in 95% of samples.\nPlant fewer effects, or use other genotypes."
        )
    order = rng.permutation(count)
    return rows[order], standardise(dosages[order])


def _merit(block: np.ndarray) -> np.ndarray:
    """Each SNP's variance, capped at a common SNP's, and 0 if it is poorly called."""
    well_called = np.isnan(block).mean(axis=1) <= 0.05
    variance = np.zeros(len(block))
    variance[well_called] = np.nanvar(block[well_called], axis=1)
    return np.minimum(variance, 2 * COMMON_MAF * (1 - COMMON_MAF))


def standardise(rows: np.ndarray) -> np.ndarray:
    """Each row at mean 0 and variance 1, with missing values at the mean."""
    centred = np.nan_to_num(rows - np.nanmean(rows, axis=1, keepdims=True))
    spread = centred.std(axis=1, keepdims=True)
    return centred / np.where(spread > 0, spread, 1)
