"""The decorators that compile this package's inner loops with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from genopath.numba_cache import attach_cache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Sums may be reordered so that they vectorise. Infinities and NaN keep their meaning."""
    return _compile(function, fastmath={"reassoc", "contract"})


def exact_kernel(function: Function) -> Function:
    """Floating-point operations stay as written, so any processor gives the same bits."""
    return _compile(function, fastmath=False)


def _compile(function: Function, fastmath: set[str] | bool) -> Function:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    attach_cache(dispatcher, function)
    return dispatcher
