"""R/qtl's csv, which holds phenotypes and genotypes: https://rdrr.io/pkg/qtl/man/read.cross.html

The header names the phenotypes and then the markers. A row of chromosomes follows, and perhaps a
row of positions in cM. Both are empty under the phenotypes.
"""

from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from genopath.formats.grids import ColumnRoles, holds_words
from genopath.formats.names import names_ids
from genopath.formats.tables import Table


@dataclass(frozen=True)
class CrossTable:
    """`table` starts below the map. `markers` has snp, chrom and perhaps cm, as text."""

    table: Table
    markers: pd.DataFrame
    phenotypes: ColumnRoles
    genotypes: ColumnRoles


def as_cross(table: Table) -> CrossTable | None:
    """The parts of `table`, if it is laid out as R/qtl's."""
    chromosomes = table.preview[0] if table.preview and table.separator else []
    first = next((i for i, cell in enumerate(chromosomes) if cell), 0)
    rest = chromosomes[first:]
    # Chromosomes repeat and have no decimals, unlike the values of a sample with an empty cell.
    if not first or not all(rest) or len(set(rest)) == len(rest) or "." in "".join(rest):
        return None
    if not any(any(row[:first]) for row in table.preview):  # a sheet's empty margin
        return None
    has_map = len(table.preview) > 1 and not any(table.preview[1][:first])
    has_map = has_map and not any(cell.isalpha() for cell in table.preview[1] if cell != "NA")
    if not (has_map or any(cell.isalpha() for row in table.preview[1:3] for cell in row[first:])):
        return None
    rows = dict(zip(["chrom", "cm"][: 1 + has_map], table.preview, strict=False))
    lines = chain.from_iterable(block.lines for block in table.blocks("samples"))
    top = int(next(islice(lines, len(rows) - 1, None)))
    markers = pd.DataFrame({"snp": table.header, **rows}, [top] * len(table.header), dtype="str")
    missing = (*table.notation.missing_values, "-")
    table = replace(
        table,
        top=top,
        preview=table.preview[len(rows) :],
        notation=replace(table.notation, missing_values=missing),
    )
    labels = _id_column(table, first)
    phenotypes = np.setdiff1d(np.arange(first), list(labels.values()))
    genotypes = np.arange(first, len(table.header))
    return CrossTable(
        table, markers[first:], ColumnRoles(labels, phenotypes), ColumnRoles(labels, genotypes)
    )


def _id_column(table: Table, n_phenotypes: int) -> dict[str, int]:
    """The phenotype that is named for IDs, or else the first if it is distinct words."""
    named = [i for i in range(n_phenotypes) if names_ids(table.header[i])]
    if holds_words(table, 0) and len({row[0] for row in table.preview}) == len(table.preview):
        named.append(0)
    return {"id": named[0]} if named else {}
