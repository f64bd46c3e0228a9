"""What the page says, and what it must never hold."""

import csv
import re
import shutil
from dataclasses import replace
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genopath import Cohort
from genopath.formats.results import write_table
from genopath.network import verdicts
from genopath.report import charts
from genopath.report.inputs import stratum
from genopath.roi import cluster, uncertainty
from genopath.stats.stability import tuning
from tests.network.test_gwas import gwas, tables  # noqa: F401 (fixtures)
from tests.report.runs import NETWORK, Run, simulate


def test_it_opens_with_the_causes_their_error_rate_and_its_limits(run):
    sure, findings = run.table("causes").query("study_q_value <= 0.1"), run.text("findings")
    heading = findings.partition(" They pass ")[0]
    assert len(sure) >= 2
    assert all(gene in heading for gene in sure["gene"])
    assert "false discovery rate of 10% across the 2 phenotypes" in findings
    assert findings.index("may stand in for an unmeasured") < findings.index("Associations")
    assert "SNPs help to predict 3 of 3 brain regions" in findings


def test_it_names_no_sample_no_rare_level_and_no_folder(run, cohort):
    source = run.source()
    assert "Dropped samples: 1 (lacking a covariate)" in run.text("data")
    assert "Covariates: age, sex and site." in run.text("data")
    assert not [sample for sample in cohort.genotypes.samples if sample in source]
    assert "Tristan" not in source
    assert "private-folder" not in source


def test_no_result_table_holds_a_formula(run):
    cells = []
    for path in run.results.rglob("*.tsv"):
        with path.open(newline="", encoding="utf-8") as file:
            cells += [cell for row in csv.reader(file, delimiter="\t") for cell in row]
    assert "'=1+1, a > b" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_each_figure_is_a_file_with_its_names_as_text(run):
    figures = run.results / "figures"
    named = set(re.findall(r"figures/(\w+)\.svg", run.source()))
    assert {"network", "genome", "chance", "qq", "roi_loci", "roi_dendrogram"} <= named
    assert {path.name for path in figures.iterdir()} == {
        f"{name}.{suffix}" for name in named for suffix in ("svg", "pdf")
    }
    labels = set(ElementTree.parse(figures / "network.svg").getroot().itertext())
    assert {"<i>FLC</i>", "$\\frac{a$ 基因"} <= labels


def test_the_same_results_give_the_same_bytes_anywhere(run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(run.results, tmp_path / "results"))
    moved = Run(run.config | {"results": "."}, saves_figures=True)  # as the workflow's jobs run
    (moved.results / "figures/path_999.svg").write_text("of an earlier run")
    before, after = (
        {path.name: path.read_bytes() for path in [each.page, *each.results.glob("figures/*")]}
        for each in (run, moved.reported())
    )
    assert before == after


def test_chance_is_counted_at_the_lowest_kept_score(run):
    layer = run.table("layers").query("layer == 'snp_phenotype' and phenotype == 'disease'").iloc[0]
    counts = run.table("score_counts").query("layer == 'snp_phenotype' and phenotype == 'disease'")
    chance = counts.loc[counts["score"] >= layer["lowest_score"], "permuted"].sum()
    assert f"{layer['lowest_score']:.2f}{chance:.2f}" in run.text("scores").replace(" ", "")


def test_the_methods_follow_the_settings_and_list_what_they_cite(run):
    methods = run.text("methods")
    assert "over 20 half-samples" in methods
    assert "squared and logistic loss, with age, sex and site as unpenalised terms" in methods
    assert "top 4 and 8 SNPs" in methods
    cited = set(re.findall(r"(\w+)(?: et al\.| and \w+)? (\d{4})\)", methods))
    assert len(cited) >= 7
    assert all(re.search(rf"{author} [A-Z]+\b[^(]*\({year}\)\.", methods) for author, year in cited)
    assert not re.search(r" [.,;](?!pdf)", methods + run.text("findings"))


def test_the_methods_quote_the_constants_that_the_analyses_use(run):
    quotes = [
        f"selects about {tuning.HANDFUL} features",
        f"being a cause was under {verdicts.UNLIKELY}",
        f"LD block (r² ≥ {cluster.LD_R2})",
        f"an overall level of {uncertainty.LEVEL}.",
    ]
    assert [quote for quote in quotes if quote not in run.text("methods")] == []


def test_with_no_findings_it_says_what_could_have_been_detected(tmp_path):
    null = simulate(chains=0, direct=0, binary=())
    run = Run.of(null, tmp_path, network={"fdr": 0.001})
    findings = run.text("findings")
    assert findings.startswith("No signal or path was found")
    assert re.search(r"could have detected.*SNP → phenotype.*\d%", findings)
    assert run.text("paths") == ""
    anchors = set(re.findall(r'href="#(\w+)"', run.source()))
    assert anchors <= set(re.findall(r'id="(\w+)"', run.source()))


def test_the_paper_preset_claims_no_error_rate_even_without_expression_or_positions(tmp_path):
    simulation = simulate(chains=0, binary=(), direct_effect=0.6)
    genotypes = simulation.genotypes
    dosages = pd.concat(map(pd.DataFrame, genotypes.blocks())).set_axis(genotypes.samples, axis=1)
    table = tmp_path / "dosages.tsv"
    write_table(dosages.set_index(genotypes.variants["snp"]).reset_index(), table)
    inputs = {"genotypes": str(table), "expression": None, "genes": None}
    run = Run.of(simulation, tmp_path, **inputs, network={"preset": "paper", "threshold": 0.8})
    assert "No expression was given" in run.text("findings")
    assert "controls no false discovery rate" in run.text("findings")
    assert "score of at least 0.8" in run.text("methods")
    assert not re.search("permuted|q-value|locus|mediated|credible", run.text("methods"))
    assert "no positions given" in run.source()
    assert not re.search(r"\b(nan|None|NA)\b(?! was)", run.source())
    assert "judges no gene as a cause" in run.text("findings")


def test_three_classes_are_plotted_but_given_no_direction(tmp_path):
    simulation = simulate(binary=(), chains=1, direct=0, gene_effect=0.8)
    stages = simulation.phenotypes.apply(lambda trait: pd.qcut(trait, 3, ["CN", "MCI", "AD"]))
    run = Run.of(replace(simulation, phenotypes=stages), tmp_path, network={"scope": "all"})
    drawings = run.drawings()
    texts = [card["text"][0] for card in drawings["cards"].values() if "verdict" in card]
    assert texts
    assert all("not judged for a phenotype of three or more classes" in text for text in texts)
    assert "multinomial" in run.text("methods")
    assert {"CN", "MCI", "AD"} <= {s.get("name") for p in drawings["panels"] for s in p["series"]}
    assert "(genes that reach none)" in run.text("scores")


def test_a_skipped_layer_is_reported_with_its_reason(tmp_path):
    whole, table = simulate(binary=(), chains=0), tmp_path / "few.tsv"
    pd.concat(whole.expression()).iloc[:, :100].to_csv(table, sep="\t", index_label="gene")
    apart = replace(whole, phenotypes=whole.phenotypes.iloc[90:])
    run = Run.of(apart, tmp_path, expression=str(table))
    assert "Part of the network could not be fitted" in run.text("findings")
    assert "gene → phenotype for trait: 10 samples have both" in run.text("scores")
    assert "on all genes" not in run.text("methods")


def test_rois_without_signal_come_with_a_warning(tmp_path):
    noise = simulate(chromosomes=2, rois=2, roi_heritability=0)
    run = Run.of(noise, tmp_path, phenotypes=None, expression=None)
    assert run.text("findings").startswith("No locus was shown to act on the brain regions")
    assert "SNPs were not shown to predict" in run.text("findings")
    assert "do not rely on it" in run.text("findings")
    assert "NETAM" not in run.text("methods")


def test_a_stratum_and_its_suspect_samples_are_told_without_an_id(tmp_path):
    whole = simulate(binary=(), chains=0)
    covariates = whole.covariates.assign(ward=["east", "west"] * 150)
    keep = {"ward": "east", "sample": {"not": [covariates.index[0]]}}
    run = Run.of(replace(whole, covariates=covariates), tmp_path, keep_samples=keep)
    names = covariates.index[[2, 4, 4]]
    suspects = {"sample": names, "layer": "genotypes", "problem": ["duplicate"] * 2 + ["wrong_sex"]}
    write_table(pd.DataFrame(suspects).assign(evidence=names), run.results / "samples.tsv")
    source = run.reported().source()

    assert "149 samples with ward = east and chosen by ID" in source
    assert "only samples with ward = east" in run.text("methods")
    assert "2 samples may not be who their labels say" in run.text("findings")
    assert "genotypesduplicate2 genotypeswrong sex1" in run.text("data")
    assert not [sample for sample in covariates.index if sample in source]


def test_a_stratum_shows_no_value_that_could_be_one_persons():
    assert stratum({"family": {"not": "F12"}, "mouse": ["a", "b"]}) == (
        "chosen by family and chosen by mouse"
    )
    assert stratum("/private/ids.txt") == "chosen by ID"


def test_chains_name_each_layer_in_the_paths_scores_and_methods(chained):
    path = chained.table("paths").query("chain.str.count('>') == 3").iloc[0]
    _, first, second, _ = (
        path["chain"].replace("layer1:", "").replace("expression:", "").split(" > ")
    )
    assert f"layer1: {first} → expression: {second}" in chained.text("paths")
    assert "layer1 → expression" in chained.text("scores")
    assert "each expression feature linked to a phenotype on all layer1" in chained.text("methods")
    assert not re.search(r" [.,;]", chained.text("methods"))


def test_a_gwas_gets_its_cause_its_plots_and_its_assumption(tables, gwas, tmp_path):  # noqa: F811
    cohort = Cohort(**tables, gwas=[{"name": "height", "file": gwas}])
    run = Run.configured(cohort.config(None, NETWORK) | {"results": tmp_path})
    findings, drawings = run.text("findings"), run.drawings()
    assert findings.startswith("gene0 is a likely cause of height")
    assert "All evidence from a GWAS is of that kind" in findings
    assert "could not be fitted" not in findings
    assert "GWAS z-scores" in run.text("methods")
    (scan,) = drawings["scans"]
    z = (gwas["beta"] / gwas["se"]).abs().max()
    assert scan["qq"][0][1] == pytest.approx(-np.log10(2 * stats.norm.sf(z)), abs=0.02)
    assert len(scan["signals"]) == 3
    assert {panel["y"] for panel in drawings["panels"]} <= set(tables["expression"])


def test_the_network_figure_gives_each_gene_of_a_chain_a_column(chained):
    drawn = {}
    with patch.object(charts, "publish", lambda figure, _, name: drawn.setdefault(name, figure)):
        Run(chained.config, saves_figures=True).reported()
    columns = {text.get_text(): text.get_position()[0] for text in drawn["network"].axes[0].texts}
    chained.reported()

    nodes, paths = (chained.drawings()[key] for key in ("nodes", "paths"))
    longest = max((path["nodes"] for path in paths[:20]), key=len)
    assert len(longest) == 4
    assert [round(columns[nodes[node]["label"]]) for node in longest] == [0, 1, 2, 3]
