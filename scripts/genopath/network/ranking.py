"""The K shortest loopless paths from SNPs to a phenotype, where an edge's length is −log score.

Where edges have a causal probability, its product ranks paths first.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import inf, isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from genopath.network.links import PHENOTYPE, SNP, Node


class Chain(NamedTuple):
    """Edges end to end that reach a phenotype. A path is a chain that starts at a SNP."""

    nodes: tuple[Node, ...]
    score: float = 1.0  # the product of its edges'
    probability: float = 1.0  # likewise
    q_value: float = 0.0  # the sum of its edges', since it is false if any of them is
    local_fdr: float = 0.0  # likewise

    @property
    def length(self) -> tuple[float, float]:
        """The less, the better. It is rounded, so that last digits cannot decide a rank."""
        return inf if isnan(self.probability) else -round(self.probability, 6), -self.score


def search(
    edges: pd.DataFrame, fdr: float, min_score: float, known: Mapping[tuple[Node, ...], float]
) -> Iterator[Chain]:
    """One phenotype's paths that pass `fdr` and `min_score`, best first.

    Chains grow backwards from the phenotype. No edge improves one, so paths come out in order.
    `known` gives some paths a q-value of their own, which counts where it is less than the sum.
    """
    into = defaultdict(list)
    for edge in edges.itertuples():
        into[edge.target_assay, edge.target].append(edge)
    tails = {nodes[start:] for nodes in known for start in range(len(nodes))}
    queue = [((0.0, 0.0), Chain((node,))) for node in into if node[0] == PHENOTYPE]
    while queue:
        _, chain = heapq.heappop(queue)
        if chain.nodes[0][0] == SNP:
            most = known.get(chain.nodes, 1.0)
            yield chain._replace(
                q_value=min(chain.q_value, most), local_fdr=min(chain.local_fdr, most)
            )
        for edge in into.get(chain.nodes[0], []):
            source = edge.source_assay, edge.source
            longer = Chain(
                (source, *chain.nodes),
                round(chain.score * edge.score, 12),
                chain.probability * edge.probability,
                chain.q_value + edge.q_value,
                chain.local_fdr + edge.local_fdr,
            )
            passes = longer.nodes in tails or not longer.q_value > fdr + 1e-12
            if passes and longer.score >= min_score and source not in chain.nodes:
                heapq.heappush(queue, (longer.length, longer))


def at_fdr(
    paths: list[Chain], pools: int, fdr: float, known: Mapping[tuple[Node, ...], float]
) -> list[Chain]:
    """Those of one phenotype's `paths` that pass `fdr` among themselves.

    An edge's q-value holds among edges. But a false edge can lie on many paths, and folding takes
    away only true ones. So the false paths are counted again: down to a path whose local false
    discovery rate is e, they are the sum of those rates, and e for each other of the `pools`, any
    of which could have given that path. No path in `known` gets more than its q-value there.
    """
    errors = np.sort([path.local_fdr for path in paths])
    rates = (errors.cumsum() + (pools - 1) * errors) / np.arange(1, len(errors) + 1)
    q_values = np.minimum.accumulate(rates[::-1])[::-1]
    passed = []
    for path in paths:
        q_value = max(path.q_value, q_values[np.searchsorted(errors, path.local_fdr)])
        q_value = min(q_value, known.get(path.nodes, 1.0))
        if q_value <= fdr + 1e-12:
            passed.append(path._replace(q_value=q_value))
    return passed


def best(paths: Iterable[Chain], top: int | None) -> list[Chain]:
    """The first `top` of `paths`, which come best first, and any that tie with the last."""
    chosen: list[Chain] = []
    for path in paths:
        if top is not None and len(chosen) >= top and path.length > chosen[-1].length:
            break
        chosen.append(path)
    return chosen
