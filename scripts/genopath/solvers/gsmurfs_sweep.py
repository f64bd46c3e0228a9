"""The compiled inner loops of G-SMuRFS."""

import numpy as np

from genopath.jit import kernel
from genopath.solvers.arrays import dot

CHUNK = 32  # rows that share one matrix product
MAX_SWEEPS = 10_000
SLACK = 1e-3  # A selection that this could change is a tie, and worth one vote at most.


@kernel
def group_levels(norms: np.ndarray, groups: np.ndarray, gamma1: float, gamma2: float) -> np.ndarray:
    """For each group, the least t with ‖(norms − tγ₂)₊‖₂ ≤ tγ₁.

    The difference of the two sides is convex and falling, so Newton's steps rise to its root.
    """
    count = 0
    for group in groups:
        count = max(count, group + 1)
    levels = np.zeros(count)
    for i, group in enumerate(groups):
        levels[group] = max(levels[group], norms[i] / (gamma1 + gamma2))
    rising = gamma1 > 0
    while rising:
        sums, squares = np.zeros(count), np.zeros(count)
        for i, group in enumerate(groups):
            excess = max(norms[i] - levels[group] * gamma2, 0.0)
            sums[group] += excess
            squares[group] += excess * excess
        rising = False
        for group in range(count):
            if squares[group] > 0:
                length = np.sqrt(squares[group])
                step = (length - levels[group] * gamma1) / (gamma2 * sums[group] / length + gamma1)
                rising |= step > 1e-12 * levels[group]
                levels[group] += step
    return levels


@kernel
def sweep(
    gram: np.ndarray,
    cross: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    gamma1: float,
    gamma2: float,
) -> None:
    """Improve each group of `weights` in turn, given XᵀX and XᵀY."""
    products, owns, olds = np.empty_like(weights), np.empty_like(weights), np.empty_like(weights)
    end = 0  # of the chunk whose rows of XᵀXW are up to date in `products`
    for k in range(len(bounds) - 1):
        start, stop = bounds[k], bounds[k + 1]
        if start == end:
            end = bounds[min(np.searchsorted(bounds, start + CHUNK), len(bounds) - 1)]
            np.dot(gram[start:end], weights, products[start:end])
        # `own` is XₖᵀXₖWₖ, and `pull` becomes Xₖᵀ(Y − the other groups' fit).
        block, pull = weights[start:stop], products[start:stop]
        own, old = owns[: len(block)], olds[: len(block)]
        _own_product(gram, start, block, own)
        for i in range(len(block)):
            for task in range(block.shape[1]):
                pull[i, task] = cross[start + i, task] - pull[i, task] + own[i, task]
                old[i, task] = block[i, task]
        _improve_group(gram, start, block, pull, own, gamma1 / 2, gamma2 / 2)
        for i in range(len(block)):
            for task in range(block.shape[1]):
                old[i, task] -= block[i, task]
            _spread(-1.0, gram[start + i, stop:end], old[i], products[stop:end])


@kernel
def select_on_subsets(
    x: np.ndarray, y: np.ndarray, subsets: np.ndarray, gamma2: float
) -> np.ndarray:
    """Subsets by features: those with a weight in the multi-task lasso (γ₁ = 0) on each subset.

    `x` is samples by a few features, and `y` samples by tasks. Every fit meets its optimality
    conditions to SLACK of the penalty.
    """
    selected, bounds = np.zeros((len(subsets), x.shape[1]), np.bool_), np.arange(x.shape[1] + 1)
    some, targets = (
        np.empty((subsets.shape[1], x.shape[1])),
        np.empty((subsets.shape[1], y.shape[1])),
    )
    for s, rows in enumerate(subsets):
        for i, row in enumerate(rows):  # Numba's own indexing by an array is slow.
            for j in range(x.shape[1]):
                some[i, j] = x[row, j]
            for j in range(y.shape[1]):
                targets[i, j] = y[row, j]
        cross = some.T @ targets
        weights = np.zeros_like(cross)
        if _violation(cross, weights, gamma2 / 2) <= SLACK:
            continue
        gram = some.T @ some
        for _ in range(MAX_SWEEPS):
            sweep(gram, cross, weights, bounds, 0.0, gamma2)
            if _violation(cross - gram @ weights, weights, gamma2 / 2) <= SLACK:
                break
        else:
            raise ArithmeticError("the multi-task lasso did not converge")
        for i in range(len(weights)):
            selected[s, i] = dot(weights[i], weights[i]) > 0
    return selected


@kernel
def _violation(products: np.ndarray, weights: np.ndarray, half2: float) -> float:
    """The largest distance of a row of XᵀR / half2 from the subdifferential of its ‖wᵢ‖₂."""
    worst = 0.0
    for i in range(len(weights)):
        size, squares = np.sqrt(dot(weights[i], weights[i])), 0.0
        for task in range(weights.shape[1]):
            squares += (products[i, task] / half2 - weights[i, task] / max(size, 1e-300)) ** 2
        worst = max(worst, np.sqrt(squares) - (size == 0))
    return worst


@kernel
def _improve_group(
    gram: np.ndarray,
    start: int,
    block: np.ndarray,
    pull: np.ndarray,
    own: np.ndarray,
    half1: float,
    half2: float,
) -> None:
    excess = 0.0
    for i in range(len(block)):
        excess += max(np.sqrt(dot(pull[i], pull[i])) - half2, 0.0) ** 2
    if excess <= half1 * half1:
        block[:] = 0.0
        return
    size = _rescale(block, pull, own, half1, half2) if len(block) > 1 else 0.0
    if size == 0:  # No single row can leave zero for the group, so take the steepest way out.
        for i in range(len(block)):
            _shrink(pull[i], half2, 1.0, block[i])
        _own_product(gram, start, block, own)
        size = _rescale(block, pull, own, half1, half2)
    if size > 0 and len(block) > 1:
        _improve_rows(gram, start, block, pull, own, half1 / size, half2)


@kernel
def _rescale(
    block: np.ndarray, pull: np.ndarray, own: np.ndarray, half1: float, half2: float
) -> float:
    """Move the group to its best multiple, and return its norm."""
    slope = curvature = squares = 0.0
    for i in range(len(block)):
        square = dot(block[i], block[i])
        squares += square
        slope += dot(pull[i], block[i]) - half2 * np.sqrt(square)
        curvature += dot(own[i], block[i])
    slope -= half1 * np.sqrt(squares)
    factor = slope / curvature if slope > 0 and curvature > 0 else 0.0
    for i in range(len(block)):
        for task in range(block.shape[1]):
            block[i, task] *= factor
            own[i, task] *= factor
    return factor * np.sqrt(squares)


@kernel
def _improve_rows(
    gram: np.ndarray,
    start: int,
    block: np.ndarray,
    pull: np.ndarray,
    own: np.ndarray,
    ridge: float,
    half2: float,
) -> None:
    """Minimise row by row, with the group's norm majorised by a ridge at its present size."""
    step = np.empty(block.shape[1])
    for i in range(len(block)):
        square = gram[start + i, start + i]
        for task in range(len(step)):
            step[task] = pull[i, task] - own[i, task] + square * block[i, task]
        _shrink(step, half2, 1 / (square + ridge), step)
        for task in range(len(step)):
            step[task], block[i, task] = step[task] - block[i, task], step[task]
        _spread(1.0, gram[start + i, start + i + 1 : start + len(block)], step, own[i + 1 :])


@kernel
def _own_product(gram: np.ndarray, start: int, block: np.ndarray, own: np.ndarray) -> None:
    own[:] = 0.0
    for j in range(len(block)):
        _spread(1.0, gram[start + j, start : start + len(block)], block[j], own)


@kernel
def _spread(sign: float, factors: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    """Add a multiple of `vector`, which is often zero, to each row of `out`."""
    if dot(vector, vector) > 0:
        for i in range(len(factors)):
            factor = sign * factors[i]
            for task in range(len(vector)):
                out[i, task] += factor * vector[task]


@kernel
def _shrink(vector: np.ndarray, threshold: float, scale: float, out: np.ndarray) -> None:
    """Shorten a vector by `threshold`, to zero at most, and then scale it."""
    norm = np.sqrt(dot(vector, vector))
    factor = scale * (1 - threshold / norm) if norm > threshold else 0.0
    for i in range(len(vector)):
        out[i] = factor * vector[i]
