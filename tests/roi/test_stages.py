from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.svm import SVR

from genopath.roi import dense, dosages, regress, screening
from genopath.roi.dense import rank_dense
from genopath.roi.final import anonymised
from genopath.roi.folds import Fold
from genopath.roi.heldout import predict
from genopath.roi.kernels import KERNELS
from genopath.roi.ranking import Ranking, TopSnps
from genopath.roi.regress import EPSILON, fit_on_landmarks, fit_regressions, tune
from genopath.roi.ridge import fit_ridge
from genopath.roi.screening import SparseMethod, screen_snps
from genopath.roi.select import RATIOS, rank_sparse
from genopath.solvers.gsmurfs import Penalty, row_norms
from tests.roi.reference import SVR_OPTIONS, all_weights, solve_from, standardise
from tests.roi.studies import (
    CAUSAL,
    GENES,
    folds_of,
    make_study,
    overall_metrics,
    planted,
    run_fold,
)

SNPS = np.arange(60)
BY_GENE = [SparseMethod(SNPS, GENES, RATIOS)]


def nested(calls, values):
    return folds_of(make_study(calls, values))[0]


def plain(snps):
    return TopSnps(np.array(snps), np.ones(len(snps)))


def mean_r2(study):
    """Each method's, averaged over ROIs."""
    table = overall_metrics([*map(run_fold, folds_of(study))], study.rois, np.arange(300))
    return table[table["roi"] == "all"].set_index("method")["r2"], table["beats_mean"].any()


def test_every_sparse_method_finds_most_of_a_planted_signal():
    r2, beats_mean = mean_r2(make_study(*planted(0, explained=0.4, n_samples=300)))
    assert beats_mean
    assert r2.drop(["mean", "multivariate", "ridge"]).between(0.25, 0.45).all()


@pytest.mark.parametrize("seed", range(4))
def test_nothing_predicts_noise(seed):
    r2, beats_mean = mean_r2(make_study(*planted(seed, explained=0.0, n_rois=8)))
    assert r2.max() <= 0.01
    assert not beats_mean


def test_snps_get_no_credit_for_a_covariate_that_they_tag():
    calls, noise = planted(0, explained=0.0, n_rois=8)
    covariate = calls[:, CAUSAL].sum(axis=1, keepdims=True)
    assert mean_r2(make_study(calls, noise + covariate))[0].max() > 0.3
    assert mean_r2(make_study(calls, noise + covariate, covariate))[0].max() <= 0.01


def test_snps_get_no_credit_for_a_pedigree_that_spans_folds():
    rng, sibship = np.random.default_rng(0), np.arange(200) // 25
    parents = rng.binomial(2, 0.4, (8, 2, 60))[sibship]
    calls = rng.binomial(1, parents / 2).sum(axis=1).astype(float)
    study = make_study(calls, rng.normal(size=(8, 4))[sibship] + rng.normal(size=(200, 4)))
    pairs = np.argwhere(np.triu(sibship[:, None] == sibship, 1))
    unaware = folds_of(study)
    split = replace(unaware[0].split, relatives=np.c_[pairs, np.full(len(pairs), 0.5)])
    aware = [Fold.of(study, split, name) for name in "123"]
    flattered, fair = (
        overall_metrics(
            [run_fold(fold, [30], ["linear"]) for fold in folds], study.rois, split.families
        )
        for folds in (unaware, aware)
    )
    assert flattered["beats_mean"].any()
    assert fair.query("roi == 'all'")["r2"].max() < 0.01


@pytest.mark.parametrize("as_if_large", [False, True])
def test_a_held_out_sample_changes_no_other_samples_prediction(as_if_large, monkeypatch):
    if as_if_large:
        monkeypatch.setattr(screening, "SCREENED_SNPS", 20)
        monkeypatch.setattr(dense, "MAX_DENSE", 10)
        monkeypatch.setattr(regress, "MAX_EXACT", 0)
    calls, values = planted(0)
    rng = np.random.default_rng(0)
    calls[rng.random(calls.shape) < 0.05] = np.nan
    values[:, 1:][rng.random((200, 3)) < 0.2] = np.nan
    covariates = rng.normal(size=(200, 2))
    study = make_study(calls, values, covariates.copy())
    before = run_fold(fold := folds_of(study)[0])
    calls[fold.test[10:]], covariates[fold.test[10:]], values[fold.test] = 2, 50, 1e3
    study = make_study(calls, values, covariates)
    after = run_fold(folds_of(study)[0])
    np.testing.assert_array_equal(after.predicted[:, :10], before.predicted[:, :10])


def test_a_ranking_is_the_optimum_over_every_snp_however_few_were_screened(monkeypatch):
    monkeypatch.setattr(screening, "SCREENED_SNPS", 4)
    monkeypatch.setattr(dosages, "BLOCK", 7)
    calls, values = planted(0)
    calls[::7, ::3] = values[::5, 1] = np.nan
    fold = nested(calls, values)
    (ranking,) = rank_sparse(screen_snps(fold, BY_GENE), BY_GENE, top=60)
    x, penalty = plain(SNPS).features(fold)[0], Penalty(ranking.gamma1, ranking.gamma2)
    expected = all_weights(solve_from(x, fold.targets.train, GENES, penalty, 1e-10), 60)
    assert 4 < ranking.selected == len(ranking.chosen) == expected.any(axis=1).sum() < 60
    np.testing.assert_allclose(
        ranking.weights[: ranking.selected], expected[ranking.chosen], atol=1e-4
    )
    assert (np.diff(row_norms(ranking.weights)) <= 0).all()


def test_top_snps_all_have_a_weight_and_their_variance_follows_it():
    importances = np.array([[0.3, 0.1, 0.0], [0.0, 0.0, 0.0]])
    own, empty = Ranking(np.tile(CAUSAL, (2, 1)), importances, np.empty(0), 2).top(3)
    fold = nested(*planted(0))
    assert list(own.features(fold)[0].var(axis=0)) == pytest.approx([1.5, 0.5])
    assert not empty.features(fold)[0].any()


@pytest.mark.parametrize("n_samples", [45, 200])
def test_ridge_and_least_squares_match_scikit_learn_and_numpy(n_samples):
    fold = nested(*planted(0, n_samples=n_samples))
    train, test = plain(SNPS).features(fold)
    targets = fold.targets.train
    weights, intercepts = fit_ridge(train, targets, np.full(4, 30.0))
    expected = Ridge(30).fit(train, targets).predict(test)
    np.testing.assert_allclose(test @ weights + intercepts, expected, atol=1e-5)
    ranking = rank_dense(screen_snps(fold, BY_GENE), top=60)["multivariate"]
    expected = np.linalg.lstsq(train, targets, 1e-6)[0]
    np.testing.assert_allclose(ranking.weights, expected[ranking.chosen], atol=1e-3)


def test_with_many_samples_and_snps_ridge_ranks_the_most_associated(monkeypatch):
    monkeypatch.setattr(dense, "MAX_DENSE", 20)
    fold = nested(*planted(0))
    x, y = plain(SNPS).features(fold)[0], fold.targets.train
    ranking = rank_dense(screen_snps(fold, BY_GENE), top=60)["multivariate"]
    assert set(ranking.chosen) == set(np.argsort(-row_norms(x.T @ y))[:20])
    expected = np.linalg.lstsq(x[:, ranking.chosen], y, 1e-6)[0]
    np.testing.assert_allclose(ranking.weights, expected, atol=1e-3)


def test_a_linear_refit_uses_the_samples_that_have_the_roi():
    calls, values = planted(0)
    values[:90, 0] = np.nan
    fold = nested(calls, values)
    snps, targets = np.array(CAUSAL), fold.targets
    ours = predict(fold, "multivariate", [plain(snps)] * 4, [])
    known = fold.train[fold.train >= 90]
    expected = Ridge(0).fit(calls[known][:, snps], values[known, 0])
    np.testing.assert_allclose(
        targets.means[0] + targets.scales[0] * ours[:, 0],
        expected.predict(calls[fold.test][:, snps]),
    )


def test_each_kernel_predicts_as_scikit_learns_svr():
    calls, values = planted(0)
    x, scaled = standardise(calls[:, ::3]), standardise(calls[:, ::3]) / np.sqrt(20)
    names = np.array(list(SVR_OPTIONS), object)
    predicted = fit_regressions(x[:150], values[:150], names, np.full(4, 0.25)).predict(x[150:])
    for name, ours, target in zip(names, predicted.T, values.T, strict=True):
        model = SVR(kernel=name, C=0.25, epsilon=EPSILON, **SVR_OPTIONS[name])
        expected = model.fit(scaled[:150], target[:150]).predict(scaled[150:])
        np.testing.assert_allclose(ours, expected, atol=0.005)


@pytest.mark.parametrize("name", KERNELS)
def test_landmarks_lose_under_half_a_percent_to_scikit_learns_svr(name):
    calls, values = planted(0, n_samples=4000, n_rois=1)
    values += standardise(calls[:, CAUSAL[:2]]).prod(axis=1, keepdims=True) / 3
    importances = np.where(np.isin(SNPS, CAUSAL), 10, 0.5)
    x, y = standardise(calls) * np.sqrt(importances), standardise(values)
    known = np.where(np.arange(1500)[:, None] < 1200, y[:1500], np.nan)
    fitted = fit_on_landmarks(x[:1500], known, np.array([name], object), np.array([0.25]))
    exact = SVR(kernel=name, C=0.25, epsilon=EPSILON, **SVR_OPTIONS[name])
    exact.fit(x[:1200] / np.sqrt(60), y[:1200, 0])
    ours = r2_score(y[1500:], fitted.predict(x[1500:]))
    loss = exact.score(x[1500:] / np.sqrt(60), y[1500:, 0]) - ours
    # Landmarks leave out the terms that make the other two kernels overfit at this cost.
    assert (abs(loss) if name in ("linear", "rbf") else loss) < 0.005
    assert ours > 0.35
    assert ((fitted.support != 0).sum(axis=1) <= 3).all()  # so none is a person


@pytest.mark.parametrize("max_exact", [0, 1000])
def test_tuning_takes_a_curved_kernel_for_an_interaction_and_a_low_cost_for_noise(
    max_exact, monkeypatch
):
    monkeypatch.setattr(regress, "MAX_EXACT", max_exact)
    calls, values = planted(0, explained=0.0, n_samples=400, n_rois=2)
    values[:, 0] += 2 * standardise(calls[:, CAUSAL[:2]]).prod(axis=1)
    names, costs = tune(nested(calls, values), [plain(CAUSAL)] * 3, list(KERNELS))
    assert names[0] in ("rbf", "poly")
    assert costs[1] < costs[0]


@pytest.mark.parametrize("snps", [CAUSAL, SNPS])
def test_made_up_support_vectors_predict_new_people_as_well_as_real_ones(snps):
    calls, values = planted(0, n_samples=2400)
    x, names = standardise(calls[:, snps]), np.array(list(KERNELS), object)
    values[:, 1:3] += standardise(calls[:, CAUSAL[:2]]).prod(axis=1, keepdims=True) / 2
    fitted = fit_regressions(x[:400], values[:400], names, np.full(4, 0.25))

    saved = anonymised(fitted, x[:400], np.random.default_rng(0))

    before, after = (((m.predict(x) - values)[400:] ** 2).mean(axis=0) for m in (fitted, saved))
    np.testing.assert_allclose(after, before, rtol=0.01)


def test_a_model_with_only_linear_kernels_holds_no_genotypes():
    calls, values = planted(0)
    linear = np.full(4, "linear", object)
    assert fit_regressions(standardise(calls), values, linear, np.ones(4)).support.size == 0
