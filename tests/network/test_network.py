from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, linregress
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from genopath.errors import UserError
from tests.network.cohorts import Run, rewrite, simulate

EDGES = "edges/snp_gene", "edges/gene_phenotype", "edges/snp_phenotype"
TABLES = "causes", "signals", "paths", "loci", "mediators", "bounds", "layers", *EDGES


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return Run(simulate(), tmp_path_factory.mktemp("default"))


def dosages(simulation):
    genotypes = simulation.genotypes
    values = np.vstack(list(genotypes.blocks())).astype(float)
    return pd.DataFrame(values, genotypes.variants["snp"], genotypes.samples)


def test_planted_paths_are_found_and_called_mediated(default):
    planted = default.planted()
    assert len(planted) == len(default.simulation.paths)
    assert planted["rank"].min() == 1
    assert default["paths"]["q_value"].max() <= 0.1
    assert (planted.dropna(subset="gene")["direction"] == "mediated").sum() >= 3
    assert default["paths"]["causal_probability"].fillna(0).is_monotonic_decreasing


def test_every_table_gives_one_verdict_and_one_snp_for_a_signal(default):
    paths, causes, signals = default["paths"], default["causes"], default["signals"]
    called, mediated = causes.query("q_value <= 0.1"), paths.query("direction == 'mediated'")
    keys = ["phenotype", "gene", "snp", "signal"]
    assert len(called.merge(mediated, on=keys)) == len(called) == len(mediated)
    assert set(called["gene"]) <= set(default.simulation.paths["gene"])
    assert len(called.merge(signals, on=["phenotype", "snp", "signal"])) == len(called)
    assert not paths.duplicated(["phenotype", "snp"]).any()
    assert set(paths["gene"].dropna()) <= set(causes["gene"])
    both = default["mediators"].merge(paths, on=keys[:3])
    assert len(both) and (both["direction_x"] == both["direction_y"]).all()
    assert (paths["study_q_value"] >= paths["q_value"]).all()


def test_a_cause_is_on_a_path_though_the_lasso_selects_nothing(tmp_path):
    run = Run(simulate(binary=()), tmp_path, alpha=2)
    called = run["causes"].query("q_value <= 0.1")
    both = called.merge(run[EDGES[1]], left_on="gene", right_on="source")
    assert sorted(run["paths"]["gene"]) == sorted(called["gene"]) != []
    assert (both["score"] == 0).all()
    assert list(both["q_value_x"]) == list(both["q_value_y"])


def test_a_chain_that_is_also_a_phenotype_locus_has_its_gene_as_first_mediator(default):
    first = default["mediators"].query("rank == 1 and explained > 0.6")
    truth = default.simulation.layer("gene_phenotype")
    assert len(first) >= 2
    assert set(zip(first["gene"], first["phenotype"], strict=True)) <= set(truth.itertuples(False))


def test_the_graph_has_every_edge(default):
    graph = nx.read_graphml(default.folder / "network.graphml")
    assert graph.number_of_edges() == sum(len(default[name]) for name in EDGES)


def test_tables_depend_on_neither_shards_nor_threads(default, tmp_path):
    split = Run(simulate(), tmp_path, split={"shards": 3, "parts": 4, "threads": 2})
    assert [split.text(name) for name in TABLES] == [default.text(name) for name in TABLES]


def test_scope_all_adds_the_other_eqtl_and_changes_no_path(default, tmp_path):
    every = Run(simulate(), tmp_path, scope="all")
    assert every.text("paths") == default.text("paths")
    assert set(every.simulation.layer("snp_gene")["target"]) <= set(every[EDGES[0]]["target"])


def test_another_phenotype_changes_no_path(default, tmp_path):
    alone = Run(simulate(), tmp_path, {"phenotype_columns": ["trait"]})["paths"]
    beside = default["paths"].query("phenotype == 'trait'").reset_index(drop=True)
    across = ["rank", "study_q_value"]
    pd.testing.assert_frame_equal(
        alone.drop(columns=across), beside.drop(columns=across), check_dtype=False
    )


def test_paper_preset_keeps_single_snps_by_threshold_with_plain_tests(tmp_path):
    simulation = replace(simulate(), covariates=pd.DataFrame())
    run = Run(simulation, tmp_path, preset="paper", threshold=0.7)
    paths, calls = run["paths"], dosages(simulation)
    counted = simulation.genotypes.variants.set_index("snp")["effect_allele"]
    chains = paths.dropna(subset="gene")

    assert min(run[name]["score"].min() for name in EDGES) >= 0.7
    assert paths["q_value"].isna().all()
    assert set(run["loci"]["r2"]) == {1}
    assert list(chains["score"]) == pytest.approx(
        chains["snp_gene_score"] * chains["gene_phenotype_score"]
    )
    assert set(paths["phenotype"]) == {"disease", "trait"}
    for path in paths.itertuples():
        x, y = calls.loc[path.snp], simulation.phenotypes[path.phenotype]
        x = x if path.effect_allele == counted[path.snp] else 2 - x
        if path.phenotype == "trait":
            fit = linregress(x, y / y.std(ddof=0))
            expected = fit.slope, fit.pvalue
        else:
            y = y.isin([1, "case"])
            fit = LogisticRegression(C=np.inf, tol=1e-10).fit(x.to_frame(), y)
            gain = log_loss(y, np.full(400, y.mean())) - log_loss(
                y, fit.predict_proba(x.to_frame())
            )
            expected = fit.coef_[0, 0], chi2.sf(800 * gain, 1)
        assert (path.snp_phenotype_effect, path.snp_phenotype_p) == pytest.approx(
            expected, rel=5e-3
        )


def test_a_chain_is_found_when_nobody_has_both_a_genotype_and_a_phenotype(tmp_path):
    simulation = simulate(600)
    dosages(simulation).T[:300].rename_axis("sample").to_csv(tmp_path / "calls.tsv", sep="\t")
    apart = replace(simulation, phenotypes=simulation.phenotypes[300:], genes=pd.DataFrame())

    run = Run(apart, tmp_path, {"genotypes": "calls.tsv"})

    assert len(run.planted()) == 4
    assert set(run["paths"]["direction"]) == {"undetermined"}
    assert run["paths"][["snp_phenotype_p", "chrom", "pos"]].isna().all(axis=None)
    assert set(run["layers"].dropna(subset="skipped")["layer"]) == {"snp_phenotype"}


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_three_classes_are_fitted_by_multinomial_loss(tmp_path, preset):
    simulation = simulate(binary=())
    stage = pd.qcut(simulation.phenotypes["trait"], 3, labels=["mild", "moderate", "severe"])
    run = Run(replace(simulation, phenotypes=stage.to_frame()), tmp_path, preset=preset)
    assert set(simulation.layer("gene_phenotype")["source"]) <= set(run["paths"]["gene"])
    assert run[EDGES[1]]["effect"].isna().all()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_group_lasso_selects_whole_groups_but_the_default_drops_their_passengers(tmp_path, preset):
    simulation = simulate(binary=())
    snps, genes = simulation.genotypes.variants["snp"], simulation.genes["gene"]
    mediators = list(simulation.layer("gene_phenotype")["source"])
    pathway = [*mediators, *genes[~genes.isin(simulation.edges["target"])][:3]]
    windows = [(snp, f"w{j}") for j in range(0, 300, 4) for snp in snps[j : j + 6]]
    pd.DataFrame(windows, columns=["snp", "group"]).to_csv(
        tmp_path / "groups.tsv", sep="\t", index=False
    )
    (tmp_path / "sets.gmt").write_text("\t".join(["pathway", "made up", *pathway]) + "\n")
    groups = {"snp_groups": "groups.tsv", "gene_groups": "sets.gmt"}

    run = Run(simulation, tmp_path, groups, preset=preset, penalty="group_lasso")

    assert len(run.planted().dropna(subset="gene")) == 2
    assert set(run[EDGES[1]]["source"]) & set(pathway) == set(
        pathway if preset == "paper" else mediators
    )


def test_a_cis_window_keeps_only_snps_near_each_gene(tmp_path):
    run = Run(simulate(), tmp_path, scope="all", cis_window=500_000)
    edges = run[EDGES[0]].merge(run.simulation.genes, left_on="target", right_on="gene")
    assert len(edges) >= 4
    assert (edges["chrom_x"] == edges["chrom_y"].astype("str")).all()
    assert edges["pos"].between(edges["start"] - 500_000, edges["end"] + 500_000).all()


@pytest.mark.parametrize("setting", [{"penalty": "group_lasso"}, {"cis_window": 1000}])
def test_settings_that_need_an_annotation_say_so(tmp_path, setting):
    with pytest.raises(UserError, match=next(iter(setting))):
        Run(replace(simulate(), genes=pd.DataFrame()), tmp_path, **setting)


def test_a_shared_outlier_makes_no_edge(tmp_path):
    simulation = simulate(binary=(), chains=0, direct=0)
    simulation.phenotypes.iloc[:4] = 40

    def spike(expression):
        expression.iloc[0, :4] = 100
        return expression

    def edit(folder):
        rewrite(folder / "expression.tsv", spike)

    def edges(preset):
        return set(Run(simulation, tmp_path / preset, edit=edit, preset=preset)[EDGES[1]]["source"])

    assert simulation.genes["gene"].iloc[0] in edges("paper") - edges("default")


def test_a_layer_of_few_samples_gives_the_same_tables_from_its_dense_copies(tmp_path, monkeypatch):
    def thin(folder):
        rewrite(folder / "expression.tsv", lambda table: table.iloc[:, 1::3])

    dense = Run(simulate(), tmp_path / "dense", edit=thin)
    monkeypatch.setattr("genopath.network.adjust.DENSE_SHARE", 0)
    plain = Run(simulate(), tmp_path / "plain", edit=thin)

    assert [len(list(run.folder.rglob("dense_*.npy"))) for run in (dense, plain)] == [2, 0]
    assert len(dense["edges/snp_gene"])
    for table in ("paths", "edges/snp_gene", "edges/gene_phenotype", "score_counts"):
        assert dense.text(table) == plain.text(table)


def test_a_run_that_finds_nothing_writes_headers(tmp_path):
    run = Run(simulate(100), tmp_path, preset="paper", alpha=2)
    for name in ("causes", "signals", "paths", "loci", "mediators", "qq", *EDGES):
        assert run[name].empty
        assert len(run[name].columns) >= 4
