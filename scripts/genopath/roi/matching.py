"""Finding a model's variants in new genotypes, and counting the same allele of each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genopath.data.alleles import ABSENT, pair_variants
from genopath.roi.model import ModelVariant

# A variant whose orientation the alleles cannot prove is left out if its mean dosage is nearer to
# the other allele's, and off by more than both of these.
MAX_SHIFT = 0.6
MAX_Z = 5.0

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
    pairs = pair_variants(pd.DataFrame(map(vars, variants), columns=list(new)), new)
    matches = [VariantMatch(fault=ABSENT)] * len(variants)
    for pair in pairs[pairs["by_id"] | (pairs["fault"] == "")].drop_duplicates("ours").itertuples():
        match = VariantMatch(pair.theirs, pair.swapped, pair.flipped, pair.proven)
        matches[pair.ours] = VariantMatch(fault=pair.fault) if pair.fault else match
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


def _fault_in_calls(variant: ModelVariant, match: VariantMatch, dosage: np.ndarray) -> str | None:
    called = dosage[~np.isnan(dosage)]
    if not len(called):
        return UNCALLED
    shift = abs(called.mean() - variant.mean)
    limit = max(MAX_SHIFT, MAX_Z * variant.deviation / np.sqrt(len(called)))
    mirrored = abs(2 - called.mean() - variant.mean) < shift
    return FREQUENCY if not match.proven and mirrored and shift > limit else None
