"""TASSEL's phenotype files.

https://bitbucket.org/tasseladmin/tassel-5-source/wiki/UserManual/Load/Load
"""

from itertools import takewhile
from pathlib import Path

from genopath.errors import UserError
from genopath.formats.grids import Declared
from genopath.formats.tables import Table, open_table
from genopath.formats.text import lines, open_text

TASSEL_TAGS = ("<Trait>", "<Phenotype>", "<Data>", "<Covariate>", "<Factor>")


def open_tassel(path: Path, missing_values: tuple[str, ...]) -> tuple[Table, Declared]:
    """The table below the tags, and which of its columns they call covariates or factors."""
    with open_text(path) as stream:
        source = lines(stream, path)
        first = next(source)
        separator = "\t" if "\t" in first or "\t" in stream.read(1000) else " "
    with open_text(path) as stream:
        rows = (line.strip().split(separator.strip(" ") or None) for line in lines(stream, path))
        if first.startswith("<Phenotype>"):
            top = [next(rows, []) for _ in range(3)]
            types, names = [cell.lower() for cell in top[1]], top[2]
        else:
            top = list(takewhile(lambda row: row and row[0].startswith("<"), rows))
            # Each <Header name=env> line adds a part to the columns' names.
            parts = [row[1 + (row[0] == "<Header") :] for row in top if len(row) > 1]
            names = ["", *map("_".join, zip(*parts, strict=False))]
            types = ["taxa", *[top[0][0].strip("<>").lower()] * (len(names) - 1)]
    if len(types) != len(names) or "taxa" not in types:
        raise UserError(
            f"{path} starts like a TASSEL file, but does not give each column a type.\n"
            "Write taxa, data, covariate or factor for each on line 2, and its name on line 3."
        )
    names[types.index("taxa")] = "sample"
    table = open_table(
        path, (*missing_values, "-999"), skip=len(top), header=names, separator=separator
    )
    kinds = {"factor": "classes", "covariate": "quantity"}
    declared = {name: kinds[kind] for name, kind in zip(names, types, strict=True) if kind in kinds}
    return table, Declared(kinds=declared, covariates=list(declared) if "data" in types else [])
