"""What every reader of genotypes returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

VARIANT_TYPES = {
    "snp": "str",
    "chrom": "str",
    "pos": "Int64",
    "effect_allele": "str",
    "other_allele": "str",
}
MISSING_CALL = -9

# Imputation software rounds, and its dosages can stray this far outside 0 to 2.
SLACK = 0.01

# A block of this many float32 dosages stays in the processor's cache while it is converted.
_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Source:
    """One file of genotypes.

    `variants` has snp, chrom, pos, effect_allele and other_allele as the file gives them, with a
    row per alternative allele, and cm in place of pos for a genetic map. `blocks()` yields the
    effect alleles' dosages from 0 to 2, as float32 variants by samples, with NaN or MISSING_CALL
    where there is none.
    """

    path: Path
    form: str
    samples: list[str]
    families: list[str] | None
    variants: pd.DataFrame
    blocks: Callable[[], Iterator[np.ndarray]]
    # Whether PLINK names the samples FID_IID when it writes this format.
    joins_family: bool = False
    # Whether X is always called X, so that 23 is an autosome.
    names_x: bool = False
    # As the file records them, with PLINK's 1 for male and 2 for female.
    sexes: list[str] | None = None


def variant_frame(rows: Iterable[tuple[str | None, str, int, str | None, str]]) -> pd.DataFrame:
    """Gather (snp, chrom, pos, effect_allele, other_allele), few at a time as Python objects."""
    source = iter(rows)
    frames: list[pd.DataFrame] = []
    while (batch := list(islice(source, 100_000))) or not frames:
        frames.append(pd.DataFrame(batch, columns=list(VARIANT_TYPES)).astype(VARIANT_TYPES))
    return pd.concat(frames, ignore_index=True)


def block_ranges(n_variants: int, n_samples: int) -> Iterator[tuple[int, int]]:
    step = _block_height(n_samples)
    for start in range(0, n_variants, step):
        yield start, min(start + step, n_variants)


def stack(rows: Callable[[], Iterator[np.ndarray]], n_samples: int) -> Iterator[np.ndarray]:
    """Gather single variants into blocks."""
    source = rows()
    while batch := list(islice(source, _block_height(n_samples))):
        yield np.array(batch, dtype=np.float32)


def _block_height(n_samples: int) -> int:
    return min(max(_BLOCK_CELLS // max(n_samples, 1), 16), 10_000)
