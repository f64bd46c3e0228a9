import numpy as np
import pytest

from genopath.stats.null_model import NullModel
from genopath.stats.transform import scaled


def test_only_heavy_tails_are_replaced_by_normal_scores():
    rng = np.random.default_rng(0)
    outlier, bimodal = rng.normal(size=(2, 201))
    outlier[0], bimodal[:100] = 50, bimodal[:100] + 8
    values = np.array([outlier, bimodal, np.full(201, 0.1)])
    values[:, -1] = np.nan

    result = scaled(values, np.empty((0, 201)))

    assert np.isnan(result[:, -1]).all()
    assert 2.5 < result[0, 0] < 3
    assert np.corrcoef(result[1, :-1], bimodal[:-1])[0, 1] == pytest.approx(1)
    assert not result[2, :-1].any()
    assert scaled(values)[0, 0] > 13


@pytest.mark.parametrize("kind", ["skewed", "skewed with outliers", "multiplying", "many zeros"])
def test_variables_that_share_only_a_covariate_are_left_uncorrelated(kind):
    rng = np.random.default_rng(0)
    age, noise = rng.normal(size=2000), rng.normal(size=(30, 2000))
    covariate, values = {
        "skewed": (np.exp(age), np.exp(age) + noise),
        "skewed with outliers": (np.exp(age), np.exp(age) + rng.standard_t(3, noise.shape)),
        "multiplying": (age, np.exp(age + noise)),
        "many zeros": (age, np.exp(0.3 * age + noise) * (rng.random(noise.shape) < 0.3)),
    }[kind]
    residuals = NullModel(covariate[None]).adjusted(scaled(values, covariate[None]))
    z = np.corrcoef(residuals)[np.triu_indices(30, 1)] * np.sqrt(2000)
    assert abs(z.mean()) < 0.25
    assert z.std() < 1.15
