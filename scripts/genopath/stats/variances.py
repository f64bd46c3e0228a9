"""Residual variances that differ with the covariates, as between batches or sexes."""

from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtri

LEVEL = 0.01  # of the tests that admit covariates
PRIOR_VARIANCE = 4  # of the change in log variance over a covariate's range


def normal_scores(rows: np.ndarray) -> np.ndarray:
    """The rank-based inverse normal transformation of each row. Ties share their mean rank."""
    ranks = np.empty(rows.shape)
    for own, row in zip(np.atleast_2d(ranks), np.atleast_2d(rows), strict=True):
        _, which, counts = np.unique(row, return_inverse=True, return_counts=True)
        own[:] = (counts.cumsum() - counts / 2)[which]
    return ndtri(ranks / rows.shape[-1])


class VarianceModel:
    """The log variance is linear in the normal scores of the covariates that are seen to matter.

    `covariates` is variables by samples, and `leverages` are the samples' in the fit of the mean.
    """

    def __init__(self, covariates: np.ndarray, leverages: np.ndarray) -> None:
        self._covariates, self._leverages = covariates, leverages

    @cached_property
    def _terms(self) -> np.ndarray:
        scores = normal_scores(self._covariates[np.ptp(self._covariates, axis=1) > 0])
        return (scores - scores.mean(axis=1, keepdims=True)) / np.ptp(scores, axis=1, keepdims=True)

    @cached_property
    def _basis(self) -> np.ndarray:
        _, lengths, basis = np.linalg.svd(self._terms, full_matrices=False)
        return basis[lengths > 1e-8]

    def deviations(self, residuals: np.ndarray) -> np.ndarray:
        """Each sample's relative standard deviation. All are 1 unless Glejser's test rejects that.

        Covariates enter singly, after Bonferroni's correction, or else all together.
        """
        deviations = np.ones(len(residuals))
        if not len(self._terms) or not residuals.any():
            return deviations
        # The fit of the mean takes the share `leverages` of each sample's variance.
        squares = residuals**2 / residuals.var() + self._leverages
        z = self._terms @ _spread(squares) / np.linalg.norm(self._terms, axis=1)
        if (chosen := chdtrc(1, z**2) < LEVEL / len(z)).any():
            deviations = _gamma_regression(squares, self._terms[chosen])
        together = self._basis @ _spread(squares / deviations**2)
        if chdtrc(len(together), together @ together) < LEVEL:
            deviations = _gamma_regression(squares, self._terms)
        return deviations


def _spread(squares: np.ndarray) -> np.ndarray:
    sizes = np.sqrt(squares)
    return (sizes - sizes.mean()) / max(sizes.std(), 1e-6)


def _gamma_regression(squares: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The deviations that fit normal residuals best, with a normal prior on the coefficients."""
    terms = np.vstack([np.ones(len(squares)), terms])
    coefficients, precision = np.zeros(len(terms)), np.eye(len(terms)) / PRIOR_VARIANCE
    precision[0, 0] = 0
    for _ in range(100):
        ratios = squares * np.exp(-coefficients @ terms)
        # The larger of the observed and the expected information keeps a step from overshooting.
        information = (terms * np.maximum(ratios, 1)) @ terms.T / 2 + precision
        step = np.linalg.solve(information, terms @ (ratios - 1) / 2 - precision @ coefficients)
        coefficients += step
        if np.abs(step).max() < 1e-6:
            break
    return np.exp(coefficients @ terms / 2)
