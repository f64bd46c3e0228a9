import numpy as np

from tests.data.example import SAMPLES, dropped, row


def test_text_is_encoded_and_what_adds_nothing_is_dropped(example):
    table = example.covariates
    table["site"] = np.resize(["b", "a", "c"], 40)
    table["z_male"], table["z_months"], table["wave"] = (table.sex == "M") * 1, table.age * 12, 3
    cohort = example.prepare()
    assert cohort.covariates.names == ["age", "sex=M", "site=b", "site=c"]
    assert row(cohort.covariates, "site=b").tolist() == (table.site == "b").tolist()
    assert list(dropped(cohort, "covariates").values()) == [["wave", "z_male", "z_months"]]
    assert np.linalg.matrix_rank(np.vstack([cohort.covariates.values, np.ones(40)])) == 5


def test_a_covariate_on_a_tiny_scale_is_kept(example):
    example.covariates["pc"] = np.random.default_rng(0).normal(size=40) * 1e-9
    assert "pc" in example.prepare().covariates.names


def test_numbered_batches_are_classes_if_the_config_says_so(example):
    example.covariates["batch"] = np.resize([10, 2, 7], 40)
    cohort = example.prepare(column_kinds={"batch": "classes"}, covariate_columns=["batch"])
    assert cohort.covariates.names == ["batch=7", "batch=10"]
    example.stops("column_kinds", '"bacth"', '"batch"', column_kinds={"bacth": "classes"})


def test_without_covariates_the_store_has_none(example):
    assert example.prepare(covariates=None).covariates.values.shape == (0, 40)


def test_samples_that_lack_a_covariate_are_left_out_and_counted(example):
    example.covariates.loc["S03", "sex"] = None
    cohort = example.prepare(covariates=example.covariates[:-1])
    assert cohort.samples == SAMPLES[:3] + SAMPLES[4:-1]
    assert dropped(cohort, "samples") == {"lacking a covariate": ["S03", "S39"]}


def test_a_covariate_that_few_samples_have_stops(example):
    example.covariates["bmi"] = [25.0] + [np.nan] * 39
    example.stops('covariates.tsv, column "bmi"', "39 samples", "covariate_columns")


def test_covariates_that_would_use_up_a_half_sample_stop(example):
    names = example.covariates.assign(name=[f"n{name}" for name in SAMPLES])
    example.stops('column "name"', "40 different values", covariates=names)
    example.covariates[[f"pc{i}" for i in range(16)]] = np.random.default_rng(0).random((40, 16))
    example.stops("covariates.tsv makes 18 covariates", "covariate_columns")
