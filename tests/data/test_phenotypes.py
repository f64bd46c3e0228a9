import numpy as np
import pandas as pd
import pytest

from tests.data.example import SAMPLES, contents, dropped, row


def plink(table):
    return table.set_axis(pd.MultiIndex.from_arrays([SAMPLES, SAMPLES], names=["FID", "IID"]))


@pytest.mark.parametrize(
    "labels",
    [
        ["0", "1"],
        ["1", "2"],
        ["1.0", "2.0"],
        ["no", "yes"],
        ["Control", "Case", "CONTROL", "case", "Control", "Case"],
        ["FALSE", "TRUE"],
        ["unaffected", "affected"],
        ["CN", "AD"],
        ["None", "Severe"],
    ],
)
def test_every_coding_of_cases_and_controls_gives_the_same_values(example, clean, labels):
    example.phenotypes["status"] = np.resize(labels, 40)
    cohort = example.prepare()
    assert contents(cohort, "classes").items() <= clean.items()
    status = cohort.summary["phenotypes"][0]
    assert (status["kind"], status["case"]) == ("binary", labels[1].removesuffix(".0"))


@pytest.mark.parametrize(
    ("codes", "wrap", "settings"),
    [
        ([0, 0], plink, {}),
        ([0, -9], plink, {}),
        ([-9, -9], pd.DataFrame, {}),
        ([0, -9], pd.DataFrame, {"column_kinds": {"status": "case_control"}}),
        ([0, 0], pd.DataFrame, {"missing_values": [0]}),
    ],
)
def test_plinks_codes_for_missing_are_neither_controls_nor_a_class(example, codes, wrap, settings):
    example.phenotypes["status"] = codes + [1, 2] * 19
    cohort = example.prepare(phenotypes=wrap(example.phenotypes), **settings)
    np.testing.assert_array_equal(row(cohort.phenotypes, "status"), [np.nan] * 2 + [0, 1] * 19)
    assert cohort.classes == {"status": ["1", "2"]}
    assert np.isin(cohort.codes, [0, 126, 252]).all()


def test_0_1_2_outside_a_plink_table_stops_until_the_config_says_what_it_is(example):
    example.phenotypes["status"] = np.arange(40) % 3
    example.stops('phenotypes.tsv, column "status"', "0, 1 and 2", "column_kinds")
    assert example.prepare(column_kinds={"status": "quantity"}).classes == {}
    assert example.prepare(column_kinds={"status": "classes"}).classes == {"status": list("012")}


@pytest.mark.parametrize("name", ["cohort.fam", "pheno.txt"])
def test_plink_files_without_a_header_keep_their_first_sample(example, name):
    between = " 0 0 1" * name.endswith(".fam")
    text = "".join(f"0 {sample}{between} {i % 2 + 1}\n" for i, sample in enumerate(SAMPLES))
    cohort = example.prepare(phenotypes=example.write(name, text))
    assert cohort.phenotypes.names == ["PHENO1"]
    assert cohort.phenotypes.values.tolist() == [[0, 1] * 20]


def test_text_is_classes_and_whole_numbers_are_a_quantity(example):
    example.phenotypes["stage"] = np.resize(["MCI", "AD", "CN"], 40)
    example.phenotypes["grade"] = np.arange(40) % 4
    cohort = example.prepare()
    assert cohort.classes == {"stage": ["AD", "CN", "MCI"], "status": ["control", "case"]}
    assert row(cohort.phenotypes, "stage")[:3].tolist() == [2, 0, 1]
    kinds = [phenotype["kind"] for phenotype in cohort.summary["phenotypes"]]
    assert kinds == ["quantity", "classes", "binary", "quantity"]


def test_sentinels_are_missing_only_if_the_config_lists_them(example):
    example.phenotypes.iloc[:3, 1] = [-1, -4, -9]
    example.stops('column "weight" has -9, -4, -1', "missing_values")
    listed = example.prepare(missing_values=[-1, "-4"])
    assert np.isnan(row(listed.phenotypes, "weight")).tolist() == [True] * 3 + [False] * 37


@pytest.mark.parametrize("cell", ["90+", "<0.1", "unknown", "inf"])
@pytest.mark.parametrize(("key", "column"), [("phenotypes", "weight"), ("covariates", "age")])
def test_text_in_a_column_of_numbers_is_no_category(example, key, column, cell):
    table = getattr(example, key).astype(str)
    table.loc["S07", column] = cell
    place = f'{key}.tsv, column "{column}", sample S07: "{cell}" is not a number'
    example.stops(place, "missing_values", **{key: table})


def test_columns_that_are_not_chosen_are_not_judged(example):
    example.phenotypes["notes"] = ["90+", *range(39)]
    assert example.prepare(phenotype_columns=["weight"]).phenotypes.names == ["weight"]
    example.stops("phenotypes.tsv", '"wieght"', '"weight"', phenotype_columns=["wieght"])


def test_each_phenotype_keeps_its_own_samples_and_another_changes_nothing(example):
    example.phenotypes.iloc[:5, 1] = np.nan
    alone = example.prepare()
    example.phenotypes["added"] = [*range(30), *[np.nan] * 10]
    both = example.prepare()
    assert contents(both, "phenotypes") == contents(alone, "phenotypes")
    np.testing.assert_array_equal(both.phenotypes.values[1:], alone.phenotypes.values)
    assert [each["samples"]["snp_phenotype"] for each in both.summary["phenotypes"]] == [30, 40, 35]


def test_a_class_too_small_for_half_samples_stops(example):
    example.phenotypes["status"] = ["case"] * 9 + ["control"] * 31
    example.stops('phenotypes.tsv, column "status"', 'class "case"', "needs 10", "has 9")


def test_too_many_classes_stop(example):
    example.phenotypes["status"] = [f"type {chr(65 + i // 7)}{chr(65 + i % 7)}" for i in range(40)]
    example.stops('column "status"', "40 classes", "limit is 32")


def test_a_class_must_be_large_enough_in_each_layer(example):
    expression = example.expression.iloc[:, [*range(0, 40, 2), 1, 3]]
    example.stops('class "case"', "with expression", "has 2", expression=expression)


def test_phenotypes_that_cannot_be_fitted_are_dropped_unless_they_were_chosen(example):
    example.phenotypes = example.phenotypes.assign(
        flat=1, rare=[1.5, 2.5] + [np.nan] * 38, age=example.covariates.age
    )
    cohort = example.prepare()
    assert cohort.phenotypes.names == ["status", "weight"]
    assert sorted(dropped(cohort, "phenotypes").values()) == [["age"], ["flat"], ["rare"]]
    example.stops("phenotypes.tsv", '"flat" cannot be fitted', phenotype_columns=["flat", "weight"])
