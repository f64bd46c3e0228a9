from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genopath import Cohort, find_paths
from genopath.stats.local_eqtl import Gene, cauchy_combination, distance_weights
from genopath.stats.null_model import NullModel
from genopath.stats.stability.error_rates import local_q_values
from tests.network.cohorts import QUICK

SAMPLES = 300


def linked_snps(rng, snps, change=0.1):
    """Each haplotype keeps its allele from SNP to SNP, but for the share `change`."""
    flips = rng.random((2, snps, SAMPLES)) < change
    flips[:, 0] = rng.random((2, SAMPLES)) < 0.5
    return (flips.cumsum(axis=1) % 2).sum(axis=0).astype(np.uint8)


def gene(values, codes, factors=()):
    model = NullModel(np.empty((0, SAMPLES)))
    return Gene(values, np.reshape(factors, (-1, SAMPLES)), model, codes, np.arange(SAMPLES))


def test_equal_p_values_combine_to_the_same():
    for p in 1e-200, 0.03, 0.9:
        assert cauchy_combination(np.full(3, p), np.array([1.0, 2, 5])) == pytest.approx(p, 1e-9, 0)


def test_a_neighbourhood_without_an_eqtl_has_a_uniform_p_value():
    rng = np.random.default_rng(0)
    codes, weights = linked_snps(rng, 40, 0.03), distance_weights(np.arange(40) * 1e4, 1e6)
    tests = [
        gene(y, codes).test(np.arange(40), weights, np.arange(0), 0.5)
        for y in rng.normal(size=(600, SAMPLES))
    ]
    assert 0.06 < np.mean([test.p_value < 0.1 for test in tests]) < 0.125


def test_a_snp_that_acts_on_a_factor_is_not_tied_to_a_gene_that_it_leaves_alone():
    rng = np.random.default_rng(0)
    codes, hidden = linked_snps(rng, 5), rng.normal(size=SAMPLES)
    one = gene(hidden + rng.normal(0, 0.5, SAMPLES), codes, hidden + codes[2])
    near = np.arange(5), np.ones(5), np.arange(0), 0.5
    plainly = replace(one, model=NullModel(one.factors), factors=one.factors[:0])
    assert plainly.test(*near).p_value < 1e-10 < 0.05 < one.test(*near).p_value


def test_a_far_stronger_linked_locus_is_not_found_again_near_the_gene():
    rng = np.random.default_rng(0)
    codes = linked_snps(rng, 20, 0.02)
    one, near = gene(codes[19] + rng.normal(size=SAMPLES), codes), (np.arange(5), np.ones(5))
    assert one.test(*near, np.arange(0), 0.5).p_value < 1e-4
    assert one.test(*near, np.array([19]), 0.5).p_value > 0.05


@pytest.mark.parametrize(("genes", "share"), [(1, 0), (5, 0), (5, 0.6), (200, 0.3), (200, 0.9)])
def test_the_rate_of_edges_with_a_chance_lead_holds(genes, share):
    rng, false = np.random.default_rng(0), []
    for _ in range(1000):
        chance = rng.random(genes)
        signal = np.where(rng.random(genes) < share, rng.random(genes) ** 8, np.inf)
        kept = local_q_values(np.minimum(chance, signal)) <= 0.1
        false.append(np.sum(kept & (chance < signal)) / max(kept.sum(), 1))
    assert 0.02 < np.mean(false) < (0.105 if share else 0.075)


@pytest.fixture(scope="module")
def tables():
    """Gene k lies at SNP 10k. Genes 0 to 19 have a weak eQTL there, and gene 20 a strong one."""
    rng = np.random.default_rng(0)
    codes = np.vstack([linked_snps(rng, 100, 0.07) for _ in range(6)])
    genes = rng.normal(size=(60, SAMPLES)) + 2 * rng.normal(size=SAMPLES)
    genes[:21] += np.append(0.35 * (-1) ** np.arange(20), 2)[:, None] * codes[:210:10]
    genes[21] += 2 * codes[500]
    names = [f"s{i}" for i in range(SAMPLES)]
    places = pd.DataFrame({"chrom": np.arange(600) // 100 + 1, "pos": np.arange(600) * 200_000 + 1})
    sites = places[::10].reset_index(drop=True).rename(columns={"pos": "start"})
    return {
        "genotypes": pd.DataFrame(codes.T, names).add_prefix("rs"),
        "markers": places.assign(snp=[f"rs{i}" for i in range(600)]),
        "expression": pd.DataFrame(genes.T, names).add_prefix("g"),
        "genes": sites.assign(end=sites["start"] + 1, gene=[f"g{i}" for i in range(60)]),
        "phenotypes": pd.DataFrame({"y": genes[0] - genes[1] + rng.normal(size=SAMPLES)}, names),
    }


def test_local_eqtl_behind_a_hidden_factor_are_found_once_each_under_either_scope(tables):
    cohort = Cohort(**tables)
    every, on_paths = (find_paths(cohort, scope=scope, **QUICK) for scope in ("all", "paths"))
    edges = every.edges["snp_gene"]
    gene, snp = (edges[end].str.extract(r"(\d+)")[0].astype(int) for end in ("target", "source"))
    local = edges[(gene <= 20) & (abs(snp - 10 * gene) <= 5)]

    assert len(local) >= 18 and local["target"].is_unique and "g20" in set(local["target"])
    assert local["local"].all() and (local["p_value"] > 1e-3).sum() >= 10
    assert (local["local_p"] < local["p_value"]).sum() >= 12
    assert edges.query("target == 'g21'")["source"].tolist() == ["rs500"]
    assert len(edges) - len(local) <= 5
    assert {"g0", "g1"} <= set(on_paths.paths["gene"])
    pd.testing.assert_frame_equal(every.paths, on_paths.paths)
