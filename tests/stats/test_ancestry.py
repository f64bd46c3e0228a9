import numpy as np
import pandas as pd
import pytest
from scipy.linalg import subspace_angles

from benchmarks import scenarios
from genopath.data.store import ALLELE
from genopath.stats.ancestry import find_ancestry
from genopath.stats.pair_search import alike_pairs, as_integers
from genopath.stats.relatedness import find_structure
from genopath.stats.relatives import family_numbers
from tests.real_data import DATA, needs_data

CHROMOSOMES = np.arange(scenarios.SNPS) * scenarios.CHROMOSOMES // scenarios.SNPS
EVERYONE = np.arange(scenarios.SAMPLES)


def codes_of(scenario, seed=1):
    return (np.vstack(list(scenario(seed).genotypes.blocks())) * ALLELE).astype(np.uint8)


@pytest.mark.parametrize(
    ("scenario", "stream", "chromosomes", "least"),
    [
        (scenarios.populations, "populations", CHROMOSOMES, 0.97),
        (scenarios.one_chromosome, "populations", 0 * CHROMOSOMES, 0.9),
        (scenarios.candidate_panel, "candidate_panel", np.full(200, -1), 0.65),
    ],
)
def test_two_populations_give_one_axis_that_also_places_new_samples(
    scenario, stream, chromosomes, least
):
    codes = codes_of(scenario)
    population = scenarios.generator(1, stream).integers(2, size=scenarios.SAMPLES)
    ancestry, relatives = find_structure(codes, chromosomes, EVERYONE[:300])
    (axis,) = ancestry.project(codes)
    assert abs(np.corrcoef(axis[300:], population[300:])[0, 1]) > least
    assert len(relatives) == 0


def test_a_whole_genome_shows_an_ancestry_too_faint_for_a_panel():
    rng = np.random.default_rng(0)
    population = np.arange(200) % 2
    frequencies = np.clip(rng.normal(0.4, 0.035, (6000, 2)), 0, 1)
    codes = (rng.binomial(2, frequencies[:, population]) * ALLELE).astype(np.uint8)
    (axis,) = find_ancestry(codes, np.arange(6000) // 600, np.arange(200)).project(codes)
    assert abs(np.corrcoef(axis, population)[0, 1]) > 0.85


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("snps", [100, 300, 1000])
def test_a_cross_has_no_structure_to_adjust_its_qtl_away(seed, snps):
    codes = codes_of(scenarios.f2_cross, seed)[:snps]
    ancestry, relatives = find_structure(codes, CHROMOSOMES[:snps], EVERYONE)
    assert len(ancestry.loadings) == 0
    assert len(relatives) <= 2


@needs_data
@pytest.mark.parametrize("cohort", ["mouse-bxh-liver", "yeast-byxrm", "mouse-bxd-brain"])
def test_real_crosses_have_no_ancestry(cohort):
    chrom = pd.read_csv(DATA / cohort / "markers.tsv", sep="\t", index_col=0)["chrom"]
    calls = pd.read_csv(DATA / cohort / "genotypes.tsv.gz", sep="\t", index_col=0)
    calls = (calls if calls.index[0] in chrom else calls.T).drop_duplicates()
    codes = (calls * ALLELE).fillna(1).to_numpy(np.uint8)
    everyone = np.arange(codes.shape[1])
    assert not len(find_ancestry(codes, chrom[calls.index].factorize()[0], everyone).loadings)


@pytest.mark.parametrize("chromosomes", [CHROMOSOMES, np.full(scenarios.SNPS, -1)])
def test_siblings_are_relatives_and_not_axes_of_ancestry(chromosomes):
    ancestry, pairs = find_structure(codes_of(scenarios.siblings), chromosomes, EVERYONE)
    assert len(ancestry.loadings) == 0
    assert np.all(pairs[:, 0] // 4 == pairs[:, 1] // 4)
    assert len(pairs) > 0.95 * 600
    assert pairs[:, 2].mean() == pytest.approx(0.5, abs=0.05)


def test_a_closed_colony_is_one_family():
    rng = np.random.default_rng(0)
    haplotypes = rng.random((2, scenarios.SNPS, scenarios.SAMPLES)) < 0.4
    for _ in range(5):
        parents = rng.choice(EVERYONE, (2, 20), replace=False)[:, EVERYONE % 20]
        haplotypes = np.array([scenarios._gametes(haplotypes[..., side], rng) for side in parents])
    codes = (haplotypes.sum(axis=0) * ALLELE).astype(np.uint8)
    ancestry, pairs = find_structure(codes, CHROMOSOMES, EVERYONE)
    assert len(ancestry.loadings) == 0
    assert not family_numbers(pairs, scenarios.SAMPLES).any()


def test_a_large_cohort_s_shortcuts_find_the_same_axes_and_relatives(monkeypatch):
    rng = np.random.default_rng(0)
    population, chromosomes = np.arange(300) // 2 % 3, np.arange(4000) // 400
    frequencies = np.clip(rng.normal(0.4, 0.08, (4000, 3)), 0, 1)[:, population]
    alleles = rng.random((2, 4000, 300)) < frequencies
    alleles[0, :, 1:40:2] = alleles[0, :, 0:40:2]  # parent and child
    codes = (alleles.sum(axis=0) * ALLELE).astype(np.uint8)
    codes[rng.random(codes.shape) < 0.01] = 101  # missing
    exact, exact_pairs = find_structure(codes, chromosomes, np.arange(300))
    monkeypatch.setattr("genopath.stats.ancestry.EXACT_SVD", 150)
    monkeypatch.setattr("genopath.stats.common_snps.BLOCK", 2**16)
    monkeypatch.setattr("genopath.stats.relatedness.FIRST_SAMPLES", 200)
    monkeypatch.setattr("genopath.stats.pair_search.ALL_PAIRS", 0)
    quick, pairs = find_structure(codes, chromosomes, np.arange(300))
    assert len(exact.loadings) == len(quick.loadings) == 2
    angles = subspace_angles(exact.project(codes).T, quick.project(codes).T)
    assert np.sin(angles).max() ** 2 < (1 - exact.reliability.max()) / 4  # well within their noise
    assert pairs[:, :2].tolist() == [[i, i + 1] for i in range(0, 40, 2)]
    assert pairs == pytest.approx(exact_pairs, abs=0.005)  # Their sampling error is 0.016.


def test_the_screen_by_sign_bits_loses_few_pairs_even_at_the_cut(monkeypatch):
    rng = np.random.default_rng(0)
    families = rng.standard_normal((2, 40, 1500)).repeat(10, axis=1)  # cosines of about 0.11
    halves = [as_integers(half) for half in 0.35 * families + rng.standard_normal(families.shape)]
    every = {tuple(row.round(9)) for row in alike_pairs(halves, np.array([0.1, 0.1]))}
    monkeypatch.setattr("genopath.stats.pair_search.ALL_PAIRS", 0)
    screened = {tuple(row.round(9)) for row in alike_pairs(halves, np.array([0.1, 0.1]))}
    assert screened <= every
    assert len(screened) > 0.99 * len(every) > 500


def test_blocks_of_ld_do_not_hide_a_faint_ancestry():
    rng = np.random.default_rng(0)
    population = np.arange(600) % 2
    calls = rng.binomial(2, rng.normal(0.4, 0.05, (1000, 2))[:, population])
    copies = np.where(np.arange(1000) % 10, 1, 40)  # A tenth of the loci have 40 SNPs each.
    codes = (calls * ALLELE).astype(np.uint8).repeat(copies, axis=0)
    chromosomes = (np.arange(1000) // 100).repeat(copies)
    (axis,) = find_ancestry(codes, chromosomes, np.arange(600)).project(codes)
    assert abs(np.corrcoef(axis, population)[0, 1]) > 0.9
