"""Find samples with the same genotypes, in time that grows as N log N.

Each round sorts the samples by their calls at a few random SNPs, and compares neighbours at all
SNPs. Duplicates are neighbours unless one of the first log₂ N or so calls differs or is missing.
"""

import numpy as np
import pandas as pd
from scipy.special import betainc

from genopath.data.store import ALLELE
from genopath.seeds import generator

MAX_DISCORDANCE = 0.05
FALSE_ALARMS = 0.01  # expected in a cohort without duplicates
ROUNDS = 64
_KEY_SNPS = 32  # Two bits each fill a 64-bit key.


def duplicate_pairs(codes: np.ndarray) -> pd.DataFrame:
    """Pairs of columns of `codes` (SNPs by samples, as in the store) that are all but identical.

    The result has `first` < `second`, and the numbers of SNPs `compared` and `differing`. It is
    empty where the SNPs are too few, or too closely linked, to rule out a chance resemblance.
    """
    calls = np.where(codes & 1, 3, (codes // 2 + ALLELE // 4) // (ALLELE // 2)).astype(np.uint8)
    planes = [_words(bits) for bits in (calls & 1, calls >> 1, calls != 3)]
    rng, size = generator(0, "duplicates"), codes.shape[1]

    def compared(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
        low, high, called = ((plane.take(first, 0), plane.take(second, 0)) for plane in planes)
        both = called[0] & called[1]
        differing = both & (low[0] ^ low[1] | high[0] ^ high[1])
        counts = {"compared": _ones(both), "differing": _ones(differing)}
        return pd.DataFrame({"first": first, "second": second, **counts})

    def neighbours() -> pd.DataFrame:
        key = np.zeros(size, np.uint64)
        for snp in rng.permutation(len(calls))[:_KEY_SNPS]:
            key = key << 2 | calls[snp]
        order = np.argsort(key, kind="stable")
        pairs = compared(np.minimum(order[:-1], order[1:]), np.maximum(order[:-1], order[1:]))
        return pairs[pairs["differing"] < MAX_DISCORDANCE * pairs["compared"]]

    # The discordance of random pairs is taken as binomial, in as many SNPs as its variance implies.
    first = rng.integers(size, size=2000)
    strangers = compared(first, (first + rng.integers(1, size, len(first))) % size)
    rates = strangers["differing"] / strangers["compared"]
    rates = rates[rates >= rates.quantile(2 / size)]  # A small cohort's duplicates are among them.
    mean, variance = rates.mean(), rates.var() + 1e-9
    pairs = pd.concat(neighbours() for _ in range(ROUNDS)).drop_duplicates()
    trials = np.minimum(mean * (1 - mean) / variance, pairs["compared"])
    share = pairs["differing"] / pairs["compared"]
    chance = betainc(trials * (1 - share), trials * share + 1, 1 - mean)
    return pairs[chance * size**2 / 2 < FALSE_ALARMS].sort_values(["first", "second"])


def _words(bits: np.ndarray) -> np.ndarray:
    """Samples by 64-bit words."""
    packed = np.packbits(bits, axis=0)
    return np.ascontiguousarray(np.pad(packed, ((0, -len(packed) % 8), (0, 0))).T).view(np.uint64)


def _ones(words: np.ndarray) -> np.ndarray:
    return np.bitwise_count(words).sum(axis=1, dtype=int)
