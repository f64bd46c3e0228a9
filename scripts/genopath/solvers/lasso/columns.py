"""The columns of one fit's working set. Features keep their stored type, and are scaled on use."""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import add_multiple, copy, dot, extended, total
from genopath.solvers.lasso import gather
from genopath.solvers.lasso.features import ScaledFeatures
from genopath.solvers.lasso.gather import Picks
from genopath.solvers.lasso.instructions import ROWS


class Task(NamedTuple):
    """One output on one subset of samples."""

    loss: int
    subset: int
    picks: Picks
    basis: np.ndarray  # orthonormal rows that span the intercept and the covariates
    y: np.ndarray


class Columns(NamedTuple):
    """First `free` unpenalised columns: each row of the basis, times √n, once for each class.

    Then the features. Feature j is (row j of `codes` or of `floats` − `means[j]`) × `factors[j]`.
    """

    free: int
    classes: np.ndarray  # each column's row of η
    codes: np.ndarray  # a `gather.buffer`
    floats: np.ndarray
    means: np.ndarray
    factors: np.ndarray


@kernel
def unpenalised(terms: int, classes: int, samples: int) -> Columns:
    codes, floats = np.empty((0, samples), np.uint8), np.empty((0, samples), np.float32)
    free = terms * classes
    return Columns(free, np.arange(free) % classes, codes, floats, np.empty(0), np.empty(0))


@kernel
def extend(columns: Columns, design: ScaledFeatures, picks: Picks, features: np.ndarray) -> Columns:
    """`columns` and then `features`, whose classes are left for the caller to set."""
    old, count, samples = len(columns.means), len(features), len(picks.rows)
    codes, floats = columns.codes, columns.floats
    means, factors = extended(columns.means, count), extended(columns.factors, count)
    if len(design.codes):
        if len(codes) < old + count + ROWS:  # Rows that are never used take no memory.
            codes = gather.buffer(4 * (old + count), samples)
            copy(columns.codes[:old].ravel(), codes.ravel())
        gather.gather_codes(design.codes, design.pages, features, picks, codes[old:])
        copy(gather.moments(codes[old : old + count], samples)[0], means[old:])
    else:
        floats = extended(floats, count)
        new = gather.gather_floats(design.floats, design.pages, features, picks.rows, floats[old:])
        copy(new[0], means[old:])
    for a, feature in enumerate(features):
        factors[old + a] = design.scale[feature]
    return Columns(columns.free, extended(columns.classes, count), codes, floats, means, factors)


@kernel
def gradient(
    columns: Columns, basis: np.ndarray, residual: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Minus the mean product of each column with its class's row of `residual`.

    The first of them are `known`: none, or at least the unpenalised columns'.
    """
    result = extended(known, len(columns.classes) - len(known))
    for k in range(len(residual) if len(known) < columns.free else 0):
        for term, product in enumerate(basis @ residual[k]):
            result[term * len(residual) + k] = -product / np.sqrt(basis.shape[1])
    _feature_gradients(columns, residual, max(len(known) - columns.free, 0), result[columns.free :])
    return result


@inner_kernel
def _feature_gradients(columns: Columns, residual: np.ndarray, first: int, out: np.ndarray) -> None:
    free, classes, codes, floats, means, factors = columns
    for k in range(len(residual)):
        own, shift = residual[k], total(residual[k])
        for j in range(first, len(out)):
            if classes[free + j] == k:
                product = dot(own, codes[j]) if len(codes) else dot(own, floats[j])
                out[j] = (means[j] * shift - product) * factors[j] / len(own)


@kernel
def combine(columns: Columns, basis: np.ndarray, weights: np.ndarray, rows: int) -> np.ndarray:
    """The sum of the columns times `weights`, as `rows` rows of η."""
    free, result = columns.free, np.zeros((rows, basis.shape[1]))
    for k in range(rows if free else 0):
        np.dot(weights[k:free:rows] * np.sqrt(basis.shape[1]), basis, result[k])
    _add_features(columns, weights[free:], result)
    return result


@inner_kernel
def _add_features(columns: Columns, weights: np.ndarray, eta: np.ndarray) -> None:
    free, classes, codes, floats, means, factors = columns
    for k in range(len(eta)):
        shift = 0.0
        for j in range(len(weights)):
            weight = weights[j] * factors[j] * (classes[free + j] == k)
            shift += weight * means[j]
            if weight != 0 and len(codes):
                add_multiple(eta[k], weight, codes[j])
            elif weight != 0:
                add_multiple(eta[k], weight, floats[j])
        for i in range(eta.shape[1]):
            eta[k, i] -= shift


@inner_kernel
def write_weighted(
    columns: Columns, basis: np.ndarray, a: int, start: int, weights: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with column `a`, from the sample `start` on, times `weights`."""
    free, _, codes, floats, means, factors = columns
    j = a - free
    if a < free:
        _write(basis[a * len(basis) // free, start:], 0.0, np.sqrt(basis.shape[1]), weights, out)
    elif len(codes):
        _write(codes[j, start:], means[j], factors[j], weights, out)
    else:
        _write(floats[j, start:], means[j], factors[j], weights, out)


@inner_kernel
def _write(
    values: np.ndarray, mean: float, factor: float, weights: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        out[i] = (values[i] - mean) * factor * weights[i]
