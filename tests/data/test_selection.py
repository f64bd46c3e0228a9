import numpy as np
import pandas as pd
import pytest

from genopath import config
from genopath.config_tables import input_settings
from genopath.data.store import Store
from genopath.data.write import write_store
from tests.data.example import SAMPLES, contents, dropped


@pytest.fixture
def example(example):
    example.covariates["sex"] = ["F"] * 30 + ["M"] * 10
    return example


def test_a_column_a_list_and_a_file_each_give_the_cohort_of_those_samples_alone(example):
    alone = contents(example.prepare(covariates=example.covariates[:30]))
    keep = example.write("keep.txt", "".join(f"fam {name}\n" for name in SAMPLES[:30]))
    for setting in (SAMPLES[:30], keep, {"sample": {"not": SAMPLES[30:]}}, {"sex": "f"}):
        cohort = example.prepare(keep_samples=setting)
        assert contents(cohort) == alone
    assert dropped(cohort, "samples") == {"left out by keep_samples": SAMPLES[30:35]}
    assert list(dropped(cohort, "covariates").values()) == [["sex"]]


def test_a_visit_chooses_rows_and_costs_no_sample_of_another_table(example):
    first = example.expression.T[:30].rename_axis("sample")
    visits = pd.concat([(first + 1).assign(visit=2), first.assign(visit=1)])
    example.stops('column "visit"', 'keep_samples: {"visit": "1"}', expression=visits)
    cohort = example.prepare(expression=visits, keep_samples={"visit": 1})
    assert contents(cohort) == contents(example.prepare(expression=first))
    assert cohort.samples == SAMPLES


def test_the_roi_analysis_finds_the_column_among_the_phenotypes(example):
    phenotypes = example.phenotypes.assign(site=np.resize([1, 2, 2, 3], 40))
    changes = {"phenotypes": phenotypes, "keep_samples": {"site": [2, 3]}}
    settings = config.load(example.config(rois=example.expression.T, **changes))
    write_store(input_settings(settings, "roi"), "roi", example.folder / "roi")
    assert Store(example.folder / "roi").samples == list(phenotypes.index[phenotypes.site > 1])


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"gender": "F"}, ['"gender"', '"sex"']),
        ({"sex": "female"}, ['"female"', '"F", "M"']),
        ({"sample": {"not": "S99"}}, ['"S99"']),
        ({"sex": "M"}, ["keeps 10 samples"]),
    ],
)
def test_a_selection_that_cannot_be_meant_stops(example, setting, words):
    example.stops("keep_samples", *words, keep_samples=setting)
