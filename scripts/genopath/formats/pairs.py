"""Tables of pairs: SNPs or genes and their groups, and samples and their other names."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from genopath.errors import UserError
from genopath.formats.cells import MISSING
from genopath.formats.grids import label_columns, other_columns
from genopath.formats.names import examples, plain
from genopath.formats.tables import open_table
from genopath.formats.text import extension, lines, open_text

_FILE_COLUMNS = ("file", "layer")


def read_groups(path: Path, is_known: Callable[[pd.Series], pd.Series]) -> tuple[pd.DataFrame, str]:
    """Memberships (member, group), and what the file was read as.

    In a table, the members are in the column with most names that `is_known`.
    """
    if extension(path) == ".gmt":
        return _read_gmt(path), "GMT"
    table = open_table(path)
    first = label_columns(table)["id"]
    used = [first, *other_columns(table, {"id": first})]
    if len(used) < 2:
        raise UserError(f"{path} has only one column.\nGive two: each name, and its group.")
    rows = table.read(**{str(i): i for i in used}).set_axis(used, axis=1)
    member = max(used, key=lambda i: is_known(rows[i]).sum())
    others = [i for i in used if i != member]
    group = next((i for i in others if plain(table.header[i]) == "group"), others[0])
    if is_known(pd.Series([table.header[member]], dtype="str")).all():
        rows.loc[table.top] = [table.header[i] for i in used]  # The table has no header.
    pairs = pd.DataFrame({"member": rows[member], "group": rows[group]}, dtype="str")
    return pairs[~pairs["group"].isin(MISSING)].reset_index(drop=True), table.form


def read_sample_map(path: Path) -> dict[str, dict[str, str]]:
    """Each ID in the first column stands for the one in the second. Two columns need no header.

    The pairs are returned by the column "file", which names the file that they apply to, or
    under "" if they apply to all.
    """
    table = open_table(path)
    named = [i for i, name in enumerate(table.header) if name]
    files = [i for i in named if len(named) == 3 and plain(table.header[i]) in _FILE_COLUMNS][-1:]
    if len(ids := [i for i in named if i not in files]) != 2:
        raise UserError(
            f"{path} has {len(named)} columns.\nGive two: an ID as some file has it, and the ID "
            'that it stands for. A third, headed "file", may name the file.'
        )
    columns = dict(zip(("old", "new", "file"), ids + files, strict=False))
    # Taking a header for one more pair does no harm, as no sample has a column's name.
    header = pd.DataFrame({name: [table.header[i]] for name, i in columns.items()})
    pairs = pd.concat([header, *([table.read(**columns)] if table.preview else [])])
    pairs["file"] = pairs.get("file", "")
    pairs["file"] = pairs["file"].mask(pairs["file"].isin(MISSING), "")
    pairs = pairs[(pairs["old"] != "") & (pairs["new"] != "")].drop_duplicates()
    pairs = pairs[~pairs["file"].map(plain).isin(_FILE_COLUMNS)]
    if (twice := pairs.duplicated(["old", "file"])).any():
        raise UserError(
            f"{path} maps {examples(pairs['old'][twice])} to more than one ID.\n"
            "Keep one row for each."
        )
    return {
        str(file): dict(zip(rows["old"], rows["new"], strict=True))
        for file, rows in pairs.groupby("file")
    }


def _read_gmt(path: Path) -> pd.DataFrame:
    """A line per group: its name, a description and its members."""
    pairs = []
    with open_text(path) as stream:
        for line in lines(stream, path):
            cells = [cell.strip() for cell in line.split("\t")]
            pairs += [(member, cells[0]) for member in cells[2:] if member]
    if not pairs:
        raise UserError(
            f"{path} has no groups.\nGive a line for each: its name, a description and its "
            "members, separated by tabs."
        )
    return pd.DataFrame(pairs, columns=["member", "group"], dtype="str")
