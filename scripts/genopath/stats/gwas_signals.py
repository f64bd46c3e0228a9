"""A GWAS's signals, by single effects on z-scores and LD from other people (docs/gwas.md)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit, logit

from genopath import mapped
from genopath.stats.instruments import STRONG_Z
from genopath.stats.loci import unit_rows
from genopath.stats.signals import TIGHT_R2
from genopath.stats.single_effects import Borrowed, ZScores, credible_set, fit_single_effects

PEAK_Z = 4.0  # A region is fitted around each SNP beyond this, after genomic control.
MIN_LEAD_Z = 3.5  # An effect that shows only given the others would rest on the LD alone.
REGION_SNPS = 400
LONG_RANGE = 20  # times the usual reach of LD
FIT_ODDS = 0.2  # the prior odds of an effect in a region, while effects are sought
NORMAL = 1e8  # degrees of freedom, as z-scores come from many people
EFFECT_LENGTH = 30.0  # z-scores per unit of EFFECT_SDS, unless a region has larger ones
NULL_WINDOWS = 5  # without inflation, so that one region's signal is not taken for it
MIN_SAMPLE_SHARE = 0.1  # of the region's largest sample size
# A z-score's own error, as a variance: a constant, and a share of the region's largest z².
NUGGET, NUGGET_SHARE = 0.01, 1e-4
CHECK_NUGGET = 0.05  # in its place, so that rounded statistics pass the check
OUTLIER_T = 5.0
# LD does not fit a region with more outliers than this, or with a larger mean t² among the rest.
MAX_OUTLIERS, MAX_MISFIT = 0.05, 2.5


@dataclass(frozen=True)
class GwasEffect:
    """One effect, with each SNP's share of it, and the log of their summed Bayes factors."""

    snps: np.ndarray
    shares: np.ndarray
    log_factor: float
    credible_set: np.ndarray
    lead: int  # the most significant of its likeliest SNPs


@dataclass(frozen=True)
class GwasScan:
    """Arrays have an entry for each SNP of a cohort, in genome order."""

    z: np.ndarray  # NaN where the GWAS or the reference lacks the SNP
    samples: np.ndarray  # NaN where unknown
    reference: np.ndarray  # genotype codes, SNPs by the people who give the LD
    places: np.ndarray  # ascending, in units of the reach of LD; chromosomes lie far apart

    @cached_property
    def tested(self) -> np.ndarray:
        """The SNPs that have a z-score and a place."""
        return np.flatnonzero(~np.isnan(self.z + self.places))

    @cached_property
    def inflation(self) -> float:
        """Genomic control's λ, the variance of z-scores under a polygenic background."""
        starts = np.flatnonzero(np.diff(np.floor(self.places[self.tested]))) + 1
        windows = np.split(self.z[self.tested] ** 2, starts)
        medians = [np.median(window) / 0.455 for window in windows if len(window)]
        return max(float(np.median(medians + [1.0] * NULL_WINDOWS)), 1.0)

    def roots(self, snps: np.ndarray) -> np.ndarray:
        """Unit rows whose products are the SNPs' correlations in the reference."""
        return unit_rows(mapped.take(self.reference, snps))

    def effects(self) -> tuple[list[GwasEffect], list[int]]:
        """The effects, strongest regions first, and the peaks of the regions that LD does not fit.

        If it fails in most regions, it is trusted in none.
        """
        effects, fits = self._effects(trusted=True)
        if 2 * sum(fits.values()) < len(fits):
            effects, fits = self._effects(trusted=False)
        return effects, [peak for peak in fits if not fits[peak]]

    def snp_log_odds(self, effects: list[GwasEffect]) -> float:
        """The prior log odds that a SNP has an effect, fitted by EM."""
        factors, count = np.array([effect.log_factor for effect in effects]), 0.0
        for _ in range(20):
            log_odds = float(np.log((1 + count) / max(len(self.tested), 10_000)))
            count = expit(factors + log_odds).sum()
        return log_odds

    def _effects(self, trusted: bool) -> tuple[list[GwasEffect], dict[int, bool]]:
        """A region is fitted with its flanks, and keeps the effects that no stronger one took."""
        tested, places = self.tested, self.places[self.tested]
        strength = np.abs(self.z[tested])
        peaks = np.flatnonzero(strength > PEAK_Z * np.sqrt(self.inflation))
        effects: list[GwasEffect] = []
        fits: dict[int, bool] = {}
        free, leads = np.ones(len(self.z), bool), np.empty(0, int)
        for peak in tested[peaks[np.argsort(-strength[peaks], kind="stable")]].tolist():
            if not free[peak]:
                continue
            ends = self.places[peak] + np.array([-1, -0.5, 0.5, 1])
            first, left, right, last = np.searchsorted(places, ends)
            top = first + np.argsort(-strength[first:last], kind="stable")[:REGION_SNPS]
            # LD can reach beyond the flanks, as it does in the MHC.
            linked = self._linked(peak, leads, STRONG_Z**2 / self.reference.shape[1])
            found, fits[peak] = self._fit(np.union1d(tested[top], linked), last - first, trusted)
            core = tested[left:right] if fits[peak] else tested[first:last]
            for effect in found if fits[peak] or not len(linked) else []:
                is_own = effect.lead in core and free[effect.lead]
                if is_own and not len(self._linked(effect.lead, leads, TIGHT_R2)):
                    effects.append(effect)
                    leads = np.r_[leads, effect.lead]
            free[core] = False
        return effects, fits

    def _linked(self, snp: int, others: np.ndarray, least_r2: float) -> np.ndarray:
        others = others[np.abs(self.places[others] - self.places[snp]) < LONG_RANGE]
        return others[(self.roots(others) @ self.roots(np.array([snp]))[0]) ** 2 > least_r2]

    def _fit(self, snps: np.ndarray, size: int, trusted: bool) -> tuple[list[GwasEffect], bool]:
        """The effects in a region of `size` SNPs, and whether LD fits. If not, there is one."""
        samples = self.samples[snps]
        share = np.nan_to_num(samples / np.nan_to_num(samples).max(), nan=1.0)
        snps, share = snps[share >= MIN_SAMPLE_SHARE], share[share >= MIN_SAMPLE_SHARE]
        z, roots = self.z[snps] / np.sqrt(share), self.roots(snps)
        ld, errors = roots @ roots.T, NUGGET_SHARE * np.max(z**2) + 1 / share - 1
        kept, fits = check_ld(z, ld, errors + CHECK_NUGGET, roots.shape[1])
        scores = ZScores(self.z[snps[kept]], roots[kept])
        if fits := fits and trusted:
            scores = smoothed(z[kept], ld[np.ix_(kept, kept)], errors[kept] + NUGGET)
        scores = ZScores(scores.z / np.sqrt(self.inflation), scores.roots)
        snps, prior = snps[kept], np.log(FIT_ODDS / max(size, 100))
        length = max(EFFECT_LENGTH, np.abs(scores.z).max())
        borrowed = Borrowed(self.reference.shape[1], length, one_effect=not fits)
        posterior = fit_single_effects(scores, np.full(len(snps), prior), NORMAL, None, borrowed)
        chances = [each.probabilities for each in posterior.effects if each.probabilities.any()]
        effects = [self._effect(snps, each, prior) for each in chances]
        least = MIN_LEAD_Z * np.sqrt(self.inflation)
        return [effect for effect in effects if abs(self.z[effect.lead]) > least], fits

    def _effect(self, snps: np.ndarray, chances: np.ndarray, prior: float) -> GwasEffect:
        """The background moves SNPs in LD together, so it is no doubt about which of them acts."""
        shares = (chances / chances.max()) ** self.inflation
        likeliest = snps[chances > 0.05 * chances.max()]
        lead = int(likeliest[np.abs(self.z[likeliest]).argmax()])
        members = np.union1d(snps[credible_set(shares.round(9))], [lead])
        log_factor = logit(min(chances.sum(), 1 - 1e-15)) - prior
        return GwasEffect(snps, shares / shares.sum(), log_factor, members, lead)


def check_ld(
    z: np.ndarray, ld: np.ndarray, errors: np.ndarray, people: int
) -> tuple[np.ndarray, bool]:
    """Which z-scores their neighbours bear out, and whether the `ld` of `people` fits the rest.

    Each is compared with its prediction from the others (Zou et al. 2022), allowing for its
    variance `errors`, and for an effect of its own as large as the region's largest.
    """
    precision, kept = np.linalg.inv(ld + np.diag(errors)), np.ones(len(z), bool)
    while True:
        variances = 1 / np.diag(precision)[kept]
        gaps = np.square(precision[kept] @ z * variances)
        own = np.maximum(variances - errors[kept], 0) * np.max(z[kept] ** 2)
        squares = gaps / (variances + own / OUTLIER_T**2)
        if squares.max() <= OUTLIER_T**2 or kept.sum() == 1:
            misfit = np.mean(np.minimum(gaps / (variances + own / people), OUTLIER_T**2))
            return kept, misfit <= MAX_MISFIT or kept.sum() < 10
        if np.sum(~kept) >= max(MAX_OUTLIERS * len(z), 2):
            return np.ones(len(z), bool), False
        worst = np.flatnonzero(kept)[squares.argmax()]
        kept[worst] = False
        precision -= np.outer(precision[worst], precision[worst]) / precision[worst, worst]


def smoothed(z: np.ndarray, ld: np.ndarray, errors: np.ndarray) -> ZScores:
    """Z-scores under z ~ N(ld × effects, ld + diag(errors)), in which neighbours fill in for a SNP
    that was tested in fewer people."""
    lower = np.linalg.cholesky(ld + np.diag(errors))
    roots = solve_triangular(lower, ld, lower=True).T
    roots /= np.linalg.norm(roots, axis=1, keepdims=True)
    return ZScores(roots @ solve_triangular(lower, z, lower=True), roots)
