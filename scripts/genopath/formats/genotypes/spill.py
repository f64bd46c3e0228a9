"""A matrix in a temporary file, to be read back in blocks of rows or of columns."""

import os
import tempfile
import weakref
from collections.abc import Iterator

import numpy as np

from genopath.formats.genotypes.source import block_ranges

_STRIP_CELLS = 1 << 25  # Each strip of columns costs one read a row, so it must be wide.


class Spill:
    """Parsed cells as float32 on disk, so that a table is parsed once and never held in memory."""

    def __init__(self, width: int) -> None:
        self.width, self.height = width, 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it is open while the object lives)
        weakref.finalize(self, self._file.close)

    def append(self, rows: np.ndarray) -> None:
        self._file.write(rows.data)
        self._file.flush()
        self.height += len(rows)

    def rows(self) -> Iterator[np.ndarray]:
        for start, stop in block_ranges(self.height, self.width):
            block = np.empty((stop - start, self.width), np.float32)
            self._fill(block, start * self.width)
            yield block

    def columns(self) -> Iterator[np.ndarray]:
        step = min(_STRIP_CELLS // self.height + 1, 4096)
        for first in range(0, self.width, step):
            strip = np.empty((self.height, min(step, self.width - first)), np.float32)
            for i, row in enumerate(strip):
                self._fill(row, i * self.width + first)
            for start, stop in block_ranges(strip.shape[1], self.height):
                yield np.ascontiguousarray(strip[:, start:stop].T)

    def _fill(self, out: np.ndarray, cell: int) -> None:
        os.preadv(self._file.fileno(), [out.data], cell * out.itemsize)
