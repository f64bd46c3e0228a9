"""Read the rows of a memory-mapped matrix, such as the genotypes, in bounded memory.

A mapped page counts towards a job's resident size from when it is read until it is released, and
reading one byte can map a whole huge page. So `values[rows]` can cost 2 MB for each row. These
functions copy rows and release their pages, which stay in the system's file cache. They also take
matrices that are not mapped.
"""

import mmap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

HUGE_PAGE = 2**21
RESIDENT = 2**28  # bytes of one matrix that may stay mapped
BLOCK = 2**22  # entries in a block


def blocks(
    values: np.ndarray, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> Iterator[tuple[slice, np.ndarray]]:
    """Walk `values[rows][:, columns]` in blocks of rows. By default, all rows and columns.

    Yields each block's positions among `rows`, and a copy of it with at most BLOCK entries.
    """
    rows = np.arange(len(values)) if rows is None else rows
    size = max(BLOCK // max(values.shape[1] if columns is None else len(columns), 1), 1)
    for first in range(0, len(rows), size):
        positions = slice(first, min(first + size, len(rows)))
        yield positions, take(values, rows[positions], columns)


def take(values: np.ndarray, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """A copy of `values[rows][:, columns]`. Both are arrays of indices."""
    taken = np.empty(
        (len(rows), values.shape[1] if columns is None else len(columns)), values.dtype
    )
    if columns is not None and np.array_equal(columns, np.arange(values.shape[1])):
        columns = None  # Picking columns costs several times as much as copying rows.
    source = releasable(values)
    size = (
        max(BLOCK // max(values.shape[1], 1), 1) if source is None else RESIDENT // HUGE_PAGE // 4
    )
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        block = values[some]
        taken[first : first + size] = block if columns is None else block.take(columns, axis=1)
        if source is not None:
            origin = np.frombuffer(source, np.uint8).ctypes.data
            start, end = np.lib.array_utils.byte_bounds(values[some.min() : some.max() + 1])
            start = max(start - origin - HUGE_PAGE, 0) // mmap.PAGESIZE * mmap.PAGESIZE
            source.madvise(mmap.MADV_DONTNEED, start, end - origin + HUGE_PAGE - start)
    return taken


def save_columns(values: np.ndarray, columns: np.ndarray, path: Path) -> None:
    """Write `values[:, columns]` as a .npy file."""
    shape, kind = (len(values), len(columns)), np.lib.format.dtype_to_descr(values.dtype)
    with path.open("wb") as file:
        header = {"descr": kind, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for _, block in blocks(values, None, columns):
            file.write(block.data)


def releasable(values: np.ndarray) -> mmap.mmap | None:
    """The mapping behind `values`, if it is read-only and larger than RESIDENT.

    Releasing the pages of any other memory would lose what was written to them.
    """
    owner: object = values
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap) and len(owner) > RESIDENT and memoryview(owner).readonly:
        return owner
    return None
