"""Test a gene for an eQTL near it, with hidden factors of expression removed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from genopath import mapped
from genopath.stats.association import Association
from genopath.stats.loci import R2_SLACK, unit_rows
from genopath.stats.null_model import NullModel

NOMINAL = 0.05
INFLATION = 1.15  # Among SNPs in dense LD, a combined p-value is too small by up to this factor.
HERITABLE = 0.01  # the p-value at which a SNP is taken to act on the gene's factors
RIVAL_MARGIN = 2 * np.log(100)  # in χ²: a distant SNP must be a hundred times as likely
HALF_SAMPLE_CUT = 1.96 * np.sqrt(2)  # the z-score at which half of half-samples have p < NOMINAL


class LocalTest(NamedTuple):
    lead: int
    p_value: float  # of the whole neighbourhood
    score: float  # the expected share of half-samples in which the lead's p-value is below NOMINAL


@dataclass(frozen=True)
class Gene:
    """One gene among the samples `rows`. `values`, `factors` and `model` are over those."""

    values: np.ndarray
    factors: np.ndarray
    model: NullModel
    codes: np.ndarray  # all SNPs by all samples
    rows: np.ndarray

    def test(
        self, snps: np.ndarray, weights: np.ndarray, rivals: np.ndarray, min_r2: float
    ) -> LocalTest | None:
        """Test the neighbourhood `snps`, each with its prior weight. None if none can be tested.

        `rivals` are linked SNPs outside it. The test is conditional on those that are far stronger
        than its lead, and then leaves out their loci, which `min_r2` defines.
        """
        found = self._scan(self.model, snps, weights)
        if found is None or not len(rivals):
            return found
        genotypes = self._genotypes(np.append(found.lead, rivals))
        lead, *others = _chi2(Association(self.model, self.values), genotypes)
        stronger = genotypes[1:][np.array(others) > lead + RIVAL_MARGIN]
        if not len(stronger):
            return found
        blocks = mapped.blocks(self.codes, snps, self.rows)
        r2 = np.hstack([_r2(block, stronger) for _, block in blocks])
        free = r2 < min_r2 - R2_SLACK
        return self._scan(self.model.given(stronger), snps[free], weights[free])

    def same_locus(self, lead: int, snps: np.ndarray, min_r2: float) -> np.ndarray:
        """Whether each of `snps` is in LD with `lead`, or loses half of its z-score given it."""
        genotypes, first = self._genotypes(snps), self._genotypes(np.array([lead]))
        same = _r2(genotypes, first) >= min_r2 - R2_SLACK
        if not same.all():
            models = self.model, self.model.given(first)
            alone, given = (_chi2(Association(model, self.values), genotypes) for model in models)
            same |= given < alone / 4
        return same

    def _scan(self, model: NullModel, snps: np.ndarray, weights: np.ndarray) -> LocalTest | None:
        with_factors = model.given(self.factors)
        adjusted = Association(with_factors, self.values)
        z, p = np.empty((2, len(snps)))
        for where, codes in mapped.blocks(self.codes, snps, self.rows):
            effect, error, p[where] = adjusted.test(codes.astype(float))
            z[where] = np.abs(effect) / error
        # Removing a factor that a SNP acts on ties the SNP to every gene of that factor. Such a
        # SNP must do as well without the factors.
        if len(self.factors) and len(hits := np.flatnonzero(p < NOMINAL)):
            fitted = model.adjusted(self.values) - with_factors.adjusted(self.values)
            on_factors, plain = Association(model, fitted), Association(model, self.values)
            for where, codes in mapped.blocks(self.codes, snps[hits], self.rows):
                heritable = on_factors.test(codes.astype(float)).p_value < HERITABLE
                effect, error, p_value = plain.test(codes[heritable].astype(float))
                some = hits[where][heritable]
                z[some] = np.minimum(z[some], np.abs(effect) / error)
                p[some] = np.maximum(p[some], p_value)
        if not (tested := np.isfinite(z)).any():
            return None
        lead = np.nanargmax((z**2 / 2 + np.log(weights)).round(9))
        combined = min(INFLATION * cauchy_combination(p[tested], weights[tested]), 1)
        return LocalTest(int(snps[lead]), combined, float(ndtr(z[lead] - HALF_SAMPLE_CUT)))

    def _genotypes(self, snps: np.ndarray) -> np.ndarray:
        return mapped.take(self.codes, snps, self.rows).astype(float)


def distance_weights(distances: np.ndarray, reach: float) -> np.ndarray:
    """Prior weights for SNPs at `distances` from a gene. `reach` is the neighbourhood's radius.

    With evenly spaced SNPs, about 70% of the weight lies within a tenth of it.
    """
    return (1 + 50 * distances / reach) ** -1.5


def cauchy_combination(p_values: np.ndarray, weights: np.ndarray) -> float:
    """One p-value for tests with any correlation (ACAT; Liu and Xie 2020)."""
    cotangents = 1 / np.tan(np.pi * np.clip(p_values, 1e-300, 1 - 1e-9))
    return float(np.arctan2(1, weights / weights.sum() @ cotangents) / np.pi)


def _chi2(association: Association, genotypes: np.ndarray) -> np.ndarray:
    effect, error, _ = association.test(genotypes)
    return np.nan_to_num(np.square(effect / error))


def _r2(genotypes: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """Each row's largest r² with a row of `leads`."""
    return np.square(unit_rows(genotypes) @ unit_rows(leads).T).max(axis=1)
