"""A middle layer in any format. BED, GCT, GEO and featureCounts are read here."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.chromosomes import read_positions, tidy_chromosomes
from genopath.formats.grids import (
    ColumnRoles,
    Declared,
    Grid,
    label_columns,
    numeric_columns,
    read_numbers,
)
from genopath.formats.h5ad import read_h5ad
from genopath.formats.illumina import read_illumina
from genopath.formats.long_tables import read_long_table
from genopath.formats.names import find_columns, plain
from genopath.formats.proteomics import read_adat, read_maxquant, read_somascan_table
from genopath.formats.tables import Table, open_table
from genopath.formats.text import extension, first_line, lines, open_text
from genopath.formats.traits import freesurfer_form

_FEATURECOUNTS_COLUMNS = ["geneid", "chr", "start", "end", "strand", "length"]
# Numbers that describe a gene, and are no sample's.
_ANNOTATION = {"length", "strand", "gid", "groupid", "entrez", "entrezid", "description"}


def read_expression(path: Path, missing_values: tuple[str, ...] = ()) -> Grid:
    """Any positions are in the rows' labels, 1-based and inclusive."""
    if extension(path) == ".h5ad":
        return read_h5ad(path, missing_values)
    first = first_line(path).lstrip('"')
    if extension(path) == ".adat" or first.startswith(("^HEADER", "!Checksum")):
        return read_adat(path, missing_values)
    if first.startswith(("#1.2", "#1.3")):
        return _read_gct(path, first[1:4], missing_values)
    if first.startswith("!"):
        return _read_geo(path, missing_values)
    table = open_table(path, missing_values)
    for read in (read_long_table, read_maxquant, read_somascan_table, read_illumina):
        if grid := read(table):
            return grid
    leading = [plain(name) for name in table.header[:6]]
    if leading == _FEATURECOUNTS_COLUMNS:
        grid = _read_placed(table, {"id": 0, "chrom": 1, "start": 2, "end": 3}, "featureCounts")
        return replace(grid, declared=Declared(counts=True))
    place = find_columns(table.header, "chrom", "start", "end")
    if place == {"chrom": 0, "start": 1, "end": 2} and len(leading) > 4:
        form = "QTLtools BED" if leading[-1] in ("strand", "strd") else "tensorQTL BED"
        return _read_placed(table, {"id": 3, **place}, form)
    labels = label_columns(table)
    if "family" not in labels:
        symbol = find_columns(table.header[:10], "symbol")
        labels |= {name: i for name, i in symbol.items() if i != labels["id"]}
    if len(place) == 3:
        return _read_placed(
            table, labels | place, "BED" if extension(path) == ".bed" else table.form
        )
    return read_numbers(table, numeric_columns(table, labels), np.float32, freesurfer_form(table))


def _read_placed(table: Table, labels: dict[str, int], form: str) -> Grid:
    described = [i for i, name in enumerate(table.header) if plain(name) in _ANNOTATION]
    described += [4, 5] if form == "QTLtools BED" else []
    columns = numeric_columns(table, labels | {f"column {i}": i for i in described})
    grid = read_numbers(table, replace(columns, labels=labels), np.float32, form, False)
    rows = grid.axes.rows.copy()
    # featureCounts lists every exon, as "chr1;chr1" and "11869;12613".
    rows["chrom"] = tidy_chromosomes(rows["chrom"].str.replace(";.*", "", regex=True))
    rows["start"] = _exon_positions(rows["start"], table).min() + form.endswith("BED")
    rows["end"] = _exon_positions(rows["end"], table).max()
    return replace(grid, axes=replace(grid.axes, rows=rows))


def _exon_positions(cells: pd.Series, table: Table) -> "pd.api.typing.SeriesGroupBy":
    exons = cells.str.split(";").explode().astype("str")
    return read_positions(exons, table.path, table.notation).groupby(level=0)


def _read_gct(path: Path, version: str, missing_values: tuple[str, ...]) -> Grid:
    """Line 2 counts rows and samples, and in 1.3 the columns and rows of metadata."""
    with open_text(path) as stream:
        source = lines(stream, path)
        next(source)
        number, line = next(
            ((i, text) for i, text in enumerate(source, 2) if text.strip()), (2, "")
        )
    sizes = line.replace('"', "").replace(",", " ").replace(";", " ").split()
    if len(sizes) != (2 if version == "1.2" else 4) or not all(map(str.isdecimal, sizes)):
        raise UserError(
            f'{path}, line {number}: "{line.strip()[:40]}" is not the size of a GCT {version} '
            "table.\nExport the file again."
        )
    n_rows, n_samples, meta_columns, meta_rows = [*map(int, sizes), 1, 0][:4]
    table = open_table(path, missing_values, skip=number)
    table = replace(table, top=table.top + meta_rows)
    leading = [name.lower() for name in table.header[: 1 + meta_columns]]
    symbol = find_columns([name.removeprefix("pr_") for name in leading], "symbol")
    if not symbol and "description" in leading:
        symbol = {"symbol": leading.index("description")}
    values = np.arange(1 + meta_columns, len(table.header))
    grid = read_numbers(
        table, ColumnRoles({**symbol, "id": 0}, values), np.float32, f"GCT {version}", False
    )
    if grid.values.shape != (n_rows, n_samples):
        raise UserError(
            f"{path} says that it has {n_rows:,} rows and {n_samples:,} samples, but has "
            f"{grid.values.shape[0]:,} and {grid.values.shape[1]:,}.\n"
            f"If it is truncated, copy it again. If it was edited, correct line {number}."
        )
    return grid


def _read_geo(path: Path, missing_values: tuple[str, ...]) -> Grid:
    marks = {}
    with open_text(path) as stream:
        for number, line in enumerate(lines(stream, path), 1):
            if line.lstrip('"').startswith("!series_matrix_table_"):
                marks["begin" if "begin" in line else "end"] = number
    if marks.keys() != {"begin", "end"}:
        raise UserError(
            f"{path} starts like a GEO series matrix, but lacks !series_matrix_table_begin or "
            "!series_matrix_table_end.\nIf it is truncated, download it again."
        )
    if marks["end"] - marks["begin"] <= 2:
        raise UserError(
            f"{path} is a GEO series matrix with no values, as is usual for RNA-seq.\n"
            "Use the table of counts among the series' supplementary files."
        )
    table = open_table(path, missing_values, skip=marks["begin"])
    columns = ColumnRoles({"id": 0}, np.arange(1, len(table.header)))
    return read_numbers(table, columns, np.float32, "GEO series matrix", False)
