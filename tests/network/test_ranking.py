from itertools import pairwise
from math import prod

import networkx as nx
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from genopath.network.edges import ENDS
from genopath.network.ranking import best_paths

snps = st.tuples(st.just("snp"), st.integers(0, 3))
genes = st.tuples(st.sampled_from(["rna", "protein"]), st.integers(0, 1))
phenotype = ("phenotype", 0)
scores = st.integers(5, 10).map(lambda tenths: tenths / 10)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.dictionaries(
        st.tuples(snps | genes, genes | st.just(phenotype)),
        st.tuples(scores, st.sampled_from([0, 0.04, 0.07])),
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
            edge_scores, q_values = zip(*(edges[pair] for pair in pairwise(path)), strict=True)
            if sum(q_values) <= 0.1:
                every.append((round(prod(edge_scores), 12), tuple(path)))
    every.sort(reverse=True)
    lowest = max(min_score, every[top - 1][0] if top and top <= len(every) else 0)
    rows = [(*source, *target, 0, *values) for (source, target), values in edges.items()]

    table = pd.DataFrame(rows, columns=[*ENDS, "phenotype", "score", "q_value"])
    paths = [(path.score, path.nodes) for path in best_paths(table, 0.1, top, min_score)]

    expected = [path for path in every if path[0] >= lowest]
    assert sorted(paths, reverse=True) == expected
    assert [score for score, _ in paths] == [score for score, _ in expected]
