"""The half-samples of stability selection, and the folds that choose alpha as published."""

from collections.abc import Iterable
from functools import cache
from itertools import count
from math import isqrt

import numpy as np

from genopath.seeds import generator

FOLDS = 10


def half_sample(rows: np.ndarray, seed: int, number: int, purpose: str = "subsample") -> np.ndarray:
    """⌊N/2⌋ of `rows`, drawn independently for each `number`."""
    return np.sort(generator(seed, purpose, number).permutation(rows)[: len(rows) // 2])


def balanced_halves(
    rows: np.ndarray, seed: int, numbers: Iterable[int], purpose: str = "subsample"
) -> list[np.ndarray]:
    """⌊N/2⌋ of `rows` for each of `numbers`. Numbers 2k and 2k + 1 share no sample.

    Pairs follow the rows of Paley's Hadamard matrix, with the samples dealt to its columns at
    random, anew for each round of about N pairs. In a round any two samples meet about equally
    often, which takes the first two orders out of a selection frequency's Monte Carlo error.
    """
    squares, half, halves = _squares(len(rows)), len(rows) // 2, []
    prime, columns = len(squares), {}
    for number in numbers:
        round_, shift = divmod(int(number) // 2, prime)
        if round_ not in columns:
            columns[round_] = generator(seed, purpose, round_).permutation(prime)[: len(rows)]
        places = (columns[round_] + shift) % prime
        # Spare columns leave the sides a little unequal, so the nearest samples cross over.
        order = np.argpartition(squares[places] * prime + places, (half - 1, len(rows) - half))
        halves.append(np.sort(rows[order[-half:] if number % 2 else order[:half]]))
    return halves


@cache
def _squares(samples: int) -> np.ndarray:
    """Whether each number is a square, modulo the first prime 4k + 3 that is at least `samples`."""
    prime = next(p for p in count(samples | 3, 4) if all(p % d for d in range(3, isqrt(p) + 1)))
    return np.bincount(np.arange(1, prime) ** 2 % prime, minlength=prime) > 0


def tuning_folds(rows: np.ndarray, seed: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """One more half-sample, and the training samples of each of its folds."""
    chosen = generator(seed, "tuning").permutation(rows)[: len(rows) // 2]
    folds = np.array_split(chosen, min(FOLDS, len(chosen)))
    return np.sort(chosen), [np.setdiff1d(chosen, fold) for fold in folds]
