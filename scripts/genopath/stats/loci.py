"""Loci: SNPs grouped by linkage disequilibrium (LD) with a lead SNP."""

import numpy as np

from genopath import mapped
from genopath.jit import kernel

# r² is a ratio of small integers, so it can equal a threshold but for rounding.
R2_SLACK = 1e-9


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Rows centred and of length one, so that their products are correlations."""
    centred = values - values.mean(axis=-1, keepdims=True, dtype=float)
    centred /= np.maximum(np.sqrt(np.vecdot(centred, centred)), 1e-100)[..., None]
    return centred


@kernel
def squared_correlations(
    values: np.ndarray, lead: np.ndarray, others: np.ndarray, used: np.ndarray
) -> np.ndarray:
    """r² of `lead` with each of the rows `others`, in the samples where `used` is 1."""
    first, size = lead * used, used.sum()
    sum_a, r2 = first.sum(), np.zeros(len(others))
    spread_a = size * (first * first).sum() - sum_a**2
    for slot, other in enumerate(others):
        second, sum_b, squares_b, cross = values[other], 0.0, 0.0, 0.0
        for i in range(len(used)):
            b = second[i] * used[i]
            sum_b += b
            squares_b += b * b
            cross += b * first[i]
        spread = spread_a * (size * squares_b - sum_b**2)
        if spread > 0:
            r2[slot] = (size * cross - sum_a * sum_b) ** 2 / spread
    return r2


@kernel
def clump(
    values: np.ndarray, chromosomes: np.ndarray, order: np.ndarray, min_r2: float
) -> np.ndarray:
    """Each row's lead. In `order`, a row with none leads those on its chromosome in LD with it."""
    leads, everyone = np.full(len(order), -1), np.ones(values.shape[1])
    for lead in order:
        if leads[lead] < 0:
            free = np.flatnonzero((leads < 0) & (chromosomes == chromosomes[lead]))
            r2 = squared_correlations(values, values[lead], free, everyone)
            leads[free[r2 >= min_r2 - R2_SLACK]] = leads[lead] = lead
    return leads


def proxies(
    values: np.ndarray, chromosomes: np.ndarray, lead: int, rows: np.ndarray, min_r2: float
) -> dict[int, float]:
    """The SNPs that `lead` would lead among the samples `rows`, each with its r² to it."""
    same = np.flatnonzero(chromosomes == chromosomes[lead])
    used = np.bincount(rows, minlength=values.shape[1]).astype(float)
    own, r2 = mapped.take(values, np.array([lead]))[0], np.empty(len(same))
    for where, block in mapped.blocks(values, same):
        r2[where] = squared_correlations(block, own, np.arange(len(block)), used)
    near = r2 >= min_r2 - R2_SLACK
    return dict(zip(same[near], r2[near], strict=True)) | {lead: 1.0}


def votes(subsample: np.ndarray, locus: np.ndarray, loci: int) -> np.ndarray:
    """For each locus, the number of subsamples that selected any of it."""
    return np.bincount(np.unique(subsample.astype(np.int64) * loci + locus) % loci, minlength=loci)
