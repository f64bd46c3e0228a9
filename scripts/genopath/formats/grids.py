"""Tables of samples by variables, either way round."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from genopath.errors import UserError
from genopath.formats.cells import MISSING, Notation, is_meant_as_number
from genopath.formats.limits import check_limit
from genopath.formats.names import examples, find_columns, means, names_ids, plain, skeleton
from genopath.formats.sample_ids import with_sample_ids
from genopath.formats.tables import Block, Table

# Of what may be a million columns, labels are looked for in this many at each end.
_EDGE = 100
_LEADING = 10


@dataclass(frozen=True)
class ColumnRoles:
    """What each column of a table is for. `labels` has "id", and annotation such as "chrom"."""

    labels: dict[str, int]
    values: np.ndarray
    ignored: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Declared:
    """What a file's format says about its variables, beyond their values."""

    kinds: dict[str, str] = field(default_factory=dict)  # as the config's column_kinds
    covariates: list[str] = field(default_factory=list)  # The others are then phenotypes.
    counts: bool | None = None
    dropped: dict[str, list[str]] = field(default_factory=dict)  # by reason
    headings: list[str] | None = None  # The samples' columns, where they hold more than an ID.


@dataclass(frozen=True)
class Axes:
    """The labels of a table's rows and columns, before it is known which are the samples."""

    path: Path
    corner: str
    rows: pd.DataFrame
    columns: list[str]
    samples_in_rows: bool | None = None  # Set where the format decides it.

    @property
    def ids(self) -> list[str]:
        return self.rows["id"].tolist()

    @property
    def possible_samples(self) -> list[str]:
        return {True: self.ids, False: self.columns, None: self.ids + self.columns}[
            self.samples_in_rows
        ]

    def has_samples_in_rows(self, known: Collection[str], default: bool) -> bool:
        """Decide by which labels are like the `known` samples, and failing that by the corner."""
        if self.samples_in_rows is not None:
            return self.samples_in_rows
        keys = set(map(skeleton, known))
        in_rows, in_columns = _share(self.ids, keys), _share(self.columns, keys)
        if min(in_rows, in_columns) < 0.5 and in_rows != in_columns:
            if in_rows > in_columns and self.corner in known:
                raise UserError(
                    f'{self.path} starts with the sample "{self.corner}", so it has no header.\n'
                    "Add a first line that names the columns."
                )
            return in_rows > in_columns
        if means(self.corner, "sample"):
            return True
        if names_ids(self.corner) and self.corner.lower() != "id":
            return False
        if in_rows >= 0.5:
            raise UserError(
                f"{self.path}: both its rows ({examples(self.ids)}) and its columns "
                f"({examples(self.columns)}) are named like samples.\n"
                'Write what the rows are in the first cell: "sample", "gene" or "snp".'
            )
        return default


@dataclass(frozen=True)
class Panel:
    """Variables by samples, as one file has them.

    `variables` has "id" and any annotation. `details` are the other columns that describe the
    samples, as text, and `corner` heads the column of their IDs if they have one.
    """

    path: Path
    form: str
    samples: list[str]
    families: list[str] | None
    variables: pd.DataFrame
    values: np.ndarray
    ignored: list[str]
    notation: Notation
    declared: Declared
    details: dict[str, np.ndarray]
    corner: str | None

    @cached_property
    def names(self) -> list[str]:
        return self.variables["id"].tolist()

    def text(self, also: Collection[str] = ()) -> dict[str, np.ndarray]:
        """The columns that may describe samples. Of a matrix, only its first few and `also`."""
        if self.values.dtype == object:
            return dict(zip(self.names, self.values, strict=True))
        leading = 0 if self.corner is None else _LEADING
        rows = [i for i, name in enumerate(self.names) if i < leading or name in also]
        return {self.names[i]: np.char.mod("%.15g", self.values[i]) for i in rows} | self.details

    def only(self, keep: Sequence[bool]) -> "Panel":
        """A copy with only the variables that `keep` marks."""
        rows = np.flatnonzero(keep)
        variables = self.variables.iloc[rows].reset_index(drop=True)
        return replace(self, variables=variables, values=self.values[rows])

    def take(self, keep: np.ndarray) -> "Panel":
        """Only the samples that `keep` marks."""
        return replace(
            self,
            samples=list(compress(self.samples, keep)),
            families=self.families and list(compress(self.families, keep)),
            values=self.values[:, keep],
            details={name: cells[keep] for name, cells in self.details.items()},
        )


@dataclass(frozen=True)
class Grid:
    """A table's values, read once, to be turned the right way round when the samples are known."""

    form: str
    axes: Axes
    values: np.ndarray
    ignored: list[str]
    notation: Notation
    declared: Declared = field(default_factory=Declared)
    details: dict[str, np.ndarray] = field(default_factory=dict)

    def panel(self, samples_in_rows: bool) -> Panel:
        axes = self.axes
        if samples_in_rows:
            samples, variables, values = axes.ids, pd.DataFrame({"id": axes.columns}), self.values.T
        else:
            samples, variables, values = axes.columns, axes.rows.reset_index(drop=True), self.values
        check_limit(axes.path, len(samples), "samples")
        form = f"{self.form}, samples in {'rows' if samples_in_rows else 'columns'}"
        return Panel(
            *(axes.path, form, samples, families(axes), variables, values),
            *(self.ignored, self.notation, self.declared),
            details=self.details if samples_in_rows or axes.samples_in_rows is False else {},
            corner=axes.corner if samples_in_rows else None,
        )


def features_by_samples(
    path: Path,
    form: str,
    features: pd.DataFrame,
    samples: list[str],
    values: np.ndarray,
    declared: Declared,
    details: dict[str, np.ndarray] | None = None,
) -> Grid:
    """The grid of a format that says where its samples are. `features` has an "id" column."""
    axes = Axes(path, "", features, samples, False)
    return Grid(form, axes, values, [], Notation(), declared, details or {})


def visit_column(ids: Sequence[str] | np.ndarray, columns: Mapping[str, np.ndarray]) -> str | None:
    """Of the `columns` that tell rows of the same ID apart, the one with the fewest values."""
    sizes = {
        name: len(set(cells))
        for name, cells in columns.items()
        if pd.MultiIndex.from_arrays([ids, cells]).is_unique
    }
    visits = [name for name in sizes if 2 * sizes[name] <= len(ids)]
    return min(visits, key=sizes.__getitem__, default=None)


def families(axes: Axes) -> list[str] | None:
    return axes.rows["family"].tolist() if "family" in axes.rows else None


def label_columns(table: Table) -> dict[str, int]:
    """The column of row IDs, and PLINK's FID if it is there."""
    header = table.header
    found = find_columns(header[:_EDGE], "sample", "family")
    if "sample" in found and "family" in found:
        return {"id": found["sample"], "family": found["family"]}
    if names_ids(header[0]):
        return {"id": 0}
    if "sample" in found:
        return {"id": found["sample"]}
    first = next(i for i, name in enumerate(header) if name or any(_preview(table, i)))
    cells = _preview(table, first)
    if not all(cell in MISSING or is_meant_as_number(cell) for cell in cells):
        return {"id": first}
    # Numbers here are IDs unless a later column is named for them: pandas and R put row numbers
    # first, and some tables start with their values.
    later = _edges(np.arange(first + 1, len(header)))
    named = (i for i in later if names_ids(header[i]) and plain(header[i]) != "name")
    is_index = not header[first] and are_row_numbers(cells) and _are_names(table, first + 1)
    return {"id": next(named, first + is_index)}


def are_row_numbers(cells: Sequence[str]) -> bool:
    return any(list(cells) == list(map(str, range(i, i + len(cells)))) for i in (0, 1))


def _are_names(table: Table, column: int) -> bool:
    """Whether a column has different words in every row."""
    if column >= len(table.header):
        return False
    return holds_words(table, column) and len(set(_preview(table, column))) == len(table.preview)


def other_columns(table: Table, labels: dict[str, int]) -> list[int]:
    """The columns that hold values. Only row numbers or nothing may go without a name."""
    taken = set(labels.values())
    for i, name in enumerate(table.header):
        if not name and i > labels["id"] and any(_preview(table, i)):
            raise UserError(f"{table.path}: column {i + 1} has values but no name.\nName it.")
    return [i for i, name in enumerate(table.header) if name and i not in taken]


def numeric_columns(table: Table, labels: dict[str, int]) -> ColumnRoles:
    """Take every other column for values, except those at either end that hold only words."""
    others = np.array(other_columns(table, labels), dtype=int)
    words = [i for i in _edges(others) if holds_words(table, i)]
    if len(words) == len(_edges(others)):
        found = f', such as "{table.preview[0][words[0]]}"' if words else ""
        raise UserError(
            f"{table.path} has no columns of numbers, only text{found}.\n"
            "Check that it is the right file, and that its values are written as numbers."
        )
    return ColumnRoles(labels, np.setdiff1d(others, words), [table.header[i] for i in words])


def holds_words(table: Table, column: int) -> bool:
    cells = set(_preview(table, column)) - {*MISSING, *table.notation.missing_values}
    return bool(cells) and not any(map(is_meant_as_number, cells))


def labelled_blocks(
    table: Table, columns: ColumnRoles, limit: str
) -> Iterator[tuple[pa.RecordBatch, Block]]:
    """Each block with its rows' labels, up to the `limit` on rows and columns."""
    check_limit(table.path, len(columns.values), limit)
    for block in table.blocks(limit):
        yield block.labels(columns.labels), block


def axes_of(
    table: Table, columns: ColumnRoles, labels: list[pa.RecordBatch], samples_in_rows: bool | None
) -> Axes:
    rows = with_sample_ids(table.frame(labels))
    if (unnamed := rows["id"] == "").any():
        raise UserError(
            f"{table.path}, line {unnamed.idxmax()} has values but no ID.\n"
            "Give the row an ID, or remove it."
        )
    if "family" in columns.labels or "id" not in columns.labels:
        samples_in_rows = True
    names = [table.header[i] for i in columns.values]
    corner = table.header[columns.labels["id"]] if "id" in columns.labels else "sample"
    return Axes(table.path, corner, rows, names, samples_in_rows)


def read_numbers(
    table: Table,
    columns: ColumnRoles,
    dtype: type[np.floating],
    form: str | None = None,
    samples_in_rows: bool | None = None,
) -> Grid:
    """Read `columns.values`. Where the rows may be samples, keep the ignored columns as text."""
    described = (
        {} if samples_in_rows is False else {n: table.header.index(n) for n in columns.ignored}
    )
    labels, values, text = [], [], []
    for batch, block in labelled_blocks(table, columns, "genes"):
        labels.append(batch)
        values.append(block.numbers(columns.values, dtype))
        text.append(block.labels({f"={name}": i for name, i in described.items()}))
    axes = axes_of(table, columns, labels, samples_in_rows)
    details = {name[1:]: cells.to_numpy(object) for name, cells in table.frame(text).items()}
    read = form or table.form, axes, np.concatenate(values), columns.ignored, table.notation
    return Grid(*read, details=details)


def _preview(table: Table, column: int) -> list[str]:
    return [row[column] for row in table.preview]


def _edges(columns: np.ndarray) -> list[int]:
    return [*columns[:_EDGE].tolist(), *columns[_EDGE:][-_EDGE:].tolist()]


def _share(labels: Sequence[str], keys: set[str]) -> float:
    """The share of `labels` that are like known samples, of at most 20,000 spread among them."""
    some = labels[:: len(labels) // 20_000 + 1]
    return sum(skeleton(label) in keys for label in some) / max(len(some), 1)
