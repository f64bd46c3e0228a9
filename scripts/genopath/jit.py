"""The decorators that compile this package's inner loops with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from genopath.numba_cache import attach_cache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Sums may be reordered so that they vectorise. Infinities and NaN keep their meaning."""
    return _compile(function, fastmath={"reassoc", "contract"})


def inner_kernel(function: Function) -> Function:
    """A `kernel` that creates no array, and so can skip Numba's atomic reference counts."""
    return _compile(function, fastmath={"reassoc", "contract"}, allocates=False)


def exact_kernel(function: Function) -> Function:
    """Floating-point operations stay as written, so any processor gives the same bits."""
    return _compile(function, fastmath=False)


def _compile(function: Function, fastmath: set[str] | bool, allocates: bool = True) -> Function:
    options: dict[str, Any] = {"fastmath": fastmath, "_nrt": allocates}
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    attach_cache(dispatcher, function)
    return dispatcher
