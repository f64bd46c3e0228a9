"""What a cell of a table means: a number, a missing value or a label."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genopath.formats.scanning import plain_numbers

# "None" is not here: it is a class in "None, Mild, Severe".
MISSING = ("", ".", "./.", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")

# Anything larger is some program's code for no value, and its square would overflow.
_LARGEST = 1e100

_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_NUMBER_OR_NAN = f"^({_NUMBER}|(?i:[+-]?nan))$"
_MEANT_AS_NUMBER = re.compile(
    r"[<>≤≥=~$€£(\s]*[+\-−]?([.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?|inf(inity)?)[%+)$€£\s]*", re.I
)


def flat(column: pd.Series) -> pa.Array:
    """A column of text as one Arrow array, however many chunks pandas has it in."""
    cells = pa.array(column)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def is_number(cell: str) -> bool:
    return re.fullmatch(_NUMBER, cell) is not None


def is_meant_as_number(cell: str) -> bool:
    """True of numbers, and of `90+`, `<0.1` or `1,5`, which no one means as a category."""
    return _MEANT_AS_NUMBER.fullmatch(cell) is not None


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some number has a comma that cannot mark thousands, and none has a point."""
    text = "\n".join(cells)
    comma = r"^[+-]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+([eE][+-]?\d+)?$"
    point = r"^[+-]?\d*\.\d+$"
    return "," in text and bool(re.search(comma, text, re.M)) and not re.search(point, text, re.M)


@dataclass(frozen=True)
class Notation:
    """How one table writes numbers, and what it writes for none beyond MISSING."""

    missing_values: tuple[str, ...] = ()
    decimal_comma: bool = False

    def numbers(
        self,
        cells: pa.Array,
        items: np.ndarray | None = None,
        dtype: type[np.floating] = np.float64,
    ) -> np.ndarray:
        """Parse the cells at `items`, or all: NaN if missing, and infinite if not a number."""
        items = np.arange(len(cells), dtype=np.int32) if items is None else items
        if self.decimal_comma:
            values = np.full(len(items), np.nan)
        else:
            values = plain_numbers(cells, items, exact=dtype is np.float64)
        if len(rest := np.flatnonzero(np.isnan(values))):
            values[rest] = self._parse_any(cells.take(items[rest]))
        return self.decode(values, dtype)

    def decode(self, values: np.ndarray, dtype: type[np.floating]) -> np.ndarray:
        """Overwrite the codes for no value among float64 `values` with NaN."""
        values[np.abs(values) > _LARGEST] = np.inf
        for sentinel in filter(is_number, self.missing_values):
            values[values == float(sentinel)] = np.nan
        with np.errstate(over="ignore"):
            return values.astype(dtype, copy=False)

    def _parse_any(self, cells: pa.Array) -> np.ndarray:
        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(pc.is_in(cells, pa.array(MISSING + self.missing_values)), None, cells)
        if cells.null_count == len(cells):
            return np.full(len(cells), np.nan)
        cells = pc.replace_substring(cells, "−", "-")
        if self.decimal_comma:
            # A point would mark thousands here, or be a slip. Neither is safe to guess.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        valid = pc.match_substring_regex(cells, _NUMBER_OR_NAN)
        return pc.if_else(valid, cells, "inf").cast(pa.float64()).to_numpy(zero_copy_only=False)


def not_a_number(where: str, cell: str) -> str:
    fix = "Replace it, or list it under missing_values in the config."
    if "," in cell and is_meant_as_number(cell):
        fix = "Write numbers with a decimal point, and without a mark for thousands."
    return f'{where}: "{cell}" is not a number.\n{fix}'
