"""The mean products of a working set's columns, kept up as it grows.

They are a dense fit's largest cost. Bytes less 128 have products that single precision sums
exactly, at twice the speed, so their scales and the covariates are applied afterwards.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.arrays import copy

MIDDLE = 128
EXACT = 2**24 // MIDDLE**2  # the most samples for which that holds

Triple = tuple[float, float, float]


class Gram(NamedTuple):
    """Column a is `codes[a]` × `factors[a]`, less `along[a]` of each row of a basis."""

    products: np.ndarray
    codes: np.ndarray
    factors: np.ndarray
    along: np.ndarray


@kernel
def empty(samples: int, terms: int) -> Gram:
    codes = np.empty((0, samples), np.float32)
    return Gram(np.empty((0, 0)), codes, np.empty(0), np.empty((0, terms)))


@kernel
def of_columns(gram: Gram, columns: np.ndarray) -> Gram:
    """Extended to all of `columns`."""
    products = _products(gram.products, columns, 1 / columns.shape[1])
    return Gram(products, gram.codes, gram.factors, gram.along)


@kernel
def of_codes(gram: Gram, codes: np.ndarray, factors: np.ndarray, along: np.ndarray) -> Gram:
    """Extended by some columns, which are given as the record has them."""
    known, samples = len(gram.products), codes.shape[1]
    codes, along = np.concatenate((gram.codes, codes)), np.concatenate((gram.along, along))
    factors, products = (
        np.concatenate((gram.factors, factors)),
        _products(gram.products, codes, 1.0),
    )
    shared = along[known:] @ along.T
    for a in range(known, len(codes)):
        for b in range(a + 1):
            product = products[a, b] * factors[a] * factors[b] - shared[a - known, b]
            products[a, b] = products[b, a] = product / samples
    return Gram(products, codes, factors, along)


@kernel
def _products(earlier: np.ndarray, columns: np.ndarray, factor: float) -> np.ndarray:
    """`earlier`, bordered by `factor` × the products with the columns that it lacks.

    Four by three, so that each value read serves several sums. BLAS would do both triangles.
    """
    size, zero = len(columns), columns.dtype.type(0)
    result, last = np.empty((size, size)), size - 1
    for a in range(len(earlier)):
        copy(earlier[a], result[a])
    for a in range(len(earlier), size, 4):
        left = np.minimum(np.arange(a, a + 4), last).astype(np.uint64)
        for b in range(0, min(a + 4, size), 3):
            right = np.uint64(b), np.uint64(min(b + 1, last)), np.uint64(min(b + 2, last))
            s0 = s1 = s2 = s3 = (zero, zero, zero)
            for i in range(columns.shape[1]):
                values = columns[right[0], i], columns[right[1], i], columns[right[2], i]
                s0 = _plus(s0, columns[left[0], i], values)
                s1 = _plus(s1, columns[left[1], i], values)
                s2 = _plus(s2, columns[left[2], i], values)
                s3 = _plus(s3, columns[left[3], i], values)
            for j, sums in enumerate((s0, s1, s2, s3)):
                for k in range(3):
                    result[left[j], right[k]] = result[right[k], left[j]] = sums[k] * factor
    return result


@kernel
def _plus(sums: Triple, factor: float, values: Triple) -> Triple:
    return sums[0] + factor * values[0], sums[1] + factor * values[1], sums[2] + factor * values[2]
