from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from genopath.errors import UserError
from genopath.roi.data import gene_of_each_snp, number_groups, usable_rois
from genopath.roi.ranking import TopSnps
from genopath.roi.split import assign_folds, number_families
from tests.roi.studies import folds_of, make_study, planted


@pytest.mark.parametrize("as_floats", [False, True])
def test_dosages_are_imputed_and_scaled_by_the_training_samples(as_floats):
    calls, values = planted(0)
    calls[np.random.default_rng(0).random(calls.shape) < 0.1] = np.nan
    study = make_study(calls, values)
    fold = folds_of(study)[0]
    calls[fold.train, 7] = 1
    data = replace(study, genotypes=calls.T) if as_floats else make_study(calls, values)
    features = TopSnps(np.arange(60), np.ones(60)).features(replace(fold, data=data))
    reference = make_pipeline(SimpleImputer(), StandardScaler()).fit(calls[fold.train])
    for ours, samples in zip(features, (fold.train, fold.test), strict=True):
        np.testing.assert_allclose(ours, reference.transform(calls[samples]), atol=1e-12)


def test_each_roi_is_adjusted_on_the_training_samples_that_have_it():
    calls, values = planted(0)
    covariates = np.random.default_rng(0).normal(size=(200, 2)) * [1, 1e6]
    values = 10 + values + covariates[:, :1]
    values[:60, 1] = np.nan
    study = make_study(calls, values, covariates)
    fold = folds_of(study)[0]
    targets = fold.targets
    known = fold.train[fold.train >= 60]
    scaled = covariates / [1, 1e6]
    expected = LinearRegression().fit(scaled[known], values[known, 1]).predict(scaled[fold.test])
    np.testing.assert_allclose(targets.means[1] + targets.covariate_effects[:, 1], expected)
    np.testing.assert_allclose(np.nanstd(targets.train, axis=0), 1)


def test_an_roi_that_the_covariates_explain_in_full_leaves_no_target():
    calls, values = planted(0)
    study = make_study(calls, values, 3 * values[:, :1] + 1)
    assert not folds_of(study)[0].targets.train[:, 0].any()


def test_folds_are_even_and_follow_the_ids_not_their_order():
    study = make_study(*planted(0))
    everyone = np.arange(200)
    backwards = replace(study, samples=study.samples[::-1])
    parts, others = (
        assign_folds(each, [everyone], everyone, 3, 1, "folds")[0] for each in (study, backwards)
    )
    assert list(np.bincount(parts)) == [0, 67, 67, 66]
    assert list(parts) == list(others[::-1])


def test_families_stay_whole_and_a_chain_of_cousins_breaks_at_its_weakest_links():
    chain = np.c_[np.arange(199), np.arange(1, 200), np.where(np.arange(199) % 4 == 3, 0.12, 0.5)]
    families = number_families(chain, 200, largest=7)
    (parts,) = assign_folds(make_study(*planted(0)), [np.arange(200)], families, 3, 1, "folds")
    assert list(families) == list(np.arange(200) // 4 * 4)
    assert list(np.bincount(parts)) == [0, 68, 68, 64]
    assert len(set(zip(families, parts, strict=True))) == 50


def test_more_folds_than_samples_is_refused():
    with pytest.raises(UserError, match="roi.folds is 201, but there are 200 samples"):
        assign_folds(make_study(*planted(0)), [np.arange(200)], np.arange(200), 201, 1, "folds")


def test_constant_and_sparse_rois_are_left_out():
    values = planted(0)[1]
    values[:, 0], values[19:, 1], values[25:, 2] = 3, np.nan, np.nan
    assert list(usable_rois(list("abcd"), values, 0)) == [False, False, True, True]
    assert list(usable_rois(list("abcd"), values, 10)) == [False, False, False, True]
    with pytest.raises(UserError, match="no ROI varies among at least 303"):
        usable_rois(list("abcd"), values, 100)


def test_an_roi_named_all_is_refused():
    with pytest.raises(UserError, match='named "all"'):
        usable_rois(["all", "b", "c", "d"], planted(0)[1], 0)


def test_a_snp_joins_its_smallest_gene_or_its_twins_or_stands_alone():
    markers = pd.DataFrame({"snp": list("abcdef"), "column": [0, 1, 2, 2, 3, 4]})
    members = pd.DataFrame({"snp": list("abdb"), "group": ["wide", "wide", "wide", "narrow"]})
    genes = gene_of_each_snp(markers, members)
    assert list(genes[:3]) == ["wide", "narrow", "wide"]
    assert pd.factorize(number_groups(genes))[0].tolist() == [0, 1, 0, 2, 3]
