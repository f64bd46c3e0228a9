"""Parquet files as tables (https://parquet.apache.org/docs/file-format/)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from genopath.formats.cells import Notation
from genopath.formats.text import composed, reading

_BLOCK_CELLS = 1 << 24


def read_batches(path: Path, most_rows: int | None = None) -> Iterator["TypedCells"]:
    """The rows in batches, with the index that pandas saved as their first columns."""
    with reading(path, OSError, pa.ArrowException), pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        stored = [name for name in index if isinstance(name, str)]
        ranges = [entry for entry in index if isinstance(entry, dict)]
        order = sorted(range(len(schema)), key=lambda i: schema.field(i).name not in stored)
        names = [str(entry["name"] or "") for entry in ranges]
        names += [schema.field(i).name for i in order]
        names = [
            "" if name.startswith("__index_level_") else composed(name).strip() for name in names
        ]
        done = 0
        for batch in file.iter_batches(most_rows or _BLOCK_CELLS // len(names) + 1):
            rows, columns = done + np.arange(len(batch)), batch.columns
            counted = [pa.array(entry["start"] + entry["step"] * rows) for entry in ranges]
            yield TypedCells(path, names, counted + [columns[i] for i in order])
            done += len(batch)


@dataclass(frozen=True)
class TypedCells:
    """Some rows, held by column in the file's own types."""

    path: Path
    names: list[str]
    columns: list[pa.Array]

    def __len__(self) -> int:
        return len(self.columns[0])

    def text(self, columns: Sequence[int] | np.ndarray) -> pa.Array:
        """The cells of `columns`, row by row."""
        with reading(self.path, pa.ArrowException):
            text = [self.columns[i].cast(pa.string()) for i in columns]
        cells = pa.chunked_array(text, pa.string()).combine_chunks().fill_null("")
        by_row = np.arange(len(cells)).reshape(len(text), len(self)).T.ravel()
        return pc.utf8_normalize(cells.take(by_row), "NFC")

    def numbers(
        self, columns: np.ndarray, notation: Notation, dtype: type[np.floating]
    ) -> np.ndarray:
        """The rows by `columns`: NaN if missing, and infinite if not a number."""
        values = np.empty((len(columns), len(self)), dtype)
        for row, i in zip(values, columns, strict=True):
            column = self.columns[i]
            if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
                row[:] = notation.decode(column.to_numpy(zero_copy_only=False).astype(float), dtype)
            else:
                row[:] = notation.numbers(self.text([i]), dtype=dtype)
        return np.ascontiguousarray(values.T)
