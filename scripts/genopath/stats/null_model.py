"""An output as it is fitted, and null copies of it that keep only its tie to the covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit, ndtr, ndtri

from genopath.solvers import losses
from genopath.solvers.losses import Loss
from genopath.solvers.problems import Subsets, fit_covariates
from genopath.stats.relatives import Relatives


@dataclass(frozen=True)
class NullModel:
    """What shapes an output apart from the features. Vectors have an entry per sample in use."""

    covariates: np.ndarray
    relatives: Relatives | None = None

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal rows that span the intercept and the covariates."""
        subsets = Subsets.of([np.arange(self.covariates.shape[1])], self.covariates)
        return subsets.bases[0, : subsets.ranks[0]]

    @property
    def freedom(self) -> int:
        return self.basis.shape[1] - len(self.basis)

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Each row less its least-squares fit on the covariates."""
        return values - values @ self.basis.T @ self.basis

    def predicted(self, values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        """That least-squares fit, at the `covariates` of other samples."""
        n = self.covariates.shape[1]
        subsets = Subsets.of([np.arange(n)], np.hstack([self.covariates, covariates]))
        return values @ self.basis.T @ subsets.bases[0, : len(self.basis), n:]

    def standardised(self, values: np.ndarray) -> np.ndarray:
        """Adjusted, with unit variance. A row that the covariates explain wholly becomes zero."""
        residuals = self.adjusted(values)
        deviation = residuals.std(axis=-1, keepdims=True)
        varies = deviation > 1e-6 * np.abs(values).max(axis=-1, keepdims=True)
        return residuals / np.where(varies, deviation, np.inf)


class Quantity:
    """Nulls are permuted residuals, adjusted again (Freedman and Lane 1983).

    Among relatives they are whitened first and coloured afterwards (Abney 2015).
    """

    def __init__(self, values: np.ndarray, background: NullModel) -> None:
        self._background = background
        self.observed = self._exchangeable = background.standardised(values)
        if relatives := background.relatives:
            self._heritability = relatives.heritability(self.observed)
            self._exchangeable = relatives.colour(self.observed, self._heritability, -0.5)

    def null(self, rng: np.random.Generator) -> np.ndarray:
        permuted = rng.permutation(self._exchangeable)
        if relatives := self._background.relatives:
            permuted = relatives.colour(permuted, self._heritability)
        return self._background.standardised(permuted)


class Labels:
    """Nulls deal the same labels out again, by the odds that the covariates give each sample."""

    def __init__(self, values: np.ndarray, background: NullModel, loss: Loss, rows: int) -> None:
        self.observed, self._relatives = values, background.relatives
        self._counts = np.bincount(values.astype(int), minlength=max(rows, 2))
        fit = fit_covariates(loss, rows, values, background.covariates)
        flat = fit_covariates(loss, rows, values, background.covariates[:0])
        # Part of the fit is chance: about one unit of deviance per term. A null gains that part
        # anew when it is fitted, so it must not inherit it too.
        gain = losses.mean_loss(int(loss), values, flat.eta) - losses.mean_loss(
            int(loss), values, fit.eta
        )
        chance = (len(background.basis) - 1) * (len(self._counts) - 1) / (2 * len(values))
        eta = fit.eta * np.sqrt(1 - chance / gain) if gain > chance + 1e-12 else flat.eta
        self._eta = np.vstack([np.zeros(len(values)), eta]) if loss == Loss.LOGISTIC else eta
        if self._relatives:
            share = self._counts[-1] / len(values)
            density = np.exp(-(ndtri(share) ** 2) / 2) / np.sqrt(2 * np.pi)
            on_labels = self._relatives.heritability(fit.residual[-1])
            self._heritability = min(
                on_labels * share * (1 - share) / max(density, 1e-6) ** 2, 0.95
            )

    def null(self, rng: np.random.Generator) -> np.ndarray:
        labels, left = np.zeros(len(self.observed)), np.arange(len(self.observed))
        for k in range(len(self._counts) - 1, 0, -1):
            noise = rng.normal(size=len(labels))
            if self._relatives:
                noise = self._relatives.colour(noise, self._heritability)
            liability = self._eta[k] - np.logaddexp.reduce(self._eta[:k]) + logit(ndtr(noise))
            chosen, left = np.split(left[np.argsort(-liability[left])], [self._counts[k]])
            labels[chosen] = k
        return labels
