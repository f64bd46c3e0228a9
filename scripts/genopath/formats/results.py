"""Result tables: tab-separated, with a header, and empty where a value does not apply."""

from collections.abc import Iterable
from gzip import GzipFile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genopath.files import atomic

# A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes
# first. A leading apostrophe gets one too, so that reading can always take the first one off.
_FORMULA = r"^[=+\-@\t\r']"
_NEEDS_QUOTES = r'[\t\r\n"]'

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
    with (
        atomic(path) as partial,
        partial.open("wb") as plain,
        GzipFile("", "wb", 1, plain, mtime=0) if path.suffix == ".gz" else plain as file,
    ):
        for later, part in enumerate([frame] if isinstance(frame, pd.DataFrame) else frame):
            if not later:
                file.write("\t".join(_text(pd.Series(part.columns)).to_pylist()).encode())
            columns = [_cells(column).fill_null(missing) for _, column in part.items()]
            lines = pc.binary_join_element_wise(*columns, "\t").to_pylist()
            file.write("\n".join(["", *lines]).encode())
        file.write(b"\n")


def read_table(path: Path) -> pd.DataFrame:
    """The inverse of `write_table`."""
    text = pd.read_csv(path, sep="\t", dtype="str", keep_default_na=False, na_values=[""])
    text.columns = text.columns.str.removeprefix("'")
    is_name = text.columns.str.fullmatch(_NAMES)
    for name, keep_text in zip(text.columns, is_name, strict=True):
        text[name] = text[name].str.removeprefix("'") if keep_text else _values(text[name])
    return text


def _cells(column: pd.Series) -> pa.Array:
    present = column.dropna().infer_objects()
    if pd.api.types.is_bool_dtype(present):
        return pa.array(column, pa.bool_(), from_pandas=True).cast(pa.string())
    if pd.api.types.is_numeric_dtype(present):
        return _numbers(column.to_numpy(float, na_value=np.nan))
    return _text(column)


def _numbers(values: np.ndarray) -> pa.Array:
    """As `%.6g` writes them. Whole numbers are written in full, since positions may be floats."""
    sizes = np.abs(values)
    whole = (sizes < 1e15) & (values == np.round(values))
    if whole.all():
        return pa.array(values.astype(np.int64)).cast(pa.string())
    # Arrow writes the fewest digits that give a number back, and ten times as fast as Python.
    usual = (sizes >= 1e-4) & (sizes < 999_999)
    scale = 10 ** (5 - np.floor(np.log10(np.where(usual, sizes, 1))))
    cells = pa.array(np.round(np.where(usual, values, 0) * scale) / scale, mask=~usual).cast(
        pa.string()
    )
    others = ~usual & ~np.isnan(values)
    pairs = zip(values[others].tolist(), whole[others].tolist(), strict=True)
    written = [str(int(value)) if in_full else f"{value:.6g}" for value, in_full in pairs]
    return pc.replace_with_mask(cells, pa.array(others), pa.array(written, pa.string()))


def _text(column: pd.Series) -> pa.Array:
    text = column.astype("str")
    if (unsafe := text.str.contains(f"{_FORMULA}|{_NEEDS_QUOTES}")).any():
        some = text[unsafe].str.replace(f"({_FORMULA})", r"'\1", regex=True)
        quoted = '"' + some.str.replace('"', '""') + '"'
        text = text.copy()
        text[unsafe] = quoted.where(some.str.contains(_NEEDS_QUOTES), some).array
    return pa.array(text, from_pandas=True).cast(pa.string())


def _values(text: pd.Series) -> pd.Series:
    present = text.dropna()
    if len(present) and present.isin(["true", "false"]).all():
        return text.map({"true": True, "false": False}).astype("boolean")
    try:
        return pd.to_numeric(text)
    except ValueError:
        return text.str.removeprefix("'")
