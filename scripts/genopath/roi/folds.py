"""A cross-validation fold, with its ROIs adjusted as learned on its training samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genopath.roi.data import ALL, RoiData
from genopath.roi.dosages import Dosages
from genopath.roi.split import Split
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives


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
        values = self.data.values
        means, scales = np.zeros(values.shape[1]), np.ones(values.shape[1])
        effects, kinship = np.zeros_like(values), self.split.kinship_between_families
        for samples, rois in self.data.alike(self.train):
            terms = np.hstack([self.data.covariates_of(rois), self.split.inferred])
            known, covariates = values[np.ix_(samples, rois)], _standardised(terms, samples).T
            means[rois] = known.mean(axis=0)
            relatives = Relatives.of(self.split.relatives, samples) if kinship.nnz else None
            null = NullModel(covariates[:, samples], relatives, equal_variances=True)
            effects[:, rois] = null.predicted((known - means[rois]).T, covariates).T
            for roi, y in zip(rois, known.T, strict=True) if relatives else ():
                model = null.fitted(y)
                weights = model.heritability * model.weighted(model.whiten(y))
                effects[:, roi] += kinship[:, samples] @ weights
            spread = (known - effects[np.ix_(samples, rois)]).std(axis=0)
            # Where nothing is left but rounding, scaling it up would pass it off as signal.
            scales[rois] = np.where(spread > 1e-9 * abs(known).max(axis=0), spread, 0)
        left = (values - means - effects) / np.where(scales > 0, scales, np.inf)
        return AdjustedRois(left[self.train], left[self.test], means, scales, effects[self.test])


def squared_errors(predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Summed over the samples (the last axis but one) that have each ROI."""
    return np.nansum((predicted - targets) ** 2, axis=-2)


def _standardised(terms: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A term that is constant among `samples` becomes zero."""
    known = terms[samples]
    spread = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), np.inf)
    return (terms - known.mean(axis=0)) / spread
