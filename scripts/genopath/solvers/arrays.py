"""Array operations for kernels. Numba's own are slower, both to compile and to run."""

import numpy as np

from genopath.jit import inner_kernel, kernel

CACHE_LINE = 64  # bytes


@inner_kernel
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Copy a vector to the start of another."""
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def extended(array: np.ndarray, rows: int) -> np.ndarray:
    """A copy of `array` with `rows` more rows, which are not initialised."""
    result = np.empty((len(array) + rows, *array.shape[1:]), array.dtype)
    copy(array.ravel(), result.ravel())
    return result


@kernel
def aligned_bytes(size: int) -> np.ndarray:
    """Uninitialised bytes that start on a cache line, where vectors load fastest."""
    spare = np.empty(size + CACHE_LINE, np.uint8)
    skip = -np.int64(spare.ctypes.data) % CACHE_LINE
    return spare[skip : skip + size]


@kernel
def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A matrix of doubles that starts on a cache line."""
    space = aligned_bytes(8 * rows * width)
    space[:] = 0
    return space.view(np.float64).reshape(rows, width)


@inner_kernel
def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


@inner_kernel
def add_multiple(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    """Add `factor` times the start of `source` to `target`."""
    for i in range(len(target)):
        target[i] += factor * source[i]


@inner_kernel
def total(vector: np.ndarray) -> float:
    result = 0.0
    for i in range(len(vector)):
        result += vector[i]
    return result


@inner_kernel
def dot(vector: np.ndarray, other: np.ndarray) -> float:
    """The product of `vector` with the start of `other`, in double precision."""
    result = 0.0
    for i in range(len(vector)):
        result += vector[i] * other[i]
    return result
