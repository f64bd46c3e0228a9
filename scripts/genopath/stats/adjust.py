"""What the network's fits need beyond the store: scaled values, ancestry, groups and places."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from genopath.data.store import Store
from genopath.stats.ancestry import MIN_CHROMOSOMES, can_split, find_ancestry, find_relatives

BLOCK = 4096


@dataclass(frozen=True)
class Confounders:
    covariates: np.ndarray  # those given, then ancestry
    relatives: np.ndarray  # rows of (sample, sample, coefficient of relationship)
    ancestry_axes: int
    notes: list[str]


def scaled(values: np.ndarray, robust: bool) -> np.ndarray:
    """Standardise rows over the samples that have them.

    If `robust`, rows with heavier tails than the normal's become normal scores. Others keep their
    shape, since ranks would blur the separate modes that a strong locus makes.
    """
    result = np.full(values.shape, np.nan, np.float32)
    present = ~np.isnan(values).all(axis=0)
    size = present.sum()
    for start in range(0, len(values) if size else 0, BLOCK):
        block = _standardised(values[start : start + BLOCK, present].astype(float))
        if robust:
            # A normal sample's kurtosis is 3, with a variance of 24/n.
            heavy = np.square(np.square(block)).mean(axis=1) > 3 + 2 * np.sqrt(24 / size)
            block[heavy] = _standardised(ndtri((rankdata(block[heavy], axis=1) - 0.5) / size))
        result[start : start + BLOCK, present] = block
    return result


def _standardised(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows[:, :1]  # so that a constant row becomes exactly zero
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / (rows.std(axis=1, keepdims=True) + 1e-300)


def scaled_phenotypes(cohort: Store, robust: bool) -> np.ndarray:
    """Quantities scaled, and classes as they are."""
    values = np.array(cohort.phenotypes.values, float)
    for row, name in enumerate(cohort.phenotypes.names):
        if name not in cohort.classes:
            values[row] = scaled(values[row : row + 1], robust)
    return values


def confounders(cohort: Store, genetic: bool) -> Confounders:
    """The covariates given and, if `genetic`, the ancestry and relatives that genotypes show."""
    given = _standardised(np.array(cohort.covariates.values, float))
    if not genetic:
        return Confounders(given, np.empty((0, 3)), 0, [])
    chromosomes, (_, genotyped) = cohort.chromosomes, cohort.codes.shape
    axes = find_ancestry(cohort.codes, chromosomes, np.arange(genotyped)).project(cohort.codes)
    relatives = find_relatives(cohort.codes, chromosomes, axes)
    others, notes = len(cohort.samples) - genotyped, []
    terms = [given, np.pad(axes, ((0, 0), (0, others)))]
    if not can_split(chromosomes):
        notes.append(
            "Ancestry and relatives were not looked for: that needs SNPs with positions on "
            f"{MIN_CHROMOSOMES} or more chromosomes."
        )
    if len(axes) and others:
        terms.append((np.arange(len(cohort.samples)) >= genotyped)[None])
        notes.append(f"{others} samples have no genotypes, so their ancestry was not adjusted for.")
    return Confounders(np.vstack(terms), relatives, len(axes), notes)
