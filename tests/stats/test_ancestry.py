import numpy as np
import pytest

from benchmarks import scenarios
from genopath.data.store import ALLELE
from genopath.stats.ancestry import find_ancestry, find_relatives

CHROMOSOMES = np.arange(scenarios.SNPS) * scenarios.CHROMOSOMES // scenarios.SNPS
EVERYONE = np.arange(scenarios.SAMPLES)


def codes_of(scenario, seed=1):
    return (np.vstack(list(scenario(seed).genotypes.blocks())) * ALLELE).astype(np.uint8)


def test_two_populations_give_one_axis_that_also_places_new_samples():
    codes = codes_of(scenarios.populations)
    population = scenarios.generator(1, "populations").integers(2, size=scenarios.SAMPLES)
    (axis,) = find_ancestry(codes, CHROMOSOMES, EVERYONE[:300]).project(codes)
    assert abs(np.corrcoef(axis[300:], population[300:])[0, 1]) > 0.97
    assert len(find_relatives(codes, CHROMOSOMES, axis[None])) == 0


@pytest.mark.parametrize("seed", range(5))
def test_a_cross_has_no_ancestry_to_adjust_its_qtl_away(seed):
    codes = codes_of(scenarios.f2_cross, seed)
    assert find_ancestry(codes, CHROMOSOMES, EVERYONE).project(codes).shape == (0, len(EVERYONE))


def test_three_chromosomes_are_too_few_to_split():
    codes = codes_of(scenarios.populations)
    assert len(find_ancestry(codes, CHROMOSOMES % 3, EVERYONE).loadings) == 0


def test_most_siblings_are_found_and_nobody_else():
    pairs = find_relatives(codes_of(scenarios.siblings), CHROMOSOMES, np.empty((0, len(EVERYONE))))
    assert np.all(pairs[:, 0] // 4 == pairs[:, 1] // 4)
    assert len(pairs) > 0.85 * 600
    assert pairs[:, 2].mean() == pytest.approx(0.5, abs=0.05)
