import numpy as np
import pytest
from scipy.special import expit

from genopath.solvers.losses import Loss
from genopath.stats.null_model import Labels, NullModel, Quantity
from genopath.stats.relatives import Relatives
from genopath.stats.subsamples import half_sample, tuning_folds


def test_paired_half_samples_are_disjoint_halves():
    rows = np.arange(3, 104)
    first, second, third = (half_sample(rows, 1, number, paired=True) for number in range(3))
    assert len(first) == len(second) == 50
    assert not set(first) & set(second)
    assert 10 < len(set(first) & set(third)) < 40


def test_each_tuning_sample_is_held_out_once():
    rows, training = tuning_folds(np.arange(95), 1)
    held_out = np.concatenate([np.setdiff1d(rows, fold) for fold in training])
    assert len(rows) == 47
    assert sorted(held_out) == sorted(rows)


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


def test_null_copies_are_as_alike_between_siblings_as_the_output():
    rng = np.random.default_rng(0)
    first, second = np.arange(1000), np.arange(1000, 2000)
    relatives = Relatives.of(np.c_[first, second, np.full(1000, 0.5)], np.arange(2000))
    values = np.sqrt(0.35) * np.tile(rng.normal(size=1000), 2) + np.sqrt(0.65) * rng.normal(
        size=2000
    )
    output = Quantity(values, NullModel(np.empty((0, 2000)), relatives))
    likeness = [np.mean(null[first] * null[second]) for null in map(output.null, rng.spawn(20))]
    assert np.mean(likeness) == pytest.approx(
        np.corrcoef(values[first], values[second])[0, 1], abs=0.04
    )
