"""Where Numba keeps this package's compiled code.

Numba's own cache notices an edit to a function's file but not to a file that it calls into, and
then returns stale code. Here the key is a digest of all the code that the function can reach. It
holds no path, so checkouts, installs, conda envs and cohorts share what any of them compiled.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any, Self

import llvmlite.binding as llvm
import numba
from numba.core.caching import IndexDataCacheFile, InTreeCacheLocator

from genopath import locks, sources
from genopath.errors import UserError
from genopath.locations import PACKAGE, cache_folder


@cache
def folder() -> Path:
    """The cache for this processor and these libraries."""
    host = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = os.environ.get("NUMBA_CPU_NAME") or host
    key = hashlib.sha256(repr((machine, numba.__version__, sys.version_info[:2])).encode())
    path = cache_folder() / "numba" / key.hexdigest()[:16]
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        advice = "Set GENOPATH_CACHE to a folder that you can write to."
        raise UserError(f"{path} cannot be made: {error.strerror}.\n{advice}") from None
    return path


class Locator(InTreeCacheLocator):
    """Numba finds this through NUMBA_CACHE_LOCATOR_CLASSES, which importing the package sets."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        module = ".".join(Path(file).resolve().relative_to(PACKAGE.parent).with_suffix("").parts)
        self._cache_path = str(folder() / f"{module}-{sources.digest(module)}")

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self | None:
        if not Path(file).resolve().is_relative_to(PACKAGE):
            return None
        locator = cls(function, file)
        Path(locator.get_cache_path()).mkdir(parents=True, exist_ok=True)
        return locator


def _save_in_turn(self: IndexDataCacheFile, key: Any, data: Any) -> None:
    """Two writers at once could number their files alike, and give one the other's code."""
    place = Path(self._cache_path)
    with locks.wait_for(place / "lock") if place.parent == folder() else nullcontext():
        _save(self, key, data)


_save = IndexDataCacheFile.save
IndexDataCacheFile.save = _save_in_turn  # type: ignore[method-assign]
