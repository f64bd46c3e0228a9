"""The gradients of a few groups, read from the features as they are stored."""

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import CACHE_LINE, dot, round_up
from genopath.solvers.lasso.features import ScaledFeatures, members_of
from genopath.solvers.lasso.instructions import prefetch
from genopath.solvers.lasso.pages import VISIT, Pages, visit

AHEAD = 8  # features that are on their way into the cache
CACHED = 2**20  # bytes of a matrix that stay in the cache anyway
TERMS = 1024  # products that are summed in 32 bits


@kernel
def upper_bounds(
    design: ScaledFeatures, rows: np.ndarray, residual: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """‖X_gᵀr‖/√|g| for each of `blocks`, or slightly more. `residual` is over `rows`."""
    classes = len(residual)
    # Scattered reads are gathered first, in a loop simple enough for them to overlap.
    features, factors, ends = members_of(design, blocks // classes if classes > 1 else blocks)
    lanes = np.zeros(len(features), np.uint64)  # each feature's row of the residual
    for b in range(len(blocks) if classes > 1 else 0):
        lanes[ends[b - 1] if b else 0 : ends[b]] = blocks[b] % classes
    if len(design.codes):
        products = _with_codes(design.codes, design.pages, features, lanes, rows, residual)
    else:
        products = _with_floats(design.floats, design.pages, features, lanes, rows, residual)
    result, first = np.empty(len(blocks)), 0
    for b, last in enumerate(ends):
        squares = 0.0
        for a in range(np.uint64(first), np.uint64(last)):
            squares += (products[a] * factors[a]) ** 2
        result[b], first = np.sqrt(squares / (last - first)), last
    return result


@kernel
def _with_codes(
    codes: np.ndarray,
    pages: Pages,
    features: np.ndarray,
    lanes: np.ndarray,
    rows: np.ndarray,
    residual: np.ndarray,
) -> np.ndarray:
    """Bounds on the products' magnitudes. The residual is rounded to 16 bits, for speed."""
    samples, unit, slack = codes.shape[1], _unit(rows, residual), 0.0
    rounded, inverse = np.zeros((len(residual), samples), np.int16), 1 / unit
    for k in range(len(residual)):
        for i in range(len(rows)):
            nearest = np.rint(residual[k, i] * inverse)
            rounded[k, np.uint64(rows[i])] = np.int32(nearest)
            slack += 255 * abs(nearest * unit - residual[k, i])
    products = np.empty(len(features))
    fetched = min(samples, 1024) + CACHE_LINE if codes.size > CACHED else 0
    for first in range(0, len(features), VISIT):
        visit(pages, features[first : first + VISIT])
        for a in range(first, min(first + VISIT, len(features))):
            ahead = features[min(a + AHEAD, len(features) - 1)] * samples
            for i in range(0, fetched, CACHE_LINE):
                prefetch(codes, ahead + i)
            feature, k, total = np.uint64(features[a]), lanes[a], 0
            for start in range(0, samples, TERMS):
                part = np.int32(0)
                for i in range(np.uint64(start), np.uint64(min(start + TERMS, samples))):
                    part = np.int32(part + np.int32(codes[feature, i]) * np.int32(rounded[k, i]))
                total += int(part)
            products[a] = abs(total) * unit + slack
    return products


@inner_kernel
def _unit(rows: np.ndarray, residual: np.ndarray) -> float:
    """The unit at which each value fits 16 bits, and each sum of TERMS samples times bytes 32."""
    unit = 1e-100
    for values in residual:
        total, largest, end = 0.0, 0.0, 0
        for i, row in enumerate(rows):
            if row >= end:
                total, end = 0.0, round_up(row + 1, TERMS)
            total += abs(values[i])
            largest = max(largest, max(abs(values[i]) * (2**23 / (2**15 - 1)), total))
        unit = max(unit, largest / (2**23 - TERMS))
    return unit


@kernel
def _with_floats(
    floats: np.ndarray,
    pages: Pages,
    features: np.ndarray,
    lanes: np.ndarray,
    rows: np.ndarray,
    residual: np.ndarray,
) -> np.ndarray:
    padded, products = np.zeros((len(residual), floats.shape[1])), np.empty(len(features))
    for k in range(len(residual)):
        for i, sample in enumerate(rows):
            padded[k, sample] = residual[k, i]
    for first in range(0, len(features), VISIT):
        visit(pages, features[first : first + VISIT])
        for a in range(first, min(first + VISIT, len(features))):
            products[a] = dot(padded[lanes[a]], floats[features[a]])
    return products
