"""A disk cache for this package's Numba kernels, which leaves all other Numba code alone.

Numba's `cache=True` cannot serve. It misses an edit to a function that a kernel calls in another
module, and then returns stale code; its index loses or swaps entries under concurrent writers; and
its public settings apply to the whole process. Without any cache, each job would compile for about
a minute. So this module uses three of Numba's private names: `Dispatcher._cache`, and
`CompileResult._reduce` and `._rebuild`. tests/test_numba_cache.py covers them.

An entry is one file, renamed into place, so writers need no lock. Its name is a digest of all the
code that the kernel can reach and holds no path, so installs, conda envs and cohorts share it.
"""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import caching, compiler, serialize

from genopath import sources
from genopath.files import atomic
from genopath.locations import PACKAGE, cache_folder


@cache
def folder() -> Path:
    """The cache for this processor and these libraries."""
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    if numba.config.CPU_NAME:  # type: ignore[attr-defined]
        processor = numba.config.CPU_NAME, numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    versions = numba.__version__, np.__version__, sys.version_info[:2]
    return cache_folder() / "numba" / _digest(processor, versions)


def attach_cache(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Cache what `dispatcher` compiles, unless the package's source does not fully define it."""
    if function.__module__.startswith(f"{PACKAGE.name}.") and not function.__closure__:
        dispatcher._cache = _KernelCache(function)


class _KernelCache(caching.NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        # Taken at import, since the source may be replaced while this process still runs.
        self._module = f"{function.__module__}-{sources.digest(function.__module__)}"
        self._name = function.__qualname__

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            entry = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(entry))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # These are addresses in this process.
            return
        try:
            with atomic(self._path(signature, compiled.codegen)) as partial:
                partial.write_bytes(serialize.dumps(compiled._reduce()))
        except OSError as error:
            _warn_once(error.strerror)

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = _digest(str(signature), codegen.magic_tuple())
        return folder() / self._module / f"{self._name}-{key}"


@cache
def _warn_once(reason: str) -> None:
    logging.getLogger("genopath").warning(
        "Compiled code cannot be kept in %s: %s.\n"
        "Set GENOPATH_CACHE to a folder that you can write to, so that it is compiled only once.",
        cache_folder(),
        reason,
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
