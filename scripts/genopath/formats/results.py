"""Result tables: tab-separated, with a header, and empty where a value does not apply."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from genopath.files import atomic

# A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes
# first. A leading apostrophe gets one too, so that reading can always take the first one off.
_FORMULA = r"^([=+\-@\t\r'])"

# These columns hold names, which stay text even if they all look like numbers.
_NAMES = (
    r"(.*_)?(layer|chain|sample|snp|lead|chrom|allele|genes?"
    r"|symbol|phenotype|source|target|candidates|chromosome|rsid|partner|rename_to|group|roi|method)"
)


def write_table(
    frame: pd.DataFrame | Iterable[pd.DataFrame], path: Path, missing: str = ""
) -> None:
    """Write `frame` without its index: flags as true or false, numbers to 6 significant digits.

    A long table may come in parts. A name that ends in .gz is compressed.
    """
    packing: Any = (
        {"method": "gzip", "compresslevel": 2, "mtime": 0} if path.suffix == ".gz" else None
    )
    with atomic(path) as partial:
        for later, part in enumerate([frame] if isinstance(frame, pd.DataFrame) else frame):
            cells = pd.DataFrame({i: _cells(column) for i, (_, column) in enumerate(part.items())})
            cells.columns = pd.Index(_defuse(pd.Series(part.columns)))
            cells.to_csv(
                partial,
                sep="\t",
                na_rep=missing,
                header=not later,
                index=False,
                mode="a" if later else "w",
                lineterminator="\n",
                compression=packing,
            )


def read_table(path: Path) -> pd.DataFrame:
    """The inverse of `write_table`."""
    text = pd.read_csv(path, sep="\t", dtype="str", keep_default_na=False, na_values=[""])
    text.columns = text.columns.str.removeprefix("'")
    is_name = text.columns.str.fullmatch(_NAMES)
    for name, keep_text in zip(text.columns, is_name, strict=True):
        text[name] = text[name].str.removeprefix("'") if keep_text else _values(text[name])
    return text


def _cells(column: pd.Series) -> pd.Series:
    column = column.reset_index(drop=True)
    present = column.dropna().infer_objects()
    if pd.api.types.is_bool_dtype(present):
        cells = present.map({True: "true", False: "false"})
    elif pd.api.types.is_numeric_dtype(present):
        cells = present.map(_number)
    else:
        cells = _defuse(present)
    return cells.astype("str").reindex(column.index)


def _number(value: float) -> str:
    # Whole numbers are written in full, since positions are floats where some are missing.
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"


def _defuse(text: pd.Series) -> pd.Series:
    return text.astype("str").str.replace(_FORMULA, r"'\1", regex=True)


def _values(text: pd.Series) -> pd.Series:
    present = text.dropna()
    if len(present) and present.isin(["true", "false"]).all():
        return text.map({"true": True, "false": False}).astype("boolean")
    try:
        return pd.to_numeric(text)
    except ValueError:
        return text.str.removeprefix("'")
