from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import MultiTaskLasso
from sklearn.utils.estimator_checks import check_estimator

from genopath import GSMuRFS, ThreeStageRegressor
from genopath.roi.folds import Fold
from genopath.roi.split import split_samples
from tests.roi.reference import standardise
from tests.roi.studies import CAUSAL, GENES, make_study, planted, run_fold


@pytest.mark.parametrize("estimator", [GSMuRFS(), ThreeStageRegressor()], ids=repr)
def test_scikit_learns_checks_pass(estimator):
    check_estimator(estimator, on_skip=None)


def test_without_groups_gsmurfs_is_the_multi_task_lasso_in_the_datas_units():
    x, y = planted(0)
    x, y = x * np.arange(1, 61) - 7, y * [1, 10, 100, 1000] + 5
    ours = GSMuRFS(gamma1=0, gamma2=60).fit(x, y)
    lasso = MultiTaskLasso(60 / 400, tol=1e-12, max_iter=10_000).fit(standardise(x), standardise(y))
    np.testing.assert_allclose(ours.coef_ * x.std(0) / y.std(0)[:, None], lasso.coef_, atol=1e-3)
    expected = lasso.predict(standardise(x))
    np.testing.assert_allclose((ours.predict(x) - y.mean(0)) / y.std(0), expected, atol=1e-3)


def test_gsmurfs_takes_named_groups_and_missing_values():
    x, y = planted(0)
    x[::7, ::3] = y[::5, 1] = np.nan
    genes = pd.Series(GENES).map("gene{}".format).where(GENES > 0)
    model = GSMuRFS(genes).fit(x, y)
    assert model.gamma1_ > 0
    assert set(np.argsort(-np.linalg.norm(model.coef_, axis=0))[:3]) == set(CAUSAL)
    assert np.isfinite(model.predict(x)).all()


def test_the_regressor_predicts_as_the_workflows_method_does():
    x, y = planted(0)
    x[::7, ::3] = np.nan
    hidden = np.where(np.arange(200)[:, None] < 150, y, np.nan)
    data = replace(make_study(x, hidden), samples=[*map(str, range(200))])
    fold = replace(Fold.of(data, split_samples(data, 2, 3, 1)), test=np.arange(150, 200))
    held_out = run_fold(fold)
    options = {"linkage": "average", "distance": "correlation", "cut": 0.3}
    model = ThreeStageRegressor(5, kernels=["linear", "rbf"], **options).fit(x[:150], y[:150])
    expected = held_out.predicted[held_out.methods == "three_stage_cluster"][0]
    np.testing.assert_allclose(model.predict(x[150:]), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (GSMuRFS(groups=[1, 2]), "X has 60 features"),
        (GSMuRFS(gamma1=1), "Give both or neither"),
        (ThreeStageRegressor(groups="gene"), "Give 'cluster', 'ld' or an array"),
        (ThreeStageRegressor(kernels="rbf"), "Give a list from"),
        (ThreeStageRegressor(distance="hamming"), "needs X within 0 to 2"),
    ],
)
def test_a_bad_parameter_is_named(estimator, message):
    x, y = planted(0)
    with pytest.raises(ValueError, match=message):
        estimator.fit(standardise(x), y)
