"""What the analysis reads, and what it needs of that."""

from dataclasses import dataclass

import numpy as np

from genopath.errors import UserError
from genopath.minimums import MIN_SAMPLES

ALL = "all"  # the fold that holds nothing out, and the ROI that stands for the mean over ROIs
MIN_SAMPLES_PER_TERM = 3


@dataclass(frozen=True)
class Study:
    """The genotyped samples of a cohort. Folds and splits refer to them by position."""

    samples: list[str]
    codes: np.ndarray  # SNPs by samples, as uint8. An odd code is a missing call.
    allele: int  # the code for one copy
    chromosomes: np.ndarray  # a number per SNP, in genome order, or -1
    rois: list[str]
    values: np.ndarray  # samples by ROIs, NaN where missing
    covariates: np.ndarray  # samples by covariates

    @property
    def measured(self) -> np.ndarray:
        """The samples that have any ROI."""
        return np.flatnonzero(~np.isnan(self.values).all(axis=1))


def samples_needed(n_covariates: int) -> int:
    return max(MIN_SAMPLES, MIN_SAMPLES_PER_TERM * (n_covariates + 1))


def usable_rois(names: list[str], values: np.ndarray, n_covariates: int) -> np.ndarray:
    """Flag the ROIs that vary, among enough genotyped samples to be cross-validated."""
    if ALL in names:
        raise UserError(
            f'rois: a column is named "{ALL}", which the results use for the mean over ROIs. '
            "Rename it."
        )
    counts = (~np.isnan(values)).sum(axis=0)
    needed = samples_needed(n_covariates)
    usable = (counts >= needed) & (np.fmax.reduce(values) > np.fmin.reduce(values))
    if not usable.any():
        raise UserError(
            f"rois: no ROI varies among at least {needed} genotyped samples, which "
            f"cross-validation with {n_covariates} covariates needs (the fullest has "
            f"{counts.max(initial=0)}). Add samples, or give fewer covariates."
        )
    return usable
