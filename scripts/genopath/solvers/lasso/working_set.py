"""One fit restricted to a working set of blocks, solved exactly by proximal Newton steps.

A block is one group's coefficients on one row of η, numbered group × rows + row.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import add_multiple, copy, extended, total
from genopath.solvers.lasso import columns, hessian, losses, quadratic
from genopath.solvers.lasso.columns import Columns, Task
from genopath.solvers.lasso.features import ScaledFeatures, members_of
from genopath.solvers.lasso.hessian import Hessian
from genopath.solvers.lasso.losses import Loss

TOLERANCE = 1e-9  # on the optimality conditions, as a share of alpha
MAX_STEPS = 200
# A Hessian costs many steps. It is kept while each step leaves at most this share of the violation.
PROGRESS = 0.1
# A step that moves no η further than this hardly changes the curvature, and needs no line search.
SHORT = 0.1


class WorkingSet(NamedTuple):
    """Block b has the columns, and the coefficients, `starts[b]:starts[b + 1]`."""

    blocks: np.ndarray  # -1 for an unpenalised column
    starts: np.ndarray
    columns: Columns
    beta: np.ndarray
    gradient: np.ndarray  # of the columns that there were at the last `solve`
    hessian: Hessian


@kernel
def unpenalised(task: Task, classes: int, known: Hessian) -> WorkingSet:
    """Under squared loss the covariates are projected out, so they need no columns.

    `known` may be the Hessian of these columns in a similar fit. It serves while steps progress.
    """
    terms = 0 if task.loss == Loss.SQUARED else len(task.basis)
    size, own = terms * classes, columns.unpenalised(terms, classes, len(task.y))
    blocks, starts = np.full(size, -1), np.arange(size + 1)
    return WorkingSet(blocks, starts, own, np.zeros(size), np.empty(0), known)


@kernel
def extend(
    model: WorkingSet, design: ScaledFeatures, task: Task, blocks: np.ndarray, classes: int
) -> WorkingSet:
    """`model` with `blocks` added at zero."""
    features, _, ends = members_of(design, blocks // classes)
    own = columns.extend(model.columns, design, task.picks, features)
    every, starts = extended(model.blocks, len(blocks)), extended(model.starts, len(blocks))
    for b, block in enumerate(blocks, len(model.blocks)):
        every[b], starts[b + 1] = block, len(model.beta) + ends[b - len(model.blocks)]
        own.classes[starts[b] : starts[b + 1]] = block % classes
    beta = np.zeros(starts[-1])
    copy(model.beta, beta)
    return WorkingSet(every, starts, own, beta, model.gradient, model.hessian)


@kernel
def solve(model: WorkingSet, task: Task, alpha: float, eta: np.ndarray, tolerance: float) -> tuple:
    """Move `model.beta` and `eta` to within `tolerance` of the optimum.

    Returns the model, the centred residuals, each block's ‖gradient‖/(alpha √size), and the
    violation of the optimality conditions as a share of alpha.
    """
    blocks, starts, own, beta, gradient, known = model
    penalties = np.empty(len(blocks))
    for b, block in enumerate(blocks):
        penalties[b] = alpha * np.sqrt(starts[b + 1] - starts[b]) * (block >= 0)
    is_quadratic, goal, previous = task.loss == Loss.SQUARED, tolerance * alpha, np.inf
    residual = losses.residuals(task.loss, task.y, eta)
    # `minimise` keeps a quadratic's gradient up to date. A certificate needs the data's.
    measures = not is_quadratic or tolerance <= TOLERANCE
    gradient = columns.gradient(own, task.basis, residual, gradient)
    if is_quadratic and measures and quadratic.violation(gradient, beta, starts, penalties) <= goal:
        gradient = columns.gradient(own, task.basis, residual, gradient[:0])
    for _ in range(MAX_STEPS):
        violation = quadratic.violation(gradient, beta, starts, penalties)
        if violation <= goal:
            break
        if not known.size or not is_quadratic and violation > PROGRESS * previous:
            known = hessian.empty(task, losses.curvature(task.loss, task.y, residual))
        if known.size < len(beta):
            known = hessian.extend(known, own, task)
        accuracy = goal / 2 if is_quadratic else max(goal / 2, violation * 0.003)
        target, previous = beta.copy(), violation
        quadratic.minimise(known.matrix, gradient, target, starts, penalties, accuracy)
        change = columns.combine(own, task.basis, target - beta, len(eta))
        if len(known.along):
            add_multiple(change[0], -1.0, ((target - beta) @ known.along) @ task.basis)
        step = 1.0 if is_quadratic else _step_length(model, task, penalties, target, change, eta)
        add_multiple(eta.ravel(), step, change.ravel())
        copy(target, beta)
        residual = losses.residuals(task.loss, task.y, eta)
        if measures:
            gradient = columns.gradient(own, task.basis, residual, gradient[:0])

    pressure = np.zeros(len(penalties))
    for b in range(len(penalties)):
        if penalties[b] > 0:
            pressure[b] = quadratic.length(gradient, starts[b], starts[b + 1]) / penalties[b]
    for row in residual:
        mean = total(row) / len(row)
        for i in range(len(row)):
            row[i] -= mean
    model = WorkingSet(blocks, starts, own, beta, gradient, known)
    return model, residual, pressure, violation / alpha


@kernel
def _step_length(
    model: WorkingSet,
    task: Task,
    penalties: np.ndarray,
    target: np.ndarray,
    change: np.ndarray,
    eta: np.ndarray,
) -> float:
    """Halve the step to `target`, which adds `change` to η, until the objective does not rise.

    Returns the share of the step that is left, and moves `target` there.
    """
    step, before = 1.0, np.nan
    while _is_long(change.ravel(), step):
        if step == 1:
            before = losses.mean_loss(task.loss, task.y, eta)
            before += quadratic.penalty(model.beta, model.starts, penalties)
        trial = eta.copy()
        add_multiple(trial.ravel(), step, change.ravel())
        after = losses.mean_loss(task.loss, task.y, trial)
        after += quadratic.penalty(target, model.starts, penalties)
        if after <= before + (1 + before) * len(task.y) * 2.0**-52:  # the sum's rounding error
            break
        step /= 2
        for a in range(len(target)):
            target[a] = (target[a] + model.beta[a]) / 2
    return step


@inner_kernel
def _is_long(change: np.ndarray, step: float) -> bool:
    """Whether `step` × `change` moves any η further than SHORT, though not infinitely far."""
    count = 0
    for i in range(len(change)):
        count += (abs(change[i]) * step > SHORT) & (abs(change[i]) < np.inf)
    return count > 0
