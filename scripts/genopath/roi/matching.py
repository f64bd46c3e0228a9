"""Finding a model's variants in new genotypes, and counting the same allele of each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from genopath.roi.model import ModelVariant

Alleles = tuple[str | None, str | None]  # the counted one first
_COMPLEMENT = {"A": "T", "T": "A", "C": "G", "G": "C"}

# A variant whose orientation the alleles cannot prove is left out if its mean dosage is nearer to
# the other allele's, and off by more than both of these.
MAX_SHIFT = 0.6
MAX_Z = 5.0

ABSENT = "absent"
OTHER_ALLELES = "with other alleles"
UNNAMED = "with alleles named on one side only"
AMBIGUOUS = "A/T or C/G in a file with flipped strands"
UNCALLED = "without a single call"
FREQUENCY = "at the other allele's frequency"


@dataclass(frozen=True)
class VariantMatch:
    row: int = -1  # among the new variants
    swapped: bool = False  # The file counts the other allele.
    flipped: bool = False  # The file gives the other strand.
    proven: bool = False  # The alleles leave no doubt about which one is counted.
    fault: str | None = None  # why the variant is left out


def match_variants(variants: list[ModelVariant], new: pd.DataFrame) -> list[VariantMatch]:
    """By ID, and failing that by position and alleles."""
    new = new.reset_index(drop=True)
    positions = [variant.pos for variant in variants if variant.pos is not None]
    near = new[new["snp"].isin([variant.snp for variant in variants]) | new["pos"].isin(positions)]
    near = near.astype(object).where(near.notna(), None)
    matches = [_match(variant, near) for variant in variants]
    if any(match.flipped for match in matches):
        return [m if m.proven or m.fault else replace(m, fault=AMBIGUOUS) for m in matches]
    return matches


def read_dosages(
    variants: list[ModelVariant],
    matches: list[VariantMatch],
    blocks: Iterable[np.ndarray],
    n_samples: int,
) -> tuple[np.ndarray, list[str | None]]:
    """Samples by variants in the model's coding, NaN where unknown, and each variant's fault."""
    rows = np.array([match.row for match in matches])
    dosages = np.full((len(matches), n_samples), np.nan)
    start = 0
    for block in blocks:
        inside = (start <= rows) & (rows < start + len(block))
        dosages[inside] = block[rows[inside] - start]
        start += len(block)
    faults = []
    for variant, match, dosage in zip(variants, matches, dosages, strict=True):
        if match.swapped != (variant.sign < 0):
            dosage[:] = 2 - dosage
        faults.append(match.fault or _fault_in_calls(variant, match, dosage))
        if faults[-1]:
            dosage[:] = np.nan
    return dosages.T, faults


def _match(variant: ModelVariant, near: pd.DataFrame) -> VariantMatch:
    ours = (variant.effect_allele, variant.other_allele)
    fault = ABSENT
    for row, *theirs in _alleles(near[near["snp"] == variant.snp]):
        if not any(ours) and not any(theirs):
            return VariantMatch(row)
        fault = OTHER_ALLELES if any(ours) and any(theirs) else UNNAMED
        if fault == OTHER_ALLELES and (match := _orient(row, ours, (theirs[0], theirs[1]))):
            return match
    placed = near[(near["chrom"] == variant.chrom) & (near["pos"] == variant.pos)]
    for row, *theirs in _alleles(placed):
        match = _orient(row, ours, (theirs[0], theirs[1])) if all([*ours, *theirs]) else None
        if match and not match.flipped:
            return match
    return VariantMatch(fault=fault)


def _alleles(variants: pd.DataFrame) -> Iterable[tuple]:
    return variants[["effect_allele", "other_allele"]].itertuples(name=None)


def _orient(row: int, ours: Alleles, theirs: Alleles) -> VariantMatch | None:
    """The first reading of their alleles that agrees with ours. It is proven if no other does."""
    readings = []
    for flipped, swapped in product([False, True], repeat=2):
        alleles = [_COMPLEMENT.get(a.upper(), "?") if a and flipped else a for a in theirs]
        if _agree(ours, alleles[::-1] if swapped else alleles):
            readings.append(VariantMatch(row, swapped, flipped))
    if not readings:
        return None
    return replace(readings[0], proven=len({reading.swapped for reading in readings}) == 1)


def _agree(ours: Alleles, theirs: list[str | None]) -> bool:
    """Alleles in the same place must be equal, and the others differ, as far as they are named."""
    return all(
        (mine.upper() == other.upper()) == (i == j)
        for (i, mine), (j, other) in product(enumerate(ours), enumerate(theirs))
        if mine and other
    )


def _fault_in_calls(variant: ModelVariant, match: VariantMatch, dosage: np.ndarray) -> str | None:
    called = dosage[~np.isnan(dosage)]
    if not len(called):
        return UNCALLED
    shift = abs(called.mean() - variant.mean)
    limit = max(MAX_SHIFT, MAX_Z * variant.deviation / np.sqrt(len(called)))
    mirrored = abs(2 - called.mean() - variant.mean) < shift
    return FREQUENCY if not match.proven and mirrored and shift > limit else None
