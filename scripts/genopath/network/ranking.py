"""The K shortest loopless paths from SNPs to phenotypes, where an edge's length is −log score."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from genopath.network.links import PHENOTYPE, SNP

Node = tuple[str, int]  # an assay's name, and a feature's number


class Chain(NamedTuple):
    """Edges end to end that reach a phenotype. A path is a chain that starts at a SNP."""

    score: float  # the product of its edges'
    q_value: float  # the sum of its edges', since it is false if any of them is
    nodes: tuple[Node, ...]
    edges: tuple[int, ...]  # rows of the table of edges


def best_paths(
    edges: pd.DataFrame, fdr: float | None, top: int | None, min_score: float
) -> list[Chain]:
    """The `top` paths that pass `fdr` and `min_score`, best first, and any that tie with the last.

    A path's edges were all kept for its phenotype.
    """
    paths: list[Chain] = []
    for path in _search(edges, np.inf if fdr is None else fdr):
        full = top is not None and len(paths) >= top
        if path.score < (paths[-1].score if full else min_score):
            break
        paths.append(path)
    return paths


def _search(edges: pd.DataFrame, fdr: float) -> Iterator[Chain]:
    """Grow chains backwards, best first. No edge improves a chain, so paths come in order."""
    into = defaultdict(list)
    for edge in edges.itertuples():
        into[edge.phenotype, edge.target_assay, edge.target].append(edge)
    queue = [
        (-1.0, Chain(1.0, 0.0, ((PHENOTYPE, p),), ())) for p in sorted(set(edges["phenotype"]))
    ]
    while queue:
        _, chain = heapq.heappop(queue)
        if chain.nodes[0][0] == SNP:
            yield chain
        for edge in into[chain.nodes[-1][1], *chain.nodes[0]]:
            node, q_value = (edge.source_assay, edge.source), chain.q_value + edge.q_value
            if node not in chain.nodes and not q_value > fdr + 1e-12:
                score = round(chain.score * edge.score, 12)
                longer = Chain(score, q_value, (node, *chain.nodes), (edge.Index, *chain.edges))
                heapq.heappush(queue, (-score, longer))
