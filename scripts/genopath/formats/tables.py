"""The one reader of delimited text, workbooks and Parquet. It streams, so any size will do."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genopath.errors import UserError
from genopath.files import WORKBOOKS
from genopath.formats import layout
from genopath.formats.cells import Notation, has_decimal_commas, not_a_number
from genopath.formats.layout import COMMENT_MARKS, SEPARATORS, Record
from genopath.formats.limits import check_limit
from genopath.formats.parquet import TypedCells, read_batches
from genopath.formats.scanning import split_regular
from genopath.formats.text import PARQUET, composed, extension, lines, open_text, read_line

_BLOCK_CHARACTERS = 1 << 21
_PREVIEW_LINES = 100
_PREVIEW_CHARACTERS = 100_000


@dataclass(frozen=True)
class Table:
    """A table whose layout is known and whose rows, from line `top` + 1 on, are still to read."""

    path: Path
    separator: str
    header: list[str]
    top: int
    preview: list[list[str]]
    notation: Notation

    @property
    def form(self) -> str:
        if extension(self.path) in PARQUET:
            return "Parquet"
        if extension(self.path) in WORKBOOKS:
            return "sheet of a workbook"
        commas = ", with decimal commas" if self.notation.decimal_comma else ""
        return f"table separated by {SEPARATORS[self.separator]}{commas}"

    def blocks(self, limit: str) -> Iterator["Block"]:
        """The rows, of which there may be as many as the named `limit` allows."""
        count = 0
        for block in self._text_blocks() if self.separator else self._parquet_blocks():
            count += len(block.lines)
            check_limit(self.path, count, limit)
            if len(block.lines):
                yield block

    def _parquet_blocks(self) -> Iterator["Block"]:
        line = 1
        for cells in read_batches(self.path):
            yield Block(self, cells, line + np.arange(len(cells)))
            line += len(cells)

    def _text_blocks(self) -> Iterator["Block"]:
        width = len(self.header)
        with open_text(self.path) as stream:
            line = sum(1 for _ in islice(lines(stream, self.path), self.top))
            while text := stream.read(_BLOCK_CHARACTERS):
                text = composed(text + read_line(stream, self.path))
                if (cells := split_regular(text, self.separator, width)) is None:
                    block, line = self._split_irregular(text, stream, line)
                else:
                    numbers = np.arange((len(cells) + 1) // (2 * width)) + line + 1
                    block = Block(self, TextCells(cells, width, 2), numbers)
                    line += len(numbers)
                yield block

    def read(self, limit: str = "variants", /, **columns: int) -> pd.DataFrame:
        """The given columns as text, indexed by line number."""
        return self.frame([block.labels(columns) for block in self.blocks(limit)])

    def frame(self, labels: list[pa.RecordBatch]) -> pd.DataFrame:
        """Join what `Block.labels` gave for each block."""
        if not labels:
            raise UserError(f"{self.path} has no rows of data.\nCheck that it is the right file.")
        return pa.Table.from_batches(labels).to_pandas().set_index("line")

    def _split_irregular(self, text: str, stream: TextIO, line: int) -> tuple["Block", int]:
        """Split row by row, reading on if need be until a row ends."""
        last = line + text.count("\n")
        source = chain(io.StringIO(text), lines(stream, self.path))
        cells: list[str] = []
        numbers = []
        try:
            for record in layout.records(source, self.separator, line, strict=True):
                line = record.line
                if not self._is_comment(record):
                    cells += self._fitted(record)
                    numbers.append(line)
                if line >= last + (not text.endswith("\n")):
                    break
        except csv.Error as error:
            raise UserError(
                f"{self.path}, after line {line}: a quoted cell is not closed properly ({error}).\n"
                "Close the quote, and double any quote inside the cell."
            ) from None
        split = TextCells(pa.array(cells, pa.string()), len(self.header), 1)
        return Block(self, split, np.array(numbers)), line

    def _is_comment(self, record: Record) -> bool:
        """A whole row is data even if its ID starts with a comment mark."""
        whole = len(record.cells) >= len(self.header) >= record.width > 1
        return record.is_comment and (not whole or record.cells[0] == "#")

    def _fitted(self, record: Record) -> list[str]:
        width = len(self.header)
        if not record.width <= width <= len(record.cells):
            raise UserError(
                f'{self.path}, line {record.line} ("{record.cells[0][:40]}") has '
                f"{len(record.cells):,} cells, where {width:,} are expected.\n"
                "If the file is truncated, copy it again. Otherwise give each row a cell for "
                "each column, with NA for no value, and quote cells that hold the separator."
            )
        return record.cells[:width]


@dataclass(frozen=True)
class TextCells:
    """Rows of `width` cells, which are every `stride`th item of one flat array."""

    cells: pa.Array
    width: int
    stride: int

    def text(self, columns: Sequence[int] | np.ndarray) -> pa.Array:
        return self.cells.take(self._items(columns).ravel())

    def numbers(
        self, columns: np.ndarray, notation: Notation, dtype: type[np.floating]
    ) -> np.ndarray:
        items = self._items(columns)
        return notation.numbers(self.cells, items.ravel(), dtype).reshape(items.shape)

    def _items(self, columns: Sequence[int] | np.ndarray) -> np.ndarray:
        starts = np.arange(0, len(self.cells), self.width * self.stride, dtype=np.int32)
        return starts[:, None] + np.asarray(columns, np.int32) * self.stride


@dataclass(frozen=True)
class Block:
    """Some rows of a table, and their line numbers."""

    table: Table
    cells: TextCells | TypedCells
    lines: np.ndarray

    def text(self, columns: Sequence[int] | np.ndarray) -> pa.Array:
        """The cells of `columns`, row by row."""
        return pc.utf8_trim_whitespace(self.cells.text(columns))

    def labels(self, columns: dict[str, int]) -> pa.RecordBatch:
        text = {name: self.text([i]) for name, i in columns.items()}
        return pa.record_batch({"line": self.lines, **text})

    def numbers(self, columns: np.ndarray, dtype: type[np.floating]) -> np.ndarray:
        """The rows by `columns`, NaN where missing."""
        values = self.cells.numbers(columns, self.table.notation, dtype)
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0]
            raise UserError(not_a_number(*self.locate(row, columns[column])))
        return values

    def locate(self, row: int, column: int) -> tuple[str, str]:
        """Where a cell is, for a message, and its text."""
        table = self.table
        where = f'{table.path}, line {self.lines[row]}, column "{table.header[column]}"'
        return where, self.text([column])[row].as_py()


def open_table(
    path: Path,
    missing_values: tuple[str, ...] = (),
    *,
    skip: int = 0,
    header: list[str] | None = None,
    separator: str | None = None,
) -> Table:
    """Work out a table's layout below its first `skip` lines. Give `header` if it has none."""
    if extension(path) in PARQUET:
        return _open_parquet(path, missing_values)
    with open_text(path) as stream:
        head = list(_head(islice(lines(stream, path), skip, None)))
        separator = separator or layout.find_separator(head)
        rows = list(layout.records(head, separator, skip, strict=False))
    found = layout.find_header(rows) if header is None else Record(skip, header)
    if found is None:
        raise UserError(
            f"{path} {'has only one column' if rows else 'is empty'}.\n"
            "Give a table with a header, separated by tabs, commas, semicolons or spaces."
        )
    width = len(found.cells)
    preview = [
        [cell.strip() for cell in row.cells[:width]] + [""] * (width - len(row.cells))
        for row in rows
        if row.line > found.line and not row.is_comment
    ]
    notation = Notation(missing_values, has_decimal_commas(chain.from_iterable(preview)))
    return Table(path, separator, found.cells, found.line, preview, notation)


def _open_parquet(path: Path, missing_values: tuple[str, ...]) -> Table:
    if (first := next(read_batches(path, _PREVIEW_LINES), None)) is None:
        raise UserError(f"{path} has no rows of data.\nCheck that it is the right file.")
    width = len(first.names)
    rows = min(len(first), _PREVIEW_CHARACTERS // width + 5)
    cells = first.text(range(width))[: rows * width].to_numpy(zero_copy_only=False)
    return Table(
        path, "", first.names, 0, cells.reshape(rows, width).tolist(), Notation(missing_values)
    )


def _head(source: Iterator[str]) -> Iterator[str]:
    """Enough lines to tell the layout by, however many comments come first."""
    count = size = 0
    for line in source:
        yield line
        if line.strip(" \t\n,;") and not line.startswith(COMMENT_MARKS):
            count += 1
            size += len(line)
            # However long the rows are, read enough of them to outvote the lines of a title.
            if count >= _PREVIEW_LINES or size > _PREVIEW_CHARACTERS + 5 * len(line):
                return
