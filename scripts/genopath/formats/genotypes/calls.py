"""The cells of a table of genotypes, as dosages or as letters, parsed once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genopath.errors import UserError
from genopath.formats import grids
from genopath.formats.cells import MISSING, is_meant_as_number
from genopath.formats.genotypes.letters import NO_CALL, Coding, infer_coding, is_call
from genopath.formats.genotypes.source import SLACK, Source
from genopath.formats.genotypes.spill import Spill
from genopath.formats.grids import Axes, ColumnRoles
from genopath.formats.names import examples
from genopath.formats.tables import Block, Table

_PREVIEW_COLUMNS = 200


@dataclass(frozen=True)
class Calls:
    """A table's genotypes. With a `coding`, each cell of `spill` is an index into `written`."""

    axes: Axes
    spill: Spill
    written: list[str]
    coding: Coding | None = None
    unknown: tuple[str, ...] = ()  # Calls that are taken as missing, though not marked so.

    def source(self, form: str, variants: pd.DataFrame, samples_in_rows: bool) -> Source:
        """`variants` has a row for each of the table's markers, in its order."""
        axes = self.axes
        blocks = self.spill.columns if samples_in_rows else self.spill.rows
        samples = (axes.ids, grids.families(axes)) if samples_in_rows else (axes.columns, None)
        sexes = axes.rows["sex"].tolist() if "sex" in axes.rows else None
        source = Source(axes.path, form, *samples, variants, blocks, sexes=sexes)
        if self.coding is None:
            return source
        names = pd.Index(sorted({allele for pair in self.coding.values() for allele in pair}))
        pairs = [self.coding.get(call, ("", "")) for call in self.written]
        alleles = names.get_indexer(np.ravel(pairs)).reshape(-1, 2)
        counted = _counted_alleles(blocks(), alleles)
        variants = variants.iloc[counted["marker"]].assign(
            effect_allele=names.to_series(range(len(names))).reindex(counted["effect"]).array,
            other_allele=names.to_series(range(len(names))).reindex(counted["other"]).array,
        )
        form += f", calls {examples(self.coding, 4)}"
        form += f" ({examples(self.unknown)} taken as missing)" if self.unknown else ""
        counts = partial(_count, blocks, alleles, counted)
        return replace(source, form=form, variants=variants, blocks=counts)


def holds_letters(table: Table, columns: np.ndarray | list[int]) -> bool:
    """Whether the first rows of `columns` have more calls in letters than numbers."""
    some = columns[:: len(columns) // _PREVIEW_COLUMNS + 1]
    absent = {*MISSING, *NO_CALL, *table.notation.missing_values}
    cells = [row[i] for row in table.preview for i in some if row[i] not in absent]
    return sum(map(is_call, cells)) > sum(map(is_meant_as_number, cells))


def read_calls(table: Table, columns: ColumnRoles, samples_in_rows: bool | None) -> Calls:
    """Dosages, or letters in whichever coding they fit."""
    if not holds_letters(table, columns.values):
        return _read_dosages(table, columns, samples_in_rows)
    absent = {*MISSING, *NO_CALL, *table.notation.missing_values}

    def text(block: Block) -> pa.Array:
        cells = block.text(columns.values)
        for cell in pc.unique(cells).to_pylist():
            if not (cell in absent or is_call(cell)):
                row, column = divmod(cells.index(cell).as_py(), len(columns.values))
                raise UserError(
                    f'{block.locate(row, columns.values[column])[0]}: "{cell}" is not a genotype '
                    "in letters, as the others are.\n"
                    "Replace it, or list it under missing_values in the config."
                )
        return cells

    calls = read_text(table, columns, samples_in_rows, text)
    present = set(calls.written) - absent
    return with_coding(calls, infer_coding(present, table.path), absent)


def read_text(
    table: Table,
    columns: ColumnRoles,
    samples_in_rows: bool | None,
    text: Callable[[Block], pa.Array] | None = None,
) -> Calls:
    """The calls as they are written, or as `text` gives them. They still need `with_coding`."""
    spill, labels = Spill(len(columns.values)), []
    index: dict[str, int] = {}
    for batch, block in grids.labelled_blocks(table, columns, "variants"):
        cells = (text(block) if text else block.text(columns.values)).dictionary_encode()
        known = [index.setdefault(call, len(index)) for call in cells.dictionary.to_pylist()]
        spill.append(np.array(known, np.float32)[cells.indices.to_numpy()].reshape(len(batch), -1))
        labels.append(batch)
    return Calls(grids.axes_of(table, columns, labels, samples_in_rows), spill, list(index))


def with_coding(calls: Calls, coding: Coding, absent: set[str]) -> Calls:
    """Calls that are neither in `coding` nor marked `absent` are missing too, and reported."""
    used = {call: coding[call] for call in calls.written if call in coding}
    if not used:
        raise UserError(
            f"{calls.axes.path} has no known genotype, only {examples(calls.written, 6)}.\n"
            "Check the file, and the codes that its header or control file declares."
        )
    unknown = set(calls.written) - used.keys() - absent - set(MISSING)
    return replace(calls, coding=used, unknown=tuple(unknown))


def _counted_alleles(blocks: Iterator[np.ndarray], alleles: np.ndarray) -> pd.DataFrame:
    """A row (marker, effect, other) per allele to count. `alleles` has two per call, or -1.

    Of two alleles the later is counted, and of more each but the commonest.
    """
    tallies, first = [], 0
    for block in blocks:
        markers = np.arange(first, first := first + len(block))
        keys = block.astype(np.int64) + len(alleles) * markers[:, None]
        tallies.append(pd.Series(keys.ravel()).value_counts(sort=False))
    tally = pd.concat(tallies)
    marker, call = np.divmod(tally.index.to_numpy(), len(alleles))
    seen = pd.DataFrame(
        {"marker": marker.repeat(2), "effect": alleles[call].ravel(), "n": tally.array.repeat(2)}
    )
    seen = seen[seen["effect"] >= 0].groupby(["marker", "effect"], as_index=False)["n"].sum()
    seen["n"] *= seen.groupby("marker")["n"].transform("size") > 2
    other = seen.loc[seen.groupby("marker")["n"].idxmax()]
    every = pd.DataFrame({"marker": np.arange(first)})
    counted = every.merge(seen.drop(other.index)[["marker", "effect"]], how="left")
    counted["other"] = counted["marker"].map(other.set_index("marker")["effect"])
    return counted.fillna(-1).astype(int)


def _count(
    blocks: Callable[[], Iterator[np.ndarray]], alleles: np.ndarray, counted: pd.DataFrame
) -> Iterator[np.ndarray]:
    marker, effect, first = counted["marker"].to_numpy(), counted["effect"].to_numpy(), 0
    for block in blocks():
        rows = slice(*np.searchsorted(marker, [first, first + len(block)]))
        calls = block.astype(np.intp)[marker[rows] - first]
        one, two = (side[calls] for side in alleles.T)
        dosages = (one == effect[rows, None]).astype(np.float32) + (two == effect[rows, None])
        dosages[one < 0] = np.nan
        yield dosages
        first += len(block)


def _read_dosages(table: Table, columns: ColumnRoles, samples_in_rows: bool | None) -> Calls:
    spill, labels = Spill(len(columns.values)), []
    has_minus_one = exceeds_one = False
    for batch, block in grids.labelled_blocks(table, columns, "variants"):
        dosages = block.numbers(columns.values, np.float32)
        minus_one = dosages == -1
        dosages[minus_one | (dosages == -9)] = np.nan
        _check_range(dosages, block, columns)
        has_minus_one |= bool(minus_one.any())
        exceeds_one |= bool((dosages > 1).any())
        labels.append(batch)
        spill.append(dosages)
    if has_minus_one and not exceeds_one:
        raise UserError(
            f"{table.path} has -1 but nothing above 1, so -1 may be a genotype and not a missing "
            "call.\nIf the coding is -1, 0, 1, add 1 to every value. Otherwise write NA for -1."
        )
    return Calls(grids.axes_of(table, columns, labels, samples_in_rows), spill, [])


def _check_range(dosages: np.ndarray, block: Block, columns: ColumnRoles) -> None:
    if (outside := np.abs(dosages - 1) > 1 + SLACK).any():
        row, column = np.argwhere(outside)[0]
        where, cell = block.locate(row, columns.values[column])
        raise UserError(
            f'{where}: "{cell}" is not a dosage from 0 to 2.\n'
            "Replace it, or list it under missing_values in the config."
        )
