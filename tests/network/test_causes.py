import numpy as np
import pandas as pd
import pytest

from genopath.data.cohort import Cohort
from genopath.network.adjust import write_study
from genopath.network.causes import find_causes
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP
from genopath.stats.causes import cause_q_values
from tests.real_data import DATA, needs_data


def causes_of(folder, **tables):
    """Each phenotype's genes and signals, with IDs for numbers."""
    cohort, found = Cohort(**tables), {}
    genome = Genome(write_study(cohort.store, cohort.config(0, {})["network"], folder / "study"))
    ids, snps = genome.features("expression")["id"], genome.features(SNP)
    for target, name in enumerate(cohort.store.phenotypes.names):
        causes = find_causes(genome, PHENOTYPE, target, ["expression"])
        genes = causes.genes.set_axis(ids[causes.genes["gene"]])
        signals = causes.signals.join(snps[["id", "chrom", "pos"]], on="snp")
        signals["candidates"] = [[ids[gene] for _, gene in each] for each in signals["candidates"]]
        found[name] = genes.assign(called=cause_q_values(genes["probability"]) <= 0.1), signals
    return found


def files(cohort):
    names = "genotypes.tsv.gz", "markers.tsv", "expression.tsv.gz", "phenotypes.tsv"
    return {name.split(".")[0]: DATA / cohort / name for name in names}


def test_tables_name_the_cause_its_signal_and_the_span_of_identical_markers(tmp_path):
    rng, samples = np.random.default_rng(0), [f"s{i}" for i in range(300)]
    snps = pd.DataFrame(rng.binomial(2, 0.4, (300, 50)), samples).add_prefix("rs")
    snps["rs11"] = snps["rs10"]
    genes = pd.DataFrame(rng.normal(size=(300, 5)), samples).add_prefix("g")
    genes["g1"] += snps["rs10"]
    weight = genes["g1"] + rng.normal(size=300)
    found = causes_of(
        tmp_path,
        genotypes=snps,
        markers=pd.DataFrame({"snp": snps.columns, "chrom": 1, "pos": np.arange(1, 51) * 10**6}),
        expression=genes,
        genes=pd.DataFrame({"gene": ["g1"], "chrom": 1, "start": 11_500_000, "end": 11_600_000}),
        phenotypes=pd.DataFrame({"weight": weight, "colour": rng.choice(list("abc"), 300)}),
    )
    genes, signals = found["weight"]
    assert genes.query("called")["signals"].to_dict() == {"g1": (0,)}
    ((snp, start, end, candidates),) = signals[["id", "start", "end", "candidates"]].to_numpy()
    assert (snp, start, end, candidates) == ("rs10", 11_000_000, 12_000_000, ["g1"])
    assert signals["variance_explained"][0] == pytest.approx(weight.corr(snps["rs10"]) ** 2, 0.02)
    assert all(table.empty for table in found["colour"])


@needs_data
def test_yeasts_known_causes_lead_their_signals_and_no_fellow_target_is_called(tmp_path):
    positions = DATA / "yeast-byxrm/gene_positions.tsv"
    found = causes_of(tmp_path, genes=positions, **files("yeast-byxrm"))
    for trait, cause in {"LEU1": "LEU2", "URA1": "URA3", "DSE1": "AMN1", "CYC1": "HAP1"}.items():
        genes, signals = found[trait]
        assert cause in signals["candidates"][0][:2]
        assert {name for name, row in genes.query("called").iterrows() if 0 in row.signals} <= {
            cause
        }


@needs_data
def test_snx7_is_the_cause_of_snx4_in_outbred_mice(tmp_path):
    folder = DATA / "do-liver-protein"
    genes, _ = causes_of(
        tmp_path,
        genotypes=2 * pd.read_table(folder / "haplotypes.tsv.gz", index_col=0),
        expression=folder / "proteins.tsv.gz",
        phenotypes=folder / "phenotypes.tsv.gz",
        covariates=folder / "covariates.tsv.gz",
    )["Snx4"]
    assert genes.query("called").index.tolist() == ["ENSMUSP00000029639"]


@needs_data
def test_nothing_is_called_at_the_apoa2_locus_whose_gene_is_not_measured(tmp_path):
    genes, signals = causes_of(
        tmp_path,
        covariates=DATA / "mouse-bxh-liver/covariates.tsv",
        phenotype_columns=["HDL_Chol"],
        **files("mouse-bxh-liver"),
    )["HDL_Chol"]
    assert signals["chrom"][0] == "1"
    assert abs(signals["pos"][0] - 173.7e6) < 3e6
    assert genes["probability"][[0 in each for each in genes["signals"]]].max() < 0.5


@needs_data
def test_amn1_and_hap1_lead_the_candidates_of_their_targets_and_not_the_reverse(tmp_path):
    folder = DATA / "yeast-two-conditions"
    expression = pd.read_table(folder / "expression_glucose.tsv.gz", index_col=0).T
    links = {"YBR158W": "YER124C", "YLR256W": "YJR048W"}  # AMN1 → DSE1 and HAP1 → CYC1
    cohort = Cohort(
        genotypes=folder / "genotypes.tsv.gz",
        markers=folder / "markers.tsv.gz",
        expression=expression,
        genes=folder / "gene_positions.tsv.gz",
        phenotypes=expression.iloc[:, 0].rename("trait"),
    )
    genome = Genome(write_study(cohort.store, cohort.config(0, {})["network"], tmp_path / "study"))
    number = genome.study.assays["expression"].names.index
    for source, target in links.items():
        forward, reverse = (
            find_causes(genome, "expression", number(gene), ["expression"])
            for gene in (target, source)
        )
        assert ("expression", number(source)) in forward.signals["candidates"][0][:2]
        assert number(target) not in forward.genes["gene"].array
        assert number(target) not in reverse.genes.query("probability > 0.5")["gene"].array
