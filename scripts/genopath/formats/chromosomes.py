"""One spelling and one order for chromosomes, and whole numbers for positions."""

from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.cells import MISSING, Notation, flat

_PLINK_CODES = {"23": "X", "24": "Y", "25": "XY", "26": "MT"}
_SYNONYMS = {"M": "MT", "MITO": "MT", "PAR1": "XY", "PAR2": "XY"}
_AFTER_AUTOSOMES = list(_PLINK_CODES.values())
# In bases: the mitochondrion and PAR1, the X-transposed region, and PAR2, in builds 36 to 38.
_HUMAN_XY_AND_MT = [(0, 3_000_000), (88_000_000, 94_000_000), (150_000_000, 160_000_000)]


def tidy_chromosomes(chrom: pd.Series) -> pd.Series:
    """`chr1`, `01` and `1.0` as `1`. PLINK's 0 means that there is no chromosome."""
    codes, names = pd.factorize(chrom)
    tidy = pd.array([_tidy(name) for name in names], dtype="str")
    return pd.Series(tidy.take(codes, allow_fill=True), chrom.index)


def has_many_autosomes(chrom: pd.Series, pos: pd.Series) -> bool:
    """Whether 23 to 26 are autosomes, as in cattle or zebrafish, and not PLINK's codes."""
    names = set(chrom.dropna().unique())
    if any(name.isdecimal() and int(name) > 26 for name in names) or {"23", "X"} <= names:
        return True
    if not names & {"25", "26"}:
        return False
    high = pos[chrom.isin(["25", "26"])].dropna()
    human = np.any([high.between(*ends).to_numpy(bool) for ends in _HUMAN_XY_AND_MT], axis=0)
    # Arrays label a few SNPs from elsewhere on X as XY, so the majority decides.
    return bool(2 * human.sum() < len(high))


def decode_plink_chromosomes(chrom: pd.Series) -> pd.Series:
    for code in _PLINK_CODES.keys() & set(chrom.unique()):
        chrom = chrom.mask(chrom == code, _PLINK_CODES[code])
    return chrom


def chromosome_ranks(chrom: pd.Series) -> np.ndarray:
    """Numbers that sort as 1, 2, ..., X, Y, XY, MT, other names, none."""

    def key(name: str) -> tuple[int, int, str]:
        if name.isdecimal():
            return 0, int(name), name
        return (1, _AFTER_AUTOSOMES.index(name), name) if name in _AFTER_AUTOSOMES else (2, 0, name)

    codes, names = pd.factorize(chrom)
    rank = {name: i for i, name in enumerate(sorted(names, key=key))}
    return np.array([*(rank[name] for name in names), len(names)])[codes]


def read_positions(text: pd.Series, path: Path, notation: Notation) -> pd.Series:
    """Base positions from text that is indexed by line number."""
    values = Notation(decimal_comma=notation.decimal_comma).numbers(flat(text))
    # A map may put a few markers between two bases. Many fractions, or small ones, are Mb or cM.
    fractional = values > np.floor(values)
    wrong = fractional & ((values < 1000) | (2 * fractional.sum() > len(values)))
    wrong |= np.abs(values) > 2**53
    small = values < 1000
    wrong[small] |= text[small].str.contains(r"\.\d{3}$").to_numpy(bool)  # 20.000 is not 20.
    if wrong.any():
        line, cell = text.index[wrong.argmax()], text.iloc[wrong.argmax()]
        raise UserError(
            f'{path}, line {line}: the position "{cell}" is not a whole number.\n'
            "Give positions in bases, without a mark for thousands. If they are markers' positions "
            "in another unit, name their column Mb or cM."
        )
    return pd.Series(np.floor(values), text.index).astype("Int64")


def _tidy(name: str) -> str | None:
    if name.lower().startswith("chr"):
        name = name[3:]
    if name.removesuffix(".0").isdecimal():
        name = name.removesuffix(".0").lstrip("0")
    # Oxford's tools pad names to two characters, as in 0X.
    if (code := name.upper().removeprefix("0")) in {*_AFTER_AUTOSOMES, *_SYNONYMS}:
        return _SYNONYMS.get(code, code)
    return None if name in MISSING else name
