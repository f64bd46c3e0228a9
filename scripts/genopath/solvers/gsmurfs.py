"""G-SMuRFS: multi-task regression that is sparse in features and in groups of features.

    min_W  ‖XW − Y‖²_F + γ₁ Σ_groups ‖W_k‖_F + γ₂ Σ_features ‖w_i‖₂

Groups are disjoint, and γ₁ = 0 is the multi-task lasso. `GramSolver` runs block descent on XᵀX and
XᵀY. `solve` takes an X of any size and a Y with missing entries, and hands it one working set after
another. Both stop when the duality gap over all their features certifies the fit.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from genopath.solvers.gsmurfs_sweep import group_levels, sweep

TOLERANCE = 1e-6  # on the duality gap, as a share of the objective
SWEEPS = 5  # between extrapolations
MAX_ROUNDS = 20_000
MIN_GROWTH = 100  # features that may join the working set at once, however small it is
MOST = 0.8  # a working set with this share of the features takes all, and needs no more passes
NEAR = 0.95  # features this close to entering join with those that must


class Predictors(Protocol):
    """X, samples by features, which need never be held whole. No column is longer than √samples."""

    def subset(self, features: np.ndarray) -> Self:
        """Some columns."""

    def products(self, residuals: np.ndarray) -> np.ndarray:
        """XᵀR, in the precision of R."""

    def fitted(self, weights: np.ndarray) -> np.ndarray:
        """XW."""

    def gram(self, first: int) -> np.ndarray:
        """The rows of XᵀX from `first` on. Rounding errors in them do not reach the fit."""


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


@dataclass
class Gradient:
    """The norm of each row of XᵀR at some R. It bounds the norms at other residuals."""

    residuals: np.ndarray
    norms: np.ndarray

    def bounds(
        self, design: Predictors, residuals: np.ndarray, groups: np.ndarray, penalty: Penalty
    ) -> np.ndarray:
        """Upper bounds on the norms at `residuals`, exact for each feature that could enter.

        A norm moves by at most ‖x‖ times the spectral norm of the change in R. Products are in
        single precision, whose error of about 1e-7 is below the solver's tolerance.
        """
        change = residuals - self.residuals
        reach = np.sqrt(len(change) * abs(np.linalg.eigvalsh(change.T @ change)[-1]))
        norms = self.norms + reach
        unsure = np.flatnonzero(entry_levels(norms, groups, penalty) > 1)
        if len(unsure) > len(norms) / 2:
            unsure = np.arange(len(norms))
        norms[unsure] = row_norms(design.subset(unsure).products(residuals.astype(np.float32)))
        if len(unsure) == len(norms):
            self.residuals, self.norms = residuals, norms.copy()
        return norms


def row_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...j,...j->...", matrix, matrix))


def entry_levels(norms: np.ndarray, groups: np.ndarray, penalty: Penalty) -> np.ndarray:
    """The multiple of the penalty below which each feature leaves zero, given ‖xᵢᵀR‖.

    The largest is the penalty's dual norm of the gradient.
    """
    levels = group_levels(2 * norms, groups, penalty.group, penalty.feature)[groups]
    return np.minimum(levels, 2 * norms / penalty.feature) if penalty.feature else levels


def residuals_of(
    design: Predictors, targets: np.ndarray, features: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Y − XW, with zeros where Y is NaN. `weights` has a row for each of `features`."""
    return np.where(np.isnan(targets), 0.0, targets - design.subset(features).fitted(weights))


class GramSolver:
    """One problem, to be solved at one penalty after another. Each fit starts from the last.

    `gram` is XᵀX, `cross` is XᵀY and `squares` is ‖Y‖². `groups` numbers each feature's group from
    zero. If the features are only some rows of `gram` and `cross`, `rows` lists them.
    """

    def __init__(
        self,
        gram: np.ndarray,
        cross: np.ndarray,
        squares: float,
        groups: np.ndarray,
        rows: np.ndarray | None = None,
    ) -> None:
        self._rows = np.arange(len(gram)) if rows is None else rows
        self._gram, self._cross, self._squares = gram, cross[self._rows], squares
        self._groups = np.unique(groups, return_inverse=True)[1]
        self._norms = row_norms(self._cross)
        self.weights = np.zeros_like(self._cross)  # where the next fit starts
        self._features, self._block = np.empty(0, np.intp), np.empty((0, 0))

    def levels(self, penalty: Penalty) -> np.ndarray:
        """Every feature's entry level at the last fit, or at W = 0 before the first."""
        return entry_levels(self._norms, self._groups, penalty)

    def solve(self, penalty: Penalty, tolerance: float = TOLERANCE) -> Fit:
        features, levels = np.flatnonzero(self.weights.any(axis=1)), self.levels(penalty)
        while True:
            features = np.concatenate([features, _nearest(features, self._norms, levels)])
            features = np.arange(len(levels)) if len(features) > MOST * len(levels) else features
            features = features[np.lexsort((features, self._groups[features]))]
            self.weights[features] = self._descend(features, penalty, tolerance)
            active = np.flatnonzero(self.weights.any(axis=1))
            weights = self.weights[active]
            products = self._cross - (self._gram[self._rows[active]].T @ weights)[self._rows]
            self._norms = row_norms(products)
            levels = self.levels(penalty)
            loss = self._squares - np.vdot((self._cross + products)[active], weights)
            cost = _cost(weights, self._groups[active], penalty)
            gap = _gap(loss, cost, np.vdot(products[active], weights), levels)
            if gap <= tolerance * (loss + cost):
                return Fit(active, weights, float(loss + cost), gap)

    def _descend(self, features: np.ndarray, penalty: Penalty, tolerance: float) -> np.ndarray:
        """The weights on a working set, in which each group's features are side by side."""
        if not np.array_equal(features, self._features):
            rows = self._rows[features]
            self._features, self._block = features, self._gram[rows].take(rows, axis=1)
        gram, cross, weights = self._block, self._cross[features], self.weights[features]
        _, starts, groups = np.unique(
            self._groups[features], return_index=True, return_inverse=True
        )
        bounds, iterates = np.append(starts, len(features)), np.empty((SWEEPS + 1, *cross.shape))

        def evaluate(weights: np.ndarray) -> tuple[np.ndarray, float, float]:
            products = cross - gram @ weights
            loss = self._squares - float(np.vdot(cross + products, weights))
            return products, loss, _cost(weights, groups, penalty)

        for _ in range(MAX_ROUNDS):
            iterates[0] = weights
            for iterate in iterates[1:]:
                sweep(gram, cross, weights, bounds, penalty.group, penalty.feature)
                iterate[:] = weights
            products, loss, cost = evaluate(weights)
            levels = entry_levels(row_norms(products), groups, penalty)
            gap = _gap(loss, cost, np.vdot(products, weights), levels)
            if gap <= 0.9 * tolerance * (loss + cost):
                return weights
            guess = _extrapolate(iterates)
            if sum(evaluate(guess)[1:]) < loss + cost:
                weights = guess
        raise ArithmeticError(f"G-SMuRFS did not converge at {penalty}: the gap is {gap:g}")


def solve(
    design: Predictors,
    targets: np.ndarray,
    groups: np.ndarray,
    penalty: Penalty,
    start: Fit,
    gradient: Gradient,
    tolerance: float = TOLERANCE,
) -> Fit:
    """Fit `targets`, samples by tasks, leaving their NaN out of the loss.

    Filling those entries with the current fit gives a complete problem that majorises the loss,
    and each round solves that on the working set. The nearer `gradient` is to the fit, the fewer
    features are read.
    """
    features, weights, gram = start.features, start.weights, np.empty((0, 0))
    iterates: list[np.ndarray] = []

    def evaluate(weights: np.ndarray) -> tuple[np.ndarray, float, float]:
        residuals = residuals_of(design, targets, features, weights)
        loss = float(np.vdot(residuals, residuals))
        return residuals, loss, _cost(weights, groups[features], penalty)

    for turn in range(MAX_ROUNDS):
        residuals, loss, cost = evaluate(weights)
        products = design.subset(features).products(residuals)
        aligned, enough = np.vdot(products, weights), tolerance * (loss + cost)
        gap = _gap(
            loss, cost, aligned, entry_levels(row_norms(products), groups[features], penalty)
        )
        if gap <= enough or not turn:
            norms = gradient.bounds(design, residuals, groups, penalty)
            norms[features] = row_norms(products)
            levels = entry_levels(norms, groups, penalty)
            if (gap := _gap(loss, cost, aligned, levels)) <= enough:
                active = weights.any(axis=1)
                return Fit(features[active], weights[active], loss + cost, gap)
            new = _nearest(features, norms, np.where(levels > 1, levels, 0))
            features, iterates = np.concatenate([features, new]), []
            products = np.vstack([products, design.subset(new).products(residuals)])
            weights = np.pad(weights, ((0, len(new)), (0, 0)))
            rows = design.subset(features).gram(len(gram))
            gram = np.vstack([np.hstack([gram, rows[:, : len(gram)].T]), rows])
        elif len(iterates) > SWEEPS:
            guess, iterates = _extrapolate(np.array(iterates)), []
            if sum(evaluate(guess)[1:]) < loss + cost:
                weights = guess
                continue
        cross = products + gram @ weights
        solver = GramSolver(
            gram, cross, loss + np.vdot(cross + products, weights), groups[features]
        )
        solver.weights[:] = weights
        solver.solve(penalty, max(tolerance / 4, 1e-3 * gap / (loss + cost)))
        iterates.append(weights := solver.weights)
    raise ArithmeticError(f"G-SMuRFS did not converge at {penalty}: the gap is {gap:g}")


def _nearest(features: np.ndarray, norms: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The other features that are nearest to entering: at most as many again as `features`."""
    others = np.setdiff1d(np.flatnonzero(levels > NEAR), features, assume_unique=True)
    return others[np.lexsort((-norms[others], -levels[others]))][: max(MIN_GROWTH, len(features))]


def _cost(weights: np.ndarray, groups: np.ndarray, penalty: Penalty) -> float:
    norms = row_norms(weights)
    group_norms = np.sqrt(np.bincount(groups, norms**2))
    return float(penalty.group * group_norms.sum() + penalty.feature * norms.sum())


def _gap(loss: float, cost: float, aligned: float, levels: np.ndarray) -> float:
    """The gap to the dual at sR, with s small enough to be feasible. `aligned` is ⟨XᵀR, W⟩."""
    shrink = 1 / levels.max(initial=1.0)
    return float((1 - shrink) ** 2 * loss + cost - 2 * shrink * aligned)


def _extrapolate(iterates: np.ndarray) -> np.ndarray:
    """Anderson's guess at the limit: the mix of iterates whose steps cancel best."""
    flat = iterates.reshape(len(iterates), -1)
    steps = np.diff(flat, axis=0)
    gram = steps @ steps.T
    ridge = 1e-12 * gram.trace() + 1e-200
    mix = np.linalg.solve(gram + ridge * np.eye(len(gram)), np.ones(len(gram)))
    return (mix / mix.sum() @ flat[1:]).reshape(iterates.shape[1:])
