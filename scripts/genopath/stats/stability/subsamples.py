"""The half-samples of stability selection, and the folds that choose alpha."""

import numpy as np

from genopath.seeds import generator

FOLDS = 10


def half_sample(rows: np.ndarray, seed: int, number: int, paired: bool) -> np.ndarray:
    """⌊N/2⌋ of `rows`. If `paired`, numbers 2k and 2k + 1 share no sample."""
    draw, side = divmod(number, 2) if paired else (number, 0)
    half = len(rows) // 2
    return np.sort(generator(seed, "subsample", draw).permutation(rows)[side * half :][:half])


def tuning_folds(rows: np.ndarray, seed: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """One more half-sample, and the training samples of each of its folds."""
    chosen = generator(seed, "tuning").permutation(rows)[: len(rows) // 2]
    folds = np.array_split(chosen, min(FOLDS, len(chosen)))
    return np.sort(chosen), [np.setdiff1d(chosen, fold) for fold in folds]
