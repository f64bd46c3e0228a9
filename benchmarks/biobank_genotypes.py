"""Imputed genotypes for the simulated biobank, streamed into a pgen file.

LD follows `MadeUpGenotypes`: a haplotype carries the allele where its uniform draw is below the
allele's frequency, and within an LD block it mostly keeps its draw from one SNP to the next. Here
frequencies also drift between ancestry groups, siblings share stretches of haplotypes, and a
dosage is the true genotype pulled part of the way to a guess.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from pgenlib import PgenWriter
from scipy.special import expit, logit

from genopath.simulate.genotypes import MEAN_LD_BLOCK_SNPS, marker_map, numbered

CHROMOSOMES = 22
GROUP_SHARES = (0.7, 0.15, 0.1, 0.05)
GROUP_FST = (0.002, 0.005, 0.02, 0.08)  # from the ancestral population
SIBLING_SHARE = 0.04  # of people
CROSSOVERS = 70  # that change what two siblings share, over one parent's genome
LINKAGE = 0.96
BLOCK_SNPS = 128
PVAR = {"chrom": "#CHROM", "pos": "POS", "snp": "ID", "other_allele": "REF", "effect_allele": "ALT"}


@dataclass(frozen=True)
class People:
    samples: list[str]
    groups: np.ndarray  # each person's ancestry group
    siblings: np.ndarray  # pairs × 2

    @classmethod
    def draw(cls, count: int, rng: np.random.Generator) -> "People":
        groups = rng.choice(len(GROUP_SHARES), count, p=GROUP_SHARES)
        siblings = rng.choice(count, (int(SIBLING_SHARE * count / 2), 2), replace=False)
        groups[siblings[:, 1]] = groups[siblings[:, 0]]
        return cls(numbered("S", count), groups, siblings)


def draw_variants(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A marker map, with each SNP's `ld_block` and ancestral `frequency`, mostly low."""
    variants = marker_map(count, CHROMOSOMES)
    starts = (rng.random(count) < 1 / MEAN_LD_BLOCK_SNPS) | ~variants["chrom"].duplicated()
    block = starts.cumsum().to_numpy()
    # A block's SNPs tag one of three haplotypes, so some pairs have an r² near 1 and many do not.
    haplotypes = 0.012 + 0.46 * rng.random((block[-1] + 1, 3)) ** 2
    frequency = haplotypes[block, rng.integers(3, size=count)] * rng.uniform(0.93, 1.07, count)
    return variants.assign(ld_block=block, frequency=frequency)


def write_pgen(
    path: Path, people: People, variants: pd.DataFrame, wanted: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Write the dosages, and return the true genotypes of the SNPs in the sorted rows `wanted`."""
    n, m = len(people.samples), len(variants)
    path.with_suffix(".psam").write_text("\n".join(["#IID", *people.samples, ""]))
    pvar = variants[list(PVAR)].rename(columns=PVAR)
    pvar.to_csv(path.with_suffix(".pvar"), sep="\t", index=False)
    frequencies = _drift(variants, rng).astype(np.float32)
    linkage = LINKAGE * variants["ld_block"].duplicated().to_numpy()
    uncertainty = rng.random(m) * np.where(variants["frequency"] < 0.05, 1, 0.6)
    draws = np.zeros((2, n), np.float32)
    shared = rng.random((len(people.siblings), 2)) < 0.5
    truth = np.empty((len(wanted), n), np.int8)
    with PgenWriter(os.fsencode(path), n, m, dosage_present=True) as pgen:
        for start in range(0, m, BLOCK_SNPS):
            rows = slice(start, min(start + BLOCK_SNPS, m))
            switches = rng.random((rows.stop - start, *shared.shape)) < CROSSOVERS / m
            sharing = shared ^ np.logical_xor.accumulate(switches)
            shared = sharing[-1]
            genotypes, dosages = _draw(
                frequencies[rows].take(people.groups, axis=1),
                linkage[rows],
                uncertainty[rows].astype(np.float32),
                people.siblings,
                sharing,
                draws,
                rng.integers(2**63, dtype=np.uint64),
            )
            pgen.append_dosages_batch(dosages)
            here = (wanted >= start) & (wanted < rows.stop)
            truth[here] = genotypes[wanted[here] - start]
    return truth


def _drift(variants: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """SNPs × groups: allele frequencies. The SNPs of an LD block drift largely together."""
    block, p = variants["ld_block"].to_numpy(), variants[["frequency"]].to_numpy()
    steps = 0.95 * rng.standard_normal((block[-1] + 1, len(GROUP_FST)))[block]
    steps += 0.3 * rng.standard_normal(steps.shape)
    return expit(logit(p) + steps * np.sqrt(np.array(GROUP_FST) / np.maximum(p * (1 - p), 0.09)))


@numba.njit(inline="always")
def _uniforms(counter):
    """Four uniform numbers of 16 bits, by SplitMix64. Unlike a generator's, they vectorise."""
    z = counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    z ^= z >> np.uint64(31)
    unit = np.float32(2**-16)
    return (
        np.uint16(z) * unit,
        np.uint16(z >> np.uint64(16)) * unit,
        np.uint16(z >> np.uint64(32)) * unit,
        np.uint16(z >> np.uint64(48)) * unit,
    )


@numba.njit
def _draw(frequencies, linkage, uncertainty, siblings, sharing, draws, seed):
    """True genotypes and dosages, as SNPs × people. `draws` carries the haplotypes' state on."""
    m, n = frequencies.shape
    genotypes, dosages = np.empty((m, n), np.int8), np.empty((m, n), np.float32)
    first, second = draws[0], draws[1]
    for j in range(m):
        counter = seed + np.uint64(2 * j * n)
        for i in range(n):
            keep1, new1, keep2, new2 = _uniforms(counter + np.uint64(i))
            first[i] = first[i] if keep1 < linkage[j] else new1
            second[i] = second[i] if keep2 < linkage[j] else new2
        for pair in range(len(siblings)):
            for parent in range(2):
                if sharing[j, pair, parent]:
                    draws[parent, siblings[pair, 1]] = draws[parent, siblings[pair, 0]]
        for i in range(n):
            p = frequencies[j, i]
            guess1, guess2, pull, _ = _uniforms(counter + np.uint64(n + i))
            genotype = np.float32(first[i] < p) + np.float32(second[i] < p)
            guess = p + np.float32(0.5) * (np.float32(guess1 < p) + np.float32(guess2 < p))
            error = uncertainty[j] * pull * pull * pull * (guess - genotype)
            genotypes[j, i] = genotype
            dosages[j, i] = genotype + error if abs(error) > 0.0005 else genotype
    return genotypes, dosages
