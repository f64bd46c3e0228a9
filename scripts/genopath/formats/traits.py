"""Phenotypes, covariates and ROIs: a few columns for each sample."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from genopath.formats import grids
from genopath.formats.cells import MISSING, is_meant_as_number
from genopath.formats.grids import Columns, Grid
from genopath.formats.names import names_ids, plain
from genopath.formats.pedigrees import PEDIGREES, open_pedigree
from genopath.formats.tables import Table, open_table
from genopath.formats.text import extension

PLINK = "PLINK table"
# Columns of PLINK's and BGEN's sample files that are not measurements.
_BOOKKEEPING = {"sid", "pat", "mat", "father", "mother", "missing"}


def read_traits(path: Path, missing_values: tuple[str, ...] = ()) -> Grid:
    """Phenotypes or covariates as text, since a column may hold labels."""
    is_pedigree = extension(path) in PEDIGREES
    table = (open_pedigree if is_pedigree else open_table)(path, missing_values)
    if not is_pedigree and _is_headless_plink(table):
        names = [f"PHENO{i + 1}" for i in range(len(table.header) - 2)]
        table = replace(table, header=["FID", "IID", *names], top=table.top - 1)
    labels = grids.label_columns(table)
    is_plink = is_pedigree or "family" in labels or plain(table.header[labels["id"]]) == "iid"
    values = [
        i
        for i in grids.other_columns(table, labels)
        if not (is_plink and plain(table.header[i]) in _BOOKKEEPING)
    ]
    columns = Columns(labels, np.array(values, dtype=int))
    batches, cells = [], []
    for batch, block in grids.labelled_blocks(table, columns, "samples"):
        batches.append(batch)
        text = block.text(columns.values).to_numpy(zero_copy_only=False)
        cells.append(text.reshape(len(batch), len(values)))
    axes = grids.axes_of(table, columns, batches, True if is_plink else None)
    return Grid(PLINK if is_plink else table.form, axes, np.concatenate(cells), [], table.notation)


def read_rois(path: Path, missing_values: tuple[str, ...] = ()) -> Grid:
    """A table of numbers, such as asegstats2table and aparcstats2table write."""
    table = open_table(path, missing_values)
    is_freesurfer = table.header[0].startswith(("Measure:", "lh.", "rh."))
    columns = grids.numeric_columns(table, grids.label_columns(table))
    form = f"FreeSurfer table ({table.header[0]})" if is_freesurfer else None
    return grids.read_numbers(table, columns, np.float64, form)


def _is_headless_plink(table: Table) -> bool:
    """Whether the first line is already FID, IID and values, which PLINK 1 allows."""
    first, rows = table.header, [table.header, *table.preview]
    if not table.separator or len(first) < 3 or not first[0]:
        return False
    if names_ids(first[0]) or names_ids(first[1]):
        return False
    if not all(cell in MISSING or is_meant_as_number(cell) for cell in first[2:]):
        return False
    no_families = all(row[0] in ("0", row[1]) for row in rows)
    return no_families or not any(is_meant_as_number(row[1]) or row[1] in MISSING for row in rows)
