"""The Hessian of the loss in a working set's coefficients, extended as the set grows.

Under squared loss the covariates are projected out of it, and products of bytes are exact integers.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lasso.arrays import aligned_bytes, aligned_zeros, copy, extended, round_up
from genopath.solvers.lasso.columns import Columns, Task, write_weighted
from genopath.solvers.lasso.instructions import LANES, ROWS, STRETCH
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.products import TILE, add_cross_products

SLICE = 544  # samples held in double precision at a time; a power of two would crowd the cache

Triple = tuple[float, float, float]


class Hessian(NamedTuple):
    """For the first `len(matrix)` columns."""

    matrix: np.ndarray  # with rows that zeros pad to a multiple of LANES
    curvature: np.ndarray  # what `losses.curvature` gave when the matrix was begun
    along: np.ndarray  # under squared loss, each column's products with the basis


@kernel
def empty(task: Task, curvature: np.ndarray) -> Hessian:
    return Hessian(np.empty((0, 0)), curvature, np.empty((0, len(task.basis))))


@kernel
def of_basis(task: Task, weight: float) -> Hessian:
    """For the unpenalised columns of one row of η, if each sample's curvature is `weight`."""
    size = len(task.basis)
    matrix = aligned_zeros(size, round_up(size, LANES))
    for a in range(size):
        matrix[a, a] = weight
    return Hessian(matrix, np.full((1, 1, len(task.y)), np.sqrt(weight)), np.empty((0, size)))


@kernel
def extend(hessian: Hessian, columns: Columns, task: Task) -> Hessian:
    """`hessian` for all of `columns`."""
    known, size, samples = len(hessian.matrix), len(columns.classes), len(task.y)
    matrix, along = aligned_zeros(size, round_up(size, LANES)), hessian.along
    for a in range(known):
        copy(hessian.matrix[a], matrix[a])
    if task.loss == Loss.SQUARED and len(columns.codes):
        _add_exact(columns, known, matrix)
    else:
        _add_weighted(columns, task.basis, hessian.curvature, known, matrix)
    if task.loss == Loss.SQUARED and len(task.basis) > 1:  # The columns are already centred.
        along = _along(hessian, columns, task.basis)
        shared = along @ along[known:].T / samples
        for a in range(size):
            for b in range(max(a, known), size):
                matrix[a, b] -= shared[a, b - known]
    for first in range(known, size, 8):  # The lower triangle, a cache line of the upper at a time.
        for a in range(min(first + 8, size)):
            for b in range(np.uint64(max(a, first)), np.uint64(min(first + 8, size))):
                matrix[b, a] = matrix[a, b]
    return Hessian(matrix, hessian.curvature, along)


@kernel
def _along(hessian: Hessian, columns: Columns, basis: np.ndarray) -> np.ndarray:
    known, size = len(hessian.along), len(columns.classes)
    along = extended(hessian.along, size - known)
    for first in range(known, size, 64):
        some = np.empty((min(64, size - first), basis.shape[1]))
        write_weighted(columns, basis, hessian.curvature[0], first, 0, some)
        np.dot(some, basis.T, along[first : first + len(some)])
    return along


@kernel
def _add_exact(columns: Columns, known: int, out: np.ndarray) -> None:
    """Add the mean products of columns of bytes to the upper triangle, from column `known` on."""
    (size, samples), means, factors = columns.codes.shape, columns.means, columns.factors
    for start in range(0, samples, TILE):
        count = min(samples - start, TILE)
        tile = np.zeros((round_up(size, ROWS), round_up(count, STRETCH)), np.uint8)
        for a in range(size):
            copy(columns.codes[a, start : start + count], tile[a])
        add_cross_products(tile, size, known, out)
    for a in range(size):
        total, factor = np.rint(means[a] * samples), factors[a] / samples
        for b in range(np.uint64(max(a, known)), np.uint64(size)):
            out[a, b] = (out[a, b] - total * (means[b] - 128)) * factor * factors[b]


@kernel
def _add_weighted(
    columns: Columns, basis: np.ndarray, curvature: np.ndarray, known: int, out: np.ndarray
) -> None:
    """The same for any columns, with each sample weighted by its Hessian in η."""
    size, samples, classes = len(out), basis.shape[1], columns.classes
    space = aligned_bytes(8 * size * SLICE).view(np.float64)
    for side, weights in enumerate(curvature):
        for start in range(0, samples, SLICE):
            count = min(samples - start, SLICE)
            some = space[: size * count].reshape(size, count)
            write_weighted(columns, basis, weights, 0, start, some)
            _add_products(some, known, (-1 if side else 1) / samples, out)
        for a in range(size if side == 0 and len(weights) > 1 else 0):
            for b in range(known, size):
                out[a, b] *= classes[a] == classes[b]


@kernel
def _add_products(rows: np.ndarray, known: int, factor: float, out: np.ndarray) -> None:
    """Add `factor` × `rows[a]` · `rows[b]` to `out[a, b]`, for b ≥ `known` and a ≤ b.

    Four by three, so that each value read serves several sums. BLAS would do both triangles.
    """
    size, last = len(rows), np.uint64(len(rows) - 1)
    for b in range(known, size, 4):
        b0, b1 = np.uint64(b), min(np.uint64(b + 1), last)
        b2, b3 = min(np.uint64(b + 2), last), min(np.uint64(b + 3), last)
        for a in range(0, min(b + 4, size), 3):
            a0, a1, a2 = np.uint64(a), min(np.uint64(a + 1), last), min(np.uint64(a + 2), last)
            s0 = s1 = s2 = s3 = (0.0, 0.0, 0.0)
            for i in range(rows.shape[1]):
                values = rows[a0, i], rows[a1, i], rows[a2, i]
                s0, s1 = _plus(s0, rows[b0, i], values), _plus(s1, rows[b1, i], values)
                s2, s3 = _plus(s2, rows[b2, i], values), _plus(s3, rows[b3, i], values)
            for j, sums in enumerate((s0, s1, s2, s3)):
                for k in range(3):
                    if a + k <= b + j < size:
                        out[a + k, b + j] += factor * sums[k]


@kernel
def _plus(sums: Triple, factor: float, values: Triple) -> Triple:
    return sums[0] + factor * values[0], sums[1] + factor * values[1], sums[2] + factor * values[2]
