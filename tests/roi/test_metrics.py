from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn import metrics as sk

from genopath.roi.metrics import Predictions, fold_metrics, overall_metrics, pool
from genopath.roi.summary import RoiSetup, summarise

ROIS = ["volume", "residual"]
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
        "p_value": ttest_rel(
            (y - f) ** 2, (y - pooled.predicted[0, :, 0]) ** 2, alternative="less"
        ).pvalue,
    }
    row = rows(overall_metrics(held_out(), ROIS)).loc["volume"]
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-9, abs=0)


def test_percentages_are_empty_for_an_roi_that_reaches_zero():
    table = rows(overall_metrics(held_out(), ROIS))
    assert table.loc["residual", ["mape", "rmspe"]].isna().all()
    assert table.loc["all", "mape"] == table.loc["volume", "mape"]


def test_all_is_the_mean_over_rois_each_on_its_own_samples():
    table = rows(overall_metrics(held_out(), ROIS))
    assert table.loc["all", "r2"] == pytest.approx(table.loc[ROIS, "r2"].mean())
    assert list(table["n_samples"]) == [90, 90, 75]


def test_the_spread_is_over_the_folds_that_have_the_roi():
    first, *others = held_out()
    folds = [replace(first, observed=first.observed * [1, np.nan]), *others]
    by_fold = rows(fold_metrics(folds, ROIS)).loc["residual", "mae"]
    assert list(by_fold.isna()) == [True, False, False]
    spread = rows(overall_metrics(folds, ROIS)).loc["residual", "mae_sd"]
    assert spread == pytest.approx(np.std(by_fold[1:], ddof=1))


def test_the_summary_names_what_beats_the_mean():
    summary = summarise(overall_metrics(held_out(), ROIS), SETTING)
    assert summary.predictable_rois == sorted(ROIS)
    assert "beats the mean: three_stage_ld with up to 10 SNPs" in summary.sentences()[0]


def test_the_summary_says_when_nothing_does_and_what_was_skipped():
    setting = replace(SETTING, skipped_methods=["gsmurfs"], skipped_rois=["fifth_ventricle"])
    text = "\n".join(summarise(overall_metrics(held_out(skill=-0.1), ROIS), setting).sentences())
    assert text.startswith("No method predicts the ROIs better than their mean")
    assert "Skipped gsmurfs" in text
    assert "fifth_ventricle" in text
