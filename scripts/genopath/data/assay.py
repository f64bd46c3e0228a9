"""The matrix that holds a middle layer, the phenotypes, the covariates or the ROIs."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Assay:
    """`values` has a row for each of `names` and a column for each sample, NaN where missing."""

    names: list[str]
    values: np.ndarray
