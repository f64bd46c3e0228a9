"""The model of a target without any feature.

    y = Cγ + e,   Var(e) ∝ V = D R D,   R = h²K + (1 − h²)I

C holds the intercept and the covariates, the diagonal D each sample's standard deviation, and K
the kinship. With W = R^(−1/2) D⁻¹, and M the projection off the columns of WC, whitening is MW.
P = (MW)ᵀMW is the mixed model's usual projection, and xᵀPy is the score of a feature x.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import Subsets, fit_covariates
from genopath.stats.relatives import Relatives
from genopath.stats.variances import VarianceModel

MIN_WEIGHT = 1e-4  # of a sample whose class the covariates all but decide
BLOCK_VALUES = 2**18
MIN_BLOCK, DENSE_BLOCK = 16, 256  # rows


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

    @property
    def block(self) -> int:
        """How many rows to work on at once. Products with a large family's kinship need many."""
        largest = self.relatives.members[-1].shape[1] if self.relatives else 1
        return max(BLOCK_VALUES // self.covariates.shape[1], MIN_BLOCK, min(largest, DENSE_BLOCK))

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Each row less its ordinary least-squares fit on the covariates."""
        return _by_blocks(values, self.block, lambda rows: rows - rows @ self.basis.T @ self.basis)

    def standardised(self, values: np.ndarray) -> np.ndarray:
        """Adjusted, with unit variance. A row that the covariates explain wholly becomes zero."""
        residuals = self.adjusted(values)
        deviation = residuals.std(axis=-1, keepdims=True)
        varies = deviation > 1e-6 * np.abs(values).max(axis=-1, keepdims=True)
        return residuals / np.where(varies, deviation, np.inf)

    def given(self, *covariates: np.ndarray) -> "NullModel":
        """With further `covariates`, and the same V."""
        return replace(self, covariates=np.vstack([self.covariates, *covariates]))

    def among(self, relatives: Relatives | None) -> "NullModel":
        """With another kinship."""
        return self._keeping_covariates(relatives=relatives)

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
        return _by_blocks(
            values,
            self.block,
            lambda rows: self._projected(self._decorrelated(rows / self.deviations)),
        )

    def weighted(self, white: np.ndarray) -> np.ndarray:
        """(MW)ᵀ times each row. For a whitened y this is Py: y less its polygenic prediction."""
        return self._decorrelated(self._projected(white)) / self.deviations

    def information(self, features: np.ndarray) -> np.ndarray:
        """xᵀPx for each row x, or NaN where the covariates explain it wholly.

        It is xᵀV⁻¹x less what the covariates take, which is far quicker than whitening x.
        """
        deviations = np.broadcast_to(self.deviations, features.shape[1])
        total = np.vecdot(features, features / deviations**2 if self._unequal else features)
        if self.relatives and self.heritability:
            total += self.relatives.excess_squares(features, deviations, self.heritability)
        left = total - np.square(features @ self._weighted_basis.T).sum(axis=1)
        return np.where(left > 1e-10 * np.maximum(total, 1), left, np.nan)

    @cached_property
    def _unequal(self) -> bool:
        return bool(np.any(self.deviations != 1))

    @cached_property
    def _weighted_basis(self) -> np.ndarray:
        return self._decorrelated(self._white_basis) / self.deviations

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
        return self._keeping_covariates(deviations=deviations, heritability=heritability)

    def _keeping_covariates(self, **changes: Any) -> "NullModel":
        """`replace`, but what has been derived from the covariates is not derived again."""
        model = replace(self, **changes)
        vars(model).update(basis=self.basis, _variances=self._variances)
        return model


def _by_blocks(
    values: np.ndarray, step: int, function: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """`function` of the rows as floats, `step` at a time, so that its temporaries stay small."""
    if values.ndim == 1 or len(values) <= step:
        return function(np.asarray(values, float))
    result = np.empty(values.shape)
    for first in range(0, len(values), step):
        result[first : first + step] = function(np.asarray(values[first : first + step], float))
    return result


def loss_for(classes: int, related: bool = False) -> tuple[Loss, int]:
    """A target's loss and its number of linear predictors. A quantity has no classes.

    Among relatives, two classes are fitted as the mixed model's weighted residuals.
    """
    if classes > 2:
        return Loss.MULTINOMIAL, classes
    return Loss.LOGISTIC if classes and not related else Loss.SQUARED, 1
