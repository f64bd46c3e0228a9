"""Which genes are causes of one target, and which of its signals they carry (docs/causes.md)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from genopath import mapped
from genopath.stats.candidates import Candidate, LayerScan, MiddleLayer
from genopath.stats.loci import clump
from genopath.stats.signals import LOOSE_R2, GenotypePanel, Signal, TargetScan, fine_map
from genopath.stats.single_effects import (
    EmpiricalNull,
    GeneScores,
    Posterior,
    credible_set,
    fit_single_effects,
    snp_log_bayes_factors,
)

MIN_PROBABILITY = 0.5  # a gene must exceed this to be called, whatever the other calls
PLEIOTROPY = 0.5  # the prior odds that an instrument acts by another route, relative to its gene's
PEAKS, PEAK_SNPS, PEAK_Z, PEAK_R2 = 20, 200, 3.0, 0.5
NEIGHBOURS = 500  # SNPs on each side of an instrument that may join its credible set


class SharedSignal(NamedTuple):
    """A gene's eQTL at one of the target's signals."""

    local: bool
    strength: float  # the share of the gene's variance that the signal's lead explains


@dataclass(frozen=True)
class Verdict:
    """One gene's. Without instruments it has no probability, effect or signals."""

    layer: int
    gene: int
    evidence: str
    probability: float = np.nan
    effect: float = np.nan  # in the target's units per SD of the gene, if it is a cause
    effect_se: float = np.nan
    snp: int | None = None  # its strongest instrument
    shared: dict[int, SharedSignal] = field(default_factory=dict)  # by the signal's number


def judge_genes(
    panel: GenotypePanel, target: np.ndarray, binary: bool, layers: list[MiddleLayer]
) -> tuple[list[Verdict], list[Signal]]:
    """Verdicts on the shortlisted genes of `layers`, and the target's signals, strongest first.

    `layers` are upstream first. `target` has a value or NaN for each sample: 0 or 1 if `binary`.
    """
    plain = TargetScan.of(panel, target, binary)
    credible_sets = fine_map(plain)
    leads = np.array(list(credible_sets), int)
    lead_dosages = np.zeros((len(leads), len(target)))
    lead_dosages[:, : panel.codes.shape[1]] = mapped.take(panel.codes, leads)

    scans = [LayerScan(panel, layer, target) for layer in layers]
    factors = [scan.factors(lead_dosages) for scan in scans]
    adjusted = plain.given(
        *(own for own, scan in zip(factors, scans, strict=True) if scan.overlaps)
    )
    expression_z = [scan.expression_z(adjusted.given(lead_dosages)) for scan in scans]

    snps = np.union1d(adjusted.top_snps, leads)
    peaks = np.union1d(_peaks(adjusted, snps), leads)
    verdicts: list[Verdict] = []
    candidates: list[Candidate] = []
    owners: list[int] = []
    for layer, scan in enumerate(scans):
        genes = scan.shortlist(expression_z[layer], peaks)
        donors = [
            (layers[owner].values[each.gene], each.instruments.snps[0])
            for owner, each in zip(owners, candidates, strict=True)
            if not each.fellows
        ]
        found = scan.candidates(genes, adjusted, factors[layer], snps, donors)
        candidates += found
        owners += [layer] * len(found)
        unjudged = np.setdiff1d(genes, [candidate.gene for candidate in found])
        verdicts += [Verdict(layer, int(gene), "no_instrument") for gene in unjudged]
    if not candidates:
        return verdicts, plain.signals(credible_sets)

    null = EmpiricalNull.of(np.concatenate(expression_z))
    posterior = _compete(adjusted, snps, candidates, null)
    probabilities = posterior.probability
    for i in np.argsort(-probabilities, kind="stable")[: np.sum(probabilities > MIN_PROBABILITY)]:
        own = candidates[i].instruments.snps
        if not plain.stands_for(own, np.array(list(credible_sets), int)).any():
            credible_sets[int(own[0])] = _eqtl_set(plain, scans[owners[i]], candidates[i])
    signals = plain.signals(credible_sets)

    for layer, scan in enumerate(scans):
        members = np.flatnonzero(np.equal(owners, layer))
        shared = _shared_signals(plain, scan, [candidates[i] for i in members], signals)
        verdicts += [
            Verdict(
                layer,
                candidates[i].gene,
                "genetic_and_expression" if scan.overlaps else "genetic_only",
                probabilities[i],
                posterior.effect[i] * adjusted.sd,
                posterior.effect_se[i] * adjusted.sd,
                int(candidates[i].instruments.snps[0]),
                own_signals,
            )
            for i, own_signals in zip(members, shared, strict=True)
        ]
    return verdicts, signals


def cause_q_values(probabilities: np.ndarray) -> np.ndarray:
    """For each gene, the expected share of false calls among those at least as probable.

    Sure calls leave room under an error rate for doubtful ones. So that a gene that is no more
    likely right than wrong is not carried in, its q-value is its own chance of being wrong. NaN
    stays NaN.
    """
    errors = 1 - np.asarray(probabilities, float)
    known = np.sort(errors[~np.isnan(errors)])
    means = np.r_[known.cumsum() / np.arange(1, len(known) + 1), np.nan]
    pooled = means[np.searchsorted(known, errors, side="right") - 1]
    return np.where(errors < 1 - MIN_PROBABILITY, pooled, errors)


def _compete(
    scan: TargetScan,
    snps: np.ndarray,
    candidates: list[Candidate],
    null: EmpiricalNull,
) -> Posterior:
    """Fit the genes against `snps`, and against pleiotropy of their instruments (equation 5)."""
    genetic = np.array([each.genetic for each in candidates])
    rest = np.array([each.rest for each in candidates])
    odds = np.array([each.prior_odds for each in candidates])
    lengths = np.linalg.norm(genetic, axis=1), np.linalg.norm(rest, axis=1)
    trust = 1 / (1 + np.array([each.fellows for each in candidates]))
    genes = GeneScores(scan.scores(genetic), scan.scores(rest), *lengths, np.log(odds), trust, null)

    further = np.setdiff1d(np.concatenate([each.instruments.snps for each in candidates]), snps)
    slots = {snp: slot for slot, snp in enumerate(np.r_[snps, further])}
    prior, combined = np.full(len(slots), np.exp(scan.panel.snp_log_prior)), []
    for i in np.flatnonzero(lengths[1]):  # With no rest to tell them apart, the gene is trusted.
        instruments = candidates[i].instruments
        prior[[slots[snp] for snp in instruments.snps]] += PLEIOTROPY * odds[i]
        # Distant eQTL may all act through one regulator, which would move the target without it.
        if len(instruments.snps) > 1 and not instruments.local.all():
            combined.append(i)
    # Any SNP holds the place of a combination, which spares a copy of the largest matrix here.
    rivals = scan.snp_scores(np.r_[snps, further, np.zeros(len(combined), int)])
    rivals.z[len(slots) :] = genes.genetic.z[combined]
    rivals.roots[len(slots) :] = genes.genetic.roots[combined]
    log_prior = np.log(np.r_[prior, PLEIOTROPY * odds[combined]])
    return fit_single_effects(rivals, log_prior, scan.model.freedom, genes)


def _peaks(scan: TargetScan, snps: np.ndarray) -> np.ndarray:
    """Those of `snps` that lead the strongest clumps, significant or not."""
    strengths = np.abs(scan.snp_z(snps))
    order = np.argsort(-strengths, kind="stable")[:PEAK_SNPS]
    best = snps[order[strengths[order] > PEAK_Z]]
    roots, chromosomes = scan.snp_scores(best).roots, scan.panel.chromosomes[best]
    return best[np.unique(clump(roots, chromosomes, np.arange(len(best)), PEAK_R2))[:PEAKS]]


def _eqtl_set(scan: TargetScan, layer: LayerScan, cause: Candidate) -> np.ndarray:
    """The credible set of a cause's eQTL, for a signal that the target alone is too weak to map."""
    chromosomes, snp = scan.panel.chromosomes, cause.instruments.snps[0]
    near = np.arange(max(snp - NEIGHBOURS, 0), min(snp + NEIGHBOURS + 1, len(chromosomes)))
    near = near[chromosomes[near] == chromosomes[snp]]
    roots = scan.snp_scores(near).roots
    near = np.union1d(near[(roots @ roots[np.searchsorted(near, snp)]) ** 2 >= LOOSE_R2], [snp])
    z, freedom = layer.eqtl_z(np.array([cause.gene]), near)
    return np.union1d(near[credible_set(softmax(snp_log_bayes_factors(z[0], freedom)))], [snp])


def _shared_signals(
    scan: TargetScan, layer: LayerScan, candidates: list[Candidate], signals: list[Signal]
) -> list[dict[int, SharedSignal]]:
    """For each of the layer's `candidates`, the signals that its instruments stand for."""
    if not candidates:
        return []
    leads = np.array([signal.lead for signal in signals], int)
    instruments = [each.instruments for each in candidates]
    stands = scan.stands_for(np.concatenate([each.snps for each in instruments]), leads)
    by_gene = np.split(stands, np.cumsum([len(each.snps) for each in instruments])[:-1])
    z, freedom = layer.eqtl_z(np.array([each.gene for each in candidates]), leads)
    return [
        {
            int(signal): SharedSignal(each.local[own[:, signal]].any(), strengths[signal])
            for signal in np.flatnonzero(own.any(axis=0))
        }
        for each, own, strengths in zip(instruments, by_gene, z**2 / freedom, strict=True)
    ]
