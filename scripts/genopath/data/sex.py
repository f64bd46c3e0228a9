"""Infer each sample's sex from its genotypes on X and Y.

A male has one X, so one of the three genotypes never occurs in him: the heterozygote or, in files
that count his allele once, a homozygote. The sexes are fitted as a mixture of two Markov chains
along the chromosome. A chain allows for LD, so that a female of a cross who is homozygous along
all of X is uncertain, and is not taken for a male.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from genopath import mapped
from genopath.data.store import ALLELE

CERTAIN = 0.999
MAX_SNPS = 200  # of each kind, evenly spaced
MISCALLS = 0.01  # the share of a male's calls that may be impossible
ROUNDS = 5
HETEROZYGOUS, MISSING = 1, 3


def infer_sex(codes: np.ndarray, chrom: pd.Series) -> np.ndarray:
    """Per genotyped sample, 1 for a male, 0 for a female and NaN where the genotypes cannot tell.

    `codes` is SNPs by samples, as the store holds them, and `chrom` names each row's chromosome.
    """
    male = male_probability(codes, chrom)
    return np.where(np.maximum(male, 1 - male) >= CERTAIN, male.round(), np.nan)


def male_probability(codes: np.ndarray, chrom: pd.Series) -> np.ndarray:
    """Each sample's probability of being male, at even prior odds. Arguments are `infer_sex`'s.

    All NaN without SNPs on X, in inbred lines and haploids, and where X is a Roman numeral.
    """
    x, y = (_calls(codes, chrom.isin([name])) for name in "XY")
    if not len(x) or chrom.isin(["IX"]).any() or not _is_outbred(_calls(codes, chrom.notna())):
        return np.full(codes.shape[1], np.nan)
    best = _mixture(x, y, np.full(len(x), HETEROZYGOUS))
    # If a male's allele counts once, sex is the first principal component of X.
    dosages = np.where(x == MISSING, 0, x - x.mean(axis=1, where=x != MISSING, keepdims=True))
    component = np.linalg.eigh(dosages @ dosages.T).eigenvectors[:, -1] @ dosages
    for side in (component > 0, component < 0):
        absent = np.where((x[:, side] == 0).sum(axis=1) < (x[:, side] == 2).sum(axis=1), 0, 2)
        male = _mixture(x, y, absent)
        males, females = male >= CERTAIN, male < 0.5
        if males.sum() > max((best >= CERTAIN).sum(), len(male) / 10) and females.any():
            rarest = np.min([(x[:, females] == call).mean(axis=1) for call in range(3)], axis=0)
            best = male if np.median(rarest) > MISCALLS else best
    return best


def _calls(codes: np.ndarray, chosen: pd.Series) -> np.ndarray:
    """Some of the `chosen` SNPs that are common, as 0, 1, 2 or MISSING."""
    rows = np.flatnonzero(chosen)
    some = mapped.take(codes, rows[:: len(rows) // (4 * MAX_SNPS) + 1])
    some = some[some.mean(axis=1) >= 0.1 * ALLELE]
    some = some[:: len(some) // MAX_SNPS + 1]
    return np.where(some & 1, MISSING, np.rint(some / np.float32(ALLELE))).astype(np.int8)


def _is_outbred(calls: np.ndarray) -> bool:
    """Whether heterozygotes are at least a quarter as common as under Hardy-Weinberg."""
    called = calls != MISSING
    frequency = calls.mean(axis=1, where=called) / 2
    return (calls == HETEROZYGOUS).sum() > called.sum(axis=1) @ (frequency * (1 - frequency)) / 2


def _mixture(x: np.ndarray, y: np.ndarray, absent: np.ndarray) -> np.ndarray:
    """The probabilities of being male, by EM, if males lack the call `absent` at each SNP of X."""
    calls = np.vstack([x, y])
    before = np.vstack([np.full_like(calls[:1], MISSING), calls[:-1]])
    # Each SNP has a table of its call (4 columns) given the call before it (4 rows).
    row = 4 * np.arange(len(calls), dtype=np.int32)[:, None] + before
    cell, called = 4 * row + calls, calls != MISSING
    impossible = np.zeros((len(calls), 4, 4), bool)
    impossible[np.arange(len(x)), :, absent] = True

    def counts(weights: np.ndarray) -> np.ndarray:
        flat = np.bincount(cell.ravel(), (called * weights).ravel(), impossible.size)
        return flat.reshape(impossible.shape)

    def likelihoods(weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Of each call, leaving its own sample out of the table."""
        table = counts(weights) + 2 * prior / prior.sum(axis=2, keepdims=True)
        own = called * weights
        return (table.ravel()[cell] - own) / (table.sum(axis=2).ravel()[row] - own)

    pooled = counts(np.ones(calls.shape[1])) + np.array([0.5, 0.5, 0.5, 0])
    # Where females are too few to learn from, their calls are partly those of Hardy-Weinberg.
    p = calls.mean(axis=1, where=called)[:, None, None] / 2
    equilibrium = np.dstack([(1 - p) ** 2, 2 * p * (1 - p), p**2, 0 * p])
    female_prior = pooled / pooled.sum(axis=2, keepdims=True) + equilibrium
    excluded = impossible.ravel()[cell]
    male = 0.5 * (excluded.mean(axis=0) <= excluded.mean() / 4 + MISCALLS)
    for _ in range(ROUNDS):
        in_males = np.where(excluded, MISCALLS, likelihoods(male, pooled * ~impossible))
        in_females = likelihoods(1 - male, female_prior)
        ratios = np.divide(in_males, in_females, np.ones(calls.shape), where=called)
        male = expit(np.log(ratios).sum(axis=0))
    # An unusual haplotype alone does not prove that a sample is female.
    return np.where(excluded.any(axis=0), male, np.maximum(male, MISCALLS))
