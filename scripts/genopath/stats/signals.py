"""A target's independent genetic signals, fine-mapped by single effects of SNPs alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives
from genopath.stats.single_effects import Scores, fit_single_effects

TOP_SNPS = 2000  # the SNPs that enter a model; in a larger panel the others are far from any signal
MIN_SIGNAL_PROBABILITY = 0.9
BLOCK_CELLS = 2**21


@dataclass(frozen=True)
class Panel:
    """A cohort's genotypes and confounders. The genotyped samples come first."""

    codes: np.ndarray  # SNPs in genome order by genotyped samples
    chromosomes: np.ndarray  # a number per SNP
    covariates: np.ndarray  # covariates by all samples
    relatives: np.ndarray  # rows of (sample, sample, coefficient of relationship)

    @property
    def snp_log_prior(self) -> float:
        """The log odds that a SNP has an effect of its own: about one of them does."""
        return -np.log(max(len(self.codes), 100))

    def genotypes(self, snps: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.codes[snps][:, rows].astype(float)

    def covariate_model(self, rows: np.ndarray, *terms: np.ndarray) -> NullModel:
        """For the samples `rows`, with further `terms` by samples, and without kinship."""
        return NullModel(np.vstack([self.covariates[:, rows], *(term[:, rows] for term in terms)]))


@dataclass(frozen=True)
class Signal:
    """`p_value` and `variance_explained` are those of the lead SNP alone, given the covariates."""

    lead: int
    credible_set: np.ndarray
    p_value: float
    variance_explained: float


@dataclass(frozen=True)
class TargetScan:
    """Tests against one target, whose `values` and null `model` are over the samples `rows`."""

    panel: Panel
    rows: np.ndarray
    model: NullModel
    values: np.ndarray

    @classmethod
    def of(cls, panel: Panel, target: np.ndarray, binary: bool) -> "TargetScan":
        """`target` has a value or NaN for each sample. If `binary`, effects are log odds."""
        rows = np.flatnonzero(~np.isnan(target[: panel.codes.shape[1]]))
        model = NullModel(panel.covariates[:, rows], Relatives.of(panel.relatives, rows))
        if binary:
            return cls(panel, rows, *model.linearised(target[rows]))
        return cls(panel, rows, model.fitted(target[rows]), target[rows])

    def given(self, *terms: np.ndarray) -> "TargetScan":
        """With further covariates, each `terms` by all samples."""
        covariates = np.vstack([self.model.covariates, *(term[:, self.rows] for term in terms)])
        return replace(self, model=replace(self.model, covariates=covariates))

    @cached_property
    def sd(self) -> float:
        """The target's residual standard deviation."""
        length = float(np.linalg.norm(self.model.whiten(self.values)))
        return max(length / np.sqrt(self.model.freedom), 1e-12)

    @cached_property
    def _target(self) -> np.ndarray:
        return self.model.whiten(self.values) / self.sd

    def scores(self, whitened: np.ndarray) -> Scores:
        """For variables by samples that the model has whitened. Rows of rounding error get 0."""
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True)
        roots = whitened / np.where(lengths > 1e-6, lengths, np.inf)
        return Scores(roots @ self._target, roots)

    def snp_scores(self, snps: np.ndarray) -> Scores:
        return self.scores(self.model.whiten(self.panel.genotypes(snps, self.rows)))

    @cached_property
    def top_snps(self) -> np.ndarray:
        """The TOP_SNPS that are most associated, in genome order."""
        if len(self.panel.codes) <= TOP_SNPS:
            return np.arange(len(self.panel.codes))
        r = correlations(self.panel.codes, self.rows, self.model.weighted(self._target)[None])[:, 0]
        return np.sort(np.argsort(-np.abs(r), kind="stable")[:TOP_SNPS])

    def signal(self, lead: int, credible_set: np.ndarray) -> Signal:
        freedom = self.model.freedom
        r2 = min(self.snp_scores(np.array([lead])).z[0] ** 2 / freedom, 1 - 1e-12)
        p_value = 2 * stdtr(freedom - 1, -np.sqrt((freedom - 1) * r2 / (1 - r2)))
        return Signal(lead, credible_set, float(p_value), float(r2))


def find_signals(scan: TargetScan) -> list[Signal]:
    """The single effects that are at least MIN_SIGNAL_PROBABILITY likely to be real."""
    snps = scan.top_snps
    prior = np.full(len(snps), scan.panel.snp_log_prior)
    return [
        scan.signal(int(snps[effect.lead]), snps[effect.credible_set()])
        for effect in fit_single_effects(scan.snp_scores(snps), prior, scan.model.freedom).effects
        if effect.probabilities.sum() >= MIN_SIGNAL_PROBABILITY
    ]


def correlations(values: np.ndarray, rows: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """Each row of `values` with each of `probes`, in the samples `rows`, in single precision."""
    weights = np.zeros((values.shape[1], len(probes)), np.float32)
    weights[rows] = unit_rows(probes).T
    used = np.zeros(values.shape[1], np.float32)
    used[rows] = 1
    result, step = np.empty((len(values), len(probes)), np.float32), BLOCK_CELLS // len(used) + 1
    for start in range(0, len(values), step):
        block = values[start : start + step].astype(np.float32)
        block -= (block @ used / len(rows))[:, None]
        products = block @ weights
        lengths = np.sqrt(np.square(block, out=block) @ used)
        result[start : start + step] = products / np.where(lengths > 1e-2, lengths, np.inf)[:, None]
    return result
