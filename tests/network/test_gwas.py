from functools import cache

import numpy as np
import pandas as pd
import pytest

from genopath import Cohort, config, find_paths, read_results
from genopath.errors import UserError
from genopath.stats.gwas_signals import GwasScan
from genopath.stats.loci import unit_rows
from tests.network.cohorts import QUICK
from tests.pipeline import run_network

BLOCKS, EACH, PEOPLE, SAMPLES = 8, 40, 300, 200_000
EQTL = np.arange(BLOCKS) * EACH + 20  # of gene i, which lies there
DECOY = EQTL[1] + 4  # acts directly, in LD with the eQTL of gene 1
SNPS = pd.DataFrame({"snp": [f"rs{i}" for i in range(BLOCKS * EACH)], "chrom": "1"}).assign(
    pos=lambda snps: snps.index // EACH * 5_000_000 + snps.index % EACH * 5000 + 5000,
    effect_allele=np.resize(["A", "C", "A", "T", "AC"], BLOCKS * EACH),
    other_allele=np.resize(["G", "T", "T", "G", "A"], BLOCKS * EACH),
)


def genotypes(people, seed):
    """SNPs by people. Neighbours in a block have an r² of about 0.8."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(len(SNPS), people, 2))
    for snp in (snp for snp in SNPS.index if snp % EACH):
        latent[snp] = 0.99 * latent[snp - 1] + np.sqrt(1 - 0.99**2) * latent[snp]
    return (latent > 0.6).sum(axis=2)


@cache
def population():
    return unit_rows(genotypes(4000, 0)).reshape(BLOCKS, EACH, -1)


def z_scores(effects, seed):
    sizes, x = np.zeros(len(SNPS)), population()
    sizes[list(effects)] = list(effects.values())
    traits = np.einsum("bs,bsn->bn", sizes.reshape(BLOCKS, -1), x)
    traits += np.random.default_rng(seed).normal(size=traits.shape)
    return np.einsum("bsn,bn->bs", x, traits).ravel()


@pytest.fixture(scope="module")
def gwas():
    z, se = z_scores({EQTL[0]: -15, DECOY: 15, EQTL[2] + 17: 12}, 1), (0.4 * SAMPLES) ** -0.5
    return SNPS.assign(beta=(z * se).round(7), se=se, eaf=0.27, n=SAMPLES)


@pytest.fixture(scope="module")
def tables():
    x, rng = genotypes(PEOPLE, 1), np.random.default_rng(2)
    people, names = [f"p{i}" for i in range(PEOPLE)], [f"gene{i}" for i in range(BLOCKS)]
    genes = pd.DataFrame((x[EQTL] + rng.normal(size=(BLOCKS, PEOPLE))).T, people, names)
    places = SNPS.iloc[EQTL].assign(gene=names, start=SNPS["pos"], end=SNPS["pos"])
    return {
        "genotypes": pd.DataFrame(x.T, people, SNPS["snp"]),
        "markers": SNPS,
        "expression": genes,
        "genes": places[["gene", "chrom", "start", "end"]].reset_index(drop=True),
    }


def analyse(tables, gwas, **more):
    return find_paths(
        Cohort(**tables, gwas=[{"name": "height", "file": gwas}], **more), threads=1, **QUICK
    )


@pytest.fixture(scope="module")
def network(tables, gwas):
    return analyse(tables, gwas)


def test_a_gene_that_shares_a_signal_is_called_and_one_beside_it_is_not(network, gwas):
    (cause,) = network.causes.query("q_value <= 0.1").itertuples()
    assert (cause.gene, cause.evidence, cause.snp) == ("gene0", "genetic_only", "rs20")
    assert abs(cause.effect - gwas["beta"][20] * np.sqrt(1.4)) < 2 * cause.effect_se
    assert sorted(network.signals["snp"]) == ["rs117", "rs20", "rs64"]
    assert sorted(network.paths["chain"]) == [
        "rs117 > height",
        "rs20 > gene0 > height",
        "rs64 > height",
    ]


def test_a_path_has_the_gwas_s_test_and_nothing_that_needs_individuals(network, gwas):
    path = network.paths.iloc[0]
    assert path["direction"] == "mediated"
    assert path["gene_phenotype_score"] == path["causal_probability"] > 0.9
    assert path["snp_phenotype_effect"] == pytest.approx(gwas["beta"][20], rel=1e-3)
    assert path["snp_gene_effect"] > 0
    assert path[["gene_phenotype_effect", "gene_phenotype_given_snp_p"]].isna().all()


def test_shuffled_rows_swapped_alleles_and_flipped_strands_change_nothing(network, tables, gwas):
    other, rng = gwas.assign(snp="."), np.random.default_rng(3)
    alleles, (swap, flip) = ["effect_allele", "other_allele"], rng.random((2, len(gwas))) < 0.5
    other.loc[swap, alleles] = other.loc[swap, alleles[::-1]].to_numpy()
    other.loc[swap, ["beta", "eaf"]] = [0, 1] - other.loc[swap, ["beta", "eaf"]]
    strand = str.maketrans("ACGT", "TGCA")
    other.loc[flip, alleles] = other.loc[flip, alleles].map(lambda a: a.translate(strand)[::-1])
    again = analyse(tables, other.sample(frac=1, random_state=0).reset_index(drop=True))
    for name in ("causes", "signals", "paths", "loci"):
        pd.testing.assert_frame_equal(
            getattr(again, name), getattr(network, name), check_exact=True
        )


def test_the_steps_give_the_library_s_tables_for_a_gwas_beside_a_phenotype(tables, gwas, tmp_path):
    noise = np.random.default_rng(4).normal(size=PEOPLE)
    traits = (tables["expression"]["gene5"] + noise).to_frame("weight")
    both = [{"name": "null", "file": gwas.assign(beta=gwas["se"] * z_scores({}, 5))}]
    cohort = Cohort(**tables, phenotypes=traits, gwas=[*both, {"name": "height", "file": gwas}])
    found = find_paths(cohort, threads=1, **QUICK)
    called = found.causes.query("q_value <= 0.1")
    assert set(called["chain"]) == {"gene0 > height", "gene5 > weight"}
    stepwise = read_results(run_network(cohort.config(None, QUICK) | {"results": tmp_path}))
    for name in ("causes", "signals", "paths"):
        pd.testing.assert_frame_equal(getattr(stepwise, name), getattr(found, name))
    assert "A/T or C/G, matched by frequency: 64" in cohort.describe()


def test_a_reference_gives_the_ld_whichever_allele_it_counts(tables, gwas, tmp_path):
    calls = np.array(["1/1", "0/1", "0/0"])[genotypes(500, 6)]
    sites = {"#CHROM": 1, "POS": SNPS["pos"], "ID": ".", "REF": SNPS["effect_allele"]}
    sites |= {"ALT": SNPS["other_allele"], "QUAL": ".", "FILTER": ".", "INFO": ".", "FORMAT": "GT"}
    rows = pd.DataFrame(sites).join(pd.DataFrame(calls).add_prefix("r")).drop(117)
    top = "##fileformat=VCFv4.2\n##contig=<ID=1>\n"
    top += '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
    (tmp_path / "panel.vcf").write_text(top + rows.to_csv(sep="\t", index=False))
    cohort = Cohort(
        **tables, gwas=[{"name": "height", "file": gwas}], ld_reference=tmp_path / "panel.vcf"
    )
    expected = genotypes(500, 6) * (SNPS.index != 117)[:, None]
    order = np.argsort([f"r{i}" for i in range(500)])
    np.testing.assert_array_equal(cohort.store.ld_codes / 126, expected[:, order])
    found = find_paths(cohort, threads=1, **QUICK)
    assert found.causes.query("q_value <= 0.1")["gene"].tolist() == ["gene0"]
    assert len(found.signals) == 3 and "rs117" not in set(found.signals["snp"])


def test_a_gwas_without_a_layer_gives_its_signals(tables, gwas):
    found = analyse({key: tables[key] for key in ("genotypes", "markers")}, gwas)
    assert len(found.signals) == len(found.paths) == 3


def test_of_two_genes_with_one_eqtl_the_cause_is_the_one_whose_second_eqtl_agrees(tables, gwas):
    x, rng = tables["genotypes"], np.random.default_rng(7)
    genes = {"cause": x["rs20"] - 0.6 * x["rs0"], "bystander": x["rs20"] - 0.6 * x["rs39"]}
    genes = pd.DataFrame(genes) + rng.normal(0, 0.4, (PEOPLE, 2))
    places = tables["genes"].iloc[[0, 0]].assign(gene=list(genes))
    tests = gwas.assign(beta=gwas["se"] * z_scores({20: 20, 0: -12}, 8))
    found = analyse(tables | {"expression": genes, "genes": places}, tests)
    assert found.causes.query("q_value <= 0.1")["gene"].tolist() == ["cause"]


def scan(z, reference, samples=np.nan):
    return GwasScan(z, np.broadcast_to(samples, len(z)), reference, SNPS["pos"].to_numpy() / 1e6)


@pytest.mark.parametrize("fault", ["none", "miscoded", "other LD", "fewer samples"])
def test_ld_that_does_not_fit_invents_no_signal(fault):
    found = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        z, reference, share = z_scores({20: 60}, seed), genotypes(PEOPLE, 10 + seed), 1.0
        if fault == "miscoded":
            z[rng.integers(10, 19)] *= -1
        if fault == "other LD":
            reference[:EACH] = reference[rng.permutation(EACH)]
        if fault == "fewer samples":
            share = rng.choice([0.5, 1], len(z))
            z = np.where(share < 1, (z + z_scores({}, 20 + seed)) / np.sqrt(2), z)
        found += len(scan(z, reference, SAMPLES * share).effects()[0])
    assert 10 <= found <= 11


def test_two_signals_in_one_region_are_told_apart():
    effects, misfits = scan(z_scores({5: 20, 33: -14}, 0), genotypes(PEOPLE, 1)).effects()
    assert (sorted(effect.lead for effect in effects), misfits) == ([5, 33], [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gwas": [{"name": "a", "file": "x"}, {"name": "A", "file": "y"}]}, "name `a` twice"),
        ({"gwas": [{"name": "a", "file": "x"}], "network": {"preset": "paper"}}, "cannot use"),
        ({"gwas": [{"name": "a", "file": "x", "columns": {"pval": "P"}}]}, "minus_log10_p"),
        ({"phenotypes": "p", "ld_reference": "x"}, "no use without `gwas`"),
    ],
)
def test_a_config_in_doubt_stops(settings, message):
    with pytest.raises(UserError, match=message):
        config.resolve({"results": "r", "genotypes": "g"} | settings, {}, "test")
