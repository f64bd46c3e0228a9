import numpy as np
import pytest

from genopath.stats.stability.subsamples import balanced_halves, tuning_folds


@pytest.mark.parametrize("samples", [8, 100, 101, 127])
def test_paired_half_samples_are_disjoint_halves_whichever_others_are_drawn(samples):
    rows = np.arange(samples) + 3
    halves = balanced_halves(rows, 1, range(300))
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert len(set(first)) == len(set(second)) == samples // 2
        assert not set(first) & set(second)
    assert np.array_equal(balanced_halves(rows, 1, [299, 4]), [halves[299], halves[4]])
    assert not np.array_equal(balanced_halves(rows, 2, range(300)), halves)


def test_in_a_round_any_two_samples_meet_far_more_evenly_than_by_chance():
    inside = np.array(
        [np.isin(np.arange(100), half) for half in balanced_halves(np.arange(100), 1, range(206))]
    )
    meetings = (inside.T @ inside.astype(int))[np.triu_indices(100, 1)]
    assert meetings.var() < 0.15 * 103 / 4  # In independent pairs they are Binomial(103, 1/2).


def test_each_tuning_sample_is_held_out_once():
    rows, training = tuning_folds(np.arange(95), 1)
    held_out = np.concatenate([np.setdiff1d(rows, fold) for fold in training])
    assert len(rows) == 47
    assert sorted(held_out) == sorted(rows)
