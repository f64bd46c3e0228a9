"""Columns and values that are not what they would be taken for."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from genopath.data.labels import case_score, find_slip, mean_no_value
from genopath.data.missing_codes import missing_codes
from genopath.formats.annotation import merge_genes
from tests.data.example import SAMPLES, contents, dropped, row
from tests.data.test_phenotypes import plink

rng = np.random.default_rng(0)
NORMAL = rng.normal(size=200).round(2)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (NORMAL, [-999]),
        (NORMAL + 25, [0, 9999]),
        (rng.integers(0, 300, 200), [-7, -3, -1]),
        (rng.integers(0, 2, 200), [9]),
        (rng.integers(1, 3, 200), [-1]),
        (rng.integers(0, 31, 200), [88, 99]),
        (rng.integers(40, 100, 200), [999]),
    ],
)
def test_codes_for_no_value_are_found(values, codes):
    assert missing_codes(values.astype(float)) == []
    assert missing_codes(np.r_[values, codes, codes, np.nan]) == codes


@pytest.mark.parametrize(
    "values",
    [
        rng.integers(-2, 3, 200),
        rng.choice([-1, 1], 200, p=[0.1, 0.9]),
        rng.poisson(3, 200),
        rng.lognormal(0, 2, 200).round(),
        np.maximum(NORMAL, 0),
        np.r_[np.zeros(150), NORMAL[:50] + 30],
    ],
)
def test_scores_counts_and_skewed_values_have_no_codes(values):
    assert missing_codes(values.astype(float)) == []


def test_a_code_stops_until_the_config_says_what_it_is_in_that_column(example):
    example.phenotypes.iloc[:2, 1] = 0
    example.phenotypes["status"] = [0, 1] * 20
    example.stops('column "weight" has 0', 'missing_values: [{"weight": [0]}]')
    cohort = example.prepare(missing_values=[{"weight": [0]}])
    assert np.isnan(cohort.phenotypes.values).sum(axis=1).tolist() == [0, 2]
    assert example.prepare(column_kinds={"weight": "quantity"}).phenotypes.values[1, 0] == 0


def test_a_sentinel_in_a_middle_layer_stops(example):
    example.expression.iloc[1, 3] = -999
    example.stops("expression.tsv has -999", "missing_values")


@pytest.mark.parametrize(
    ("control", "case"),
    [
        ("Nondemented", "Demented"),
        ("non-smoker", "current smoker"),
        ("no diabetes", "T2D"),
        ("Healthy control", "AD"),
        ("ER-", "ER+"),
        ("unexposed", "exposed"),
    ],
)
def test_a_label_that_negates_is_the_control(control, case):
    assert case_score(case, control) > case_score(control, case)


@pytest.mark.parametrize("slip", ["Male", "Femal", "fe male", "female."])
def test_an_abbreviation_or_a_rare_typo_is_a_slip(slip):
    assert slip in find_slip(Counter({"M": 30, "female": 30, slip: 2}))


@pytest.mark.parametrize(
    "labels",
    ["A B AB O", "I II III IV", "site1 site10 site2", "A+ A- B+", "EMCI LMCI MCI", "1-2 12 x"],
)
def test_classes_with_similar_names_are_no_slips(labels):
    assert find_slip(Counter(labels.split() * 20)) is None


def test_a_label_that_may_mean_no_value_stops_a_phenotype(example):
    assert mean_no_value(["+", "-", "None", "N.A.", "Not reported"]) == ["N.A.", "Not reported"]
    example.phenotypes["status"] = np.resize(["case", "control", "Unknown"], 40)
    example.stops('column "status" has "Unknown"', "missing_values")
    assert len(example.prepare(column_kinds={"status": "classes"}).classes["status"]) == 3


def test_a_plink_phenotype_of_0_and_2_has_no_controls(example):
    table = plink(example.phenotypes.assign(status=[0, 2] * 20))
    example.stops('column "status"', "only 0 and 2", phenotypes=table)


def test_check_shows_how_each_covariate_and_roi_was_read(example, capsys):
    example.covariates["wave"] = np.resize([1, 2, 3], 40)
    example.covariates["plate_id"] = np.resize([1, 2, 3, 4, 5], 40)
    rois = pd.DataFrame(
        rng.normal([4e3, 3, 15e5], [300, 0.2, 1e5], (40, 3)), example.covariates.index
    )
    rois.columns = ["hippocampus", "entorhinal", "ST10CV"]
    example.stops('column "ST10CV"', "head_size", rois=rois)
    example.check(rois=rois, column_kinds={"ST10CV": "head_size"})
    printed = capsys.readouterr().out
    for line in [
        "age: quantity from 50 to 89\n",
        'wave: classes ("1" 14, "2" 13, "3" 13)\n',
        'plate_id: classes ("1" 8,',
        "adjusted for head size: hippocampus\n",
        "entorhinal\n",
    ]:
        assert line in printed


def test_a_second_column_of_ids_is_no_phenotype(example, clean):
    cohort = example.prepare(phenotypes=example.phenotypes.assign(id=range(40)))
    assert contents(cohort) == clean
    assert dropped(cohort, "columns of phenotypes.tsv") == {"IDs, not values": ["id"]}


def test_row_numbers_that_match_as_well_as_another_column_stop(example):
    numbers = pd.Index(range(1, 41), name="id")
    genotypes = example.genotypes.set_axis(numbers)
    phenotypes = example.phenotypes.set_axis(numbers).assign(mouse=numbers[::-1])
    changes = {"genotypes": genotypes, "expression": None, "covariates": None}
    example.stops('"id" matches 40', '"mouse" 40', phenotypes=phenotypes, **changes)


def test_columns_about_the_samples_in_a_middle_layer_are_never_features(example, clean):
    table = example.expression.T.assign(
        age=example.covariates["age"], tissue="liver", RIN=NORMAL[:40]
    )
    table["run"] = np.resize([1, 2], 40)
    example.stops('"RIN", "run"', "column_kinds", expression=table)
    kinds = {"RIN": "ignore", "run": "ignore"}
    assert contents(example.prepare(expression=table, column_kinds=kinds)) == clean


def test_a_merged_table_of_rois_stops_until_its_regions_are_listed(example):
    values = rng.normal([4e3, 4e3, 15e5, 20], [300, 300, 1e5, 3], (40, 4))
    table = pd.DataFrame(values, pd.Index(SAMPLES, name="PTID"), ["L_hip", "R_hip", "ICV", "ADAS"])
    example.stops('"DX"', "roi_columns", rois=table.assign(DX=["CN", "AD"] * 20))
    cohort = example.prepare(rois=table.assign(DX="CN"), roi_columns=["*_hip"])
    assert cohort.rois.names == ["L_hip", "R_hip"]
    np.testing.assert_allclose(row(cohort.covariates, "head_size"), table["ICV"])


def test_rows_of_one_name_are_one_gene_only_where_they_lie_together():
    places = [("1", 100), ("1", 9000), ("1", 9_000_000), ("2", 100), ("1_alt", 5), ("Y", 5)]
    rows = pd.DataFrame(places, columns=["chrom", "start"]).assign(gene="U6")
    genes = merge_genes(rows.assign(end=rows["start"] + 10))
    assert genes[["gene", "end"]].values.tolist() == [
        ["U6@1:100", 9010],
        ["U6@1:9000000", 9_000_010],
        ["U6@2:100", 110],
    ]
