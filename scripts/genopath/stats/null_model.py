"""The model of a target without any feature, and null copies of the target drawn from it.

    y = Cγ + e,   Var(e) ∝ V = D R D,   R = h²K + (1 − h²)I

C holds the intercept and the covariates, the diagonal D each sample's standard deviation, and K
the kinship. With W = R^(−1/2) D⁻¹, and M the projection off the columns of WC, whitening is MW.
P = (MW)ᵀMW is the mixed model's usual projection, and xᵀPy is the score of a feature x.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from genopath.solvers.lasso import losses
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import Subsets, fit_covariates
from genopath.stats.relatives import MAX_HERITABILITY, Relatives
from genopath.stats.variances import VarianceModel

MIN_WEIGHT = 1e-4  # of a sample whose class the covariates all but decide


@dataclass(frozen=True)
class NullModel:
    """Covariates and kinship for one set of samples. Arrays have a last axis over those samples.

    `fitted` adds what depends on the target. Until then V is the identity.
    """

    covariates: np.ndarray  # variables by samples, without an intercept
    relatives: Relatives | None = None
    equal_variances: bool = False  # if so, `fitted` does not estimate D
    deviations: np.ndarray | float = 1.0
    heritability: float = 0.0

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal rows that span the intercept and the covariates."""
        subsets = Subsets.of([np.arange(self.covariates.shape[1])], self.covariates)
        return subsets.basis(0)

    @property
    def freedom(self) -> int:
        """The residual degrees of freedom."""
        return self.basis.shape[1] - len(self.basis)

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Each row less its ordinary least-squares fit on the covariates."""
        return values - values @ self.basis.T @ self.basis

    def predicted(self, values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        """That least-squares fit, at the `covariates` of other samples."""
        n = self.covariates.shape[1]
        subsets = Subsets.of([np.arange(n)], np.hstack([self.covariates, covariates]))
        return values @ self.basis.T @ subsets.basis(0)[:, n:]

    def standardised(self, values: np.ndarray) -> np.ndarray:
        """Adjusted, with unit variance. A row that the covariates explain wholly becomes zero."""
        residuals = self.adjusted(values)
        deviation = residuals.std(axis=-1, keepdims=True)
        varies = deviation > 1e-6 * np.abs(values).max(axis=-1, keepdims=True)
        return residuals / np.where(varies, deviation, np.inf)

    def fitted(self, values: np.ndarray) -> "NullModel":
        """The model with D and h² estimated for one quantity."""
        residuals = self.standardised(values)
        if self.equal_variances:
            return self._with_heritability(residuals, 1.0)
        return self._with_heritability(residuals, self._variances.deviations(residuals))

    def linearised(self, cases: np.ndarray) -> tuple["NullModel", np.ndarray]:
        """The fitted model for a target of 0 and 1, and its working residuals, in log odds.

        D comes from the logistic fit on the covariates, so xᵀPy is a quasi-likelihood score.
        """
        risks = expit(fit_covariates(Loss.LOGISTIC, 1, cases, self.covariates).eta[0])
        weights = np.maximum(risks * (1 - risks), MIN_WEIGHT)
        working = (cases - risks) / weights
        return self._with_heritability(working, weights**-0.5), working

    def whiten(self, values: np.ndarray) -> np.ndarray:
        """Equalise variances, undo kinship and remove the covariates: MW times each row.

        Least squares on whitened rows is generalised least squares, with `freedom` degrees of
        freedom. The root of R is the symmetric one, so each entry stays close to its own sample.
        """
        return self._projected(self._decorrelated(values / self.deviations))

    def weighted(self, white: np.ndarray) -> np.ndarray:
        """(MW)ᵀ times each row. For a whitened y this is Py: y less its polygenic prediction."""
        return self._decorrelated(self._projected(white)) / self.deviations

    def _decorrelated(self, values: np.ndarray) -> np.ndarray:
        return self.relatives.colour(values, self.heritability, -0.5) if self.relatives else values

    def _projected(self, values: np.ndarray) -> np.ndarray:
        return values - values @ self._white_basis.T @ self._white_basis

    @cached_property
    def _white_basis(self) -> np.ndarray:
        return np.linalg.qr(self._decorrelated(self.basis / self.deviations).T)[0].T

    @cached_property
    def _variances(self) -> VarianceModel:
        return VarianceModel(self.covariates, np.square(self.basis).sum(axis=0))

    def _with_heritability(self, values: np.ndarray, deviations: np.ndarray | float) -> "NullModel":
        heritability = 0.0
        if self.relatives and values.any():
            heritability = self.relatives.heritability(values / deviations, self.basis / deviations)
        if heritability == self.heritability and np.all(deviations == self.deviations):
            return self
        model = replace(self, deviations=deviations, heritability=heritability)
        vars(model)["basis"] = self.basis  # It is the same, and costs an SVD.
        return model


def loss_for(classes: int, related: bool = False) -> tuple[Loss, int]:
    """A target's loss and its number of linear predictors. A quantity has no classes.

    Among relatives, two classes are fitted as the mixed model's weighted residuals.
    """
    if classes > 2:
        return Loss.MULTINOMIAL, classes
    return Loss.LOGISTIC if classes and not related else Loss.SQUARED, 1


class Quantity:
    """A quantity as the lasso fits it, DPy with unit variance, and null copies treated alike.

    With equal variances, the lasso's gradient is then the mixed model's score, while the features
    stay as they are stored. Otherwise samples weigh by 1/D and not 1/D², which loses little
    whether an effect is the same in all samples or grows with their spread. A copy permutes the
    whitened residuals (Freedman and Lane 1983; Abney 2015).
    """

    def __init__(self, values: np.ndarray, background: NullModel) -> None:
        self._model = model = background.fitted(values)
        self._white = model.whiten(model.standardised(values))
        self.observed = self._as_fitted(self._white)

    def null(self, rng: np.random.Generator) -> np.ndarray:
        return self._as_fitted(rng.permutation(self._white))

    def _as_fitted(self, white: np.ndarray) -> np.ndarray:
        return self._model.standardised(self._model.weighted(white) * self._model.deviations)


class Labels:
    """Classes, and null copies that deal them out again by the odds that the covariates give.

    `values` are class numbers, and `rows` is the number of classes under multinomial loss, or else
    1. Under squared loss, two classes and their copies become Py, with y the working residuals.
    """

    def __init__(self, values: np.ndarray, background: NullModel, loss: Loss, rows: int) -> None:
        self._relatives, self._linear = background.relatives, loss == Loss.SQUARED
        self._counts = np.bincount(values.astype(int), minlength=max(rows, 2))
        self._eta = _shrunk_log_odds(values, background, rows)
        if self._relatives or self._linear:
            self._cases = (values == len(self._counts) - 1).astype(float)
            self._model, self._working = background.linearised(self._cases)
            # Heritability on the scale of liability (Dempster and Lerner 1950).
            share = self._cases.mean()
            density = max(np.exp(-(ndtri(share) ** 2) / 2) / np.sqrt(2 * np.pi), 1e-6)
            self._heritability = min(
                self._model.heritability * share * (1 - share) / density**2, MAX_HERITABILITY
            )
        self.observed = self._as_fitted(values)

    def null(self, rng: np.random.Generator) -> np.ndarray:
        labels, left = np.zeros(len(self.observed)), np.arange(len(self.observed))
        for k in range(len(self._counts) - 1, 0, -1):
            noise = rng.normal(size=len(labels))
            if self._relatives:
                noise = self._relatives.colour(noise, self._heritability)
            liability = self._eta[k] - np.logaddexp.reduce(self._eta[:k]) + logit(ndtr(noise))
            chosen, left = np.split(left[np.argsort(-liability[left])], [self._counts[k]])
            labels[chosen] = k
        return self._as_fitted(labels)

    def _as_fitted(self, labels: np.ndarray) -> np.ndarray:
        if not self._linear:
            return labels
        model = self._model
        working = self._working + (labels - self._cases) * np.square(model.deviations)
        return model.standardised(model.weighted(model.whiten(working)))


def _shrunk_log_odds(values: np.ndarray, background: NullModel, rows: int) -> np.ndarray:
    """Classes by samples, from the covariates, less the part of their fit that is chance.

    That is about one unit of deviance per term. A null copy gains it anew when it is fitted, so it
    must not inherit it too.
    """
    loss, _ = loss_for(max(rows, 2))
    full, flat = (
        fit_covariates(loss, rows, values, covariates).eta
        for covariates in (background.covariates, background.covariates[:0])
    )
    gain = losses.mean_loss(int(loss), values, flat) - losses.mean_loss(int(loss), values, full)
    chance = (len(background.basis) - 1) * max(rows - 1, 1) / (2 * len(values))
    eta = full * np.sqrt(1 - chance / gain) if gain > chance + 1e-12 else flat
    return eta if rows > 1 else np.vstack([np.zeros(len(values)), eta])
