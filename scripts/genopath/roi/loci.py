"""Loci by stability selection, for all ROIs jointly and for each alone, with one FDR.

The observed ROIs and each null copy go through the same steps: one scan of all SNPs for
candidates, the multi-task lasso on half-samples, and votes per locus. The scan's statistic is
χ² = Σ_tasks (xᵀy)² / ‖x‖², for a SNP x adjusted for the covariates.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.roi.data import RoiData, ld_samples
from genopath.roi.dosages import BLOCK, slices
from genopath.roi.responses import Copies, responses
from genopath.roi.split import Split
from genopath.solvers.gsmurfs_sweep import select_on_subsets
from genopath.stats.loci import clump
from genopath.stats.null_model import NullModel
from genopath.stats.stability.error_rates import q_values
from genopath.stats.stability.scores import MIN_SCORE
from genopath.stats.stability.subsamples import balanced_halves

SUBSAMPLES = 100
NULL_COPIES = 100
FEW_SAMPLES = 150  # up to which fits are so cheap that there are MORE times as many of both
MORE = 3
LOCUS_R2 = 0.5
MAX_LEADS = 200  # in one fit; more are fitted a chromosome at a time
CANDIDATES = 100  # SNPs that pass the scan in a null copy: jointly, and again for single ROIs

HIT = np.dtype([("copy", int), ("response", int), ("snp", int), ("chi2", float)])
# A response's lead SNP. `strength` is its χ² over that of a null copy's best SNP.
LEAD = np.dtype(
    [("copy", int), ("snp", int), ("response", int), ("strength", float), ("votes", int)]
)


@dataclass(frozen=True)
class RoiLoci:
    """Loci with a score of MIN_SCORE or more, best first."""

    snps: np.ndarray  # each one's lead
    scores: np.ndarray  # the share of half-samples that selected it
    q_values: np.ndarray
    responses: np.ndarray  # the name of the response that gave that score


def find_loci(data: RoiData, split: Split, seed: int) -> RoiLoci:
    """Score the loci of the ROIs, and estimate their false discovery rates from null copies."""
    factor = MORE if len(data.measured) <= FEW_SAMPLES else 1
    nulls, subsamples = factor * NULL_COPIES, factor * SUBSAMPLES
    groups, parts = responses(data, split, nulls, seed), list[np.ndarray]()

    @lru_cache(2)
    def halves(samples: int) -> np.ndarray:
        return np.array(balanced_halves(np.arange(samples), seed, range(subsamples)))

    for group in groups:
        null_hits, level = _scan_nulls(data, [response.nulls for response in group])
        hits = _scan_observed(data, split, [response.observed for response in group], level)
        best = np.zeros(nulls)
        np.maximum.at(best, null_hits["copy"], null_hits["chi2"])
        chance = float(np.median(best))
        for number, response in enumerate(group):
            own, null = (
                _select(data, each, found[found["response"] == number], chance, halves)
                for each, found in ((response.observed, hits), (response.nulls, null_hits))
            )
            null["copy"] += 1
            parts.append(np.concatenate([own, null]))
            parts[-1]["response"] = len(parts) - 1
    leads = np.concatenate(parts)
    loci = [_merged(data, leads[leads["copy"] == copy]) for copy in range(1 + nulls)]
    strata = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    votes = [(strata[each["response"]], each["votes"]) for each in loci]
    q = stratified_q_values(votes, len(groups), subsamples)
    order = np.argsort(q, kind="stable")
    order = order[loci[0]["votes"][order] >= MIN_SCORE * subsamples]
    kept, names = loci[0][order], np.array([each.name for group in groups for each in group])
    return RoiLoci(kept["snp"], kept["votes"] / subsamples, q[order], names[kept["response"]])


def stratified_q_values(
    copies: list[tuple[np.ndarray, np.ndarray]], strata: int, subsamples: int = SUBSAMPLES
) -> np.ndarray:
    """q-values for the first copy's loci. Each copy gives its loci's strata and votes.

    Joint loci and those of single ROIs each have their own FDR estimate, so the kind that has the
    signal gets the looser cut. A stratum without signal then adds as many false loci as one true
    locus would allow it, so the rate among R loci is multiplied by (R + strata − 1) / R.
    """
    counts = np.zeros((len(copies), strata, subsamples + 1), int)
    for own, loci in zip(counts, copies, strict=True):
        np.add.at(own, loci, 1)
    pairs = zip(counts[0], counts[1:].sum(axis=0), strict=True)
    q = np.array([q_values(*pair, len(copies) - 1, unseen=1) for pair in pairs])[copies[0]]
    ranked = np.sort(q)
    rates = ranked * (1 + (strata - 1) / np.arange(1, len(q) + 1))
    return np.minimum(np.minimum.accumulate(rates[::-1])[::-1], 1)[np.searchsorted(ranked, q)]


def _scan_nulls(data: RoiData, group: list[Copies]) -> tuple[np.ndarray, float]:
    """The HITs above the χ² that CANDIDATES pass in an average copy, and that level."""
    hits, level, wanted = np.empty(0, HIT), 0.0, CANDIDATES * len(group[0].values)
    for snps, chi2 in _scan(data, group):
        passing = np.concatenate([hits["chi2"], chi2[chi2 > level]])
        if len(passing) > wanted:
            level = np.partition(passing, -wanted - 1)[-wanted - 1]
        hits = np.concatenate([hits[hits["chi2"] > level], _hits(snps, chi2, level)])
    return hits, level


def _scan_observed(data: RoiData, split: Split, group: list[Copies], level: float) -> np.ndarray:
    """The HITs above `level`.

    In a large cohort all responses share one scan, in which a SNP's variance among the samples that
    have an ROI is taken to be that among all. Selection then uses each ROI's own samples.
    """
    if data.is_large:
        rows = data.measured
        covariates = split.null_model(data, rows, np.arange(len(data.rois))).covariates
        values = np.zeros((len(group), *group[0].values.shape[:2], len(rows)), np.float32)
        for padded, own in zip(values, group, strict=True):
            padded[..., np.isin(rows, own.rows)] = own.values * np.sqrt(len(rows) / len(own.rows))
        group = [Copies(rows, covariates, padded) for padded in values]
    return np.concatenate([_hits(snps, chi2, level) for snps, chi2 in _scan(data, group)])


def _hits(snps: np.ndarray, chi2: np.ndarray, level: float) -> np.ndarray:
    response, copy, snp = passed = np.unravel_index(np.flatnonzero(chi2 > level), chi2.shape)
    return np.rec.fromarrays([copy, response, snps[snp], chi2[passed]], HIT)


def _scan(data: RoiData, group: list[Copies]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of SNPs, each with its χ² as responses by copies by SNPs.

    Responses with the same covariates share one product. They are adjusted already, so a SNP needs
    adjusting only for its length.
    """
    batches, shape = [], group[0].values.shape[:2]
    for _, members in groupby(group, lambda copies: id(copies.covariates)):
        alike = list(members)
        rows, basis = alike[0].rows, NullModel(alike[0].covariates).basis
        parts = [basis, *(copies.values.reshape(-1, len(rows)) for copies in alike)]
        batches.append((rows, len(basis), np.vstack(parts, dtype=np.float32)))
    for block in slices(len(data.genotypes), BLOCK):
        snps, parts = np.arange(*block.indices(len(data.genotypes))), []
        for rows, terms, vectors in batches:
            codes = mapped.take(data.genotypes, snps, rows)
            # Subtracting a whole number near the mean keeps single precision accurate, and exact.
            centres = codes[:, : 2**10].mean(axis=1, keepdims=True).round()
            x = np.subtract(codes, centres, dtype=np.float32)
            squares = np.square(vectors @ x.T)
            lengths = np.vecdot(x, x) - squares[:terms].sum(axis=0)
            lengths[lengths < 1e-4 * len(rows) * ALLELE**2] = np.inf
            parts.append(squares[terms:].reshape(-1, *shape, len(snps)).sum(axis=2) / lengths)
        yield snps, np.concatenate(parts)


def _select(
    data: RoiData,
    copies: Copies,
    hits: np.ndarray,
    chance: float,
    halves_of: Callable[[int], np.ndarray],
) -> np.ndarray:
    """Each copy's LEADs, with a vote for each half-sample in which the lasso selects them.

    At this penalty, about half of the half-samples select a SNP whose χ² is `chance`: its median
    χ² on a half-sample is near (chance + tasks − 1) / 2. Scores are then steepest where the FDR's
    cut falls, and mean the same for the joint response as for single ROIs.
    """
    rows, model, parts = copies.rows, NullModel(copies.covariates), [np.empty(0, LEAD)]
    halves = halves_of(len(rows))
    tasks = np.square(copies.values).mean(axis=(0, 2), dtype=float).sum()
    penalty = 2 * np.sqrt(halves.shape[1] * max(chance + tasks - 1, 1) / 2)
    hits = hits[np.lexsort((hits["snp"], -hits["chi2"].round(3), hits["copy"]))]
    for copy in np.unique(hits["copy"]):
        own = hits[hits["copy"] == copy]
        own = own[_leads(data, own["snp"]) == np.arange(len(own))]
        y = np.ascontiguousarray(copies.values[copy].T, float)
        leads = np.zeros(len(own), LEAD)
        leads["copy"], leads["snp"], leads["strength"] = copy, own["snp"], own["chi2"] / chance
        fits = data.chromosomes[own["snp"]] * (len(own) > MAX_LEADS)
        for together in (fits == fit for fit in np.unique(fits)):
            x = model.standardised(mapped.take(data.genotypes, own["snp"][together], rows) / 1.0)
            selected = select_on_subsets(np.ascontiguousarray(x.T), y, halves, penalty)
            leads["votes"][together] = selected.sum(axis=0)
        parts.append(leads[leads["votes"] > 0])
    return np.concatenate(parts)


def _merged(data: RoiData, leads: np.ndarray) -> np.ndarray:
    """One copy's loci over all responses: of each, the LEAD that has the most votes."""
    leads = leads[np.lexsort((leads["snp"], -leads["strength"].round(5), -leads["votes"]))]
    return leads[_leads(data, leads["snp"]) == np.arange(len(leads))]


def _leads(data: RoiData, snps: np.ndarray) -> np.ndarray:
    """For each of `snps`, best first, the position of the one that leads its locus."""
    if len(snps) < 2:
        return np.arange(len(snps))
    codes = mapped.take(data.genotypes, snps, ld_samples(np.arange(len(data.samples))))
    return clump(codes, data.chromosomes[snps], np.arange(len(snps)), LOCUS_R2)
