"""How many of the edges at or above a score are false."""

import numpy as np


def q_values(observed: np.ndarray, null: np.ndarray, permutations: int, unseen: int) -> np.ndarray:
    """The least estimated false discovery rate among the cuts that keep each number of votes.

    `observed[v]` counts a pool's real edges with v votes, and `null[v]` those of `permutations`
    null copies of each of its outputs. The null count is itself a sample, so its standard error
    is added to it, and `unseen` besides.
    """
    count = at_least(null)
    expected = (count + np.sqrt(count) + unseen) / permutations
    return np.minimum.accumulate(np.minimum(expected / np.maximum(at_least(observed), 1), 1))


def at_least(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts[::-1])[::-1]


def meinshausen_buhlmann(selected: float, features: int, threshold: float) -> float:
    """A bound on the expected false selections, if fits select `selected` features on average.

    NaN at a threshold of a half or less, where there is none.
    """
    return selected**2 / ((2 * threshold - 1) * features) if threshold > 0.5 else np.nan


def shah_samworth(selected: float, features: int, threshold: float, pairs: int) -> float:
    """The tighter bound for complementary pairs, under unimodality (Shah and Samworth 2013).

    NaN where its conditions fail.
    """
    share = selected / features
    lowest = min(0.5 + share**2, 0.5 + 1 / (2 * pairs) + 0.75 * share**2)
    if share > 3**-0.5 or threshold <= lowest or threshold < 0.5 + 1 / pairs - 1e-12:
        return np.nan
    if threshold <= 0.75:
        return share * selected / (2 * (2 * threshold - 1 - 1 / (2 * pairs)))
    return share * selected * 4 * (1 - threshold + 1 / (2 * pairs)) / (1 + 1 / pairs)
