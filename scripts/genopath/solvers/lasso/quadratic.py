"""Minimise a small convex quadratic plus a group penalty:

    min over β   gᵀ(β − β₀) + (β − β₀)ᵀH(β − β₀)/2 + Σ_b penalty_b ‖β_b‖

Block b is `starts[b]:starts[b + 1]`. Coordinate descent finds which blocks are zero, and Newton
steps on the others finish the job where columns are too alike for it.
"""

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import add_multiple, aligned_zeros, copy, dot, round_up
from genopath.solvers.lasso import cholesky
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.lanes import load, store

MAX_SWEEPS = 20_000
OVERSHOOT = 1.3  # any factor under 2 converges, and this one about halves the sweeps
SETTLED = 0.5  # the share of the tolerance within which a coefficient is left alone
NOISE = 1e-14  # a change in an objective that rounding can explain


@kernel
def minimise(
    hessian: np.ndarray,
    gradient: np.ndarray,
    beta: np.ndarray,
    starts: np.ndarray,
    penalties: np.ndarray,
    tolerance: float,
) -> None:
    """Move `beta`, and `gradient` with it, until `violation` is within `tolerance`.

    `hessian` may have further rows and columns, and has a multiple of LANES of those.
    """
    padded, result = aligned_zeros(1, round_up(len(beta), LANES))[0], gradient
    gradient, vectors, stride = padded[: len(beta)], len(padded) // LANES, hessian.shape[1] // LANES
    copy(result, gradient)
    steps = np.empty(len(penalties))
    for block in range(len(penalties)):
        total = 1e-30  # the Frobenius norm bounds the block's largest eigenvalue
        for a in range(starts[block], starts[block + 1]):
            for b in range(starts[block], starts[block + 1]):
                total += hessian[a, b] ** 2
        steps[block] = OVERSHOOT / np.sqrt(total)
    cost = len(beta) * (3 + len(beta) / 16)  # of a Newton step, in updates of the gradient
    proposal, largest, spent, tries = np.empty_like(beta), np.inf, 0, 0
    for _ in range(MAX_SWEEPS):
        before, largest, crossed, updates = largest, 0.0, False, 1 + len(beta) // 32
        for block in range(len(penalties)):
            first, last = np.uint64(starts[block]), np.uint64(starts[block + 1])
            step, cut = steps[block], steps[block] * penalties[block]
            if last - first == 1:  # the same, without waiting for a root and a quotient
                free = beta[first] - step * gradient[first]
                proposal[first] = free - min(max(free, -cut), cut)
                settled = abs(proposal[first] - beta[first]) < SETTLED * step * tolerance
                if settled and proposal[first] * beta[first] > 0:
                    continue
            else:
                for a in range(first, last):
                    proposal[a] = beta[a] - step * gradient[a]
                shrink = max(
                    1 - cut / (length(proposal, starts[block], starts[block + 1]) + 1e-300), 0.0
                )
                for a in range(first, last):
                    proposal[a] *= shrink
            for a in range(first, last):
                change = proposal[a] - beta[a]
                if change != 0:
                    crossed, updates = crossed or beta[a] * proposal[a] <= 0, updates + 1
                    beta[a], largest = proposal[a], max(largest, abs(change) / (2 * step))
                    for v in range(vectors):
                        row = load(hessian, np.int64(a) * stride + v)
                        store(padded, v, load(padded, v) + row * change)
        if largest <= tolerance and violation(gradient, beta, starts, penalties) <= tolerance:
            break
        spent += updates
        # A Newton step pays if, at this rate, as much work in sweeps would not finish.
        pays = largest * min(largest / before, 1.0) ** (cost / updates) > tolerance and not crossed
        if spent > cost * (0.1 + tries if pays else 4):
            while _newton_step(hessian, gradient, beta, starts, penalties):
                pass
            spent, tries = 0, tries + 1
    copy(gradient, result)


@inner_kernel
def length(vector: np.ndarray, first: int, last: int) -> float:
    total = 0.0
    for a in range(np.uint64(first), np.uint64(last)):
        total += vector[a] ** 2
    return np.sqrt(total)


@inner_kernel
def penalty(beta: np.ndarray, starts: np.ndarray, penalties: np.ndarray) -> float:
    total = 0.0
    for block in range(len(penalties)):
        total += penalties[block] * length(beta, starts[block], starts[block + 1])
    return total


@inner_kernel
def violation(
    gradient: np.ndarray, beta: np.ndarray, starts: np.ndarray, penalties: np.ndarray
) -> float:
    """How far the worst block's subdifferential is from holding zero, per √size."""
    worst = 0.0
    for block in range(len(penalties)):
        first, last = starts[block], starts[block + 1]
        if last - first == 1:  # the same, without waiting for roots and a quotient
            size = abs(beta[first])
            distance = abs(gradient[first] + penalties[block] * np.sign(beta[first]))
        else:
            size, total = length(beta, first, last), 0.0
            pull = penalties[block] / size if size > 0 else 0.0
            for a in range(first, last):
                total += (gradient[a] + pull * beta[a]) ** 2
            distance = np.sqrt(total)
        distance -= 0.0 if size > 0 else penalties[block]
        if not distance <= worst:  # also true of NaN
            worst = max(distance / np.sqrt(last - first), worst) if distance == distance else np.inf
    return worst


@kernel
def _newton_step(
    hessian: np.ndarray,
    gradient: np.ndarray,
    beta: np.ndarray,
    starts: np.ndarray,
    penalties: np.ndarray,
) -> bool:
    """Step on the blocks that are not zero. True if it stopped early to make one of them zero."""
    direction = _newton_direction(hessian, gradient, beta, starts, penalties)
    step, emptied = 1.0, -1
    for block in range(len(penalties)):
        first, last = starts[block], starts[block + 1]
        along = 0.0
        for a in range(first, last):
            along += beta[a] * direction[a]
        if penalties[block] > 0 and length(beta, first, last) ** 2 < -along * step:
            step, emptied = -(length(beta, first, last) ** 2) / along, block

    before = penalty(beta, starts, penalties)
    change, trial = np.empty_like(beta), np.empty_like(beta)
    for _ in range(20):
        bend = np.zeros_like(beta)
        for a in range(len(beta)):
            vanishes = emptied >= 0 and starts[emptied] <= a < starts[emptied + 1]
            change[a] = -beta[a] if vanishes else step * direction[a]
            trial[a] = beta[a] + change[a]
            if change[a] != 0:
                add_multiple(bend, change[a], hessian[a])
        gain = dot(gradient, change) + dot(bend, change) / 2
        if gain + penalty(trial, starts, penalties) < before + NOISE:
            for a in range(len(beta)):
                beta[a] = trial[a]
                gradient[a] += bend[a]
            return emptied >= 0
        step, emptied = step / 2, -1
    return False


@kernel
def _newton_direction(
    hessian: np.ndarray,
    gradient: np.ndarray,
    beta: np.ndarray,
    starts: np.ndarray,
    penalties: np.ndarray,
) -> np.ndarray:
    free, owner = np.empty(len(beta), np.int64), np.empty(len(beta), np.int64)
    sizes, count = np.empty(len(penalties)), 0
    for block in range(len(penalties)):
        sizes[block] = length(beta, starts[block], starts[block + 1])
        if sizes[block] > 0:
            for a in range(starts[block], starts[block + 1]):
                free[count], owner[count] = a, block
                count += 1
    system, descent = aligned_zeros(count + 1, round_up(count + 1, LANES)), np.empty(count)
    for i in range(count):
        a, block = free[i], owner[i]
        pull = penalties[block] / sizes[block]
        descent[i] = -gradient[a] - pull * beta[a]
        for j in range(np.uint64(i), np.uint64(count)):
            system[i, j] = hessian[np.uint64(a), np.uint64(free[j])]
        for b in range(a, starts[block + 1] if starts[block + 1] - starts[block] > 1 else a):
            system[i, i + b - a] += pull * ((a == b) - beta[a] * beta[b] / sizes[block] ** 2)
    cholesky.solve(system, descent)
    direction = np.zeros_like(beta)
    for i in range(count):
        direction[free[i]] = descent[i]
    return direction
