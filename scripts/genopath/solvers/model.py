"""One fit restricted to a working set of blocks, solved exactly by proximal Newton steps.

A block is one group's coefficients on one row of η, numbered group × rows + row.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers import gram as grams
from genopath.solvers import losses, quadratic
from genopath.solvers.arrays import copy
from genopath.solvers.features import ScaledFeatures, members_of
from genopath.solvers.gram import Gram
from genopath.solvers.losses import Loss

TOLERANCE = 1e-9  # on the optimality conditions, as a share of alpha
MAX_STEPS = 200


class Task(NamedTuple):
    """One output on one subset of samples."""

    loss: int
    rows: np.ndarray
    y: np.ndarray
    basis: np.ndarray  # orthonormal rows that span the intercept and the covariates


class WorkingSet(NamedTuple):
    """The working set's columns, with the covariates projected out, and their coefficients."""

    blocks: np.ndarray  # -1 for an unpenalised term
    starts: np.ndarray
    columns: np.ndarray  # with rows to spare
    classes: np.ndarray  # each column's row of η
    beta: np.ndarray
    gram: Gram  # under squared loss only


@kernel
def unpenalised(task: Task, classes: int) -> WorkingSet:
    """Under squared loss the covariates' part of η never changes, so it needs no columns."""
    size = 0 if task.loss == Loss.SQUARED else len(task.basis) * classes
    columns, rows = np.empty((size, len(task.y))), np.empty(size, np.int64)
    for a in range(size):
        rows[a] = a % classes
        for i in range(len(task.y)):
            columns[a, i] = task.basis[a // classes, i] * np.sqrt(len(task.y))
    blocks, gram = np.full(size, -1), grams.empty(len(task.y), len(task.basis))
    return WorkingSet(blocks, np.arange(size + 1), columns, rows, np.zeros(size), gram)


@kernel
def project_out(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Returns how much of each row of `basis` was taken from each vector."""
    taken = np.empty((len(vectors), len(basis)))
    for a in range(len(vectors)):
        for b in range(len(basis)):
            along = 0.0
            for i in range(vectors.shape[1]):
                along += vectors[a, i] * basis[b, i]
            for i in range(vectors.shape[1]):
                vectors[a, i] -= along * basis[b, i]
            taken[a, b] = along
    return taken


@kernel
def extend(
    model: WorkingSet, design: ScaledFeatures, task: Task, blocks: np.ndarray, classes: int
) -> WorkingSet:
    """`model` with `blocks` added at zero."""
    features, factors, ends = members_of(design, blocks // classes)
    old, total = len(model.beta), len(model.beta) + len(features)
    columns = model.columns
    if total > len(columns):
        columns = np.empty((3 * total, len(task.y)))  # Unused pages cost nothing.
        copy(model.columns[:old].ravel(), columns.ravel())
    are_bytes = design.values.itemsize == 1
    middle = np.float32(grams.MIDDLE if are_bytes else 0)
    by_codes = task.loss == Loss.SQUARED and are_bytes and len(task.y) <= grams.EXACT
    codes = np.empty((len(features) if by_codes else 1, len(task.y)), np.float32)
    for a in range(len(features)):
        row, column, factor = design.values[features[a]], columns[old + a], factors[a]
        code = codes[a if by_codes else 0]
        for i in range(len(column)):
            code[i] = np.float32(row[np.uint64(task.rows[i])]) - middle
        for i in range(len(column)):
            column[i] = code[i] * factor
    along = project_out(columns[old:total], task.basis)

    starts = np.concatenate((model.starts, old + ends))
    rows = np.concatenate((model.classes, np.empty(len(features), np.int64)))
    for b, block in enumerate(blocks):
        rows[starts[len(model.blocks) + b] : starts[len(model.blocks) + b + 1]] = block % classes
    beta, gram = np.zeros(total), model.gram
    copy(model.beta, beta)
    if by_codes:
        gram = grams.of_codes(gram, codes, factors, along)
    elif task.loss == Loss.SQUARED:
        gram = grams.of_columns(gram, columns[:total])
    return WorkingSet(np.concatenate((model.blocks, blocks)), starts, columns, rows, beta, gram)


@kernel
def solve(model: WorkingSet, task: Task, alpha: float, eta: np.ndarray, tolerance: float) -> tuple:
    """Move `model.beta` and `eta` to within `tolerance` of the optimum.

    Returns the residuals, each block's ‖gradient‖/(alpha √size), and the violation of the
    optimality conditions as a share of alpha.
    """
    beta, starts = model.beta, model.starts
    penalties = np.empty(len(model.blocks))
    for b, block in enumerate(model.blocks):
        penalties[b] = alpha * np.sqrt(starts[b + 1] - starts[b]) * (block >= 0)
    for _ in range(MAX_STEPS):
        residual = losses.residuals(task.loss, task.y, eta)
        gradient = _gradient(model, residual)
        violation = quadratic.violation(gradient, beta, starts, penalties)
        if violation <= tolerance * alpha:
            break
        hessian, accuracy = model.gram.products, tolerance * alpha / 2
        if task.loss != Loss.SQUARED:
            columns = model.columns[: len(beta)]
            hessian = losses.hessian(task.loss, task.y, residual, columns, model.classes)
            accuracy = max(accuracy, violation * min(violation, 0.01))
        target = beta.copy()
        quadratic.minimise(hessian, gradient, target, starts, penalties, accuracy)
        _step(model, task, penalties, target, eta)

    pressure = np.zeros(len(penalties))
    for b in range(len(penalties)):
        if penalties[b] > 0:
            pressure[b] = quadratic.length(gradient, starts[b], starts[b + 1]) / penalties[b]
    project_out(residual, task.basis)
    return residual, pressure, violation / alpha


@kernel
def _gradient(model: WorkingSet, residual: np.ndarray) -> np.ndarray:
    columns, gradient = model.columns, np.empty(len(model.beta))
    for a, k in enumerate(model.classes):
        total = 0.0
        for i in range(columns.shape[1]):
            total += columns[a, i] * residual[k, i]
        gradient[a] = -total / columns.shape[1]
    return gradient


@kernel
def _step(
    model: WorkingSet, task: Task, penalties: np.ndarray, target: np.ndarray, eta: np.ndarray
) -> None:
    """Go towards `target`, halving the step until the objective does not rise."""
    beta, columns, trial = model.beta, model.columns, np.empty_like(eta)
    before = losses.mean_loss(task.loss, task.y, eta)
    before += quadratic.penalty(beta, model.starts, penalties)
    for _ in range(40):
        copy(eta.ravel(), trial.ravel())
        for a, k in enumerate(model.classes):
            change = target[a] - beta[a]
            for i in range(len(task.y) if change != 0 else 0):
                trial[k, i] += change * columns[a, i]
        after = losses.mean_loss(task.loss, task.y, trial)
        after += quadratic.penalty(target, model.starts, penalties)
        if after <= before + quadratic.NOISE * (1 + before):
            copy(trial.ravel(), eta.ravel())
            copy(target, beta)
            return
        for a in range(len(beta)):
            target[a] = (target[a] + beta[a]) / 2
