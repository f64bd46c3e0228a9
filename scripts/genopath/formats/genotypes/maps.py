"""Marker maps in bases, Mb or cM. Bases and Mb fill the column `pos`, and cM the column `cm`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.cells import flat, is_number, not_a_number
from genopath.formats.chromosomes import read_positions
from genopath.formats.names import find_columns, plain
from genopath.formats.tables import Table, open_table
from genopath.formats.text import first_line

_UNITS = {
    "mb": {"mb", "mbp", "posmb", "posmbp", "positionmb", "positionmbp"},
    "cm": {"cm", "poscm", "positioncm"},
}
# No chromosome is this long in Mb or in cM, so a map that goes further is in bases.
_LONGEST = 10_000


def map_columns(header: Sequence[str]) -> dict[str, int]:
    """Those of the columns snp, chrom, pos (in bases), mb and cm that `header` has."""
    names = ["marker" if plain(name) == "locus" else name for name in header]
    units = {unit: i for unit in _UNITS for i, n in enumerate(names) if plain(n) in _UNITS[unit]}
    return find_columns(names, "snp", "chrom", "pos") | units


def with_positions(markers: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Parse the first of the text columns pos, mb and cm that places any marker."""
    for unit in (name for name in ("pos", "mb", "cm") if name in markers):
        values = table.notation.numbers(flat(markers[unit]))
        if unit == "pos" and ((values > 0).any() or len(markers.columns.intersection(_UNITS)) == 0):
            place = {"pos": read_positions(markers["pos"], table.path, table.notation)}
        elif np.isinf(values).any():
            row = np.isinf(values).argmax()
            where = f"{table.path}, line {markers.index[row]}"
            raise UserError(not_a_number(where, markers[unit].iloc[row]))
        elif not (values > 0).any():
            continue
        elif unit == "cm" and np.nanmax(values) <= _LONGEST:
            place = {"cm": values}
        else:
            bases = np.rint(values * (1e6 if np.nanmax(values) <= _LONGEST else 1))
            place = {"pos": pd.array(bases).astype("Int64")}
        return markers.drop(columns=["pos", *_UNITS], errors="ignore").assign(**place)
    return markers.drop(columns=["pos", *_UNITS], errors="ignore")


def plink_header(path: Path, *alleles: str) -> list[str]:
    """The columns of a .map file or, with `alleles`, of a .bim file. That of cM is optional."""
    has_cm = len(first_line(path).split()) != 3 + len(alleles)
    return ["chrom", "snp", *["cm"] * has_cm, "pos", *alleles]


def read_plink_map(path: Path) -> pd.DataFrame:
    """A .map file: https://www.cog-genomics.org/plink/1.9/formats"""
    header = plink_header(path)
    table = open_table(path, header=header)
    return with_positions(table.read(**{name: i for i, name in enumerate(header)}), table)


def is_bimbam_map(table: Table) -> bool:
    """Whether the first line is already a SNP, its position in bases and its chromosome."""
    if len(table.header) not in (3, 4):
        return False
    rows = [row for row in [table.header, *table.preview] if row[1] != "NA"]
    return all(is_number(row[1]) and len(row[2].removeprefix("chr")) <= 3 for row in rows) and any(
        float(row[1]) > _LONGEST for row in rows
    )
