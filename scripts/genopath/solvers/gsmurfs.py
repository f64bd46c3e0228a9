"""G-SMuRFS: multi-task regression that is sparse in features and in groups of features.

    min_W  ‖XW − Y‖²_F + γ₁ Σ_groups ‖W_k‖_F + γ₂ Σ_features ‖w_i‖₂

Groups are disjoint, and the loss leaves out the entries of Y that are NaN. γ₁ = 0 is the
multi-task lasso. Block descent runs on the Gram matrix of a working set, which grows until the
duality gap over every feature certifies the fit.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from genopath.solvers.gsmurfs_sweep import group_levels, sweep

TOLERANCE = 1e-6  # on the duality gap, as a share of the objective
SWEEPS = 5  # between extrapolations
MAX_ROUNDS = 20_000
MIN_GROWTH = 100  # features that may join the working set at once, however small it is
MOST = 0.8  # a working set with this share of the features takes all, and needs no more passes
NEAR = 0.95  # features this close to entering join with those that must


class Predictors(Protocol):
    """X, read in parts so that it need never be held whole."""

    def rows(self, features: np.ndarray) -> np.ndarray:
        """Rows of Xᵀ, as float64."""

    def product_norms(self, residuals: np.ndarray) -> np.ndarray:
        """The norm of each row of XᵀR."""


@dataclass(frozen=True)
class Dense:
    """A design held in memory, as features by samples."""

    values: np.ndarray

    def rows(self, features: np.ndarray) -> np.ndarray:
        return self.values[features]

    def product_norms(self, residuals: np.ndarray) -> np.ndarray:
        return row_norms(self.values @ residuals)


@dataclass(frozen=True)
class Penalty:
    group: float  # γ₁
    feature: float  # γ₂

    def times(self, factor: float) -> "Penalty":
        return Penalty(self.group * factor, self.feature * factor)


@dataclass(frozen=True)
class Fit:
    """The rows of W that are not zero. The optimum is within `gap` of `objective`."""

    features: np.ndarray
    weights: np.ndarray
    objective: float
    gap: float


def row_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))


def entry_levels(norms: np.ndarray, groups: np.ndarray, penalty: Penalty) -> np.ndarray:
    """The multiple of the penalty below which each feature leaves zero, given ‖xᵢᵀR‖.

    The largest is the penalty's dual norm of the gradient.
    """
    levels = group_levels(2 * norms, groups, penalty.group, penalty.feature)[groups]
    return np.minimum(levels, 2 * norms / penalty.feature) if penalty.feature else levels


class Solver:
    """One problem, to be solved at one penalty after another. Each fit starts from the last."""

    def __init__(
        self,
        design: Predictors,
        targets: np.ndarray,
        groups: np.ndarray,
        norms: np.ndarray | None = None,
    ) -> None:
        """`targets` is samples by tasks, and `groups` numbers each feature's group from zero.

        Giving `norms`, those of the rows of XᵀY, saves a pass over X.
        """
        self._design = design
        self._groups = groups
        self._missing = np.isnan(targets)
        self._incomplete = bool(self._missing.any())
        self._targets = np.where(self._missing, 0.0, targets)
        self._squares = float(np.vdot(self._targets, self._targets))
        self._norms = design.product_norms(self._targets) if norms is None else norms.copy()
        # The working set, with each group's features side by side.
        self._features = np.empty(0, np.intp)
        self._members = np.empty(0, np.intp)
        self._bounds = np.zeros(1, np.intp)
        self._rows = np.empty((0, len(targets)))
        self._gram = np.empty((0, 0))
        self._cross = np.empty((0, targets.shape[1]))
        self._weights = np.empty((0, targets.shape[1]))

    def levels(self, penalty: Penalty) -> np.ndarray:
        """Every feature's entry level at the last fit, or at W = 0 before the first."""
        return entry_levels(self._norms, self._groups, penalty)

    def start_from(self, features: np.ndarray, weights: np.ndarray) -> None:
        """Begin the next fit at these rows of W."""
        self._work_on(features)
        self._weights = weights[np.lexsort((features, self._groups[features]))]

    def solve(self, penalty: Penalty, tolerance: float = TOLERANCE) -> Fit:
        levels = self.levels(penalty)
        staying = self._features[self._weights.any(axis=1)]
        while True:
            self._work_on(self._with_nearest(staying, levels))
            staying = self._features
            loss, products = self._descend(penalty, tolerance)
            if len(self._features) < len(self._groups):
                self._norms = self._design.product_norms(self._residuals(self._weights))
            self._norms[self._features] = row_norms(products)
            levels = self.levels(penalty)
            objective, gap = self._certificate(loss, products, levels, penalty)
            if gap <= tolerance * objective:
                active = self._weights.any(axis=1)
                return Fit(self._features[active], self._weights[active], objective, gap)

    def _with_nearest(self, features: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """`features` and those nearest to entering, at most doubling their number."""
        others = np.setdiff1d(np.flatnonzero(levels > NEAR), features, assume_unique=True)
        nearest = others[np.lexsort((-self._norms[others], -levels[others]))]
        wanted = np.concatenate([features, nearest[: max(MIN_GROWTH, len(features))]])
        return np.arange(len(levels)) if len(wanted) > MOST * len(levels) else wanted

    def _work_on(self, wanted: np.ndarray) -> None:
        """Make `wanted` the working set, computing only the products that are new."""
        new = np.setdiff1d(wanted, self._features, assume_unique=True)
        if 0 < len(wanted) == len(self._features) and not len(new):
            return
        features = np.concatenate([self._features, new])
        order = np.lexsort((features, self._groups[features]))
        order = order[np.isin(features[order], wanted)]
        rows = self._design.rows(new)
        between = rows @ self._rows.T
        cross = rows @ self._targets
        gram = np.block([[self._gram, between.T], [between, rows @ rows.T]])
        self._features = features[order]
        self._gram = gram.take(order, axis=0).take(order, axis=1)
        self._rows = np.concatenate([self._rows, rows])[order]
        self._cross = np.concatenate([self._cross, cross])[order]
        self._weights = np.concatenate([self._weights, np.zeros_like(cross)])[order]
        _, starts, self._members = np.unique(
            self._groups[self._features], return_index=True, return_inverse=True
        )
        self._bounds = np.append(starts, len(order))

    def _descend(self, penalty: Penalty, tolerance: float) -> tuple[float, np.ndarray]:
        """Solve on the working set, and return the loss and XᵀR there."""
        iterates = np.empty((SWEEPS + 1, *self._weights.shape))
        for _ in range(MAX_ROUNDS):
            iterates[0] = self._weights
            for iterate in iterates[1:]:
                self._sweep(penalty)
                iterate[:] = self._weights
            loss, products = self._loss(self._weights)
            levels = entry_levels(row_norms(products), self._members, penalty)
            objective, gap = self._certificate(loss, products, levels, penalty)
            if gap <= 0.9 * tolerance * objective:
                return loss, products
            guess = _extrapolate(iterates)
            if self._loss(guess)[0] + self._cost(guess, penalty) < objective:
                self._weights = guess
        raise ArithmeticError(f"G-SMuRFS did not converge at {penalty}: the gap is {gap:g}")

    def _sweep(self, penalty: Penalty) -> None:
        cross = self._cross
        if self._incomplete:  # Filling the gaps with the current fit majorises the loss.
            cross = cross + self._rows @ (self._missing * (self._rows.T @ self._weights))
        sweep(self._gram, cross, self._weights, self._bounds, penalty.group, penalty.feature)

    def _residuals(self, weights: np.ndarray) -> np.ndarray:
        residuals = self._targets - self._rows.T @ weights
        residuals[self._missing] = 0
        return residuals

    def _loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        if self._incomplete:
            residuals = self._residuals(weights)
            return float(np.vdot(residuals, residuals)), self._rows @ residuals
        products = self._cross - self._gram @ weights
        return self._squares - float(np.vdot(self._cross + products, weights)), products

    def _cost(self, weights: np.ndarray, penalty: Penalty) -> float:
        norms = row_norms(weights)
        group_norms = np.sqrt(np.bincount(self._members, norms**2))
        return float(penalty.group * group_norms.sum() + penalty.feature * norms.sum())

    def _certificate(
        self, loss: float, products: np.ndarray, levels: np.ndarray, penalty: Penalty
    ) -> tuple[float, float]:
        """The objective, and its gap to the dual at sR, with s small enough to be feasible."""
        shrink = 1 / levels.max(initial=1.0)
        cost = self._cost(self._weights, penalty)
        gap = (1 - shrink) ** 2 * loss + cost - 2 * shrink * np.vdot(products, self._weights)
        return loss + cost, float(gap)


def _extrapolate(iterates: np.ndarray) -> np.ndarray:
    """Anderson's guess at the limit: the mix of iterates whose steps cancel best."""
    flat = iterates.reshape(len(iterates), -1)
    steps = np.diff(flat, axis=0)
    gram = steps @ steps.T
    ridge = 1e-12 * gram.trace() + 1e-200
    mix = np.linalg.solve(gram + ridge * np.eye(len(gram)), np.ones(len(gram)))
    return (mix / mix.sum() @ flat[1:]).reshape(iterates.shape[1:])
