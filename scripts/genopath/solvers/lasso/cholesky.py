"""Solve a symmetric system by Cholesky's method.

LAPACK would refuse a singular matrix, which SNPs in complete LD give. This takes a tiny pivot.
"""

import numpy as np

from genopath.jit import inner_kernel
from genopath.solvers.arrays import add_multiple, dot
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.lanes import load, store


@inner_kernel
def solve(upper: np.ndarray, vector: np.ndarray) -> None:
    """Replace `vector` by the solution, and the matrix's `upper` triangle by its factor.

    `upper` has a spare row and column, and a multiple of LANES in each row.
    """
    size = len(vector)
    for first in range(0, size, LANES):  # These rows stay in the cache while they serve all others.
        last = min(first + LANES, size)
        for i in range(first, size, 2):
            _eliminate(upper, i, first, min(i, last))
            for j in range(i, min(i + 2, last)):
                if j > i:
                    add_multiple(upper[j, j:size], -upper[i, j], upper[i, j:])
                _scale(upper, j)
                vector[j] /= upper[j, j]
                add_multiple(vector[j + 1 :], -vector[j], upper[j, j + 1 :])
    for i in range(size - 1, -1, -1):
        vector[i] = (vector[i] - dot(vector[i + 1 :], upper[i, i + 1 :])) / upper[i, i]


@inner_kernel
def _eliminate(upper: np.ndarray, i: int, first: int, last: int) -> None:
    """Take the factor's rows `first:last` out of rows i and i + 1. Two halve the reading."""
    stride = upper.shape[1] // LANES
    for v in range(i // LANES, stride):
        one, two = load(upper, i * stride + v), load(upper, (i + 1) * stride + v)
        for k in range(first, last):
            row, at, column = load(upper, k * stride + v), np.uint64(k), np.uint64(i)
            one, two = one - row * upper[at, column], two - row * upper[at, column + np.uint64(1)]
        store(upper, i * stride + v, one)
        store(upper, (i + 1) * stride + v, two)


@inner_kernel
def _scale(upper: np.ndarray, j: int) -> None:
    """Make row j a row of the factor."""
    stride, pivot = upper.shape[1] // LANES, np.sqrt(max(upper[j, j], 0.0) + 1e-12)
    for v in range(j * stride + j // LANES, (j + 1) * stride):
        store(upper, v, load(upper, v) * (1 / pivot))
    upper[j, j - j % LANES : j], upper[j, j] = 0, pivot
