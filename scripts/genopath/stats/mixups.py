"""Find samples whose profile in one assay fits another sample's in a second assay.

As in Westra et al. (2011) and Broman et al. (2015), features of one assay are predicted from the
features of the other that they are most correlated with, such as genes from their eQTL. With
d(i, j) the squared Mahalanobis distance between sample i's K observed features and those predicted
for sample j, the log likelihood ratio of partner j against k is K/2 · log(d(i, k) / d(i, j)). That
form leaves each sample its own noise, so a poor array is not evidence of a mix-up.

Beyond one pass over the samples, the work is bounded by the constants below.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from genopath import mapped

TRAINING_SAMPLES = 1000
SEARCHED_FEATURES, SEARCHED_SNPS = 2000, 4000  # for correlated pairs
NEAREST_SNPS = 256  # that are searched for a gene with a position
MOST_PAIRS, FEWEST_PAIRS = 200, 5
MOST_SUSPECTS = 1000  # that are compared with every sample
FALSE_ALARMS = 0.01  # expected in a cohort without mix-ups
TRIMMED = 0.2  # The share of samples that fit worst, which is left out of the final model.
RIVAL = 2  # A partner must stand out from the third best, since the second may be its twin,
LEAD = 0.5  # and by this share of the median lead of a sample's own label.


class Profiles(NamedTuple):
    """An assay: `values` is features by samples, and `samples` lists the columns that have it."""

    values: np.ndarray
    samples: np.ndarray


@dataclass(frozen=True)
class Fits:
    """Whitened observed and predicted profiles, samples by K, with NaN rows for absent samples."""

    observed: np.ndarray
    predicted: np.ndarray

    def reversed(self) -> "Fits":
        return Fits(self.predicted, self.observed)

    def has(self, sample: int) -> bool:
        return not np.isnan(self.observed[sample, 0])

    def is_own(self, sample: int) -> bool:
        """Whether the sample fits its own label, as a partner would have to."""
        return self._leads(self.own[sample], self._nearest(sample)[2])

    def preference(self, sample: int, other: int) -> float:
        """The log likelihood ratio of the sample's own label against `other`, or NaN."""
        distance = ((self.observed[sample] - self.predicted[other]) ** 2).sum()
        return self._log_ratio(distance, self.own[sample])

    def matches(self) -> Iterator[tuple[int, int]]:
        """Each sample that fits another's label, with that partner."""
        samples = np.flatnonzero(~np.isnan(self.observed[:, 0]))
        own, paired = self.own, self._paired
        # By Markov's inequality, a false partner reaches a ratio of t with probability at most 1/t.
        needed = np.log(len(samples) * np.isfinite(self._lengths).sum() / FALSE_ALARMS)
        close = np.median(own[paired]) + self._usual_lead / 4
        # Noise in the other assay lengthens a sample's prediction and its distance alike.
        own = np.maximum(own - np.maximum(self._lengths - np.nanmedian(self._lengths), 0), 0)
        worst = paired[np.argsort(-own[paired], kind="stable")][: len(paired) // 2]
        for sample in np.r_[worst[:MOST_SUSPECTS], np.setdiff1d(samples, paired)[:MOST_SUSPECTS]]:
            partner, best, rival = self._nearest(sample)
            if np.isnan(own[sample]):  # Nothing contradicts its label, so the fit must be close.
                convincing = self._log_ratio(rival, best) > needed and best < close
            else:
                ratios = self._log_ratio(own[sample], best), 3 * self._log_ratio(rival, best)
                convincing = min(ratios) > needed
            if convincing and self._leads(best, rival):
                yield int(sample), partner

    @cached_property
    def own(self) -> np.ndarray:
        """Each sample's distance from its own prediction."""
        return ((self.observed - self.predicted) ** 2).sum(axis=1)

    def _nearest(self, sample: int) -> tuple[int, float, float]:
        """The other sample that fits best, its distance, and the distance of the RIVAL."""
        profile = self.observed[sample]
        distances = self._lengths - 2 * (self.predicted @ profile) + profile @ profile
        distances[sample] = np.nan
        best, rival = np.partition(distances, [0, RIVAL])[[0, RIVAL]]
        return int(np.nanargmin(distances)), best, rival

    def _leads(self, distance: float, rival: float) -> bool:
        """A relative, or the nearest stranger, leads by less than samples' own labels do."""
        return rival - distance > LEAD * self._usual_lead

    @cached_property
    def _usual_lead(self) -> float:
        return np.median([self._nearest(i)[2] - self.own[i] for i in _spread(self._paired, 100)])

    @cached_property
    def _paired(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.own))

    @cached_property
    def _lengths(self) -> np.ndarray:
        return (self.predicted**2).sum(axis=1)

    def _log_ratio(self, worse: float, better: float) -> float:
        slack = 1e-3 * self.observed.shape[1]  # for assays that are copies of each other
        return self.observed.shape[1] / 2 * np.log((worse + slack) / (better + slack))


def compare(
    source: Profiles, target: Profiles, n_samples: int, nearest: np.ndarray | None = None
) -> Fits | None:
    """Predict `target` from `source`, or return None if too few of their features are correlated.

    If `source` is SNPs, `nearest` has each feature's nearest one, or -1 where that is unknown.
    """
    shared = np.intersect1d(source.samples, target.samples)
    training = _spread(shared, TRAINING_SAMPLES)
    if len(training) < 4 * FEWEST_PAIRS:
        return None
    causes, effects = _correlated_pairs(source.values, target.values, training, nearest)
    if len(causes) < FEWEST_PAIRS:
        return None
    x, y = _scaled(source, causes, n_samples), _scaled(target, effects, n_samples)
    fits = _fit(x, y, training)
    misfit = fits.own[training]
    return _fit(x, y, training[misfit <= np.quantile(misfit, 1 - TRIMMED)])


def _correlated_pairs(
    source: np.ndarray, target: np.ndarray, samples: np.ndarray, nearest: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the most correlated pairs, with each feature of `target` in at most one."""
    placed = np.flatnonzero(nearest >= 0) if nearest is not None else np.arange(0)
    is_placed = len(source) > SEARCHED_SNPS and 2 * len(placed) > min(
        len(target), SEARCHED_FEATURES
    )
    rows = _most_variable(target, placed if is_placed else None, samples)
    y = _unit(target, rows, samples)
    if nearest is not None and is_placed:
        starts = np.clip(nearest[rows] - NEAREST_SNPS // 2, 0, len(source) - NEAREST_SNPS)
        near = starts[:, None] + np.arange(NEAREST_SNPS)
        r = np.empty(near.shape, np.float32)
        for genes in np.array_split(np.argsort(starts), len(starts) // 64 + 1):
            snps = np.unique(near[genes])  # Neighbouring genes share SNPs, which are read once.
            every = y[genes] @ _unit(source, snps, samples).T
            r[genes] = np.take_along_axis(every, np.searchsorted(snps, near[genes]), axis=1)
    else:
        some = _spread(np.arange(len(source)), SEARCHED_SNPS)
        some = _most_variable(source, None, samples) if nearest is None else some
        r = y @ _unit(source, some, samples).T
        near = np.broadcast_to(some, r.shape)
    column = np.abs(r).argmax(axis=1)
    best = np.abs(r[np.arange(len(r)), column]).round(4)
    # About one pair of unrelated features passes, by Fisher's z.
    real = np.flatnonzero(best > np.tanh(-ndtri(0.5 / r.size) / np.sqrt(len(samples) - 3)))
    chosen = real[np.argsort(-best[real], kind="stable")][: min(MOST_PAIRS, len(samples) // 2)]
    return near[chosen, column[chosen]], rows[chosen]


def _fit(x: np.ndarray, y: np.ndarray, samples: np.ndarray) -> Fits:
    """Regress each column of `y` on the same column of `x`, and whiten the residuals."""
    x, y = x - x[samples].mean(axis=0), y - y[samples].mean(axis=0)
    slopes = (x * y)[samples].sum(axis=0) / np.maximum((x[samples] ** 2).sum(axis=0), 1e-9)
    covariance = np.cov((y - slopes * x)[samples].T)
    shrinkage = x.shape[1] / (x.shape[1] + len(samples))
    covariance += shrinkage * (np.diag(covariance.diagonal() + 1e-3) - covariance)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    return Fits(y @ whitening, (slopes * x) @ whitening)


def _scaled(profiles: Profiles, rows: np.ndarray, n_samples: int) -> np.ndarray:
    """Samples by `rows`, as z-scores that are cut off at ±3, and NaN for absent samples."""
    scaled = np.full((n_samples, len(rows)), np.nan)
    unit = _unit(profiles.values, rows, profiles.samples)
    scaled[profiles.samples] = np.clip(unit.T * np.sqrt(len(profiles.samples)), -3, 3)
    return scaled


def _unit(values: np.ndarray, rows: np.ndarray, samples: np.ndarray) -> np.ndarray:
    block = mapped.take(values, rows, samples).astype(np.float32)
    block -= block.mean(axis=1, keepdims=True)
    return block / np.maximum(np.linalg.norm(block, axis=1, keepdims=True), 1e-20)


def _most_variable(values: np.ndarray, rows: np.ndarray | None, samples: np.ndarray) -> np.ndarray:
    rows = np.arange(len(values)) if rows is None else rows
    variances = np.concatenate([x.var(axis=1) for _, x in mapped.blocks(values, rows, samples)])
    return np.sort(rows[np.argsort(-variances, kind="stable")[:SEARCHED_FEATURES]])


def _spread(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items), min(most, len(items)), endpoint=False).astype(int)]
