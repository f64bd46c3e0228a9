"""How many of the edges at or above a score are false."""

import numpy as np


def q_values(
    observed: np.ndarray,
    null: np.ndarray,
    permutations: float,
    unseen: int,
    beside: int | None = None,
) -> np.ndarray:
    """The least estimated false discovery rate among the cuts that keep each number of votes.

    `observed[v]` counts a pool's real edges with v votes, and `null[v]` those of `permutations`
    null copies of each of its outputs. The null count is itself a sample, so its standard error
    is added to it, and `unseen` besides. `beside` counts the edges of a list that these will join.
    """
    count = at_least(null)
    expected = (count + np.sqrt(count) + unseen) / permutations
    if beside is not None:
        expected = expected * shared_risk(at_least(observed) + beside)
    return np.minimum.accumulate(np.minimum(expected / np.maximum(at_least(observed), 1), 1))


def local_q_values(p_values: np.ndarray) -> np.ndarray:
    """The false discovery rate of each gene's local edge, from the p-values of a pool's genes.

    At a cut t, chance passes t / (1 − t) genes for each that fails (Storey 2002). It also puts the
    lead of a gene that passes in the wrong place, with about that gene's own p-value. Neither
    estimate may take the count above Benjamini and Hochberg's, or a q-value below half of p.
    """
    order = np.argsort(p_values, kind="stable")
    p, kept = np.minimum(p_values[order], 1 - 1e-9), np.arange(1, len(order) + 1)
    false = np.minimum(p * len(p), p / (1 - p) * (len(p) - kept + 1) + p.cumsum() - p)
    rates = np.minimum(np.maximum(false / kept * shared_risk(kept), p / 2), 1)
    return np.minimum.accumulate(rates[::-1])[::-1][np.argsort(order)]


def shared_risk(edges: np.ndarray) -> np.ndarray:
    """The factor by which a rate is raised where two lists are joined, with so many `edges` in all.

    If nothing is true, either list could yield a lone false edge, so each gets half of the risk.
    """
    return 1 + 1 / np.maximum(edges, 1)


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
