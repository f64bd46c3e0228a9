"""Give every node the same arithmetic, so that a table does not depend on where it was made.

Libraries pick their instructions for the processor at hand, and wider vectors add up in another
order. That changes last digits, and where an iteration stops.
"""

import os
from pathlib import Path

_LIBRARIES = {
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
_KERNELS = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}


def keep_to_avx2(kernels: bool) -> None:
    """Have NumPy and its BLAS, and perhaps Numba, use AVX2 alone. Call it before importing them."""
    description = Path("/proc/cpuinfo")
    if description.exists() and {"avx2", "fma", "bmi2"} <= set(description.read_text().split()):
        for name, value in (_LIBRARIES | _KERNELS if kernels else _LIBRARIES).items():
            os.environ.setdefault(name, value)
