from itertools import pairwise
from math import inf, nan, prod

import networkx as nx
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from genopath.network.edges import ENDS
from genopath.network.ranking import Chain, at_fdr, best, search

snps = st.tuples(st.just("snp"), st.integers(0, 3))
genes = st.tuples(st.sampled_from(["rna", "protein"]), st.integers(0, 1))
phenotype = ("phenotype", 0)
scores = st.integers(5, 10).map(lambda tenths: tenths / 10)


def table(edges):
    rows = [(*source, *target, *values) for (source, target), values in edges.items()]
    return pd.DataFrame(rows, columns=[*ENDS, "score", "q_value", "probability"]).assign(
        local_fdr=lambda each: each["q_value"]
    )


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.dictionaries(
        st.tuples(snps | genes, genes | st.just(phenotype)),
        st.tuples(scores, st.sampled_from([0, 0.04, 0.07]), st.sampled_from([nan, 0.5, 1])),
        min_size=8,
        max_size=25,
    ),
    st.none() | st.integers(1, 12),
    st.sampled_from([0, 0.42, 0.8]),
)
def test_paths_are_those_of_brute_force_enumeration(edges, top, min_score):
    graph, every = nx.DiGraph(list(edges)), []
    graph.add_node(phenotype)
    for snp in (node for node in graph if node[0] == "snp"):
        for path in nx.all_simple_paths(graph, snp, phenotype):
            own, q_values, chances = zip(*(edges[pair] for pair in pairwise(path)), strict=True)
            if sum(q_values) <= 0.1 and (score := round(prod(own), 12)) >= min_score:
                every.append(((-prod(chances) if prod(chances) > 0 else inf, -score), tuple(path)))
    every.sort()
    expected = [path for path in every if not top or path[0] <= every[:top][-1][0]]

    paths = best(search(table(edges), 0.1, min_score, {}), top)

    assert sorted((path.length, path.nodes) for path in paths) == expected
    assert [path.length for path in paths] == [length for length, _ in expected]


def test_a_called_cause_keeps_its_path_though_the_edges_sum_to_more_than_fdr():
    nodes, other = (("snp", 0), ("rna", 0), phenotype), ("snp", 1)
    edges = dict.fromkeys([*pairwise(nodes), (other, nodes[1])], (0, 0.08, 0.92))
    assert [(p.nodes, p.q_value) for p in search(table(edges), 0.1, 0, {nodes: 0.08})] == [
        (nodes, 0.08)
    ]


def test_a_doubtful_path_passes_only_beside_enough_sure_ones():
    sure, doubtful = Chain((), q_value=1e-20), Chain((phenotype,), q_value=0.05, local_fdr=0.3)

    def q_values(paths, pools, known=()):
        return [path.q_value for path in at_fdr(paths, pools, 0.1, dict(known))]

    assert q_values([sure, doubtful], 1) == [1e-20]
    assert q_values([doubtful, *[sure] * 3], 1) == [0.075, *[1e-20] * 3]
    assert q_values([doubtful, *[sure] * 3], 2) == [1e-20] * 3
    assert q_values([doubtful], 2, {doubtful.nodes: 0.06}) == [0.06]
    assert q_values([], 1) == []
