import numpy as np
import pytest
from scipy.stats import multivariate_t, norm

from genopath.stats import single_effects as model
from genopath.stats.loci import unit_rows
from genopath.stats.single_effects import EmpiricalNull, GeneScores, ZScores, fit_single_effects

NULL = EmpiricalNull(np.array([0.8, 0.1, 0.04, 0.03, 0.02, 0.01]))


def scores(rows, y):
    roots = unit_rows(rows)
    return ZScores(roots @ unit_rows(y) * np.sqrt(len(y)), roots)


def test_a_snps_bayes_factor_is_that_of_bayesian_regression():
    rng, n = np.random.default_rng(0), 40
    x = unit_rows(rng.normal(size=n)) * np.sqrt(n)
    y = unit_rows(0.5 * x + rng.normal(size=n)) * np.sqrt(n)
    # A t distribution with no degrees of freedom is a normal with Jeffreys' prior on its variance.
    densities = [
        multivariate_t.pdf(y, shape=np.eye(n) + sd**2 * np.outer(x, x), df=1e-9)
        for sd in (0, *model.EFFECT_SDS)
    ]
    expected = np.log(model.EFFECT_WEIGHTS @ densities[1:] / densities[0])
    found = model.snp_log_bayes_factors(np.array([x @ y / np.sqrt(n)]), n)
    assert found[0] == pytest.approx(expected, abs=1e-6)


def test_a_genes_probability_and_effect_match_numerical_integration():
    genetic_z, rest_z, genetic_length, rest_length, prior = 2.5, 3.0, 900.0, 1300.0, 1e-3
    roots = np.eye(3)[:, None]
    genes = GeneScores(
        ZScores(np.array([genetic_z]), roots[0]),
        ZScores(np.array([rest_z]), roots[1]),
        np.array([genetic_length]) / 100,
        np.array([rest_length]) / 100,
        np.log([prior]),
        np.ones(1),
        NULL,
    )
    fit = fit_single_effects(ZScores(np.zeros(1), roots[2]), np.array([-30.0]), 1e8, genes)

    def null(z):
        return norm.pdf(np.asarray(z)[..., None], 0, model.NULL_SDS) @ NULL.weights

    effects, step = np.linspace(-3, 3, 6001, retstep=True)
    weights = norm.pdf(effects[:, None], 0, model.EFFECT_SDS) @ model.EFFECT_WEIGHTS * step
    weights *= norm.pdf(genetic_z - 9 * effects) / norm.pdf(genetic_z)
    weights *= null(rest_z - 13 * np.outer(effects, model.RELIABILITIES)).mean(1) / null(rest_z)
    odds, mean = prior * weights.sum(), np.average(effects, weights=weights)
    assert fit.probability[0] == pytest.approx(odds / (1 + odds), rel=1e-4)
    assert fit.effect[0] == pytest.approx(mean, rel=1e-4)
    assert fit.effect_se[0] ** 2 == pytest.approx(np.cov(effects, aweights=weights, ddof=0), 1e-4)


def test_credible_sets_cover_the_causal_snps():
    rng, covered, sizes = np.random.default_rng(1), [], []
    for _ in range(60):
        x = np.repeat(rng.normal(size=(10, 300)), 8, axis=0) + 0.3 * rng.normal(size=(80, 300))
        causal = [3, 42]
        y = 0.4 * x[causal].sum(axis=0) + rng.normal(size=300)
        effects = fit_single_effects(scores(x, y), np.full(80, -np.log(80)), 300).effects
        sets = [effect.credible_set() for effect in effects if effect.probabilities.sum() > 0.9]
        covered += [np.isin(each, causal).any() for each in sets]
        sizes += map(len, sets)
    assert 115 <= len(covered) <= 122
    assert np.mean(covered) > 0.9
    assert np.mean(sizes) < 6


def test_the_empirical_null_finds_the_share_of_reactive_genes():
    rng = np.random.default_rng(2)
    weights = EmpiricalNull.of(np.r_[rng.normal(size=9000), rng.normal(0, 5, 1000)]).weights
    assert weights[model.NULL_SDS >= 3].sum() == pytest.approx(0.1, abs=0.015)
