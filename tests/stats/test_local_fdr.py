import numpy as np
import pytest

from genopath.stats.local_fdr import local_fdr


def test_it_recovers_the_chances_behind_q_values():
    chances = np.sort(np.random.default_rng(0).random(30)) / 2
    q_values, order = chances.cumsum() / np.arange(1, 31), np.random.default_rng(1).permutation(30)
    assert local_fdr(q_values[order]) == pytest.approx(chances[order])


def test_findings_that_tie_share_their_step():
    assert local_fdr(np.array([0.1, 0, 0, 0.1])) == pytest.approx([0.2, 0, 0, 0.2])
