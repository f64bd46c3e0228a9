from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from genopath.formats.results import read_table, write_table
from genopath.roi import metrics, uncertainty
from genopath.roi.metrics import Predictions, metric_tables, pool, prediction_table
from genopath.roi.summary import RoiSetup, summarise
from tests.roi.studies import overall_metrics

ROIS = ["volume", "residual"]
ALONE = np.arange(90)
NO_LOCI = pd.DataFrame()
SETTING = RoiSetup(90, 60, 2, 3, [], [0, 0, 0], 0, [], [], 20)


def held_out(skill=1.0):
    """Three folds. The first ROI is far from zero, and the second crosses it and has gaps."""
    rng = np.random.default_rng(0)
    folds = []
    for samples in np.split(np.arange(90), 3):
        signal, noise, effects = rng.normal(size=(3, 30, 2))
        baseline = effects + [20, 0]
        observed = baseline + 2 * signal + noise
        observed[:5, 1] = np.nan
        predicted = np.array([baseline, baseline + 2 * skill * signal])
        methods, sizes = np.array(["mean", "three_stage_ld"]), np.array([0, 10])
        folds.append(Predictions(samples, methods, sizes, observed, effects, predicted))
    return folds


def rows(table):
    return table[table["method"] == "three_stage_ld"].set_index("roi")


def test_the_six_metrics_match_scikit_learn():
    pooled = pool(held_out())
    y, f, effects = pooled.observed[:, 0], pooled.predicted[1, :, 0], pooled.covariate_effects[:, 0]
    expected = {
        "mae": sk.mean_absolute_error(y, f),
        "rmse": sk.root_mean_squared_error(y, f),
        "meae": sk.median_absolute_error(y, f),
        "mape": 100 * sk.mean_absolute_percentage_error(y, f),
        "r2": sk.r2_score(y - effects, f - effects),
        "rmspe": sk.root_mean_squared_error(y / y, f / y),
    }
    row = rows(overall_metrics(held_out(), ROIS, ALONE)).loc["volume"]
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_standard_error_is_the_jackknifes_over_families_with_its_variance_doubled():
    pooled, families = pool(held_out()), ALONE // 2
    y = (pooled.observed - pooled.covariate_effects)[:, 0]
    f = (pooled.predicted[1] - pooled.covariate_effects)[:, 0]
    left_out = [sk.r2_score(y[families != g], f[families != g]) for g in range(45)]
    row = rows(overall_metrics(held_out(), ROIS, families)).loc["volume"]
    assert row["r2_se"] == pytest.approx(np.sqrt(2 * 44 * np.var(left_out)), rel=0.1)


def test_copies_of_a_sample_in_its_family_add_no_evidence():
    once, twice = (rows(overall_metrics(held_out(0.3) * n, ROIS, ALONE)) for n in (1, 2))
    columns = ["p_value", "r2_lower", "r2_upper"]
    np.testing.assert_allclose(twice[columns], once[columns], rtol=1e-6)


def test_the_interval_covers_the_true_r2_of_the_best_of_many_equal_models():
    rng, covered, tied = np.random.default_rng(0), [], []
    for _ in range(20):
        signal, noise = rng.normal(size=(2, 200, 1))
        y = signal + noise
        errors = np.concatenate([[0 * y], signal + 0.7 * rng.normal(size=(12, 200, 1))]) - y
        r2 = 1 - (errors**2).mean(axis=1) / y.var()
        roi = errors[..., 0], y[:, 0]
        table = uncertainty.r2_uncertainty(np.hstack([r2, r2]), [roi], np.arange(200))[::2]
        best = table.iloc[r2.argmax()]
        covered.append(best["r2_lower"] < 1 - 1.49 / 2 < best["r2_upper"])
        tied.append(table["may_be_best"].iloc[1:].all())
    assert all(covered) and all(tied)


def test_the_summary_names_the_methods_that_cannot_be_told_apart():
    methods, sizes = np.array(["mean", "ridge", "mtfl", "three_stage_ld"]), np.array([0, 5, 5, 5])
    wobble = np.random.default_rng(1).normal(0, 0.1, (30, 2))
    folds = [
        replace(f, methods=methods, sizes=sizes, predicted=f.predicted[[0, 0, 1, 1]])
        for f in held_out()
    ]
    folds[0].predicted[2] += wobble
    summary = summarise(overall_metrics(folds, ROIS, ALONE), NO_LOCI, 0.1, SETTING)
    assert {summary.best.method, *summary.tied_methods} == {"mtfl", "three_stage_ld"}
    assert summary.best.r2_lower < summary.best.r2 < summary.best.r2_upper


def test_percentages_are_empty_for_an_roi_that_reaches_zero():
    table = rows(overall_metrics(held_out(), ROIS, ALONE))
    assert table.loc["residual", ["mape", "rmspe"]].isna().all()
    assert table.loc["all", "mape"] == table.loc["volume", "mape"]


def test_all_is_the_mean_over_rois_each_on_its_own_samples():
    table = rows(overall_metrics(held_out(), ROIS, ALONE))
    assert table.loc["all", "r2"] == pytest.approx(table.loc[ROIS, "r2"].mean())
    assert list(table["n_samples"]) == [90, 90, 75]


def test_the_spread_is_over_the_folds_that_have_the_roi():
    first, *others = held_out()
    folds = [replace(first, observed=first.observed * [1, np.nan]), *others]
    by_fold = rows(metric_tables(folds, ROIS, ALONE)[1]).loc["residual", "mae"]
    assert list(by_fold.isna()) == [True, False, False]
    spread = rows(overall_metrics(folds, ROIS, ALONE)).loc["residual", "mae_sd"]
    assert spread == pytest.approx(np.std(by_fold[1:], ddof=1))


def test_a_long_table_of_predictions_is_written_in_order_for_one_number_of_snps(
    monkeypatch, tmp_path
):
    methods, sizes = np.array(["mean", "mtfl", "mtfl"]), np.array([0, 5, 10])
    folds = [
        replace(f, methods=methods, sizes=sizes, predicted=f.predicted[[0, 0, 1]])
        for f in held_out()
    ]
    samples = [f"S{number}" for number in range(90)]
    (whole,) = prediction_table(folds, samples, ROIS, 10)
    monkeypatch.setattr(metrics, "MAX_ROWS", len(whole) - 1)
    monkeypatch.setattr(metrics, "ROWS_AT_ONCE", 50)
    write_table(prediction_table(folds, samples, ROIS, 10), tmp_path / "predictions.tsv")
    written, expected = read_table(tmp_path / "predictions.tsv"), whole.query("n_snps == 10")
    pd.testing.assert_frame_equal(written, expected.reset_index(drop=True), rtol=1e-5)


def test_the_summary_names_what_beats_the_mean():
    summary = summarise(overall_metrics(held_out(), ROIS, ALONE), NO_LOCI, 0.1, SETTING)
    assert summary.predictable_rois == sorted(ROIS)
    assert "beats the mean: three_stage_ld with up to 10 SNPs" in summary.sentences()[1]


def test_the_summary_says_when_nothing_does_and_what_was_skipped():
    setting = replace(SETTING, skipped_methods=["gsmurfs"], skipped_rois=["fifth_ventricle"])
    text = "\n".join(
        summarise(
            overall_metrics(held_out(skill=-0.1), ROIS, ALONE), NO_LOCI, 0.1, setting
        ).sentences()
    )
    assert text.startswith("No locus is associated with the ROIs at a false discovery rate of 10%")
    assert "No method predicts the ROIs better than their mean" in text
    assert "Skipped gsmurfs" in text
    assert "fifth_ventricle" in text


@pytest.mark.parametrize("effect", [0, 0.3])
def test_cross_validation_among_twins_keeps_its_level_and_coverage(effect, monkeypatch):
    """Least squares on 1, 3 or 10 of the SNPs, whose true R² is known from its weights."""
    monkeypatch.setattr(uncertainty, "DRAWS", 2000)
    rng, pair, rejected, covered = np.random.default_rng(0), np.arange(200) // 2, [], []
    truth = np.r_[[effect] * 3, np.zeros(7)]
    for _ in range(200):
        x = rng.normal(size=(100, 10))[pair]
        y = x @ truth + 0.8 * rng.normal(size=100)[pair] + 0.6 * rng.normal(size=200)
        errors, true_r2 = np.zeros((4, 200)), np.zeros(4)
        for test in (pair % 5 == fold for fold in range(5)):
            for model, k in enumerate([0, 1, 3, 10]):
                weights = np.zeros(10)
                weights[:k] = np.linalg.lstsq(x[~test, :k], y[~test])[0]
                errors[model, test] = x[test] @ weights - y[test]
                true_r2[model] += (
                    1 - (1 + np.sum((weights - truth) ** 2)) / (1 + truth @ truth)
                ) / 5
        r2 = 1 - (errors**2).mean(axis=1) / y.var()
        table = uncertainty.r2_uncertainty(np.c_[r2, r2], [(errors, y)], pair)[::2]
        best = 1 + r2[1:].argmax()
        rejected.append(table["p_value"].iloc[best] < 0.05 / 3)
        covered.append(table["r2_lower"].iloc[best] < true_r2[best] < table["r2_upper"].iloc[best])
    assert effect or np.mean(rejected) <= 0.05
    assert np.mean(covered) >= 0.93
