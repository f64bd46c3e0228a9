"""samples.tsv, in simulated cohorts with a known truth and in two real crosses."""

import numpy as np
import pandas as pd
import pytest

from genopath import Cohort
from genopath.network.samples import samples_table
from genopath.stats.mixups import Profiles, compare
from tests.real_data import DATA, needs_data

N = 200


def simulated(seed, strength=1.0, snps=300):
    """Pairs of siblings, and two tissues with 60 eQTL, a batch effect and a few poor arrays."""
    rng = np.random.default_rng(seed)
    haplotypes = rng.random((2, N, snps)) < 0.4
    haplotypes[0, 1::2] = haplotypes[0, ::2]
    calls = haplotypes.sum(axis=0)
    own = strength * (calls[:, np.arange(80) * (snps // 80)] - 0.8) * (np.arange(80) < 60) * 1.4
    own += 0.5 * rng.normal(size=own.shape)
    tables = {"genotypes": calls}
    for tissue in ("liver", "fat"):
        noise = rng.standard_t(5, own.shape) * np.where(rng.random((N, 1)) < 0.05, 3, 0.6)
        tables[tissue] = own + noise + np.outer(rng.integers(2, size=N), rng.normal(size=80))
    tables["phenotypes"] = rng.normal(size=(N, 1))
    ids = [f"S{i:03d}" for i in range(N)]
    return {name: pd.DataFrame(x, ids).add_prefix(name[0]) for name, x in tables.items()}


def table_of(tables, **settings):
    layers = [{"name": name, "file": tables[name]} for name in ("liver", "fat") if name in tables]
    others = {name: tables[name] for name in ("genotypes", "phenotypes")}
    cohort = Cohort(layers=[layers], **others, **settings)
    return samples_table(cohort.store)


def rows(table, *columns):
    return table[list(columns)].to_numpy().tolist()


@pytest.mark.parametrize("strength", [0, 0.3, 0.6, 2])
def test_without_mixups_no_sample_is_named_even_if_only_its_sibling_is_genotyped(strength):
    for seed in range(5):
        tables = simulated(seed, strength)
        snps = Profiles(tables["genotypes"].to_numpy().T, np.arange(N)[np.arange(N) % 10 > 0])
        liver, fat = (Profiles(tables[t].to_numpy().T, np.arange(N)) for t in ("liver", "fat"))
        fits = [compare(snps, liver, N, np.full(80, -1)), compare(liver, fat, N)]
        assert [match for fit in fits if fit for match in fit.matches()] == []
        assert all(fits) or strength < 0.5


def test_each_mixup_is_traced_to_its_file_and_the_suggested_rows_mend_it():
    tables = simulated(0, 2)
    genotypes, liver, fat = (tables[name] for name in ("genotypes", "liver", "fat"))
    liver.iloc[[10, 20]] = liver.iloc[[20, 10]].to_numpy()
    fat.iloc[30] = fat.iloc[40] + np.random.default_rng(0).normal(0, 0.3, 80)
    genotypes.iloc[[50, 60, 70]] = (
        simulated(1)["genotypes"].iloc[0],
        *genotypes.iloc[[50, 60]].values,
    )
    table = table_of(tables)
    assert rows(table, "layer", "problem", "sample", "partner", "rename_to") == [
        ["fat", "mix_up", "S030", "S040", "S030_unused"],
        ["genotypes", "mix_up", "S060", "S050", "S050"],
        ["genotypes", "mix_up", "S070", "S060", "S060"],
        ["genotypes", "unmatched", "S050", "S060", "S050_unused"],
        ["liver", "mix_up", "S010", "S020", "S020"],
        ["liver", "mix_up", "S020", "S010", "S010"],
    ]
    assert table["evidence"].iloc[-1].endswith("sample_map: S020,S010,liver")
    mending = table[["sample", "rename_to", "layer"]].rename(columns={"layer": "file"})
    assert table_of(tables, sample_map=mending).empty


def test_among_many_snps_a_swap_is_found_by_the_genes_positions():
    tables = simulated(2, 1.5, snps=4080)
    del tables["fat"]
    tables["liver"].iloc[[10, 20]] = tables["liver"].iloc[[20, 10]].to_numpy()
    markers = pd.DataFrame({"snp": tables["genotypes"].columns, "chrom": 1})
    markers["pos"] = 1000 + 1000 * markers.index
    genes = pd.DataFrame({"gene": tables["liver"].columns, "chrom": 1})
    genes["start"] = genes["end"] = 3000 + 51_000 * genes.index
    table = table_of(tables, markers=markers, genes=genes)
    assert rows(table, "sample", "partner") == [["S010", "S020"], ["S020", "S010"]]
    assert "could also be in genotypes" in table["evidence"][0]


@pytest.mark.parametrize("codes", [("F", "M"), (2, 1), (0, 1), (1, 0)])
def test_check_names_the_wrong_sex_and_duplicates_and_drops_no_one(codes):
    tables, male = simulated(3), np.arange(N) % 3 == 0
    genotypes = tables["genotypes"]
    genotypes.iloc[male, :60] = 2 * np.random.default_rng(0).integers(2, size=(male.sum(), 60))
    genotypes.iloc[100] = genotypes.iloc[7]
    markers = pd.DataFrame({"snp": genotypes.columns, "chrom": ["X"] * 60 + ["1"] * 240})
    male[[3, 4]] = False, True
    cohort = Cohort(
        genotypes=genotypes,
        markers=markers.assign(pos=markers.index + 1),
        phenotypes=tables["phenotypes"],
        covariates=pd.DataFrame({"Sex": np.take(codes, male)}, genotypes.index),
    )
    assert rows(samples_table(cohort.store), "problem", "sample") == [
        *[
            ["duplicate", "S007"],
            ["duplicate", "S100"],
            ["wrong_sex", "S003"],
            ["wrong_sex", "S004"],
        ]
    ]
    assert "S004: It is male in" in cohort.describe()
    assert len(cohort.store.samples) == N


@needs_data
def test_the_liver_cohorts_males_that_are_heterozygous_on_x_are_named():
    folder = DATA / "mouse-bxh-liver"
    keys = ("genotypes", "markers", "phenotypes", "covariates")
    cohort = Cohort(**{key: next(folder.glob(f"{key}.tsv*")) for key in keys})
    table = samples_table(cohort.store)
    assert {"F2_192", "F2_308"} <= set(table["sample"][table["problem"] == "wrong_sex"])
    assert len(table) < 10


@needs_data
def test_btbrs_mixups_of_tissues_are_the_published_five_and_those_of_dna_explain_coat_type():
    folder = DATA / "btbr-two-tissues"
    layers = [{"name": t, "file": folder / f"expression_{t}.tsv.gz"} for t in ("gastroc", "islet")]
    cohort = Cohort(genotypes=folder / "b6btbr.json", layers=[layers])
    table = samples_table(cohort.store)
    tissues = table[table["layer"] != "genotypes"].replace("Mouse", "", regex=True)
    assert rows(tissues, "layer", "sample", "partner") == [
        *[["gastroc", "3655", "3659"], ["gastroc", "3659", "3655"], ["islet", "3296", "3295"]],
        *[["islet", "3598", "3599"], ["islet", "3599", "3598"]],
    ]
    # The tufted coat is recessive, and had no part in finding the mix-ups.
    dna = table[(table["layer"] == "genotypes") & (table["problem"] == "mix_up")]
    tufted = pd.read_csv(folder / "b6btbr_pheno.csv", comment="#", index_col=0)["tufted"]
    dna = dna[dna["partner"].isin(tufted.dropna().index)]
    calls = pd.read_table(folder / "genotypes.tsv.gz", index_col=0)["rs3700924"]
    homozygous = calls[dna["sample"]].to_numpy() == 2
    assert len(dna) > 60
    assert (homozygous == tufted[dna["partner"]]).mean() > 0.95
    assert (homozygous == tufted[dna["sample"]]).mean() < 0.7
