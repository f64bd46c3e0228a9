"""Support vector regression for many tasks, on one kernel matrix or on explicit features.

On a kernel matrix, each task solves the dual of ε-insensitive regression with an intercept,

    min_β  ½ βᵀKβ − yᵀβ + ε‖β‖₁   subject to   Σβ = 0 and |βᵢ| ≤ C,

by sequential minimal optimisation, with LIBSVM's second-order choice of pairs and its stopping
rule. The prediction is Kβ + b. Samples whose target is NaN keep β = 0.

On features, it solves the primal, ½‖w‖² + C Σ max(|yᵢ − xᵢᵀw − b| − ε, 0), by the alternating
direction method of multipliers (ADMM), in time linear in the samples.
"""

from dataclasses import dataclass

import numpy as np

from genopath.jit import kernel

TOLERANCE = 1e-3  # on the worst violation of optimality, in the targets' units
MAX_STEPS_PER_SAMPLE = 100_000
PRIMAL_TOLERANCE = 1e-3  # on the root mean square by which a step moves the fitted values
MAX_PRIMAL_STEPS = 10_000
_BARRED = 1e30  # the slope of a move that a bound forbids
_INDEX_BITS = 2**20 - 1  # the last bits of a score, given up to hold its index
_FLAT = 1e-12  # stands in for curvature where the kernel is not positive definite


@dataclass(frozen=True)
class Machines:
    duals: np.ndarray  # tasks by samples
    intercepts: np.ndarray

    def predict(self, gram: np.ndarray) -> np.ndarray:
        """New samples by tasks, from their kernel with the training samples."""
        return gram @ self.duals.T + self.intercepts


def fit_svr(
    gram: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    epsilon: float,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
) -> Machines:
    """Fit each column of `targets` at its own C, from feasible duals `start` or from zero."""
    observed = np.ascontiguousarray(~np.isnan(targets.T))
    duals = np.zeros(observed.shape) if start is None else start.copy()
    gradients = np.ascontiguousarray(duals @ gram - np.where(observed, targets.T, 0.0))
    diagonal = gram.diagonal().copy()
    intercepts = [
        _optimise(gram, diagonal, dual, gradient, cost * seen, epsilon, tolerance)
        for dual, gradient, cost, seen in zip(duals, gradients, costs, observed, strict=True)
    ]
    return Machines(duals, np.array(intercepts))


def fit_primal_svr(
    features: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    epsilon: float,
    tolerance: float = PRIMAL_TOLERANCE,
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (features by tasks) and intercepts, for targets of about unit variance.

    With ADMM's own penalty set to C, each step is a ridge regression at 1 / C, so all steps and
    tasks share one eigendecomposition. Products are in the precision of `features`.
    """
    dtype, means = features.dtype, features.mean(axis=0, dtype=float)
    x, y = features - means.astype(dtype), np.ascontiguousarray(targets, dtype)
    values, vectors = np.linalg.eigh((x.T @ x).astype(float))
    values = np.maximum(values, 0)[:, None]
    # A task's steps shrink with its share of the samples, so its tolerance does too.
    limits = tolerance * np.maximum((~np.isnan(y)).mean(axis=0), 1 / len(y))
    rotated, levels = np.zeros((len(values), len(costs))), np.zeros(len(costs))
    duals, working, calm = np.zeros_like(y), np.nan_to_num(y), 0
    for _ in range(MAX_PRIMAL_STEPS):
        last, last_levels = rotated, levels
        rotated = vectors.T @ (x.T @ working) / (values + 1 / costs)
        weights, levels = vectors @ rotated, working.mean(axis=0, dtype=float)
        moves = (values * (rotated - last) ** 2).sum(axis=0) / len(y) + (levels - last_levels) ** 2
        calm = calm + 1 if (moves <= limits**2).all() else 0
        if calm == 3:  # ADMM spirals in, so one short step proves little.
            return weights, levels - means @ weights
        working = x @ weights.astype(dtype)
        _reflect(working, levels.astype(dtype), y, duals, dtype.type(epsilon))
    raise ArithmeticError("support vector regression did not converge")


@kernel
def _reflect(
    fitted: np.ndarray, levels: np.ndarray, targets: np.ndarray, duals: np.ndarray, epsilon: float
) -> None:
    """Update the duals, as shares of C, and turn `fitted` into the next step's targets."""
    zero, one = np.float32(0), np.float32(1)
    for i in range(len(fitted)):
        for task in range(len(levels)):
            point = fitted[i, task] + levels[task] - duals[i, task]
            residual = targets[i, task] - point
            dual = min(max(residual - min(max(residual, -epsilon), epsilon), -one), one)
            dual = dual if residual == residual else zero
            duals[i, task], fitted[i, task] = dual, point + dual + dual


@kernel
def _optimise(
    gram: np.ndarray,
    diagonal: np.ndarray,
    dual: np.ndarray,
    gradient: np.ndarray,
    bounds: np.ndarray,
    epsilon: float,
    tolerance: float,
) -> float:
    """Solve one task in place, and return its intercept."""
    n = len(dual)
    # Raising βᵢ costs gradient + up per unit, and lowering it saves gradient + down.
    up, down, scores = np.empty(n), np.empty(n), np.empty(n)
    for k in range(n):
        up[k], down[k] = _slopes(dual[k], bounds[k], epsilon)
    for _ in range(MAX_STEPS_PER_SAMPLE * n):
        for k in range(n):
            scores[k] = -gradient[k] - up[k]
        i = _argmax(scores)
        cheapest = gradient[i] + up[i]
        violations = 0
        for k in range(n):
            gain = max(gradient[k] + down[k] - cheapest, 0.0)
            violations += gain >= tolerance
            scores[k] = gain * gain / max(diagonal[i] + diagonal[k] - 2 * gram[i, k], _FLAT)
        if not violations:
            return _intercept(gradient, up, down)
        j = _argmax(scores)
        curvature = max(diagonal[i] + diagonal[j] - 2 * gram[i, j], _FLAT)
        ceiling = bounds[i] if dual[i] >= 0 else 0.0
        floor = -bounds[j] if dual[j] <= 0 else 0.0
        rise, fall = ceiling - dual[i], dual[j] - floor
        step = min((gradient[j] + down[j] - cheapest) / curvature, rise, fall)
        dual[i] = ceiling if step == rise else dual[i] + step
        dual[j] = floor if step == fall else dual[j] - step
        up[i], down[i] = _slopes(dual[i], bounds[i], epsilon)
        up[j], down[j] = _slopes(dual[j], bounds[j], epsilon)
        for k in range(n):
            gradient[k] += step * (gram[i, k] - gram[j, k])
    raise ArithmeticError("support vector regression did not converge")


@kernel
def _slopes(dual: float, bound: float, epsilon: float) -> tuple[float, float]:
    up = _BARRED if dual >= bound else epsilon if dual >= 0 else -epsilon
    down = -_BARRED if dual <= -bound else epsilon if dual > 0 else -epsilon
    return up, down


@kernel
def _argmax(scores: np.ndarray) -> int:
    """Compares the floats' bits as integers, which vectorises where a float maximum does not."""
    bits = scores.view(np.int64)
    top = np.int64(-1) << 63
    for k in range(len(bits)):
        ordered = bits[k] ^ ((bits[k] >> 63) & 0x7FFF_FFFF_FFFF_FFFF)
        top = max(top, ordered & ~_INDEX_BITS | k)
    return int(top & _INDEX_BITS)


@kernel
def _intercept(gradient: np.ndarray, up: np.ndarray, down: np.ndarray) -> float:
    """The middle of the range that optimality allows, or zero for a task with no samples."""
    lowest, highest = _BARRED, -_BARRED
    for k in range(len(gradient)):
        lowest = min(lowest, gradient[k] + up[k])
        highest = max(highest, gradient[k] + down[k])
    return -(lowest + highest) / 2
