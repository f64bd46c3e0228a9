"""The sample files of PLINK (.fam, .psam) and of BGEN (.sample)."""

from pathlib import Path

from genopath.errors import UserError
from genopath.formats.names import find_columns
from genopath.formats.sample_ids import source_column, with_sample_ids
from genopath.formats.tables import Table, open_table
from genopath.formats.text import extension, first_line, marked_header

PEDIGREES = (".fam", ".psam", ".sample")


def open_pedigree(path: Path, missing_values: tuple[str, ...] = ()) -> Table:
    first = first_line(path)
    if extension(path) == ".sample":
        if not first.split():
            raise UserError(f"{path} has no header.\nStart it with the line ID_1 ID_2 missing.")
        # The second line gives the columns' types.
        return open_table(path, missing_values, skip=2, header=first.split(), separator=" ")
    if found := marked_header(path, ("#FID", "#IID")):
        number, line = found
        return open_table(path, missing_values, skip=number, header=line[1:].split(), separator=" ")
    phenotypes = [f"PHENO{i + 1}" for i in range(len(first.split()) - 5)]
    header = ["FID", "IID", "PAT", "MAT", "SEX", *phenotypes]
    return open_table(path, missing_values, header=header, separator=" ")


def read_pedigree(path: Path) -> tuple[list[str], list[str] | None]:
    """The samples' IDs, and their families if the file has any."""
    table = open_pedigree(path)
    columns = find_columns(table.header[:2], "sample", "family")
    if "sample" not in columns:
        columns = {"sample": 0}
    columns["id"] = columns.pop("sample")
    ids = with_sample_ids(table.read("samples", **columns, **source_column(table)))
    return ids["id"].tolist(), ids["family"].tolist() if "family" in ids else None


def read_sexes(path: Path) -> list[str] | None:
    """The column of sex, if the file has one."""
    table = open_pedigree(path)
    names = [name.lower() for name in table.header]
    return table.read("samples", sex=names.index("sex"))["sex"].tolist() if "sex" in names else None
