import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit, log_expit

from benchmarks import scenarios
from genopath.data.store import ALLELE
from genopath.stats.association import Association
from genopath.stats.kinship import LeaveOneChromosomeOut
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives

EVERYONE = np.arange(scenarios.SAMPLES)
SAME_FAMILY = np.equal.outer(EVERYONE // 4, EVERYONE // 4)
SIBLINGS = Relatives.of(np.c_[np.argwhere(np.triu(SAME_FAMILY, 1)), np.full(600, 0.5)], EVERYONE)


def inflation(p_values):
    return np.mean(stats.chi2.isf(p_values, 1))


@pytest.fixture(scope="module")
def dosages():
    return scenarios.siblings(1).genotypes.dosages.astype(float)


def test_among_relatives_a_quantity_gets_generalised_least_squares_without_its_chromosome(dosages):
    rng, chromosomes = np.random.default_rng(0), np.arange(len(dosages)) // 100
    age = rng.normal(size=(1, len(EVERYONE)))
    y = age[0] + 0.5 * dosages[0] + SIBLINGS.colour(rng.normal(size=len(EVERYONE)), 0.6)
    model, codes = NullModel(age, SIBLINGS, True), (dosages * ALLELE).astype(np.uint8)
    association = Association(
        LeaveOneChromosomeOut(model, codes, chromosomes, EVERYONE).without(0), y
    )

    others = model.adjusted(dosages[chromosomes != 0])
    kinship = others.T @ others * SAME_FAMILY / np.square(others).sum() * len(y)
    terms = np.c_[np.ones(len(y)), age[0], dosages[0]]

    def fit(h2, terms):
        covariance = h2 * kinship + (1 - h2) * np.eye(len(y))
        inverse = np.linalg.inv(covariance)
        information = terms.T @ inverse @ terms
        effects = np.linalg.solve(information, terms.T @ inverse @ y)
        rest, freedom = y - terms @ effects, len(y) - len(effects)
        noise = rest @ inverse @ rest / freedom
        logs = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1]
        error = np.sqrt(noise * np.linalg.inv(information)[-1, -1])
        return logs + freedom * np.log(noise), effects[-1], error

    h2 = optimize.minimize_scalar(lambda h2: fit(h2, terms[:, :2])[0], bounds=(0, 0.95)).x
    assert association.heritability == pytest.approx(h2, abs=0.006)
    tests = association.test(dosages[:1])
    assert np.r_[tests[:2]] == pytest.approx(fit(association.heritability, terms)[1:])


def test_a_strong_effect_on_cases_is_that_of_logistic_regression(dosages):
    rng = np.random.default_rng(0)
    age = rng.normal(size=len(EVERYONE))
    y = (rng.random(len(age)) < expit(age + 1.5 * dosages[0] - 3)).astype(float)

    def fit(*terms):
        x = np.array([np.ones(len(y)), *terms])
        return optimize.minimize(
            lambda b: -log_expit((2 * y - 1) * (b @ x)).sum(), np.zeros(len(x))
        )

    full, without = fit(age, dosages[0]), fit(age)
    tests = Association(NullModel(age[None]), y, 2).test(dosages[:1])
    assert tests.effect[0] == pytest.approx(full.x[-1], rel=1e-3)
    assert tests.p_value[0] == pytest.approx(
        stats.chi2.sf(2 * (without.fun - full.fun), 1), rel=1e-3
    )


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_families_do_not_inflate_the_tests(dosages, classes):
    rng, none = np.random.default_rng(0), np.empty((0, len(EVERYONE)))
    targets = SIBLINGS.colour(rng.normal(size=(20, len(EVERYONE))), 0.95)
    if classes:
        targets = np.digitize(targets, [0.5, -0.5][: classes - 1][::-1]).astype(float)
    mixed, plain = (
        inflation([Association(model, y, classes).test(dosages[::3]).p_value for y in targets])
        for model in (NullModel(none, SIBLINGS), NullModel(none))
    )
    assert 0.9 < mixed < 1.1
    assert plain > 1.3


def test_a_noisy_batch_does_not_inflate_the_tests():
    rng, spread = np.random.default_rng(0), np.where(EVERYONE < 80, 3.0, 1.0)
    genes, targets = rng.normal(size=(2, 60, len(spread))) * spread
    weighted, plain = (
        inflation([Association(model, y).test(genes).p_value for y in targets])
        for model in (NullModel(spread[None]), NullModel(spread[None], equal_variances=True))
    )
    assert 0.9 < weighted < 1.1
    assert plain > 2


@pytest.mark.parametrize("classes", [0, 2])
def test_only_an_effect_that_differs_by_sex_interacts_with_it(classes):
    rng, male = np.random.default_rng(0), EVERYONE % 2.0

    def p_value(in_males):
        gene = rng.normal(size=len(male))
        y = male + gene * np.where(male, in_males, 1) + rng.logistic(size=len(male))
        target = (y > 0).astype(float) if classes else y
        return Association(NullModel(male[None]), target, classes).interaction(gene, male)

    assert stats.kstest([p_value(1) for _ in range(60)], "uniform").pvalue > 0.01
    assert p_value(-0.5) < 1e-4
