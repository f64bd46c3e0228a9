"""A cross-validation fold, with its ROIs adjusted as learned on its training samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genopath.roi.data import ALL, RoiData
from genopath.roi.dosages import Dosages
from genopath.roi.ridge import fit_ridge, observed_shares
from genopath.roi.split import Split


@dataclass(frozen=True)
class AdjustedRois:
    """An ROI's value is its mean + the covariates' effect + its scale × its target."""

    train: np.ndarray  # targets, as samples by ROIs, NaN where missing
    test: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    covariate_effects: np.ndarray  # on the test samples


@dataclass(frozen=True)
class Fold:
    """Training and test samples, and the inner folds of the training samples that tune models."""

    data: RoiData
    split: Split
    train: np.ndarray
    test: np.ndarray
    inner: tuple["Fold", ...] = ()

    @classmethod
    def of(cls, data: RoiData, split: Split, name: str = ALL) -> "Fold":
        """`name` counts from 1, or is `all` to hold out nothing."""
        number = 0 if name == ALL else int(name)
        parts = split.inner_folds[number]
        train = np.flatnonzero(parts)
        fold = cls(data, split, train, np.setdiff1d(np.flatnonzero(split.folds), train))
        tests = (np.flatnonzero(parts == part) for part in range(1, parts.max() + 1))
        inner = tuple(replace(fold, train=np.setdiff1d(train, test), test=test) for test in tests)
        return replace(fold, inner=inner)

    @property
    def with_inner(self) -> list["Fold"]:
        return [self, *self.inner]

    def dosages(self, snps: np.ndarray) -> Dosages:
        return Dosages.learn(self.data.genotypes, snps, self.train)

    @cached_property
    def targets(self) -> AdjustedRois:
        """Each ROI regressed on covariates and ancestry, in the training samples that have it.

        Where a pedigree spans several families, SNPs could predict a sample by recognising its
        relatives. So the mixed model's prediction from other families is a covariate effect too.
        """
        data, known = self.data, self.data.values[self.train]
        counts = len(known) * observed_shares(known)
        means, effects = np.nansum(known, axis=0) / counts, np.zeros_like(data.values)
        for rois in data.by_covariates():
            terms = _standardised(self.split.terms(data, rois), self.train)
            centred = known[:, rois] - means[rois]
            weights, intercepts = fit_ridge(terms[self.train], centred, np.zeros(len(rois)), 1e-11)
            effects[:, rois] = terms @ weights + intercepts
        if (kinship := self.split.kinship_between_families).nnz:
            for samples, rois in data.alike(self.train):
                null = replace(self.split.null_model(data, samples, rois), equal_variances=True)
                for roi in rois if null.relatives else ():
                    model = null.fitted(y := data.values[samples, roi])
                    polygenic = model.heritability * model.weighted(model.whiten(y))
                    effects[:, roi] += kinship[:, samples] @ polygenic
        left = data.values - means - effects
        own = left[self.train] - np.nansum(left[self.train], axis=0) / counts
        spread = np.sqrt(np.nansum(own**2, axis=0) / counts)
        # Where nothing is left but rounding, scaling it up would pass it off as signal.
        scales = np.where(spread > 1e-9 * np.fmax.reduce(abs(known)), spread, 0)
        left /= np.where(scales > 0, scales, np.inf)
        return AdjustedRois(left[self.train], left[self.test], means, scales, effects[self.test])


def squared_errors(predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Summed over the samples (the last axis but one) that have each ROI."""
    return np.nansum((predicted - targets) ** 2, axis=-2)


def _standardised(terms: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A term that is constant among `samples` becomes zero."""
    known = terms[samples]
    spread = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), np.inf)
    return (terms - known.mean(axis=0)) / spread
