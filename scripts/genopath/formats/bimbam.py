"""BIMBAM's phenotypes and covariates, as GEMMA reads them: numbers alone, a line per sample."""

from pathlib import Path

from genopath.formats.cells import is_number
from genopath.formats.tables import Table, open_table
from genopath.formats.text import first_line


def open_bimbam_traits(path: Path, missing_values: tuple[str, ...]) -> Table | None:
    """The table, if it has neither a header nor a column that could be the samples' IDs."""
    cells = first_line(path).split()
    if not cells or not all(cell == "NA" or is_number(cell) for cell in cells):
        return None
    header = [f"PHENO{i + 1}" for i in range(len(cells))]
    table = open_table(path, missing_values, header=header, separator=" ")
    for column in list(zip(*table.preview, strict=True))[:2]:
        has_words = not all(cell == "NA" or is_number(cell) for cell in column)
        if has_words or len({cell for cell in column if cell.isdecimal()}) == len(column):
            return None
    return table
