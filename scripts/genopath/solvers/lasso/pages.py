"""Keep a mapped matrix within `mapped.RESIDENT` bytes of memory while kernels read its rows."""

import mmap
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils

from genopath import mapped
from genopath.jit import inner_kernel
from genopath.mapped import HUGE_PAGE
from genopath.solvers.lasso.instructions import call, intrinsic

VISIT = 16  # rows that a kernel announces at a time


class Pages(NamedTuple):
    """The huge pages of a matrix that have been read since they were last released.

    Threads share it without a lock. A race only delays a release, or costs a page fault.
    """

    start: int  # the address of the matrix
    end: int
    row_bytes: int
    limit: int
    held: np.ndarray  # a flag per huge page, or none if the matrix is never released
    tally: np.ndarray  # one number: the flags that are set

    @classmethod
    def of(cls, values: np.ndarray) -> "Pages":
        start, end = np.lib.array_utils.byte_bounds(values)
        size = 0 if mapped.releasable(values) is None else end // HUGE_PAGE - start // HUGE_PAGE + 1
        row_bytes, limit = values.shape[1] * values.itemsize, mapped.RESIDENT // HUGE_PAGE
        return cls(start, end, row_bytes, limit, np.zeros(size, bool), np.zeros(1, np.int64))


@inner_kernel
def visit(pages: Pages, rows: np.ndarray) -> None:
    """Note that `rows` are about to be read. If too many pages are held, first release them."""
    start, end, row_bytes, limit, held, tally = pages
    if not len(held):
        return
    origin = start - start % HUGE_PAGE
    if tally[0] >= limit:
        tally[0] = 0
        for page in range(len(held)):
            if held[page]:
                held[page] = False
                first = max(origin + page * HUGE_PAGE, start)
                _release(first, min(origin + (page + 1) * HUGE_PAGE, end))
    for row in rows:
        offset = start - origin + row * row_bytes
        for page in range(offset // HUGE_PAGE, (offset + row_bytes - 1) // HUGE_PAGE + 1):
            tally[0] += not held[page]
            held[page] = True


@intrinsic
def _release(typing: Any, start: Any, end: Any) -> Any:
    """Unmap the pages that hold the bytes between two addresses."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = builder.and_(args[0], cgutils.intp_t(-mmap.PAGESIZE))
        address, size = builder.inttoptr(first, cgutils.voidptr_t), builder.sub(args[1], first)
        advice = cgutils.int32_t(mmap.MADV_DONTNEED)
        call(builder, "madvise", cgutils.int32_t, address, size, advice)

    return types.void(types.intp, types.intp), emit
