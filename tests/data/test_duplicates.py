import numpy as np
import pytest

from genopath.data.duplicates import duplicate_pairs
from genopath.data.store import ALLELE


def pairs(calls, missing=False):
    codes = np.where(missing, ALLELE + 1, calls * ALLELE).astype(np.uint8)
    return duplicate_pairs(codes)[["first", "second"]].to_numpy().tolist()


def gametes(rng, chromosomes, markers, samples):
    """Of an F1 parent, with about one crossover on each chromosome."""
    switches = rng.random((chromosomes, markers, samples)) < 1 / markers
    switches[:, 0] = rng.integers(2, size=(chromosomes, samples))
    return (switches.cumsum(axis=1) % 2).reshape(-1, samples)


def test_duplicates_are_found_despite_miscalls_and_gaps_and_siblings_are_not():
    rng = np.random.default_rng(0)
    haplotypes = rng.random((2, 1000, 2000)) < rng.uniform(0.1, 0.5, (1000, 1))
    haplotypes[0, :, 100:200] = haplotypes[0, :, 200:300]  # as closely related as siblings
    calls = haplotypes.sum(axis=0)
    calls[:, 1000:1030] = calls[:, :30]
    calls = np.where(rng.random(calls.shape) < 0.005, 1, calls)
    assert pairs(calls, rng.random(calls.shape) < 0.03) == [[i, 1000 + i] for i in range(30)]


@pytest.mark.parametrize(("chromosomes", "expected"), [(20, [[3, 7]]), (3, []), (1, [])])
def test_lines_that_could_be_alike_by_chance_are_not_duplicates(chromosomes, expected):
    calls = 2 * gametes(np.random.default_rng(0), chromosomes, 30, 400)
    calls[:, 7] = calls[:, 3]
    assert pairs(calls) == expected
