"""What is fitted: outputs on subsets of samples.

For an output y on a subset of n samples, with covariates C and standardised features X:

    min over γ, β   (1/n) Σᵢ loss(yᵢ, Cᵢγ + Σ_g X_{ig} β_g) + alpha Σ_g √|g| ‖β_g‖

Groups of one give the lasso. Groups that overlap each have their own copy of a shared feature.
Under multinomial loss every class has its own γ and β, penalised apart.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.typed import List

from genopath.jit import kernel
from genopath.solvers.arrays import copy, total
from genopath.solvers.lasso import hessian, working_set
from genopath.solvers.lasso.columns import Task
from genopath.solvers.lasso.gather import picks_of
from genopath.solvers.lasso.losses import Loss, mean_loss
from genopath.solvers.lasso.refine import FitState

ROUGH_START = 0.06  # what a rough fit may leave of a gradient, in its standard errors


class Subsets(NamedTuple):
    """Sets of samples. Set s is `rows[s, :sizes[s]]`."""

    sizes: np.ndarray
    rows: np.ndarray
    terms: np.ndarray  # the intercept and the covariates, by all samples
    ranks: np.ndarray  # of the terms, within each set
    rotations: np.ndarray  # see `basis`

    @classmethod
    def of(cls, subsets: Sequence[np.ndarray], covariates: np.ndarray) -> "Subsets":
        """`covariates` has a row per variable and no intercept. Each subset must ascend."""
        terms = np.ascontiguousarray(np.vstack([np.ones(covariates.shape[1]), covariates]))
        sizes = np.array([len(rows) for rows in subsets])
        padded, ranks = np.zeros((len(sizes), sizes.max()), np.int64), np.zeros_like(sizes)
        rotations = np.zeros((len(sizes), len(terms), len(terms)))
        for s, rows in enumerate(subsets):
            triangle = np.linalg.qr(terms.take(rows, axis=1).T, mode="r")
            _, lengths, axes = np.linalg.svd(triangle)
            rank = ranks[s] = np.count_nonzero(lengths > 1e-8 * lengths[0])
            padded[s, : len(rows)] = rows
            rotations[s, :rank] = axes[:rank] / lengths[:rank, None]
        return cls(sizes, padded, terms, ranks, rotations)

    def basis(self, subset: int) -> np.ndarray:
        """Rows over all samples that span the terms, and are orthonormal within the subset."""
        return self.rotations[subset, : self.ranks[subset]] @ self.terms


class Problems(NamedTuple):
    """Fit f regresses `outputs[output_of[f]]` among the samples of subset `subset_of[f]`."""

    loss: int
    classes: int  # rows of η: one, unless the loss is multinomial
    outputs: np.ndarray
    subsets: Subsets
    output_of: np.ndarray
    subset_of: np.ndarray


@kernel
def rows_of(problems: Problems, f: int) -> np.ndarray:
    subset = problems.subset_of[f]
    return problems.subsets.rows[subset, : problems.subsets.sizes[subset]]


@kernel
def task_of(problems: Problems, f: int) -> Task:
    subsets, subset, rows = problems.subsets, problems.subset_of[f], rows_of(problems, f)
    terms = np.empty((len(subsets.terms), len(rows)))
    for b in range(len(terms)):
        for i, row in enumerate(rows):
            terms[b, i] = subsets.terms[b, np.uint64(row)]
    basis = subsets.rotations[subset, : subsets.ranks[subset]] @ terms
    picks = picks_of(rows, subsets.terms.shape[1])
    return Task(problems.loss, subset, picks, basis, _output_of(problems, f))


@kernel
def next_task(problems: Problems, f: int, last: Task) -> Task:
    """`task_of`, reusing what the `last` one holds if both have the same subset."""
    if problems.subset_of[f] != last.subset:
        return task_of(problems, f)
    return Task(last.loss, last.subset, last.picks, last.basis, _output_of(problems, f))


@kernel
def _output_of(problems: Problems, f: int) -> np.ndarray:
    output, rows = problems.outputs[problems.output_of[f]], rows_of(problems, f)
    y = np.empty(len(rows))
    for i in range(len(rows)):
        y[i] = output[np.uint64(rows[i])]
    return y


@kernel
def start(problems: Problems, rough: bool) -> List:
    """Every fit on the intercept and the covariates alone.

    A `rough` one is only good enough to screen with, and can depend on the fit before it.
    """
    fits = List()
    if not len(problems.output_of):
        return fits
    task = task_of(problems, 0)
    known, last = hessian.empty(task, np.empty((0, 0, 0))), np.empty((0, 0))
    for f in range(len(problems.output_of)):
        follows = rough and f > 0 and task.subset == problems.subset_of[f]
        task = next_task(problems, f, task)
        eta, samples = np.zeros((problems.classes, len(task.y))), len(task.y)
        share = (total(task.y) + 0.5) / (samples + 1)
        if task.loss == Loss.SQUARED:
            copy((task.basis @ task.y) @ task.basis, eta[0])
        elif task.loss == Loss.MULTINOMIAL:
            known = hessian.empty(task, known.curvature)
        elif follows and mean_loss(task.loss, task.y, last) < _entropy(share):
            eta = last.copy()  # Null copies of an output have about the same fit.
        else:
            eta[0] = np.log(share / (1 - share))
            known = hessian.of_basis(task, share * (1 - share))
        tolerance = working_set.TOLERANCE
        if rough and task.loss != Loss.SQUARED:
            variance = share * (1 - share) if task.loss == Loss.LOGISTIC else 0.01
            tolerance = ROUGH_START * np.sqrt(variance / samples)
        model = working_set.unpenalised(task, problems.classes, known)
        model, residual = working_set.solve(model, task, 1.0, eta, tolerance)[:2]
        known, last = model.hessian, eta
        fits.append(FitState(np.inf, np.empty(0, np.int64), np.empty(0), eta, residual, 0.0))
    return fits


@kernel
def _entropy(share: float) -> float:
    """The logistic loss of the intercept alone."""
    return -share * np.log(share) - (1 - share) * np.log(1 - share)


def fit_covariates(loss: Loss, classes: int, y: np.ndarray, covariates: np.ndarray) -> FitState:
    """The unpenalised fit of `y` on an intercept and `covariates`."""
    subsets, first = Subsets.of([np.arange(len(y))], covariates), np.zeros(1, np.int64)
    problems = Problems(int(loss), classes, np.array([y], float), subsets, first, first)
    return _first(start(problems, False))


@kernel
def _first(fits: List) -> FitState:
    """Indexing a typed list from Python would compile on every run."""
    return fits[0]
