"""Loci by stability selection, for all ROIs jointly and for each alone, with one FDR.

The observed ROIs and each null copy go through the same steps: one scan of all SNPs for
candidates, the multi-task lasso on half-samples, and votes per locus. The scan's statistic is
χ² = Σ_tasks (xᵀy)² / ‖x‖², for a SNP x adjusted for the covariates.
"""

from dataclasses import dataclass

import numpy as np

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.roi.data import RoiData
from genopath.roi.responses import Response, responses
from genopath.roi.split import Split
from genopath.solvers.gsmurfs_sweep import select_on_subsets
from genopath.stats.loci import clump
from genopath.stats.stability.error_rates import q_values
from genopath.stats.stability.scores import MIN_SCORE
from genopath.stats.stability.subsamples import balanced_halves

SUBSAMPLES = 100
NULL_COPIES = 100
LOCUS_R2 = 0.5
BLOCK = 512  # SNPs scanned at one time
CANDIDATES = 100  # SNPs that pass the scan in a null copy: jointly, and again for single ROIs

HIT = np.dtype([("copy", int), ("response", int), ("snp", int), ("chi2", float)])
# A response's lead SNP. `strength` is its χ² over that of a null copy's best SNP.
LEAD = np.dtype(
    [("copy", int), ("snp", int), ("response", int), ("strength", float), ("in", bool, SUBSAMPLES)]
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
    groups = responses(data, split, NULL_COPIES, seed)
    names = [response.name for group in groups for response in group]
    parts: list[np.ndarray] = []
    for group in groups:
        hits = _scan(data, group)
        best = np.zeros(1 + NULL_COPIES)
        np.maximum.at(best, hits["copy"], hits["chi2"])
        for number, response in enumerate(group):
            own = hits[hits["response"] == number]
            parts.append(_select(data, response, own, float(np.median(best[1:])), seed))
            parts[-1]["response"] = len(parts) - 1
    leads = np.concatenate(parts)
    loci = [_merged(data, leads[leads["copy"] == copy]) for copy in range(1 + NULL_COPIES)]
    observed, counted = loci[0]
    strata = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    q = stratified_q_values(
        [(strata[each["response"]], votes) for each, votes in loci], len(groups)
    )
    order = np.argsort(q, kind="stable")
    order = order[counted[order] >= MIN_SCORE * SUBSAMPLES]
    best_responses = np.array(names)[observed["response"][order]]
    return RoiLoci(observed["snp"][order], counted[order] / SUBSAMPLES, q[order], best_responses)


def stratified_q_values(copies: list[tuple[np.ndarray, np.ndarray]], strata: int) -> np.ndarray:
    """q-values for the first copy's loci. Each copy gives its loci's strata and votes.

    Joint loci and those of single ROIs each have their own FDR estimate, so the kind that has the
    signal gets the looser cut. A stratum without signal then adds as many false loci as one true
    locus would allow it, so the rate among R loci is multiplied by (R + strata − 1) / R.
    """
    counts = np.zeros((len(copies), strata, SUBSAMPLES + 1), int)
    for own, loci in zip(counts, copies, strict=True):
        np.add.at(own, loci, 1)
    pairs = zip(counts[0], counts[1:].sum(axis=0), strict=True)
    q = np.array([q_values(*pair, len(copies) - 1, unseen=1) for pair in pairs])[copies[0]]
    ranked = np.sort(q)
    rates = ranked * (1 + (strata - 1) / np.arange(1, len(q) + 1))
    return np.minimum(np.minimum.accumulate(rates[::-1])[::-1], 1)[np.searchsorted(ranked, q)]


def _scan(data: RoiData, group: list[Response]) -> np.ndarray:
    """The HITs whose χ² is above the level that CANDIDATES pass in an average null copy."""
    hits, level, wanted = np.empty(0, HIT), 0.0, CANDIDATES * NULL_COPIES
    for snps in np.split(np.arange(len(data.genotypes)), range(BLOCK, len(data.genotypes), BLOCK)):
        dosages = mapped.take(data.genotypes, snps) / np.float32(ALLELE)
        dosages -= dosages.mean(axis=1, keepdims=True)
        chi2 = np.stack([_chi2(dosages.take(each.rows, axis=1), each) for each in group], axis=1)
        null = np.concatenate([hits["chi2"][hits["copy"] > 0], chi2[1:][chi2[1:] > level]])
        if len(null) > wanted:
            level = np.partition(null, -wanted - 1)[-wanted - 1]
        copy, response, snp = passed = np.nonzero(chi2 > level)
        new = np.rec.fromarrays([copy, response, snps[snp], chi2[passed]], HIT)
        hits = np.concatenate([hits[hits["chi2"] > level], new])
    return hits


def _chi2(dosages: np.ndarray, response: Response) -> np.ndarray:
    """Copies by SNPs. The response is adjusted already, so a SNP needs it only for its length."""
    copies, tasks, n = response.values.shape
    explained = np.square(dosages @ response.null_model.basis.T.astype(np.float32)).sum(axis=1)
    lengths = np.einsum("ij,ij->i", dosages, dosages) - explained
    products = (response.values.reshape(-1, n) @ dosages.T).reshape(copies, tasks, -1)
    lengths[lengths < 1e-4 * n] = np.inf
    return np.einsum("ijk,ijk->ik", products, products) / lengths


def _select(
    data: RoiData, response: Response, hits: np.ndarray, chance: float, seed: int
) -> np.ndarray:
    """Each copy's LEADs, with the half-samples on which the multi-task lasso selects them.

    At this penalty, about half of the half-samples select a SNP whose χ² is `chance`: its median
    χ² on a half-sample is near (chance + tasks − 1) / 2. Scores are then steepest where the FDR's
    cut falls, and mean the same for the joint response as for single ROIs.
    """
    rows, parts = response.rows, [np.empty(0, LEAD)]
    halves = np.array(balanced_halves(np.arange(len(rows)), seed, range(SUBSAMPLES)))
    tasks = np.square(response.values[0]).mean(axis=1, dtype=float).sum()
    penalty = 2 * np.sqrt(halves.shape[1] * max(chance + tasks - 1, 1) / 2)
    hits = hits[np.lexsort((hits["snp"], -hits["chi2"].round(3), hits["copy"]))]
    for copy in np.unique(hits["copy"]):
        own = hits[hits["copy"] == copy]
        own = own[_leads(data, own["snp"]) == np.arange(len(own))]
        x = response.null_model.standardised(mapped.take(data.genotypes, own["snp"], rows) / 1.0)
        y = np.ascontiguousarray(response.values[copy].T, float)
        leads = np.zeros(len(own), LEAD)
        leads["copy"], leads["snp"], leads["strength"] = copy, own["snp"], own["chi2"] / chance
        leads["in"] = select_on_subsets(np.ascontiguousarray(x.T), y, halves, penalty).T
        parts.append(leads[leads["in"].any(axis=1)])
    return np.concatenate(parts)


def _merged(data: RoiData, leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One copy's loci over all responses: the LEAD of each that has the most votes, and those."""
    counts = leads["in"].sum(axis=1)
    order = np.lexsort((leads["snp"], -leads["strength"].round(5), -counts))
    order = order[_leads(data, leads["snp"][order]) == np.arange(len(order))]
    return leads[order], counts[order]


def _leads(data: RoiData, snps: np.ndarray) -> np.ndarray:
    """For each of `snps`, best first, the position of the one that leads its locus."""
    codes = mapped.take(data.genotypes, snps)
    return clump(codes, data.chromosomes[snps], np.arange(len(snps)), LOCUS_R2)
