"""Which genes are causes of one target, and which of its signals they carry (docs/causes.md)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from genopath.stats.candidates import Candidate, LayerScan, MiddleLayer
from genopath.stats.loci import clump
from genopath.stats.signals import Panel, Signal, TargetScan, find_signals
from genopath.stats.single_effects import (
    EmpiricalNull,
    GeneScores,
    Posterior,
    credible_set,
    fit_single_effects,
    snp_log_bayes_factors,
)

MIN_PROBABILITY = 0.5  # a gene must exceed this to be called, whatever the other calls
PEAKS, PEAK_SNPS, PEAK_Z, PEAK_R2 = 20, 200, 3.0, 0.5
# An instrument stands for a signal if they are in tight LD, or in loose LD with nothing left over.
TIGHT_R2, LOOSE_R2, LEFT_OVER_Z = 0.6, 0.2, 3.0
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
    panel: Panel, target: np.ndarray, binary: bool, layers: list[MiddleLayer]
) -> tuple[list[Verdict], list[Signal]]:
    """Verdicts on the shortlisted genes of `layers`, and the target's signals, strongest first.

    `target` has a value for each sample, which is NaN where it is missing.
    """
    plain = TargetScan.of(panel, target, binary)
    signals = find_signals(plain)
    leads = np.array([signal.lead for signal in signals], int)
    lead_dosages = np.zeros((len(leads), len(target)))
    lead_dosages[:, : panel.codes.shape[1]] = panel.codes[leads]

    scans = [LayerScan(panel, layer, target) for layer in layers]
    by_layer = [scan.factors(lead_dosages) for scan in scans]
    shared = [factors for factors, scan in zip(by_layer, scans, strict=True) if scan.overlaps]
    adjusted = plain.given(*shared)
    beyond_signals = adjusted.given(lead_dosages)
    expression_z = [scan.expression_z(beyond_signals) for scan in scans]

    snps = np.union1d(adjusted.top_snps, leads)
    peaks = np.union1d(_peaks(adjusted, snps), leads)
    verdicts, candidates = [], []
    for number, (scan, factors, z) in enumerate(zip(scans, by_layer, expression_z, strict=True)):
        genes = scan.shortlist(z, peaks)
        found = scan.candidates(genes, adjusted, factors, snps)
        candidates += [(number, candidate) for candidate in found]
        unjudged = np.setdiff1d(genes, [candidate.gene for candidate in found])
        verdicts += [Verdict(number, int(gene), "no_instrument") for gene in unjudged]
    if not candidates:
        return verdicts, sorted(signals, key=_strength)

    null = EmpiricalNull.of(np.concatenate(expression_z))
    posterior = _compete(adjusted, snps, [candidate for _, candidate in candidates], null)
    probabilities = posterior.probability / [1 + candidate.fellows for _, candidate in candidates]
    for slot in np.argsort(-probabilities, kind="stable"):
        number, candidate = candidates[slot]
        if probabilities[slot] > MIN_PROBABILITY:
            snp = candidate.instruments.snps[:1]
            if not _stands_for(plain, candidate.instruments.snps, signals).any():
                signals.append(_instrument_signal(plain, scans[number], candidate.gene, snp[0]))
    signals.sort(key=_strength)

    for slot, (number, candidate) in enumerate(candidates):
        instruments = candidate.instruments
        carried, shared_signals = _stands_for(plain, instruments.snps, signals), {}
        for signal in np.flatnonzero(carried.any(axis=0)).tolist():
            z, samples = scans[number].eqtl_z(candidate.gene, np.array([signals[signal].lead]))
            local = instruments.local[carried[:, signal]].any()
            shared_signals[signal] = SharedSignal(local, z[0] ** 2 / samples)
        verdicts.append(
            Verdict(
                number,
                candidate.gene,
                "genetic_and_expression" if scans[number].overlaps else "genetic_only",
                probabilities[slot],
                posterior.effect[slot] * adjusted.sd,
                posterior.effect_se[slot] * adjusted.sd,
                int(instruments.snps[0]),
                shared_signals,
            )
        )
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
    scan: TargetScan, snps: np.ndarray, candidates: list[Candidate], null: EmpiricalNull
) -> Posterior:
    """Fit the genes against `snps` and against their own instruments (equation 5)."""
    snps = np.unique(np.concatenate([snps, *(each.instruments.snps for each in candidates)]))
    prior = np.full(len(snps), np.exp(scan.panel.snp_log_prior))
    for each in candidates:
        if each.rest.any():
            prior[np.searchsorted(snps, each.instruments.snps)] += np.exp(each.log_prior)
    genetic = np.array([each.genetic for each in candidates])
    rest = np.array([each.rest for each in candidates])
    genes = GeneScores(
        scan.scores(genetic),
        scan.scores(rest),
        np.linalg.norm(genetic, axis=1),
        np.linalg.norm(rest, axis=1),
        np.array([each.log_prior for each in candidates]),
        null,
    )
    return fit_single_effects(scan.snp_scores(snps), np.log(prior), scan.model.freedom, genes)


def _peaks(scan: TargetScan, snps: np.ndarray) -> np.ndarray:
    """The leads of the strongest clumps among `snps`, significant or not."""
    scores = scan.snp_scores(snps)
    order = np.argsort(-np.abs(scores.z), kind="stable")[:PEAK_SNPS]
    order = order[np.abs(scores.z[order]) > PEAK_Z]
    chromosomes = scan.panel.chromosomes[snps[order]]
    leads = clump(scores.roots[order], chromosomes, np.arange(len(order)), PEAK_R2)
    return snps[order[np.unique(leads)[:PEAKS]]]


def _stands_for(scan: TargetScan, snps: np.ndarray, signals: list[Signal]) -> np.ndarray:
    """SNPs by signals: whether the SNP accounts for the signal."""
    leads = np.array([signal.lead for signal in signals], int)
    own, lead = scan.snp_scores(snps), scan.snp_scores(leads)
    r = own.roots @ lead.roots.T
    left_over = np.abs(lead.z - r * own.z[:, None]) / np.sqrt(np.maximum(1 - r**2, 1e-12))
    return (r**2 >= TIGHT_R2) | ((r**2 >= LOOSE_R2) & (left_over < LEFT_OVER_Z))


def _instrument_signal(scan: TargetScan, layer: LayerScan, gene: int, snp: int) -> Signal:
    """The signal of a cause that the target alone is too weak to show, mapped by its eQTL."""
    chromosomes = scan.panel.chromosomes
    near = np.arange(max(snp - NEIGHBOURS, 0), min(snp + NEIGHBOURS + 1, len(chromosomes)))
    near = near[chromosomes[near] == chromosomes[snp]]
    roots = scan.snp_scores(near).roots
    near = near[(roots @ roots[np.searchsorted(near, snp)]) ** 2 >= LOOSE_R2]
    weights = softmax(snp_log_bayes_factors(*layer.eqtl_z(gene, near)))
    return scan.signal(int(snp), np.union1d(near[credible_set(weights)], [snp]))


def _strength(signal: Signal) -> tuple[float, int]:
    return -signal.variance_explained, signal.lead
