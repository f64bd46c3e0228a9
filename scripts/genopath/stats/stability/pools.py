"""q-values, from pools of targets whose null copies are counted together."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from genopath.stats.stability.deconvolution import deconvolved
from genopath.stats.stability.error_rates import at_least, local_q_values, q_values
from genopath.stats.stability.scores import MIN_SCORE, Scores
from genopath.stats.stability.settings import Cutoff

# A single-feature test stands in for nulls that were not drawn only with this much to spare.
MARGIN = 20


@dataclass(frozen=True)
class Pool:
    """Targets whose false discovery rate is controlled together, and their kept edges.

    Those marked `local` passed the local eQTL test, and are in neither `observed` nor `expected`.
    """

    targets: np.ndarray
    observed: np.ndarray  # edges by number of votes
    expected: np.ndarray  # of those, by chance; NaN without null copies
    edges: np.ndarray
    scores: np.ndarray
    q_values: np.ndarray


def nulls_each(permutations: int, targets: int) -> int:
    """The null copies that each target needs for its pool to have `permutations`."""
    return ceil(permutations / max(targets, 1))


def pool(scores: Scores, members: Sequence[int] | np.ndarray, cutoff: Cutoff) -> Pool:
    """Keep the edges into the targets `members` that pass `cutoff`."""
    inside = np.isin(scores.targets["target"], members)
    targets = scores.targets[inside]
    edges = scores.edges[np.isin(scores.edges["target"], members)]
    edges = edges[edges["votes"] >= MIN_SCORE * scores.subsamples]
    edges = edges[np.argsort(edges["target"], kind="stable")]
    tested = scores.local[np.isin(scores.local["target"], members)]
    tested = np.sort(tested, order="target")
    local_q = local_q_values(tested["p"])
    passes = cutoff.keeps(tested["votes"] / scores.subsamples, local_q)
    local, beside = tested[passes], int(passes.sum()) if len(tested) else None
    # A locus that the local test keeps leaves this pool, or chance edges would shelter behind it.
    taken = edges["local"] & np.isin(edges["target"], local["target"])
    observed = scores.counts[inside].sum(axis=0)
    observed -= np.bincount(edges["votes"][taken], minlength=len(observed))
    edges = edges[~taken]
    edges["local"] = False
    expected, q = np.full(len(observed), np.nan), np.full(len(edges), np.nan)
    if cutoff.fdr is not None and len(targets):
        null, copies = _null_edges(scores, inside, cutoff.permutations)
        if len(null) < len(observed):
            null = deconvolved(null, scores.subsamples)
        expected = null / copies
        # One is added to the null count for the nulls that were not drawn. That alone would hold
        # back a lone edge, however strong, so a Bonferroni bound takes its place if it is smaller.
        seen = null * (at_least(null) >= 0.5)  # A deconvolved count is never quite zero.
        counted = q_values(observed, seen, copies, 0, beside)[edges["votes"]]
        padded = q_values(observed, null, copies, 1, beside)[edges["votes"]]
        q = np.minimum(padded, counted + MARGIN * edges["p"] * targets["features"].sum())
        if scores.has_passengers:
            q = np.minimum(q + _passenger_risk(edges), 1)
    edges, q = np.append(local, edges), np.append(local_q[passes], q)
    frequencies = edges["votes"] / scores.subsamples
    kept = cutoff.keeps(frequencies, q)
    targets = np.sort(targets, order="target")
    return Pool(targets, observed, expected, edges[kept], frequencies[kept], q[kept])


def _null_edges(scores: Scores, inside: np.ndarray, permutations: int) -> tuple[np.ndarray, float]:
    """The edges by votes in some copies of the pool of the targets `inside`, and how many copies.

    A target gives no more copies than this pool asks for, so that no other pool changes the count.
    """
    targets, nulls = scores.targets[inside], scores.targets["nulls"]
    firsts, shared = (np.cumsum(nulls) - nulls)[inside], targets["shared"]
    each = targets["nulls"][shared == 0].min(initial=nulls_each(permutations, len(targets)))
    own = scores.null_counts[firsts[shared == 0, None] + np.arange(each)].sum(axis=(0, 1))
    if not shared.any():
        return own, each
    # The shared copies are only as many as if they had been dealt among their targets.
    copies = min(each, shared.max() / np.count_nonzero(shared))
    noise = scores.null_counts[firsts[shared > 0]].sum(axis=0)
    return (own / each + noise / shared.max()) * copies, copies


def _passenger_risk(edges: np.ndarray) -> np.ndarray:
    """A true group carries its null members along. A true gene brings in null ones that share its
    batch effects, and so can cancel them (suppressors). No null copy imitates either.

    So each edge must also pass a test of its own, corrected for the edges that score as well.
    """
    ranked = np.sort(edges["votes"])
    return edges["p"] * (len(ranked) - np.searchsorted(ranked, edges["votes"]))
