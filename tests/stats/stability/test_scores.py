import numpy as np
import pytest

from genopath.stats.loci import clump, unit_rows, votes
from genopath.stats.stability.error_rates import meinshausen_buhlmann, q_values, shah_samworth


def test_a_lead_takes_its_proxies_on_its_own_chromosome_only():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 200))
    values = unit_rows(np.array([a, -a + 0.3 * b, b, a]))
    assert clump(values, np.array([1, 1, 1, 2]), np.array([1, 0, 2, 3]), 0.5).tolist() == [
        1,
        1,
        2,
        3,
    ]


def test_a_subsample_votes_once_for_a_locus():
    assert votes(np.array([0, 0, 1, 2]), np.array([1, 1, 1, 0]), 3).tolist() == [1, 2, 0]


def test_a_q_value_is_the_best_rate_among_the_cuts_that_keep_the_edge():
    # From 3, 2 and 1 votes up: 1, 10 and 20 edges, against 0, 9 and 100 in ten null copies.
    q = q_values(np.array([0, 10, 9, 1]), np.array([0, 91, 9, 0]), 10, unseen=1)
    assert q[1:] == pytest.approx([(100 + 10 + 1) / 200, (9 + 3 + 1) / 100, 1 / 10])


def test_bounds_follow_their_formulas_and_are_absent_where_they_do_not_hold():
    assert meinshausen_buhlmann(10, 1000, 0.6) == pytest.approx(0.5)
    assert shah_samworth(10, 1000, 0.6, 50) == pytest.approx(0.1 / 0.38)
    assert shah_samworth(10, 1000, 0.9, 50) == pytest.approx(0.1 * 0.44 / 1.02)
    assert np.isnan([meinshausen_buhlmann(10, 1000, 0.5), shah_samworth(700, 1000, 0.9, 50)]).all()
