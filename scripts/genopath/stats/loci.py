"""Count selections per locus, since features that are nearly alike split the vote."""

import numpy as np

from genopath.jit import kernel

# r² is a ratio of small integers, so it can equal a threshold but for rounding.
R2_SLACK = 1e-9


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Rows centred and of length one, so that their products are correlations."""
    centred = values - values.mean(axis=-1, keepdims=True, dtype=float)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-100)


@kernel
def clump(
    values: np.ndarray, chromosomes: np.ndarray, order: np.ndarray, min_r2: float
) -> np.ndarray:
    """Each row's lead. In `order`, a row with none leads those on its chromosome in LD with it.

    `values` are as `unit_rows` gives them.
    """
    leads = np.full(len(order), -1)
    for turn, lead in enumerate(order):
        if leads[lead] >= 0:
            continue
        leads[lead] = lead
        for other in order[turn + 1 :]:
            if leads[other] < 0 and chromosomes[other] == chromosomes[lead]:
                r = 0.0
                for i in range(values.shape[1]):
                    r += values[lead, i] * values[other, i]
                if r * r >= min_r2 - R2_SLACK:
                    leads[other] = lead
    return leads


def votes(subsample: np.ndarray, locus: np.ndarray, loci: int) -> np.ndarray:
    """For each locus, the number of subsamples that selected any of it."""
    return np.bincount(np.unique(subsample.astype(np.int64) * loci + locus) % loci, minlength=loci)
