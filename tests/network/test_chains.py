import networkx as nx
import numpy as np
import pandas as pd
import pytest

import genopath
from benchmarks.chains import Planted
from genopath.network.links import candidate_layers, links_of
from tests.network.cohorts import QUICK, Run, simulate


def test_links_run_to_every_later_assay_but_not_between_layers_side_by_side():
    stages = [[{"name": n, "within": n == "b"} for n in stage] for stage in ("a", "bc")]
    assert [link.name for link in links_of(stages, "paths")] == [
        *("b_phenotype", "c_phenotype", "a_phenotype", "snp_phenotype"),
        *("a_b", "snp_b", "a_c", "snp_c", "snp_a"),
    ]
    assert candidate_layers(stages) == {"phenotype": ["a", "b", "c"], "c": ["a"], "b": ["a", "b"]}


def test_a_chain_through_two_layers_is_told_whole_and_once(tmp_path):
    simulation = simulate(600, layers=2, binary=(), direct=0, layer_effect=0.7)
    run = Run(simulation, tmp_path)
    paths, genes = (
        run["paths"].dropna(subset="gene"),
        simulation.chains["chain"].str.partition(" > ")[2],
    )

    assert sorted(paths["chain"].str.partition(" > ")[2]) == sorted(genes)
    assert set(paths["direction"]) == {"mediated"}
    assert len(run["edges/snp_gene"]) > len(paths)  # the edges that skip a layer stay
    between = run["edges/layer1_expression"].set_index("target").loc[paths["gene"]]
    scores = paths["snp_gene_score"] * between["score"].array * paths["gene_phenotype_score"]
    assert list(paths["score"]) == pytest.approx(list(scores), rel=1e-4)
    called = run["causes"].query("q_value <= 0.1")
    assert sorted(called["layer"]) == ["expression"] * 2 + ["layer1"] * 2
    library = genopath.find_paths(genopath.Cohort.from_config(tmp_path / "cohort.yaml"))
    pd.testing.assert_frame_equal(library.paths, run["paths"])


def test_edges_within_a_layer_follow_the_genetics():
    planted = Planted("within", 1, seed=1)
    network = genopath.find_paths(planted.cohort(), **QUICK)
    edges = list(network.edges["a_a"][["source", "target"]].itertuples(index=False))
    assert len(edges) >= 2
    assert all(nx.has_path(planted.graph, *edge) for edge in edges)
    assert sum(planted.nodes(chain) in planted.chains for chain in network.paths["chain"]) >= 2


def test_an_id_that_two_layers_have_is_told_apart():
    rng = np.random.default_rng(0)
    snps = pd.DataFrame(rng.binomial(2, 0.4, (300, 300))).add_prefix("rs")
    rna, protein = (pd.DataFrame(rng.normal(size=(300, 40))).add_prefix("g") for _ in range(2))
    rna["g1"] += 1.5 * snps["rs3"]
    protein["g1"] += rna["g1"]
    layers = [{"name": "rna", "file": rna}, {"name": "protein", "file": protein}]
    trait = (protein["g1"] + rng.normal(size=300)).to_frame("y")
    network = genopath.find_paths(
        genopath.Cohort(genotypes=snps, layers=layers, phenotypes=trait), **QUICK
    )
    assert network.paths["chain"][0] == "rs3 > rna:g1 > protein:g1 > y"
    assert network.graph.has_edge("rna:g1", "protein:g1")
