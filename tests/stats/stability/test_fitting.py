from dataclasses import replace

import numpy as np
import pytest

from genopath.data.assay import Assay
from genopath.solvers.lasso.losses import Loss
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives
from genopath.stats.stability.error_rates import at_least
from genopath.stats.stability.family import NOISE, Family
from genopath.stats.stability.fitting import Tuned, fit, tune
from genopath.stats.stability.pools import pool
from genopath.stats.stability.scoring import score
from genopath.stats.stability.settings import Cutoff, FitSettings
from tests.solvers.lasso.reference import Problem

SAMPLES, FEATURES, COPIES = 200, 300, 256
SETTINGS = FitSettings(1, True, None, 128, COPIES, 16)
CUTOFF = Cutoff(1, 0, COPIES)


def family_of(values, relatives=None):
    regression = Problem.random(0, Loss.SQUARED, FEATURES, SAMPLES).regression
    assay = Assay([f"y{number}" for number in range(len(values))], values)
    model = NullModel(regression.covariates, relatives)
    targets = np.arange(len(values))
    return Family("", assay, targets, regression.rows, regression, model, np.arange(FEATURES))


def scored(family, nulls=COPIES):
    tuned = Tuned.of(family, tune(family, SETTINGS), dict.fromkeys(family.targets, nulls), COPIES)
    made = []
    selections = fit(family, SETTINGS, tuned, np.arange(128), made.append)
    assert sum(made) == tuned.fits(SETTINGS)
    return score(family, SETTINGS, tuned, selections, 1), sum(made)


def test_normal_quantities_share_one_set_of_null_fits_and_each_gets_what_it_would_alone():
    family = family_of(np.random.default_rng(0).normal(size=(6, SAMPLES)))
    together, fits = scored(family)
    alone, _ = scored(replace(family, targets=np.array([4])))

    assert fits == 6 * 128 + COPIES * 16
    pools = [pool(scores, [4], CUTOFF) for scores in (together, alone)]
    assert len(pools[0].edges) and np.array_equal(pools[0].edges, pools[1].edges)
    assert np.array_equal(pools[0].q_values, pools[1].q_values)


def test_shared_copies_expect_as_many_false_edges_as_permutations_do():
    family = family_of(np.random.default_rng(1).normal(size=(4, SAMPLES)))
    shared, own = (scored(replace(family, can_share=yes), COPIES // 4)[0] for yes in (True, False))
    expected = [at_least(pool(each, range(4), CUTOFF).expected)[[13, 26]] for each in (shared, own)]

    assert shared.targets["shared"].all() and not own.targets["shared"].any()
    assert expected[0] == pytest.approx(expected[1], rel=0.15)


def test_a_quantity_that_is_unlike_noise_keeps_its_own_copies():
    rng = np.random.default_rng(2)
    twins = Relatives.of(np.c_[np.arange(SAMPLES).reshape(-1, 2), np.ones(100)], np.arange(SAMPLES))
    heritable = rng.normal(size=SAMPLES // 2).repeat(2) + rng.normal(0, 0.7, SAMPLES)
    zero_inflated = rng.exponential(size=SAMPLES) * (rng.random(SAMPLES) < 0.2)
    features = Problem.random(0, Loss.SQUARED, FEATURES, SAMPLES).regression.features.values
    dense = rng.normal(size=40) @ features[:40]
    family = family_of(np.array([rng.normal(size=SAMPLES), zero_inflated, dense / dense.std()]))

    tuned = Tuned.of(family, tune(family, SETTINGS), dict.fromkeys(range(3), 7), COPIES)
    assert dict(zip(tuned.targets, tuned.nulls, strict=True)) == {NOISE: COPIES, 0: 0, 1: 7, 2: 7}
    assert not tune(family_of(heritable[None], twins), SETTINGS)["shares"].any()
