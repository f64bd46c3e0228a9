import numpy as np
import pandas as pd
import pytest

from tests.data.example import SAMPLES, contents, dropped, row
from tests.formats.vcf_text import vcf_of_calls


def rename(example, ids):
    names = dict(zip(SAMPLES, ids, strict=True))
    for key in ("genotypes", "phenotypes", "covariates"):
        setattr(example, key, getattr(example, key).rename(index=names))
    example.expression = example.expression.rename(columns=names)


def with_families(table, families):
    return table.set_axis(pd.MultiIndex.from_arrays([families, table.index], names=["FID", "IID"]))


def test_the_order_of_rows_and_columns_changes_no_byte(example, clean):
    keys = ("genotypes", "markers", "expression", "phenotypes", "covariates")
    shuffled = {
        key: getattr(example, key).sample(frac=1, random_state=i).iloc[:, ::-1]
        for i, key in enumerate(keys)
    }
    assert contents(example.prepare(**shuffled)) == clean


def test_samples_in_only_one_table_are_counted_and_change_nothing(example, clean):
    example.genotypes.loc["G1"] = 2
    example.phenotypes.loc["P1"] = ["other", 1000.0]
    example.expression["E1"] = example.expression["Total"] = 99.0
    example.phenotypes.loc["Total"] = [None, 1200.0]
    cohort = example.prepare()
    assert contents(cohort) == clean
    assert dropped(cohort, "samples") == {
        "in only one table": ["E1", "G1", "P1"],
        "a spreadsheet's total": ["Total"],
    }


def test_each_layer_counts_the_samples_that_its_two_tables_share(example):
    cohort = example.prepare(
        genotypes=example.genotypes[5:], expression=example.expression.iloc[:, :37]
    )
    assert cohort.summary["layers"] == {"snp_gene": 32, "gene_phenotype": 37, "snp_phenotype": 35}
    assert cohort.samples == SAMPLES[5:] + SAMPLES[:5]
    assert cohort.codes.shape[1] == 35
    assert np.isnan(cohort.layers["expression"].values).all(axis=0).sum() == 3


def test_no_person_needs_both_a_genotype_and_a_phenotype(example):
    cohort = example.prepare(genotypes=example.genotypes[20:], phenotypes=example.phenotypes[:20])
    assert cohort.summary["layers"] == {"snp_gene": 20, "gene_phenotype": 20, "snp_phenotype": 0}
    assert cohort.phenotypes.names == ["status", "weight"]


def test_ids_that_look_like_numbers_or_missing_values_stay_as_written(example):
    ids = ["007", "7", "1e5", "100000", "NA", "None", "1.0", "#12", *SAMPLES[8:]]
    rename(example, ids)
    cohort = example.prepare()
    assert cohort.samples == sorted(ids)
    assert (
        row(cohort.phenotypes, "weight").tolist() == example.phenotypes.weight[sorted(ids)].tolist()
    )


@pytest.mark.parametrize("families", [["0"] * 40, SAMPLES, [f"F{i // 2}" for i in range(40)]])
@pytest.mark.parametrize("mark", ["", "#"])
def test_plink_tables_are_joined_by_iid(example, clean, families, mark):
    text = mark + with_families(example.phenotypes, families).to_csv(sep=" ")
    covariates = example.covariates.rename_axis("#IID")
    cohort = example.prepare(phenotypes=example.write("pheno.txt", text), covariates=covariates)
    assert contents(cohort) == clean


@pytest.mark.parametrize("pattern", ["0_{0}", "{0}_{0}", "fam_A_{0}"])
def test_a_vcf_with_fid_and_iid_joined_is_matched_by_iid(example, pattern):
    rename(example, [f"F2_{i}" for i in range(40)])
    plain = example.write("a.vcf", vcf_of_calls(example.genotypes, example.markers))
    joined = example.genotypes.rename(index=pattern.format)
    both = example.write("b.vcf", vcf_of_calls(joined, example.markers))
    assert contents(example.prepare(genotypes=both)) == contents(example.prepare(genotypes=plain))


def test_iids_that_repeat_between_families_are_told_apart_by_fid(example):
    families, iids = [f"F{i // 2}" for i in range(40)], ["1", "2"] * 20
    ids = [f"{family}_{iid}" for family, iid in zip(families, iids, strict=True)]
    phenotypes = with_families(example.phenotypes.set_axis(iids), families)
    rename(example, ids)
    assert contents(example.prepare(phenotypes=phenotypes)) == contents(example.prepare())


REWRITINGS = [
    ("GTEX-11{}F", "GTEX.11{}F"),
    ("1{}", "X1{}"),
    ("00{}", "{}"),
    ("S{}", "/data/run 1/S{}Aligned.sortedByCoord.out.bam"),
    ("S{}", "s{}"),
]


@pytest.mark.parametrize(("own", "rewritten"), REWRITINGS)
@pytest.mark.parametrize("n_rewritten", [40, 2])
def test_rewritten_ids_stop_even_if_most_match_until_they_are_mapped(
    example, own, rewritten, n_rewritten
):
    rename(example, [own.format(i) for i in range(10, 50)])
    names = {own.format(i): rewritten.format(i) for i in range(10, 10 + n_rewritten)}
    expression = example.expression.rename(columns=names)
    words = "expression.tsv", f'"{own.format(10)}"', f'"{rewritten.format(10)}"', "sample_map"
    example.stops(*words, expression=expression)
    pairs = pd.DataFrame({"sample": list(names)}, pd.Index(names.values(), name="column"))
    mapped = example.prepare(expression=expression, sample_map=pairs)
    assert contents(mapped) == contents(example.prepare())


def test_a_sample_map_without_a_header_keeps_its_first_pair(example, clean):
    phenotypes = example.phenotypes.rename(index={"S00": "first", "S01": "second"})
    pairs = example.write("map.csv", "first,S00\nsecond,S01\n")
    assert contents(example.prepare(phenotypes=phenotypes, sample_map=pairs)) == clean


def test_a_sample_map_that_is_ambiguous_or_merges_two_samples_stops(example):
    example.stops("map.csv", '"a"', sample_map=example.write("map.csv", "a,S00\na,S01\n"))
    example.stops('"S01" more than once', sample_map=example.write("map.csv", "S00,S01\n"))


@pytest.mark.parametrize("key", ["genotypes", "phenotypes", "covariates", "expression"])
def test_a_table_that_shares_no_sample_stops(example, key):
    axis = "columns" if key == "expression" else "index"
    table = getattr(example, key).rename(lambda name: f"other{name[1:]}", axis=axis)
    example.stops(f"{key}.tsv shares no sample", '"other00"', '"S00"', **{key: table})


@pytest.mark.parametrize("key", ["genotypes", "phenotypes", "covariates"])
def test_an_id_that_comes_twice_stops(example, key):
    table = getattr(example, key)
    example.stops(f"{key}.tsv", '"S03" more than once', **{key: pd.concat([table, table[3:4]])})


def test_a_sample_that_heads_two_columns_stops(example):
    expression = example.expression.rename(columns={"S04": "S03"})
    example.stops("expression.tsv", '"S03" more than once', expression=expression)
