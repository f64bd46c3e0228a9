"""A target's independent genetic signals, fine-mapped by single effects of SNPs alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from genopath import mapped
from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives
from genopath.stats.single_effects import ZScores, fit_single_effects

TOP_SNPS = 1500  # the SNPs that enter a model; in a larger panel the others are far from any signal
MIN_SIGNAL_PROBABILITY = 0.9
# A SNP stands for a signal if they are in tight LD, or in loose LD with nothing left over.
TIGHT_R2, LOOSE_R2, LEFT_OVER_Z = 0.6, 0.2, 3.0


@dataclass(frozen=True)
class GenotypePanel:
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
        """The codes of `snps` in the samples `rows`."""
        return mapped.take(self.codes, snps, rows)

    def covariate_model(self, rows: np.ndarray, *terms: np.ndarray) -> NullModel:
        """For the samples `rows`, with further `terms` by samples, and without kinship."""
        return NullModel(np.vstack([self.covariates[:, rows], *(term[:, rows] for term in terms)]))


@dataclass(frozen=True)
class Signal:
    """`p_value` and `variance_explained` are the lead's, given the covariates and other leads."""

    lead: int
    credible_set: np.ndarray
    p_value: float
    variance_explained: float


@dataclass(frozen=True)
class TargetScan:
    """Tests against one target, whose `values` and null `model` are over the samples `rows`."""

    panel: GenotypePanel
    rows: np.ndarray
    model: NullModel
    values: np.ndarray

    @classmethod
    def of(cls, panel: GenotypePanel, target: np.ndarray, binary: bool) -> "TargetScan":
        """`target` has a value or NaN for each sample. If `binary`, effects are log odds."""
        rows = np.flatnonzero(~np.isnan(target[: panel.codes.shape[1]]))
        model = NullModel(panel.covariates[:, rows], Relatives.of(panel.relatives, rows))
        if binary:
            return cls(panel, rows, *model.linearised(target[rows]))
        return cls(panel, rows, model.fitted(target[rows]), target[rows])

    def given(self, *terms: np.ndarray) -> "TargetScan":
        """With further covariates, each `terms` by all samples."""
        return replace(self, model=self.model.given(*(term[:, self.rows] for term in terms)))

    @cached_property
    def sd(self) -> float:
        """The target's residual standard deviation."""
        length = float(np.linalg.norm(self.model.whiten(self.values)))
        return max(length / np.sqrt(self.model.freedom), 1e-12)

    @cached_property
    def _target(self) -> np.ndarray:
        return self.model.whiten(self.values) / self.sd

    @cached_property
    def _weighted(self) -> np.ndarray:
        return self.model.weighted(self._target)

    def scores(self, whitened: np.ndarray) -> ZScores:
        """For variables by samples that the model has whitened, which become the roots in place.

        Rows of rounding error get 0.
        """
        lengths = np.sqrt(np.vecdot(whitened, whitened))[:, None]
        whitened /= np.where(lengths > 1e-6, lengths, np.inf)
        return ZScores(whitened @ self._target, whitened)

    def z(self, values: np.ndarray) -> np.ndarray:
        """The z-scores alone, for variables by samples that are not whitened."""
        return np.nan_to_num(values @ self._weighted / np.sqrt(self.model.information(values)))

    def snp_z(self, snps: np.ndarray) -> np.ndarray:
        """The same for rows of the panel's codes."""
        blocks = mapped.blocks(self.panel.codes, snps, self.rows)
        return np.concatenate([[], *(self.z(codes.astype(float)) for _, codes in blocks)])

    def snp_scores(self, snps: np.ndarray) -> ZScores:
        """For rows of the panel's codes."""
        return self.scores(self.model.whiten(self.panel.genotypes(snps, self.rows)))

    @cached_property
    def top_snps(self) -> np.ndarray:
        """The TOP_SNPS that are most associated, in genome order."""
        if len(self.panel.codes) <= TOP_SNPS:
            return np.arange(len(self.panel.codes))
        r = correlations(self.panel.codes, self.rows, self._weighted[None])[:, 0]
        return np.sort(np.argsort(-np.abs(r), kind="stable")[:TOP_SNPS])

    def stands_for(self, snps: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """SNPs by leads: whether the SNP accounts for the lead's association with the target."""
        own, lead = self.snp_scores(snps), self.snp_scores(leads)
        r = own.roots @ lead.roots.T
        left_over = np.abs(lead.z - r * own.z[:, None]) / np.sqrt(np.maximum(1 - r**2, 1e-12))
        return (r**2 >= TIGHT_R2) | ((r**2 >= LOOSE_R2) & (left_over < LEFT_OVER_Z))

    def signals(self, credible_sets: dict[int, np.ndarray]) -> list[Signal]:
        """Test the leads, which are the keys, in one regression. The strongest comes first."""
        scores = self.snp_scores(np.array(list(credible_sets), int))
        inverse = np.linalg.inv(scores.roots @ scores.roots.T + 1e-9 * np.eye(len(scores.z)))
        sizes, samples = inverse @ scores.z, self.model.freedom
        shares = sizes**2 / np.diag(inverse) / samples
        left, freedom = max(1 - sizes @ scores.z / samples, 1e-12), max(samples - len(sizes), 1)
        p_values = 2 * stdtr(freedom, -np.sqrt(freedom * shares / left))
        signals = map(Signal, credible_sets, credible_sets.values(), p_values, shares)
        return sorted(signals, key=lambda signal: (-signal.variance_explained, signal.lead))


def fine_map(scan: TargetScan) -> dict[int, np.ndarray]:
    """The lead and credible set of each effect that reaches MIN_SIGNAL_PROBABILITY."""
    snps = scan.top_snps
    prior = np.full(len(snps), scan.panel.snp_log_prior)
    return {
        int(snps[effect.lead]): snps[effect.credible_set()]
        for effect in fit_single_effects(scan.snp_scores(snps), prior, scan.model.freedom).effects
        if effect.probabilities.sum() >= MIN_SIGNAL_PROBABILITY
    }


def correlations(values: np.ndarray, rows: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """Each row of `values` with each of `probes`, in the samples `rows`, in single precision."""
    weights = unit_rows(probes).T.astype(np.float32)
    result = np.empty((len(values), len(probes)), np.float32)
    for where, stored in mapped.blocks(values, None, rows):
        block = stored.astype(np.float32, copy=False)
        block -= block.mean(axis=1, keepdims=True)
        lengths = np.sqrt(np.vecdot(block, block))[:, None]
        result[where] = block @ weights / np.where(lengths > 1e-2, lengths, np.inf)
    return result
