from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import linregress
from sklearn.covariance import oas
from sklearn.linear_model import MultiTaskLasso

from genopath.roi import data, loci
from genopath.roi.associations import association_table
from genopath.roi.folds import Fold
from genopath.roi.loci import RoiLoci, find_loci, stratified_q_values
from genopath.roi.responses import imputed, responses, shrunk_covariance, whitened_components
from genopath.roi.split import split_samples
from genopath.solvers.gsmurfs_sweep import select_on_subsets
from genopath.stats.null_model import NullModel
from tests.roi.reference import standardise
from tests.roi.studies import make_study, planted


def cohort(seed, n=200, snps=200, rois=6):
    """Unlinked SNPs, and ROIs correlated at 0.5 on which none acts."""
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=(n, 1)) + rng.normal(size=(n, rois))) / 2**0.5
    return rng.binomial(2, 0.3, (n, snps)).astype(float), values


def found(study, relatives=None):
    split = split_samples(study, 2, 2, 1, relatives=relatives)
    result = find_loci(study, split, 1)
    kept = result.q_values <= 0.1
    return dict(zip(result.snps[kept].tolist(), result.responses[kept].tolist(), strict=True))


@pytest.fixture(params=["small", "as_if_large"])
def any_size(request, monkeypatch):
    if request.param == "as_if_large":
        monkeypatch.setattr(data, "LARGE_COHORT", 0)
        monkeypatch.setattr(data, "LD_SAMPLES", 100)
        monkeypatch.setattr(loci, "MAX_LEADS", 5)


def given(*snps):
    return RoiLoci(np.array(snps), *np.zeros((3, len(snps))))


def test_each_half_sample_selects_what_scikit_learns_multi_task_lasso_does():
    x, y = map(standardise, planted(0))
    subsets = np.arange(200).reshape(100, 2).T.copy()
    for rows, ours in zip(subsets, select_on_subsets(x, y, subsets, 50.0), strict=True):
        lasso = MultiTaskLasso(50 / 200, fit_intercept=False, tol=1e-10).fit(x[rows], y[rows])
        assert 3 < ours.sum() < 30
        assert list(ours) == list(lasso.coef_.any(axis=0))


def test_small_effects_on_many_rois_and_an_effect_on_one_are_both_found_once(any_size):
    calls, values = cohort(0, n=300, rois=16)
    calls[:, 11] = np.where(np.arange(300) < 15, 0, calls[:, 10])  # a proxy
    x = standardise(calls)
    values += 0.085 * x[:, [50]] * np.resize([1, -1], 16)
    values[:, 3] += 0.4 * x[:, 10]
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    result = found(make_study(calls, values))
    assert result.pop(50) == "all"
    assert len({10, 11} & set(result)) == 1
    assert len(result) <= 2  # The FDR allows a false locus now and then.
    seen = ~np.isnan(values.T)
    least = min(linregress(x[s, 50], y[s]).pvalue for y, s in zip(values.T, seen, strict=True))
    assert least * 200 * 16 > 1  # One scan per ROI would have missed it.


def test_twins_give_false_loci_unless_their_kinship_is_known():
    (calls, shared), pair = cohort(0, n=100), np.arange(200) // 2
    study = make_study(calls[pair], shared[pair] + 0.5 * cohort(1)[1])
    assert len(found(study)) >= 3
    assert not found(study, np.c_[np.arange(200).reshape(100, 2), np.ones(100)])


def test_the_scans_blocks_change_no_result(monkeypatch):
    study = make_study(*cohort(0, n=60, snps=150, rois=2))
    split = split_samples(study, 2, 2, 1)
    monkeypatch.setattr(loci, "CANDIDATES", 10)
    monkeypatch.setattr(loci, "MORE", 1)
    whole = find_loci(study, split, 1)
    monkeypatch.setattr(loci, "BLOCK", 7)
    np.testing.assert_equal(vars(find_loci(study, split, 1)), vars(whole))


def test_a_joint_null_copy_permutes_whole_samples():
    study = make_study(*cohort(0))
    (joint,) = responses(study, split_samples(study, 2, 2, 1), 1, 1)[1]
    observed, null = joint.observed.values[0], joint.nulls.values[0]
    assert not np.allclose(null, observed)
    np.testing.assert_allclose(*(v[:, np.argsort(v[0])] for v in (null, observed)), atol=1e-5)


def test_in_a_large_cohort_of_twins_null_snps_score_as_they_do_against_noise(monkeypatch):
    monkeypatch.setattr(data, "LARGE_COHORT", 0)
    (calls, shared), pair = cohort(0, n=500, snps=1000, rois=3), np.arange(1000) // 2
    noisy = np.arange(1000)[:, None] % 4 < 1
    values = (shared[pair] + 0.5 * cohort(1, n=1000, rois=3)[1]) * (1 + noisy)
    values[:400, 0] = np.nan
    study = make_study(calls[pair], values, noisy * 1.0)
    twins = np.c_[np.arange(1000).reshape(500, 2), np.ones(500)]
    singles, _ = responses(study, split_samples(study, 2, 2, 1, relatives=twins), 4, 1)
    for copies in (each for roi in singles for each in (roi.observed, roi.nulls)):
        scores = copies.values @ standardise(calls[pair][copies.rows])
        assert np.mean(scores**2) / len(copies.rows) == pytest.approx(1, abs=0.15)


def test_ancestry_that_a_noisy_axis_leaves_inflates_no_score():
    rng, group = np.random.default_rng(0), np.arange(400)[:, None] % 2
    calls = rng.binomial(2, 0.4 + (group - 0.5) * rng.normal(0, 0.1, 2000).clip(-0.6, 0.6))
    study = make_study(calls, cohort(0, n=400)[1] + 2 * group * rng.normal(size=6))
    axis = group + rng.normal(0, 0.3, (400, 1))
    split, x = split_samples(study, 2, 2, 1, axis), NullModel(axis.T).standardised(calls.T / 1.0)

    def worst_inflation(split):
        singles, (joint,) = responses(study, split, 20, 1)
        scores = [each.observed.values[0] @ x.T / 20 for each in [*singles, joint]]
        return max(np.linalg.eigvalsh(z @ z.T / 2000)[-1] for z in scores)

    assert worst_inflation(replace(split, sex_is_inferred=True)) > 2  # as a mere covariate
    assert worst_inflation(split) < 1.2


def test_the_shrunk_covariance_is_scikit_learns():
    values = cohort(0, n=20)[1]
    expected = oas(values, assume_centered=True)[0]
    np.testing.assert_allclose(shrunk_covariance(values), expected, atol=1e-8)


def test_whitening_equalises_the_components_and_damps_a_duplicate_roi():
    values = standardise(cohort(0, n=2000)[1])
    assert whitened_components(values)[1] == pytest.approx(np.ones(6), abs=0.01)
    assert whitened_components(np.c_[values, values[:, 0]])[1][0] < 1e-3


def test_a_missing_value_becomes_its_conditional_mean():
    values = standardise(cohort(0, n=5000, rois=2)[1])
    values[:100, 0] = np.nan
    np.testing.assert_allclose(imputed(values)[:100, 0], 0.5 * values[:100, 1], rtol=0.05)


def test_a_lone_locus_pays_for_both_strata_and_one_of_many_hardly_does():
    def q(count):
        none = np.empty(0, int), np.empty(0, int)
        return stratified_q_values([(np.zeros(count, int), np.full(count, 90)), *[none] * 50], 2)

    assert q(1) == pytest.approx([2 / 50])
    assert q(10) == pytest.approx([1.1 / 50 / 10] * 10)


def test_an_association_is_least_squares_on_the_samples_that_have_the_roi():
    calls, values = cohort(0, rois=2)
    values = 1000 + 50 * np.clip(values, -2, 2) + 20 * calls[:, [7]]
    values[:50, 1] = np.nan
    study = make_study(calls, values)
    row = association_table(study, split_samples(study, 2, 2, 1), given(3, 7), 0.1).iloc[3]
    fit = linregress(calls[50:, 7], values[50:, 1])
    assert (row["snp"], row["roi"], row["n_samples"]) == (7, "roi1", 150)
    expected = [fit.slope, fit.stderr, fit.pvalue]
    assert list(row[["effect", "effect_se", "p_value"]]) == pytest.approx(expected, rel=1e-4)


def test_only_volumes_are_adjusted_for_head_size():
    calls, noise = cohort(0, rois=3)
    head = calls[:, :1] + noise[:, :1]
    study = make_study(calls, head + 0.1 * noise[:, 1:], head)
    study = replace(study, head_size=0, not_head_sized=(1,))
    split = split_samples(study, 2, 2, 1)
    volume, thickness = association_table(study, split, given(0), 0.1)["effect"]
    assert abs(volume) < 0.1 and thickness > 0.7
    assert list(Fold.of(study, split).targets.scales > 0.5) == [False, True]
