import numpy as np
import pytest
from scipy.stats import false_discovery_control

from genopath.stats.study_wide import study_q_values


def test_with_one_finding_for_each_phenotype_it_is_benjamini_and_hochberg():
    p = np.random.default_rng(0).random(40) ** 3
    assert study_q_values(p, np.arange(40), 40) == pytest.approx(false_discovery_control(p))


def test_a_lone_phenotype_keeps_its_q_values():
    q = np.array([0.05, 0.001, 0.05, 0.1])
    assert study_q_values(q, np.zeros(4, int), 1) == pytest.approx(q)


@pytest.mark.parametrize("with_effects", [0, 3])
def test_the_rate_holds_across_many_null_phenotypes(with_effects):
    rng, within, across = np.random.default_rng(1), [], []
    for _ in range(400):
        p, false = rng.random((100, 20)), np.ones((100, 20), bool)
        p[:with_effects, :3], false[:with_effects, :3] = 1e-5, False
        q = false_discovery_control(p, axis=1)
        kept = q <= 0.1
        passed = study_q_values(q[kept], np.nonzero(kept)[0], 100) <= 0.1
        within.append(false[kept].mean())
        across.append(false[kept][passed].sum() / max(passed.sum(), 1))
        assert passed[~false[kept]].all()
    assert np.mean(within) > 0.4
    assert np.mean(across) < 0.13
