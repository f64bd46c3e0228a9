"""Array operations for kernels."""

import numpy as np

from genopath.jit import kernel


@kernel
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment is slower in Numba, both to compile and to run."""
    for i in range(len(source)):
        target[i] = source[i]
