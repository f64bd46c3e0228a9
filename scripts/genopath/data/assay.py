"""The matrix that holds a middle layer, the phenotypes, the covariates or the ROIs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Assay:
    """`values` has a row for each of `names` and a column for each sample, NaN where missing."""

    names: list[str]
    values: np.ndarray


class Gwas(NamedTuple):
    """For each row of a store's codes, a GWAS's test of the allele that it counts, or NaN."""

    z: np.ndarray
    effect: np.ndarray  # per allele, in the file's units, or else in SDs of the trait
    samples: np.ndarray
