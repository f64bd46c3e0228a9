"""The votes for each edge of some targets, and the counts of their null copies' edges."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

MIN_SCORE = 0.1  # Edges below it are counted, but pass no cutoff.

TARGET = np.dtype(
    [(name, np.int64) for name in ("target", "samples", "features", "nulls", "shared")]
    + [("alpha", float), ("selected", float)]
)
EDGE = np.dtype(
    [(name, np.int32) for name in ("source", "target", "votes")] + [("p", float), ("local", bool)]
)


@dataclass(frozen=True)
class Scores:
    """A link's targets (TARGET), and their edges (EDGE) in the order that loci were formed.

    `counts[t, v]` is the number of edges with v votes of the target in place t. `null_counts` has
    the same for the `nulls` null copies of each target, whose votes may be out of fewer
    half-samples. A target that shares `shared` copies with others has one row, for their sum.

    `local` (EDGE) has the lead and the p-value of each gene's local eQTL test. The `edges` at that
    lead's locus are marked `local`.
    """

    link: str
    has_passengers: bool  # features that are selected only for the sake of others
    targets: np.ndarray
    edges: np.ndarray
    counts: np.ndarray
    null_counts: np.ndarray
    local: np.ndarray = field(default_factory=lambda: np.empty(0, EDGE))

    @property
    def subsamples(self) -> int:
        return self.counts.shape[1] - 1


def combined(shards: Iterable[Scores], link: str) -> Scores:
    """One link's shards as one."""
    mine = [shard for shard in shards if shard.link == link and len(shard.targets)]
    none = [np.empty((0, 2), np.int32)]
    return Scores(
        link,
        any(shard.has_passengers for shard in mine),
        np.concatenate([np.empty(0, TARGET), *(shard.targets for shard in mine)]),
        np.concatenate([np.empty(0, EDGE), *(shard.edges for shard in mine)]),
        np.concatenate([shard.counts for shard in mine] or none),
        np.concatenate([shard.null_counts for shard in mine] or none),
        np.concatenate([np.empty(0, EDGE), *(shard.local for shard in mine)]),
    )
