"""The gradients of a few groups, read from the features as they are stored."""

import numpy as np

from genopath.jit import kernel
from genopath.solvers.features import ScaledFeatures, members_of
from genopath.solvers.lanes import prefetch

AHEAD = 8  # features that are on their way into the cache
STRETCH = 256  # products of a byte with 16 bits that a 32-bit sum can hold


@kernel
def upper_bounds(
    design: ScaledFeatures, rows: np.ndarray, residual: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """‖X_gᵀr‖/√|g| for each of `blocks`, or slightly more. `residual` is over the samples `rows`.

    Bytes are multiplied with a residual that is rounded to 16 bits, which is far quicker.
    """
    values, classes = design.values, len(residual)
    samples, line = values.shape[1], 64 // values.itemsize
    are_bytes = values.itemsize == 1
    exact = np.zeros((0 if are_bytes else classes, samples))
    rounded = np.zeros((classes if are_bytes else 0, samples), np.int16)
    unit, slack = _largest(residual.ravel()) / (2**15 - 1), 0.0
    for k in range(classes):
        for i, sample in enumerate(rows):
            if are_bytes:
                rounded[k, sample] = nearest = np.rint(residual[k, i] / unit)
                slack += 255 * abs(nearest * unit - residual[k, i])
            else:
                exact[k, sample] = residual[k, i]

    # Scattered reads are gathered first, in a loop simple enough for them to overlap.
    features, factors, ends = members_of(design, blocks // classes if classes > 1 else blocks)
    result, place = np.empty(len(blocks)), 0
    for b, block in enumerate(blocks):
        k, size, squares = block % classes if classes > 1 else 0, ends[b] - place, 0.0
        while place < ends[b]:
            ahead = features[min(place + AHEAD, len(features) - 1)] * samples
            for i in range(0, min(samples, 1024) + line, line):
                prefetch(values, ahead + i)
            if are_bytes:
                product = abs(_whole_product(values, features[place], rounded, k)) * unit + slack
            else:
                product = _product(values, features[place], exact, k)
            squares += (product * factors[place]) ** 2
            place += 1
        result[b] = np.sqrt(squares / size)
    return result


@kernel
def _largest(vector: np.ndarray) -> float:
    largest = 1e-100
    for value in vector:
        largest = max(largest, abs(value))
    return largest


@kernel
def _product(values: np.ndarray, feature: int, residual: np.ndarray, k: int) -> float:
    total = 0.0
    for i in range(values.shape[1]):
        total += values[np.uint64(feature), i] * residual[np.uint64(k), i]
    return total


@kernel
def _whole_product(values: np.ndarray, feature: int, residual: np.ndarray, k: int) -> int:
    total = 0
    for first in range(0, values.shape[1], STRETCH):
        part = np.int32(0)
        for i in range(np.uint64(first), np.uint64(min(first + STRETCH, values.shape[1]))):
            term = np.int32(values[np.uint64(feature), i]) * np.int32(residual[np.uint64(k), i])
            part = np.int32(part + term)
        total += int(part)
    return total
