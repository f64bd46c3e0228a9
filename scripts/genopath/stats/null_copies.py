"""Targets as the lasso fits them, and null copies of them drawn from the null model."""

import numpy as np
from scipy.special import logit, ndtr, ndtri

from genopath.solvers.lasso import losses
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import fit_covariates
from genopath.stats.null_model import NullModel, loss_for
from genopath.stats.relatives import MAX_HERITABILITY

MIN_SCORE_VARIANCE = 0.98  # among relatives, below which noise would expect too many false edges


class Noise:
    """Independent normal errors, adjusted for the covariates."""

    def __init__(self, model: NullModel) -> None:
        self._model, self.observed = model, np.zeros(model.covariates.shape[1])

    def null(self, rng: np.random.Generator) -> np.ndarray:
        return self._model.standardised(rng.normal(size=len(self.observed)))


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

    def is_like_noise(self) -> bool:
        """Whether the null copies of `Noise` can stand for its own.

        Its skewness and kurtosis must be within three standard errors of the normal's, or too
        slight to show in a sum of so many samples. And kinship must hardly shrink a SNP's score.
        """
        model, samples = self._model, len(self._white)
        z = self._white / max(self._white.std(), 1e-300)
        relatives = model.relatives
        if relatives and relatives.score_variance(model.heritability) < MIN_SCORE_VARIANCE:
            return False
        skewed = abs(np.mean(z**3)) > max(3 * np.sqrt(6 / samples), np.sqrt(samples) / 200)
        heavy = np.mean(z**4) - 3 > max(3 * np.sqrt(24 / samples), samples / 10_000)
        return not (skewed or heavy)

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
