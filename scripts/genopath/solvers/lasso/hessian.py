"""The Hessian of the loss in a working set's coefficients, extended as the set grows.

Under squared loss the covariates are projected out of it, and products of bytes are exact integers.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import add_multiple, aligned_bytes, copy, extended, round_up
from genopath.solvers.lasso.columns import Columns, Task, write_weighted
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.products import add_cross_products

SLICE = 544  # samples held in double precision at a time; a power of two would crowd the cache

Triple = tuple[float, float, float]


class Hessian(NamedTuple):
    """For the first `size` columns. Extending it leaves these entries as they are."""

    size: int
    matrix: np.ndarray  # with room to grow, and a multiple of LANES in each row
    curvature: np.ndarray  # what `losses.curvature` gave when the matrix was begun
    along: np.ndarray  # under squared loss, each column's products with the basis


@kernel
def empty(task: Task, curvature: np.ndarray) -> Hessian:
    return Hessian(0, np.empty((0, 0)), curvature, np.empty((0, len(task.basis))))


@kernel
def of_basis(task: Task, weight: float) -> Hessian:
    """For the unpenalised columns of one row of η, if each sample's curvature is `weight`."""
    size = len(task.basis)
    matrix = _with_room(np.empty((0, 0)), 0, size)
    for a in range(size):
        matrix[a, a] = weight
    return Hessian(size, matrix, np.full((1, 1, len(task.y)), weight), np.empty((0, size)))


@kernel
def extend(hessian: Hessian, columns: Columns, task: Task) -> Hessian:
    """`hessian` for all of `columns`."""
    known, size, samples = hessian.size, len(columns.classes), len(task.y)
    is_squared, along = task.loss == Loss.SQUARED, hessian.along
    is_exact = is_squared and len(columns.codes) > 0
    matrix = _with_room(hessian.matrix, known, size)
    sums = matrix[:size]  # The new part of its upper triangle first holds sums over the samples.
    if is_exact:
        _add_exact(columns, samples, known, sums)
    if not is_exact or len(task.basis) > 1:  # The columns are already centred.
        products = _add_weighted(columns, task.basis, hessian.curvature, not is_exact, known, sums)
        if is_squared:
            along = extended(along, size - known)
            copy(np.ascontiguousarray(products[0].T).ravel(), along[known:].ravel())
            _project_out(along, products[0], known, sums)
        for a in range(columns.free):
            term, k = divmod(a, len(products))
            add_multiple(sums[a, known:size], np.sqrt(samples), products[k, term])
    _mirror(sums, known, 1 / samples)
    return Hessian(size, matrix, hessian.curvature, along)


@kernel
def _with_room(matrix: np.ndarray, known: int, size: int) -> np.ndarray:
    """`matrix` or a larger one, with its first `known` rows and columns, and then zeros."""
    old = matrix
    if len(matrix) < size:
        room = round_up(size + size // 2, LANES) | LANES  # What is never used takes no memory.
        matrix = aligned_bytes(8 * room * room).view(np.float64).reshape(room, room)
        for a in range(known):
            copy(old[a, :known], matrix[a])
    for a in range(size):
        for b in range(np.uint64(known), np.uint64(round_up(size, LANES))):
            matrix[a, b] = 0
    return matrix


@inner_kernel
def _project_out(along: np.ndarray, new: np.ndarray, known: int, sums: np.ndarray) -> None:
    """Subtract `along` times `new`, which is its rows from `known` on, transposed."""
    for a in range(len(sums)):
        skip = max(a - known, 0)
        for term in range(len(new)):
            add_multiple(sums[a, known + skip : len(sums)], -along[a, term], new[term, skip:])


@inner_kernel
def _mirror(matrix: np.ndarray, known: int, factor: float) -> None:
    """Scale the upper triangle from column `known` on, and copy it below in cache lines."""
    for first in range(known, len(matrix), 8):
        last = min(first + 8, len(matrix))
        for a in range(last):
            for b in range(np.uint64(max(a, first)), np.uint64(last)):
                matrix[a, b] = matrix[b, a] = matrix[a, b] * factor


@kernel
def _add_exact(columns: Columns, samples: int, known: int, sums: np.ndarray) -> None:
    """Set the upper triangle of `sums` from column `known` on, for columns of bytes."""
    means, factors = columns.means, columns.factors
    add_cross_products(columns.codes, samples, known, sums)
    for a in range(len(sums)):
        total = np.rint(means[a] * samples)
        for b in range(np.uint64(max(a, known)), np.uint64(len(sums))):
            sums[a, b] = (sums[a, b] - total * (means[b] - 128)) * factors[a] * factors[b]


@kernel
def _add_weighted(
    columns: Columns,
    basis: np.ndarray,
    curvature: np.ndarray,
    with_features: bool,
    known: int,
    sums: np.ndarray,
) -> np.ndarray:
    """Products with the columns from `known` on, each sample weighted by its Hessian in η.

    Returns those of the basis in each row of η. If `with_features`, sets the features' in `sums`.
    """
    size, free, samples = len(sums), columns.free, basis.shape[1]
    classes, new, features = len(curvature), size - known, (size - free) * with_features
    of_basis, of_features = np.zeros((classes, len(basis), new)), np.zeros((classes, features, new))
    space, ones = aligned_bytes(8 * (features + new) * SLICE).view(np.float64), np.ones(SLICE)
    for start in range(0, samples, SLICE):
        count = min(samples - start, SLICE)
        both = space[: (features + new) * count].reshape(-1, count)
        plain, weighted = both[:features], both[features:]
        for j in range(features):
            write_weighted(columns, basis, free + j, start, ones, plain[j])
        for k in range(classes):
            for b in range(new):
                weights = curvature[k, columns.classes[known + b], start:]
                write_weighted(columns, basis, known + b, start, weights, weighted[b])
            _add_products(
                basis, start, weighted, known if free and classes == 1 else len(basis), of_basis[k]
            )
            _add_products(plain, 0, weighted, known - free, of_features[k])
    for j in range(features):
        copy(of_features[columns.classes[free + j], j], sums[free + j, known:])
    return of_basis


@inner_kernel
def _add_products(
    left: np.ndarray, start: int, right: np.ndarray, diagonal: int, out: np.ndarray
) -> None:
    """Add `left[a, start:]` · `right[b]` to `out[a, b]`, at least for a ≤ b + `diagonal`.

    Three by four, so that each value read serves several sums. BLAS would do both triangles.
    """
    last_a, last_b = np.uint64(len(left) - 1), np.uint64(len(right) - 1)
    for b in range(0, len(right), 4):
        b0, b1 = np.uint64(b), min(np.uint64(b + 1), last_b)
        b2, b3 = min(np.uint64(b + 2), last_b), min(np.uint64(b + 3), last_b)
        for a in range(0, min(b + 4 + diagonal, len(left)), 3):
            a0, a1 = np.uint64(a), min(np.uint64(a + 1), last_a)
            a2, s0 = min(np.uint64(a + 2), last_a), (0.0, 0.0, 0.0)
            s1 = s2 = s3 = s0
            for i in range(right.shape[1]):
                at = np.uint64(start + i)
                values = left[a0, at], left[a1, at], left[a2, at]
                s0, s1 = _plus(s0, right[b0, i], values), _plus(s1, right[b1, i], values)
                s2, s3 = _plus(s2, right[b2, i], values), _plus(s3, right[b3, i], values)
            for j, sums in enumerate((s0, s1, s2, s3)):
                for k in range(3):
                    if a + k < len(left) and b + j < len(right):
                        out[a + k, b + j] += sums[k]


@inner_kernel
def _plus(sums: Triple, factor: float, values: Triple) -> Triple:
    return sums[0] + factor * values[0], sums[1] + factor * values[1], sums[2] + factor * values[2]
