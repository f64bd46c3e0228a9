"""Phenotypes, covariates and ROIs: a few columns for each sample."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from genopath.formats import grids
from genopath.formats.bimbam import open_bimbam_traits
from genopath.formats.cells import MISSING, is_meant_as_number
from genopath.formats.grids import ColumnRoles, Declared, Grid
from genopath.formats.names import names_ids, plain
from genopath.formats.pedigrees import PEDIGREES, open_pedigree
from genopath.formats.rqtl import as_cross
from genopath.formats.sample_ids import source_column
from genopath.formats.tables import Table, open_table
from genopath.formats.tassel import TASSEL_TAGS, open_tassel
from genopath.formats.text import extension, first_line, lines, open_text

PLINK = "PLINK table"
FREESURFER = "FreeSurfer table"
# Columns of PLINK's and BGEN's sample files that are not measurements.
_BOOKKEEPING = {"sid", "pat", "mat", "father", "mother", "missing"}


def read_traits(path: Path, missing_values: tuple[str, ...] = ()) -> Grid:
    """Phenotypes or covariates as text, since a column may hold labels."""
    is_pedigree, declared = extension(path) in PEDIGREES, Declared()
    if is_pedigree:
        table = open_pedigree(path, missing_values)
        if extension(path) == ".sample":
            declared = _oxford_types(table)
    elif first_line(path).startswith(TASSEL_TAGS):
        table, declared = open_tassel(path, missing_values)
    elif bimbam := open_bimbam_traits(path, missing_values):
        return _read_text(bimbam, ColumnRoles({}, np.arange(len(bimbam.header))), "BIMBAM")
    elif cross := as_cross(table := open_table(path, missing_values)):
        return _read_text(cross.table, cross.phenotypes, "R/qtl csv")
    elif _is_headless_plink(table):
        names = [f"PHENO{i + 1}" for i in range(len(table.header) - 2)]
        table = replace(table, header=["FID", "IID", *names], top=table.top - 1)
    labels = grids.label_columns(table)
    is_plink = is_pedigree or "family" in labels or plain(table.header[labels["id"]]) == "iid"
    values = [
        i
        for i in grids.other_columns(table, labels)
        if not (is_plink and plain(table.header[i]) in _BOOKKEEPING)
    ]
    columns = ColumnRoles(labels | source_column(table), np.array(values, dtype=int))
    grid = replace(_read_text(table, columns, PLINK if is_plink else None), declared=declared)
    if is_plink:  # NONE is PLINK 2's missing category.
        return replace(
            grid, notation=replace(grid.notation, missing_values=(*missing_values, "NONE"))
        )
    return grid


def _read_text(table: Table, columns: ColumnRoles, form: str | None) -> Grid:
    """A table of a named `form` has its samples in rows."""
    batches, cells = [], []
    for batch, block in grids.labelled_blocks(table, columns, "samples"):
        batches.append(batch)
        text = block.text(columns.values).to_numpy(zero_copy_only=False)
        cells.append(text.reshape(len(batch), len(columns.values)))
    axes = grids.axes_of(table, columns, batches, True if form else None)
    return Grid(form or table.form, axes, np.concatenate(cells), [], table.notation)


def read_rois(path: Path, missing_values: tuple[str, ...] = ()) -> Grid:
    """A table of numbers, such as asegstats2table and aparcstats2table write."""
    table = open_table(path, missing_values)
    columns = grids.numeric_columns(table, grids.label_columns(table))
    return grids.read_numbers(table, columns, np.float64, freesurfer_form(table))


def freesurfer_form(table: Table) -> str | None:
    """FreeSurfer names the measure in a table's first cell."""
    is_freesurfer = table.header[0].startswith(("Measure:", "lh.", "rh."))
    return f"{FREESURFER} ({table.header[0]})" if is_freesurfer else None


def _oxford_types(table: Table) -> Declared:
    """Line 2 of a .sample file: https://www.cog-genomics.org/plink/2.0/formats#sample"""
    with open_text(table.path) as stream:
        types = "".join(islice(lines(stream, table.path), 1, 2)).split()
    kinds = {"D": "classes", "C": "quantity", "P": "quantity"}
    pairs = zip(table.header, types, strict=False)
    return Declared(kinds={name: kinds[code] for name, code in pairs if code in kinds})


def _is_headless_plink(table: Table) -> bool:
    """Whether the first line is already FID, IID and values, which PLINK 1 allows."""
    first, rows = table.header, [table.header, *table.preview]
    if not table.separator or len(first) < 3 or not first[0]:
        return False
    if names_ids(first[0]) or names_ids(first[1]):
        return False
    if not all(cell in MISSING or is_meant_as_number(cell) for cell in first[2:]):
        return False
    if all(row[0] in ("0", row[1]) for row in rows):
        return True
    if all(row[1].isdecimal() for row in rows):
        # "strain 10001 10002" is a header: a word that no row repeats, then whole numbers.
        is_word = not first[0].isdecimal() and all(row[0] != first[0] for row in table.preview)
        return not (is_word and all(cell.isdecimal() for cell in first[2:]))
    return not any(is_meant_as_number(row[1]) or row[1] in MISSING for row in rows)
