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
from genopath.solvers import model as models
from genopath.solvers.arrays import copy
from genopath.solvers.losses import Loss
from genopath.solvers.model import Task
from genopath.solvers.refine import FitState


class Subsets(NamedTuple):
    """Sets of samples, each with the covariates' basis that is orthonormal on it."""

    sizes: np.ndarray
    rows: np.ndarray
    ranks: np.ndarray
    bases: np.ndarray  # over all samples, so that fits can predict the others

    @classmethod
    def of(cls, subsets: Sequence[np.ndarray], covariates: np.ndarray) -> "Subsets":
        """`covariates` has a row per variable and no intercept. Each subset must ascend."""
        terms = np.vstack([np.ones(covariates.shape[1]), covariates])
        sizes = np.array([len(rows) for rows in subsets])
        padded, ranks = np.zeros((len(sizes), sizes.max()), np.int64), np.zeros_like(sizes)
        bases = np.zeros((len(sizes), *terms.shape))
        for s, rows in enumerate(subsets):
            axes, lengths, _ = np.linalg.svd(terms[:, rows], full_matrices=False)
            rank = ranks[s] = np.count_nonzero(lengths > 1e-8 * lengths[0])
            padded[s, : len(rows)] = rows
            bases[s, :rank] = (axes[:, :rank] / lengths[:rank]).T @ terms
        return cls(sizes, padded, ranks, bases)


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
    rows, subset, output = rows_of(problems, f), problems.subset_of[f], problems.output_of[f]
    outputs, bases = problems.outputs, problems.subsets.bases
    y, basis = np.empty(len(rows)), np.empty((problems.subsets.ranks[subset], len(rows)))
    for i, row in enumerate(rows):
        y[i] = outputs[output, row]
    for b in range(len(basis)):
        for i, row in enumerate(rows):
            basis[b, i] = bases[subset, b, row]
    return Task(problems.loss, rows, y, basis)


@kernel
def start(problems: Problems) -> List:
    fits = List()
    for f in range(len(problems.output_of)):
        task = task_of(problems, f)
        eta = np.zeros((problems.classes, len(task.y)))
        if task.loss == Loss.SQUARED:
            copy((task.basis @ task.y) @ task.basis, eta[0])
        residual = models.solve(
            models.unpenalised(task, problems.classes), task, 1.0, eta, models.TOLERANCE
        )[0]
        fits.append(FitState(np.inf, np.empty(0, np.int64), np.empty(0), eta, residual, 0.0))
    return fits


def fit_covariates(loss: Loss, classes: int, y: np.ndarray, covariates: np.ndarray) -> FitState:
    """The unpenalised fit of `y` on an intercept and `covariates`."""
    subsets, first = Subsets.of([np.arange(len(y))], covariates), np.zeros(1, np.int64)
    return _first(start(Problems(int(loss), classes, np.array([y], float), subsets, first, first)))


@kernel
def _first(fits: List) -> FitState:
    """Indexing a typed list from Python would compile on every run."""
    return fits[0]
