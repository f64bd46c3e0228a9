"""What every fit allows for: the covariates given, and the sex, ancestry and kinship inferred."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from genopath import mapped
from genopath.data.sex import male_probability
from genopath.data.store import Store
from genopath.stats.common_snps import SKIPPED
from genopath.stats.null_model import NullModel
from genopath.stats.relatedness import find_structure
from genopath.stats.transform import unit_variance

RELIABLE = 0.95  # An inferred covariate with more signal than this share needs no proxy.
PROXY_GENES = 3, 500  # the fewest and the most in a proxy

_SEX = re.compile(r"(.*[_. ])?(sex(_?[mf])?|gender|(is_?)?(fe)?male)(=.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Confounders:
    """Matrices are variables by all samples."""

    given: np.ndarray
    sex: np.ndarray  # one row or none
    sex_is_inferred: bool  # taken from the genotype files, since no covariate gives it
    axes: np.ndarray  # of ancestry, 0 in samples without genotypes
    reliability: np.ndarray  # of each row of `inferred`
    relatives: np.ndarray  # rows of (sample, sample, coefficient of relationship)
    genotyped: np.ndarray

    @property
    def inferred(self) -> np.ndarray:
        return np.vstack([self.sex[: int(self.sex_is_inferred)], self.axes])

    @property
    def covariates(self) -> np.ndarray:
        """Those given, those inferred, and a mark on the samples for which none could be."""
        marks = [~self.genotyped] if len(self.inferred) and not self.genotyped.all() else []
        return np.vstack([self.given, self.inferred, *marks])

    def proxies(self, genes: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Further covariates for fits on `genes`: their prediction of each inferred covariate.

        A small panel of SNPs gives ancestry with error, as a cross's X gives sex. What is left
        would still join the genes that show it to the phenotypes. Samples without genotypes get
        the prediction too.
        """
        both, found = np.flatnonzero(measured & self.genotyped), [self.given[:0]]
        for covariate, reliability in zip(self.inferred, self.reliability, strict=True):
            parts = [measured & self.genotyped] * int(reliability < RELIABLE)
            parts += [measured & ~self.genotyped] * int(np.any(measured & ~self.genotyped))
            if parts and len(both) >= 20 + len(self.given):
                proxy = _prediction(covariate, genes, NullModel(self.given[:, both]), both)
                found += [proxy * part for part in parts]
        return np.vstack(found)


def find_confounders(store: Store, infer: bool) -> Confounders:
    """The covariates given and, if `infer`, what the genotypes show."""
    given = unit_variance(np.array(store.covariates.values, float))
    genotyped = np.arange(len(store.samples)) < store.codes.shape[1]
    named = [_SEX.fullmatch(name) is not None for name in store.covariates.names]
    two_valued = np.array([len(np.unique(row)) == 2 for row in given], bool)
    sex = given[two_valued & np.array(named, bool)][:1]
    if not infer:
        return Confounders(given, sex, False, given[:0], np.empty(0), np.empty((0, 3)), genotyped)

    def padded(rows: np.ndarray) -> np.ndarray:
        return np.pad(rows - rows.mean(axis=1, keepdims=True), ((0, 0), (0, (~genotyped).sum())))

    chrom, reliability = store.snps["chrom"], []
    if not len(sex) and _has_both_sexes(male := _male_probability(store)):
        # Sex may be given under any name.
        agreeing = [i for i in np.flatnonzero(two_valued) if _agree(given[i, genotyped], male)]
        sex = given[agreeing[:1]] if agreeing else padded(male[None])
        reliability = [] if agreeing else [male.var() / (male.mean() * (1 - male.mean()))]
    # With sex among the covariates, X and Y must not make it an axis of ancestry too.
    chromosomes = np.where(chrom.isin(["X", "Y"] * len(sex)), SKIPPED, store.chromosomes)
    ancestry, relatives = find_structure(store.codes, chromosomes, np.flatnonzero(genotyped))
    return Confounders(
        given,
        sex,
        bool(reliability),
        padded(ancestry.project(store.codes)),
        np.r_[reliability, ancestry.reliability],
        relatives,
        genotyped,
    )


def _male_probability(store: Store) -> np.ndarray:
    """By the genotype file's record of sex, or else by X and Y, or else by the others' share."""
    male = store.recorded_sex
    if any(map(_SEX.fullmatch, store.phenotypes.names)):  # The record would explain it away.
        male = np.full(len(male), np.nan)
    if np.isnan(male).any():
        male = np.where(np.isnan(male), male_probability(store.codes, store.snps["chrom"]), male)
    return male if np.isnan(male).all() else np.nan_to_num(male, nan=np.nanmean(male))


def _has_both_sexes(male: np.ndarray) -> bool:
    return bool(min((male > 0.95).sum(), (male < 0.05).sum()) >= max(3, len(male) / 50))


def _agree(covariate: np.ndarray, male: np.ndarray) -> bool:
    """Whether a covariate of two values sorts nine in ten of each sex's clear cases alike."""
    high = covariate == covariate.max()
    return bool(abs(high[male > 0.95].mean() - high[male < 0.05].mean()) > 0.8)


def _prediction(
    covariate: np.ndarray, genes: np.ndarray, model: NullModel, rows: np.ndarray
) -> np.ndarray:
    """One row over all samples, or none: principal component regression on the associated genes."""
    target = model.standardised(covariate[rows])
    blocks = (block for _, block in mapped.blocks(genes, None, rows))
    z = np.concatenate([model.standardised(block) @ target for block in blocks]) / len(rows) ** 0.5
    chosen = np.argsort(-abs(z), kind="stable")[: PROXY_GENES[1]]
    cut = -ndtri(min(1e-3, 1 / len(genes)) / 2)
    chosen = chosen[abs(z[chosen]) > cut]
    if len(chosen) < PROXY_GENES[0]:
        return np.empty((0, len(covariate)))
    left, lengths, right = np.linalg.svd(model.adjusted(genes[chosen][:, rows]), False)
    kept = np.flatnonzero(lengths > 1e-6 * lengths[0])[: len(rows) // 20]
    # Other components would only add the covariate's error back.
    kept = kept[abs(right[kept] @ target) > cut]
    if not len(kept):
        return np.empty((0, len(covariate)))
    return (left[:, kept] @ (right[kept] @ target / lengths[kept]) @ genes[chosen])[None]
