"""Names for samples that a file does not name, or does not tell apart by IID."""

import pandas as pd

from genopath.formats.tables import Table

UNNAMED = "unnamed_"


def unnamed_samples(count: int) -> list[str]:
    """Names for the samples of a file without IDs. Plain numbers could match real IDs by chance."""
    return [f"{UNNAMED}{i + 1}" for i in range(count)]


def full_ids(families: list[str], ids: list[str]) -> list[str]:
    """FID_IID, as PLINK writes them into VCF and BGEN files."""
    return list(map("_".join, zip(families, ids, strict=True)))


def source_column(table: Table) -> dict[str, int]:
    """PLINK 2's SID, which follows IID and tells one person's samples apart."""
    leading = table.header[:3]
    return {"source": leading.index("SID")} if {"IID", "SID"} <= set(leading) else {}


def with_sample_ids(rows: pd.DataFrame) -> pd.DataFrame:
    """Number the rows if they have no `id`, and join `source` to the ID of a repeated person."""
    if "id" not in rows:
        return rows.assign(id=unnamed_samples(len(rows)))
    if "source" not in rows:
        return rows
    repeated = rows.duplicated(rows.columns.intersection(["family", "id"]), keep=False)
    return rows.assign(id=rows["id"].mask(repeated, rows["id"] + "_" + rows["source"]))
