"""Finding variants in another file, and which of its alleles is which.

Variants are frames of snp, chrom, pos, effect_allele and other_allele, any of which may be missing.
"""

from itertools import product
from os.path import commonprefix

import numpy as np
import pandas as pd

ABSENT = "absent"
OTHER_ALLELES = "with other alleles"
UNNAMED = "with alleles named on one side only"

ALLELES = ["effect_allele", "other_allele"]
_COMPLEMENT = str.maketrans("ACGT", "TGCA")

Alleles = tuple[str, ...]  # the effect allele, then the other; empty where it has no name


def pair_variants(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Every pair of rows, `ours` and `theirs`, with the same ID or position, best first.

    by_id
        Whether they have the same ID.
    swapped, flipped
        Whether their effect allele is our other one, and whether it is on the other strand.
    proven
        Whether the alleles leave no doubt about `swapped`. Those of an A/T or C/G SNP do.
    fault
        Why they are not the same variant, or else empty.
    """
    named = _joined(ours, theirs, ["snp"]).assign(by_id=True)
    placed = _joined(ours, theirs, ["chrom", "pos"]).assign(by_id=False)
    pairs = pd.concat([named, placed]).drop_duplicates(["ours", "theirs"], ignore_index=True)
    sides = [ours[ALLELES].iloc[pairs["ours"]], theirs[ALLELES].iloc[pairs["theirs"]]]
    alleles = [side[name].astype("str").fillna("").array for side in sides for name in ALLELES]
    kind = pd.DataFrame(dict(enumerate(alleles))).groupby([0, 1, 2, 3]).ngroup().to_numpy()
    firsts = np.unique(kind, return_index=True)[1]
    distinct = zip(*(map(str.upper, column[firsts]) for column in alleles), strict=True)
    types = {"swapped": bool, "flipped": bool, "proven": bool, "fault": "str"}
    readings = pd.DataFrame([_orient(a[:2], a[2:]) for a in distinct], columns=list(types))
    pairs = pairs.join(readings.astype(types).iloc[kind].reset_index(drop=True))
    # A position alone cannot tell variants apart, where neither side names an allele.
    pairs.loc[~pairs["by_id"] & (alleles[0] == "") & (alleles[1] == ""), "fault"] = UNNAMED
    return pairs.sort_values(
        ["ours", "fault", "by_id", "flipped", "theirs"], ascending=[True, True, False, True, True]
    )


def _joined(ours: pd.DataFrame, theirs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    types = {key: "Int64" if key == "pos" else "str" for key in keys}
    left, right = (
        frame[keys].astype(types).assign(**{name: np.arange(len(frame))}).dropna()
        for name, frame in (("ours", ours), ("theirs", theirs))
    )
    return left.merge(right, on=keys)[["ours", "theirs"]]


def _orient(ours: Alleles, theirs: Alleles) -> tuple[bool, bool, bool, str]:
    """The first reading of their alleles that agrees with ours. It is proven if no other does."""
    if not any(ours) or not any(theirs):
        return False, False, False, UNNAMED if any(ours + theirs) else ""
    if {allele[:1] for allele in theirs} == {"I", "D"} and len(ours[0]) != len(ours[1]):
        shorter, longer = sorted(ours, key=len)  # Arrays and METAL write only which is which.
        theirs = tuple(longer if allele[0] == "I" else shorter for allele in theirs)
    readings = []
    for flipped, swapped in product([False, True], repeat=2):
        alleles = tuple(a.translate(_COMPLEMENT)[::-1] if flipped else a for a in theirs)
        if _agree(_trimmed(ours), _trimmed(alleles[::-1] if swapped else alleles)):
            readings.append((swapped, flipped))
    if not readings:
        return False, False, False, OTHER_ALLELES
    return *readings[0], len({swapped for swapped, _ in readings}) == 1, ""


def _trimmed(alleles: Alleles) -> Alleles:
    """Without the bases that both end in, which a split multi-allelic site leaves."""
    shared = len(commonprefix([allele[:0:-1] for allele in alleles]))
    return tuple(allele[: len(allele) - shared] for allele in alleles)


def _agree(ours: Alleles, theirs: Alleles) -> bool:
    """Alleles in the same place must be equal, and the others differ, as far as they are named."""
    return all(
        (mine == other) == (i == j)
        for (i, mine), (j, other) in product(enumerate(ours), enumerate(theirs))
        if mine and other
    )
