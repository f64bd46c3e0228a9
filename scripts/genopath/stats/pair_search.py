"""Find the pairs of samples whose genotypes are alike in both halves of the genome.

A half is a matrix of samples by SNPs whose rows are unit vectors, held as 16-bit integers. Their
products are exact, so any processor finds the same pairs.

A large cohort is screened by sign bits. After a random rotation, two vectors at an angle θ differ
in sign at a share θ/π of their m coordinates. The cosine that this share implies is off by about
1.21/√m, so only the pairs that come within SLACK such errors of the cut are multiplied.
"""

from typing import Any

import numpy as np
from numba import extending, types
from scipy.fft import dct

from genopath.jit import exact_kernel
from genopath.seeds import generator

UNIT = 2**15 - 1  # the length of a row
ALL_PAIRS = 2_000  # Up to this many samples, every pair is multiplied.
SLACK = 2
_STRIPE = 64  # samples that are compared with all others while they are in the processor's cache


def as_integers(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to the length UNIT, as int16."""
    lengths = np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-9)
    return np.rint(rows * (UNIT / lengths[:, None])).astype(np.int16)


def cosines(half: np.ndarray) -> np.ndarray:
    """Samples by samples, for some rows of a half."""
    rows = half.astype(float)
    return rows @ rows.T / UNIT**2


def alike_pairs(halves: list[np.ndarray], cuts: np.ndarray) -> np.ndarray:
    """Rows of (sample, later sample, mean cosine), for pairs above each of two halves' `cuts`."""
    if len(halves[0]) <= ALL_PAIRS:
        a, b = map(cosines, halves)
        first, second = np.nonzero(np.triu((a > cuts[0]) & (b > cuts[1]), 1))
        return np.c_[first, second, (a + b)[first, second] / 2]
    bits, snps = _sign_bits(halves), sum(half.shape[1] for half in halves)
    least = np.clip(cuts.mean() - SLACK * 1.21 / np.sqrt(snps), -1, 1)
    most = int(64 * bits.shape[1] * np.arccos(least) / np.pi)
    stripes = range(0, len(bits), _STRIPE)
    return np.vstack([_search(bits, most, halves[0], halves[1], cuts, start) for start in stripes])


def _sign_bits(halves: list[np.ndarray]) -> np.ndarray:
    """Samples by 64-bit words. Random signs and a cosine transform stand in for the rotation."""
    snps, bits = sum(half.shape[1] for half in halves), []
    signs = generator(0, "relatives").choice(np.array([-1, 1], np.float32), snps)
    for start in range(0, len(halves[0]), _STRIPE):
        rows = np.hstack([half[start : start + _STRIPE] for half in halves]) * signs
        bits.append(np.packbits(dct(rows, n=snps + -snps % 512, norm="ortho") > 0, axis=1))
    return np.vstack(bits).view(np.uint64)


@exact_kernel
def _search(
    bits: np.ndarray, most: int, a: np.ndarray, b: np.ndarray, cuts: np.ndarray, start: int
) -> np.ndarray:
    """`alike_pairs` for a stripe of first samples, among pairs that differ in up to `most` bits."""
    found = []
    for j in range(start + 1, len(bits)):
        for i in range(start, min(start + _STRIPE, j)):
            differing = 0
            for word in range(bits.shape[1]):
                differing += _ones(bits[np.uint64(i), word] ^ bits[np.uint64(j), word])  # type: ignore[call-arg]
            if differing <= most and _cosine(a, i, j) > cuts[0] and _cosine(b, i, j) > cuts[1]:
                found.extend([float(i), float(j), (_cosine(a, i, j) + _cosine(b, i, j)) / 2])
    return np.array(found).reshape(len(found) // 3, 3)


@exact_kernel
def _cosine(half: np.ndarray, i: int, j: int) -> float:
    total = np.int32(0)
    for snp in range(half.shape[1]):
        total = np.int32(total + np.int32(half[np.uint64(i), snp] * half[np.uint64(j), snp]))
    return total / UNIT**2


@extending.intrinsic
def _ones(typing: Any, word: Any) -> Any:
    """The number of bits that are set in a uint64."""
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])
