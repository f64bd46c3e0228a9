import numpy as np
import pytest
from scipy.special import expit

from genopath.solvers.lasso.losses import Loss
from genopath.stats.null_copies import Labels, Quantity
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives


def test_null_quantities_are_free_of_the_covariates_and_as_heavy_as_the_output():
    rng = np.random.default_rng(0)
    covariates = rng.normal(size=(50, 350))
    output = Quantity(covariates.sum(axis=0) + rng.normal(size=350), NullModel(covariates))
    null = output.null(rng)
    assert np.abs(covariates @ null).max() < 1e-8
    assert null.std() == pytest.approx(output.observed.std())
    assert abs(np.corrcoef(null, output.observed)[0, 1]) < 0.2


def test_null_labels_keep_the_class_sizes_and_the_covariates_effect():
    rng = np.random.default_rng(0)
    age = rng.normal(size=(1, 2000))
    labels = (rng.random(2000) < expit(age[0] - 1)).astype(float)
    null = Labels(labels, NullModel(age), Loss.LOGISTIC, 1).null(rng)
    assert null.sum() == labels.sum()
    assert np.corrcoef(null, age)[0, 1] == pytest.approx(np.corrcoef(labels, age)[0, 1], abs=0.06)


def test_null_labels_do_not_inherit_a_chance_fit_to_many_covariates():
    rng = np.random.default_rng(0)
    real, null = [], []
    for _ in range(20):
        background = NullModel(rng.normal(size=(40, 300)))
        labels = rng.integers(3, size=300).astype(float)
        copy = Labels(labels, background, Loss.MULTINOMIAL, 3).null(rng)
        real.append(1 - background.adjusted(labels).var() / labels.var())
        null.append(1 - background.adjusted(copy).var() / copy.var())
    assert np.mean(null) == pytest.approx(np.mean(real), abs=0.035)


def sibships(rng, sizes):
    """The kinship of families of `sizes` in shuffled order, as a matrix and as `Relatives`."""
    family = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    kinship = (np.equal.outer(family, family) + np.eye(len(family))) / 2
    first, second = np.nonzero(np.triu(kinship, 1))
    return kinship, Relatives.of(np.c_[first, second, 0.5 + 0 * first], np.arange(len(family)))


def test_whitening_gives_the_mixed_models_projection():
    rng = np.random.default_rng(0)
    kinship, relatives = sibships(rng, [1, 1, 1, 2, 2, 3, 5, 5])
    covariates, deviations = rng.normal(size=(2, 20)), rng.uniform(1, 3, 20)
    model = NullModel(covariates, relatives, deviations=deviations, heritability=0.6)

    inverse = np.linalg.inv(np.outer(deviations, deviations) * (0.6 * kinship + 0.4 * np.eye(20)))
    c = np.vstack([np.ones(20), covariates])
    projection = inverse - inverse @ c.T @ np.linalg.solve(c @ inverse @ c.T, c @ inverse)
    white = model.whiten(np.eye(20))
    np.testing.assert_allclose(white @ white.T, projection, atol=1e-10)
    np.testing.assert_allclose(model.weighted(white), projection, atol=1e-10)


def test_heritability_and_a_noisy_batch_are_recovered():
    rng = np.random.default_rng(0)
    _, relatives = sibships(rng, [4] * 300)
    noisy, age = np.arange(1200) < 300, rng.normal(size=1200)
    values = age + relatives.colour(rng.normal(size=1200), 0.5) * np.where(noisy, 3, 1)
    model = NullModel(np.array([noisy, age]), relatives).fitted(values)
    assert model.heritability == pytest.approx(0.5, abs=0.12)
    assert model.deviations[0] / model.deviations[-1] == pytest.approx(3, rel=0.12)


def test_equal_variances_are_seldom_taken_for_unequal():
    rng = np.random.default_rng(0)
    model = NullModel(np.vstack([rng.lognormal(size=(5, 200)), np.arange(200) < 2]))
    assert sum(np.ptp(model.fitted(y).deviations) > 0 for y in rng.normal(size=(300, 200))) < 15


@pytest.mark.parametrize("kind", ["quantity", "cases"])
def test_null_copies_score_as_high_as_an_unassociated_target(kind):
    """The features share the target's families and its noisy batch, and nothing else."""
    rng = np.random.default_rng(0)
    _, relatives = sibships(rng, [8] * 50)
    spread = np.where(np.arange(400) < 80, 3.0, 1.0)
    features, targets = (
        relatives.colour(rng.normal(size=(120, 400)), 0.8).reshape(2, 60, -1) * spread
    )
    model, real, null = NullModel(spread[None], relatives), [], []
    for y in targets:
        output = Quantity(y, model)
        if kind == "cases":
            output = Labels((y > 0.5).astype(float), model, Loss.SQUARED, 1)
        real.append(features @ output.observed)
        null.append(features @ output.null(rng))
    assert np.var(real) == pytest.approx(np.var(null), rel=0.1)
