"""The columns of one fit's working set. Features keep their stored type, and are scaled on use."""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lasso import gather
from genopath.solvers.lasso.arrays import add_multiple, copy, dot, extended
from genopath.solvers.lasso.features import ScaledFeatures
from genopath.solvers.lasso.gather import Picks
from genopath.solvers.lasso.products import TILE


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
    codes: np.ndarray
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
        codes, tile_bytes = extended(codes, count), gather.tile_buffer(count, samples)
        sums, squares = np.zeros(count), np.zeros(count)
        for tile in range(len(picks.tiles) - 1):
            size = min(samples - tile * TILE, TILE)
            gather.gather_tile(design.codes, design.pages, features, picks, tile, tile_bytes)
            gather.add_moments(tile_bytes, size, sums, squares)
            for a in range(count):
                copy(tile_bytes[a, :size], codes[old + a, tile * TILE :])
        for a in range(count):
            means[old + a] = sums[a] / samples
    else:
        floats = extended(floats, count)
        new = gather.gather_floats(design.floats, design.pages, features, picks.rows, floats[old:])
        copy(new[0], means[old:])
    for a, feature in enumerate(features):
        factors[old + a] = design.scale[feature]
    return Columns(columns.free, extended(columns.classes, count), codes, floats, means, factors)


@kernel
def gradient(columns: Columns, basis: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Minus the mean product of each column with its class's row of `residual`."""
    free, classes, codes, floats, means, factors = columns
    result, totals, samples = np.empty(len(classes)), np.empty(len(residual)), residual.shape[1]
    for k in range(len(residual)):
        totals[k] = residual[k].sum()
        if free:
            for b, product in enumerate(basis @ residual[k]):
                result[b * len(residual) + k] = -product / np.sqrt(samples)
    for j, k in enumerate(classes[free:]):
        product = dot(residual[k], codes[j]) if len(codes) else dot(residual[k], floats[j])
        result[free + j] = (means[j] * totals[k] - product) * factors[j] / samples
    return result


@kernel
def combine(columns: Columns, basis: np.ndarray, weights: np.ndarray, rows: int) -> np.ndarray:
    """The sum of the columns times `weights`, as `rows` rows of η."""
    free, classes, codes, floats, means, factors = columns
    result, shifts = np.zeros((rows, basis.shape[1])), np.zeros(rows)
    for k in range(rows if free else 0):
        np.dot(weights[k:free:rows] * np.sqrt(basis.shape[1]), basis, result[k])
    for j, k in enumerate(classes[free:]):
        weight = weights[free + j] * factors[j]
        shifts[k] += weight * means[j]
        if weight != 0 and len(codes):
            add_multiple(result[k], weight, codes[j])
        elif weight != 0:
            add_multiple(result[k], weight, floats[j])
    for k in range(rows):
        for i in range(result.shape[1]):
            result[k, i] -= shifts[k]
    return result


@kernel
def write_weighted(
    columns: Columns,
    basis: np.ndarray,
    weights: np.ndarray,
    first: int,
    start: int,
    out: np.ndarray,
) -> None:
    """Fill `out` with the columns from `first` on, at the samples from `start` on.

    Each is multiplied by its class's row of `weights`.
    """
    free, classes, codes, floats, means, factors = columns
    for a in range(first, first + len(out)):
        row, own, j = out[a - first], weights[classes[a], start:], a - free
        if a < free:
            _write(basis[a // len(weights), start:], 0.0, np.sqrt(basis.shape[1]), own, row)
        elif len(codes):
            _write(codes[j, start:], means[j], factors[j], own, row)
        else:
            _write(floats[j, start:], means[j], factors[j], own, row)


@kernel
def _write(
    values: np.ndarray, mean: float, factor: float, weights: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        out[i] = (values[i] - mean) * factor * weights[i]
