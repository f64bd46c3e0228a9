"""MaxQuant's proteinGroups.txt, and SomaScan's .adat and the tables made from it."""

import re
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.grids import (
    ColumnRoles,
    Declared,
    Grid,
    features_by_samples,
    label_columns,
    read_numbers,
)
from genopath.formats.names import find_columns, plain
from genopath.formats.tables import Table, open_table
from genopath.formats.text import lines, open_text

# Best first. R's read.delim turns the spaces into dots.
_QUANTITIES = ("LFQ.intensity.", "Reporter.intensity.corrected.", "iBAQ.(?!peptides)", "Intensity.")
_FLAGS = ("reverse", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")


def read_maxquant(table: Table) -> Grid | None:
    """None for any other table. See https://cox-labs.github.io/coxdocs/output_tables.html"""
    header = table.header
    if not re.search("protein.?ids", "\n".join(header), re.I):
        return None
    names = [plain(name) for name in header]
    if not (ids := [names.index(n) for n in ("proteinids", "majorityproteinids") if n in names]):
        return None
    for prefix in _QUANTITIES:
        if values := [i for i, name in enumerate(header) if re.match(prefix, name, re.I)]:
            break
    else:
        return None
    labels = {name: i for i, name in enumerate(names) if name in _FLAGS}
    labels |= {"id": ids[0]} | (
        {"symbol": names.index("genenames")} if "genenames" in names else {}
    )
    grid = read_numbers(table, ColumnRoles(labels, np.array(values)), np.float32, None, False)
    rows, written = grid.axes.rows, grid.axes.columns
    flagged = rows.filter(_FLAGS).eq("+").any(axis=1) | rows["id"].str.match("REV__|CON__")
    proteins = rows[~flagged].filter(["id", "symbol"])
    if "symbol" in proteins:
        proteins["symbol"] = proteins["symbol"].str.replace(";.*", "", regex=True)
    intensities = grid.values[~flagged]
    intensities[intensities == 0] = np.nan
    samples = [re.sub(prefix, "", name, count=1, flags=re.I) for name in written]
    reason = "a decoy, a contaminant or only identified by site"
    return features_by_samples(
        table.path,
        f"MaxQuant ({written[0].removesuffix(samples[0])[:-1]}, 0 as missing)",
        proteins,
        samples,
        intensities,
        Declared(counts=False, dropped={reason: rows["id"][flagged].tolist()}, headings=written),
    )


def read_adat(path: Path, missing_values: tuple[str, ...]) -> Grid:
    """Aptamers are named as SomaDataIO names them. See https://github.com/SomaLogic/SomaDataIO"""
    # Below ^TABLE_BEGIN, indented rows describe the aptamers. The next row heads the samples.
    about: dict[str, list[str]] = {}
    skip, leading = 0, []
    with open_text(path) as stream:
        numbered = enumerate(lines(stream, path), 1)
        for skip, line in dropwhile(lambda x: not x[1].startswith("^TABLE_BEGIN"), numbered):  # noqa: B007
            name, *cells = line.rstrip("\n").lstrip("\t").split("\t")
            if line.startswith("\t"):
                about[name] = cells
            elif about:
                leading = line.rstrip().split("\t")
                break
    if "SeqId" not in about or "SampleId" not in leading:
        raise UserError(
            f"{path} has no table with SeqId and SampleId below ^TABLE_BEGIN.\n"
            "If it is truncated, copy it again."
        )
    aptamers = pd.DataFrame.from_dict(about, "index", "str").T.query("SeqId > ''")
    names = "seq." + aptamers["SeqId"].str.replace("_.*", "", regex=True).str.replace("-", ".")
    table = open_table(
        path, missing_values, skip=skip, header=[*leading, "", *names], separator="\t"
    )
    columns = ColumnRoles(
        {"id": leading.index("SampleId")}, len(leading) + 1 + np.arange(len(names))
    )
    grid = read_numbers(table, replace(columns, ignored=leading), np.float32, None, True)
    features = aptamers.filter(["EntrezGeneSymbol"]).rename(columns=lambda _: "symbol")
    is_protein = aptamers.assign(Type=aptamers.get("Type", "Protein"))["Type"].eq("Protein")
    return features_by_samples(
        path,
        "SomaScan ADAT",
        features.assign(id=names)[is_protein],
        grid.axes.ids,
        grid.values.T[is_protein],
        Declared(counts=False, dropped={"a control aptamer": names[~is_protein].tolist()}),
        grid.details,
    )


def read_somascan_table(table: Table) -> Grid | None:
    """None unless most columns are aptamers. All others then describe the sample or its plate."""
    header = table.header
    is_aptamer = np.array([bool(re.fullmatch(r"seq\.\d+\.\d+", name)) for name in header])
    if 2 * is_aptamer.sum() <= len(header):
        return None
    sample = find_columns(header, "sample").get("sample", label_columns(table)["id"])
    others = [name for i, name in enumerate(header) if name and not is_aptamer[i] and i != sample]
    columns = ColumnRoles({"id": sample}, np.flatnonzero(is_aptamer), others)
    grid = read_numbers(table, columns, np.float32, f"SomaScan {table.form}", True)
    return replace(grid, declared=Declared(counts=False))
