"""ROIs with the covariates and ancestry taken out, as learnt on the training samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genopath.roi.folds import Fold
from genopath.roi.study import Study


@dataclass(frozen=True)
class Targets:
    """An ROI's value is its mean + the covariates' effect + its scale × its target."""

    train: np.ndarray  # samples by ROIs, NaN where missing
    test: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    covariate_effects: np.ndarray  # on the test samples


def adjust(study: Study, fold: Fold) -> Targets:
    """Regress each ROI on the fold's terms, among the training samples that have it."""
    values = study.values
    means, scales = np.zeros(len(study.rois)), np.ones(len(study.rois))
    effects = np.zeros_like(values)
    for observed, rois in missing_patterns(values[fold.train]):
        samples = fold.train[observed]
        known = values[np.ix_(samples, rois)]
        means[rois] = known.mean(axis=0)
        terms = _standardise(fold.terms, samples)
        effects[:, rois] = terms @ np.linalg.lstsq(terms[samples], known - means[rois], 1e-8)[0]
        spread = (known - effects[np.ix_(samples, rois)]).std(axis=0)
        # Where nothing is left but rounding, scaling it up would pass it off as signal.
        scales[rois] = np.where(spread > 1e-9 * abs(known).max(axis=0), spread, 0)
    residuals = values - means - effects
    targets = residuals / np.where(scales > 0, scales, np.inf)
    return Targets(targets[fold.train], targets[fold.test], means, scales, effects[fold.test])


def missing_patterns(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each set of observed rows that is not empty, with the columns that share it."""
    patterns, which = np.unique(~np.isnan(values.T), axis=0, return_inverse=True)
    for index, observed in enumerate(patterns):
        if observed.any():
            yield observed, np.flatnonzero(which == index)


def squared_errors(predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Summed over the samples (the last axis but one) that have each ROI."""
    return np.nansum((predicted - targets) ** 2, axis=-2)


def _standardise(terms: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A term that is constant among `samples` becomes zero."""
    known = terms[samples]
    spread = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), np.inf)
    return (terms - known.mean(axis=0)) / spread
