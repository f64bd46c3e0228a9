import numpy as np
import pandas as pd
import pytest

from genopath.network.adjust import covering_groups
from genopath.stats.adjust import scaled


def test_only_heavy_tails_are_replaced_by_normal_scores():
    rng = np.random.default_rng(0)
    outlier, bimodal = rng.normal(size=(2, 201))
    outlier[0], bimodal[:100] = 50, bimodal[:100] + 8
    values = np.array([outlier, bimodal, np.full(201, 0.1)])
    values[:, -1] = np.nan

    result = scaled(values, robust=True)

    assert np.isnan(result[:, -1]).all()
    assert 2.5 < result[0, 0] < 3
    assert np.corrcoef(result[1, :-1], bimodal[:-1])[0, 1] == pytest.approx(1)
    assert not result[2, :-1].any()
    assert scaled(values, robust=False)[0, 0] > 13


def test_groups_overlap_and_leave_no_feature_out():
    features, names = pd.Series([0, 1, 1, 1, 2, None, 0, 1]), pd.Series(list("aaabbbcc"))
    assert [g.tolist() for g in covering_groups(features, names, 4)] == [[0, 1], [1, 2], [3]]
