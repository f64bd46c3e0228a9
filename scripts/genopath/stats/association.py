"""Tests of one feature at a time under the null model: effects, standard errors and p-values."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, stdtr

from genopath.solvers.lasso import losses
from genopath.solvers.lasso.problems import fit_covariates
from genopath.stats.null_model import NullModel, loss_for

REFIT_BELOW = 0.01  # A score test's p-value below this is replaced, as it fails with few cases.


class Tests(NamedTuple):
    """An entry per feature, NaN where the covariates explain the feature wholly.

    An effect is per unit of the feature. It is in the target's units, or a log odds ratio for two
    classes, and NaN for more.
    """

    effect: np.ndarray
    effect_se: np.ndarray
    p_value: np.ndarray


class Association:
    """One target with its fitted null model, against which any features can be tested.

    `values` has an entry for each of the model's samples: a quantity if `classes` is 0, and
    otherwise class numbers.
    """

    def __init__(self, model: NullModel, values: np.ndarray, classes: int = 0) -> None:
        self._model, self._values, self._classes = model, values, classes
        if not classes:
            self._score = _Score(model.fitted(values), values)
            self.heritability = self._score.model.heritability
            return
        self._scores = self._unrelated = _ClassScores(model.among(None), values, classes)
        if model.relatives:
            self._scores = _ClassScores(model, values, classes)
        self.heritability = self._scores.heritability

    def test(self, features: np.ndarray) -> Tests:
        """Test each row of `features`, which is features by the model's samples."""
        return next(self.test_all([self], features))

    @staticmethod
    def test_all(associations: Iterable["Association"], features: np.ndarray) -> Iterator[Tests]:
        """`test` for each target. Quantities with the same fitted model share most of the work."""
        information: dict[int, np.ndarray] = {}
        for each in associations:
            if each._classes:
                yield each._logistic(features)
                continue
            if (key := id(each._score.model)) not in information:
                information[key] = each._score.model.information(features)
            yield each._least_squares(features, information[key])

    def interaction(self, feature: np.ndarray, modifier: np.ndarray) -> float:
        """The p-value of `feature` times `modifier`, a covariate, given `feature` itself."""
        model = self._model.given(feature)
        product = (feature - feature.mean()) * (modifier - modifier.mean())
        return Association(model, self._values, self._classes).test(product[None]).p_value[0]

    def _least_squares(self, features: np.ndarray, information: np.ndarray) -> Tests:
        """Generalised least squares with a t-test, which is the mixed model's Wald test."""
        effect, freedom = features @ self._score.weighted / information, self._model.freedom - 1
        noise = np.maximum(self._score.squares - effect**2 * information, 1e-300) / freedom
        error = np.sqrt(noise / information)
        return Tests(effect, error, 2 * stdtr(freedom, -np.abs(effect) / error))

    def _logistic(self, features: np.ndarray) -> Tests:
        """A score test and a one-step effect, corrected towards the likelihood ratio test's.

        The correction is the factor by which the two differ if kinship is ignored. So without
        relatives, a small p-value and its effect are exactly those of logistic regression.
        """
        effect, information, chi2 = self._scores.test(features)
        dispersion = self._scores.dispersion / self._unrelated.dispersion
        chi2, error = chi2 / dispersion, np.sqrt(dispersion / information)
        small = np.flatnonzero(chdtrc(self._classes - 1, chi2) < REFIT_BELOW)
        one_step, _, score = self._unrelated.test(features[small])
        for j, step, statistic in zip(small, one_step, score, strict=True):
            if statistic > 0.5:  # Nearer to zero the factor is 1, and cannot be computed well.
                likeliest, ratio = self._likelihood_ratio(features[j])
                effect[j] *= likeliest / step
                chi2[j] *= ratio / statistic
                error[j] = abs(effect[j]) / np.sqrt(chi2[j])
        if self._classes > 2:
            effect = error = np.full(len(features), np.nan)
        return Tests(effect, error, chdtrc(self._classes - 1, chi2))

    def _likelihood_ratio(self, feature: np.ndarray) -> tuple[float, float]:
        """The maximum likelihood effect and the χ² of one feature, ignoring kinship."""
        feature = self._model.adjusted(feature)
        eta, deviance = self._fit(np.vstack([self._model.covariates, feature]))
        return eta[0] @ feature / (feature @ feature), max(self._null_deviance - deviance, 1e-12)

    @cached_property
    def _null_deviance(self) -> float:
        return self._fit(self._model.covariates)[1]

    def _fit(self, covariates: np.ndarray) -> tuple[np.ndarray, float]:
        (loss, rows), y = loss_for(self._classes), self._values
        eta = fit_covariates(loss, rows, y, covariates).eta
        return eta, 2 * len(y) * losses.mean_loss(int(loss), y, eta)


class _ClassScores:
    """Quasi-likelihood score tests of each class against the rest, summed as in Pearson's χ²."""

    def __init__(self, model: NullModel, values: np.ndarray, classes: int) -> None:
        self._fits = []
        for k in range(classes) if classes > 2 else [1]:
            score = _Score(*model.linearised((values == k).astype(float)))
            self._fits.append((score, np.mean(values != k) if classes > 2 else 1))
        self.dispersion = sum(each.squares for each, _ in self._fits) + 1e-300
        self.heritability = score.model.heritability

    def test(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The last class's one-step effects and their information, and the χ² of all classes."""
        chi2 = np.zeros(len(features))
        for score, weight in self._fits:
            information = score.model.information(features)
            effect = features @ score.weighted / information
            chi2 += weight * effect**2 * information
        return effect, information, chi2


class _Score:
    """Py and yᵀPy under a fitted model. A feature x has the score xᵀPy."""

    def __init__(self, model: NullModel, values: np.ndarray) -> None:
        white = model.whiten(values)
        self.model, self.weighted, self.squares = model, model.weighted(white), white @ white
