"""Which genes carry the effects of a GWAS (docs/gwas.md).

No sample has both a gene and the trait, so a gene's Bayes factor is that of its eQTL, averaged
over the SNPs that the eQTL may be. Genes and SNPs then compete for each effect by their priors.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr, softmax

from genopath import mapped
from genopath.stats.candidates import WEAK_R2, LayerScan, MiddleLayer
from genopath.stats.causes import MIN_PROBABILITY, PLEIOTROPY, SharedSignal, Verdict
from genopath.stats.gwas_signals import MIN_LEAD_Z, GwasEffect, GwasScan
from genopath.stats.instruments import Instruments, choose_instruments
from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.signals import LOOSE_R2, MIN_SIGNAL_PROBABILITY, TIGHT_R2, GenotypePanel, Signal
from genopath.stats.single_effects import snp_log_bayes_factors

# A gene with a strong eQTL is as likely a cause as the SNPs in this share of its window together.
WINDOW_SHARE = 0.05
# In a sparse cohort it counts for this many SNPs, or fewer if the layer has over this many genes.
MIN_WEIGHT, USUAL_GENES = 30, 20_000
FOLLOWING = 0.8  # the chance that a cause's second eQTL moves the trait as its first does
MIN_SHARED = 0.05  # the probability at which a gene is a candidate, whatever its LD with the lead


@dataclass(frozen=True)
class Eqtl:
    """A gene's strongest local eQTL. Arrays are over `snps`: those near it that the GWAS has.

    Priors are in units of one SNP's own.
    """

    layer: int
    gene: int
    snps: np.ndarray
    through_gene: np.ndarray  # the prior that each has an effect through the gene
    direct: np.ndarray  # the further prior that it has one by another route
    slopes: np.ndarray  # SDs of the gene per code
    z: np.ndarray
    strengths: np.ndarray  # the share of the gene's variance that each explains
    r2: np.ndarray  # with the eQTL's lead


def judge_by_gwas(
    panel: GenotypePanel,
    layers: list[MiddleLayer],
    scan: GwasScan,
    effects: list[GwasEffect],
    betas: np.ndarray,
) -> tuple[list[Verdict], list[Signal], list[float]]:
    """Verdicts on the genes near `effects`, the signals, strongest first, and their probabilities.

    `betas` has each SNP's effect on the trait, per code.
    """
    effects = sorted(effects, key=lambda effect: (-abs(scan.z[effect.lead]), effect.lead))
    leads = np.sort([effect.lead for effect in effects])
    eqtls = [
        each for n, layer in enumerate(layers) for each in _eqtls(panel, n, layer, scan, leads)
    ]
    priors = np.ones(len(scan.z))
    for eqtl in eqtls:
        priors[eqtl.snps] += eqtl.through_gene + eqtl.direct

    log_odds, spans = scan.snp_log_odds(effects), np.array([e.snps[[0, -1]] for e in eqtls])
    claims: list[list[tuple[float, int, int]]] = [[] for _ in eqtls]  # probability, signal, slot
    signals: list[Signal] = []
    chances: list[float] = []
    for effect in effects:
        total = effect.shares @ priors[effect.snps]
        chance, found = float(expit(effect.log_factor + log_odds + np.log(total))), {}
        first, last = spans.reshape(-1, 2).T
        for i in np.flatnonzero((first <= effect.snps[-1]) & (effect.snps[0] <= last)):
            _, own, theirs = np.intersect1d(eqtls[i].snps, effect.snps, return_indices=True)
            if len(own):
                joint = eqtls[i].through_gene[own] * effect.shares[theirs]
                found[i] = chance * joint.sum() / total, int(own[joint.argmax()])
        carried = any(probability > MIN_PROBABILITY for probability, _ in found.values())
        listed = carried or chance >= MIN_SIGNAL_PROBABILITY
        for i, (probability, slot) in found.items():
            tight = effect.lead in eqtls[i].snps[eqtls[i].r2 >= TIGHT_R2]
            shares = listed and (tight or probability > MIN_SHARED)
            claims[i].append((probability, len(signals) if shares else -1, slot))
        if listed:
            z, samples = scan.z[effect.lead], scan.samples[effect.lead]
            explained = z**2 / (z**2 + samples)
            signals.append(Signal(effect.lead, effect.credible_set, 2 * ndtr(-abs(z)), explained))
            chances.append(chance)
    verdicts = [_verdict(*pair, scan, betas) for pair in zip(eqtls, claims, strict=True)]
    return verdicts, signals, chances


def _verdict(
    eqtl: Eqtl, claims: list[tuple[float, int, int]], scan: GwasScan, betas: np.ndarray
) -> Verdict:
    """An eQTL is one variant, so the gene carries one effect at most. Its size is Wald's ratio."""
    probability, _, slot = max(claims, default=(0.0, -1, 0))
    slot = slot if probability > MIN_SHARED else int(eqtl.through_gene.argmax())
    snp = int(eqtl.snps[slot])
    effect = betas[snp] / eqtl.slopes[slot]
    error = abs(effect) * np.hypot(1 / max(abs(scan.z[snp]), 1e-9), 1 / eqtl.z[slot])
    shared = {n: SharedSignal(True, eqtl.strengths[own]) for _, n, own in claims if n >= 0}
    return Verdict(eqtl.layer, eqtl.gene, "genetic_only", probability, effect, error, snp, shared)


def _eqtls(
    panel: GenotypePanel, number: int, layer: MiddleLayer, scan: GwasScan, leads: np.ndarray
) -> Iterator[Eqtl]:
    """Those of the genes that have one of `leads` in their window."""
    genes = np.flatnonzero(np.ptp(np.searchsorted(leads, layer.windows), axis=1))
    if not len(genes):
        return
    rows, nothing = np.flatnonzero(layer.measured[: panel.codes.shape[1]]), len(layer.measured)
    factors = LayerScan(panel, layer, np.full(nothing, np.nan)).factors(np.empty((0, nothing)))
    model = panel.covariate_model(rows, factors)
    values = model.adjusted(mapped.take(layer.values, genes, rows))
    chosen = choose_instruments(
        values,
        layer.windows[genes],
        np.empty(0, int),
        len(panel.codes),
        lambda snps: model.adjusted(panel.genotypes(snps, rows)),
        model.freedom,
    )
    for slot, instruments in chosen.items():
        window = np.arange(*layer.windows[genes[slot]])
        tested = ~np.isnan(scan.z[window])
        weight = min(WINDOW_SHARE * tested.sum(), len(scan.tested) / len(layer.values))
        weight = max(weight, MIN_WEIGHT * tested.mean() * min(USUAL_GENES / len(layer.values), 1))
        dosages = panel.genotypes(window, rows)
        if parts := _locate(values[slot], dosages, window, instruments, model, scan, weight):
            eqtl = Eqtl(number, int(genes[slot]), *parts)
            if len(instruments.snps) > 1:
                x = unit_rows(model.adjusted(dosages))
                factor = _second_eqtl(values[slot], x, window, instruments, scan)
                eqtl = replace(eqtl, through_gene=eqtl.through_gene * factor)
            yield eqtl


def _locate(
    gene: np.ndarray,
    dosages: np.ndarray,
    window: np.ndarray,
    instruments: Instruments,
    model: NullModel,
    scan: GwasScan,
    weight: float,
) -> tuple[np.ndarray, ...] | None:
    """Fine-map the first of a gene's `instruments`, given the others, for the arrays of `Eqtl`.

    A SNP that the GWAS lacks hands its priors to its best tag, which would show its effect.
    """
    lead, *others = np.searchsorted(window, instruments.snps)
    units = unit_rows(dosages)
    r2 = (units @ units[lead]) ** 2
    near = np.flatnonzero(r2 >= LOOSE_R2)
    tested = ~np.isnan(scan.z[window])
    tags = near[tested[near]]
    if not np.any(np.abs(scan.z[window[tags]]) > MIN_LEAD_Z):
        return None
    given = model.given(dosages[others])
    x, y = given.adjusted(dosages[near]), given.adjusted(gene)
    r = unit_rows(x) @ unit_rows(y)
    chances = softmax(snp_log_bayes_factors(r * np.sqrt(given.freedom), given.freedom))
    linkage = np.square(units[near] @ units[tags].T).round(9)
    tag, close = linkage.argmax(axis=1), linkage.max(axis=1) >= TIGHT_R2
    slopes, strengths = x @ y / np.maximum(np.vecdot(x, x), 1e-12), r**2 * (y @ y) / len(y)
    weight *= instruments.certainty[0] * strengths.max() / (strengths.max() + WEAK_R2)
    through_gene = weight * np.bincount(tag, chances * close, len(tags))
    direct = weight * PLEIOTROPY * np.bincount(tag, 1 - chances, len(tags)) / len(near)
    z, own = r * np.sqrt(given.freedom / np.maximum(1 - r**2, 1e-9)), tested[near]
    return window[tags], through_gene, direct, slopes[own], z[own], strengths[own], r2[tags]


def _second_eqtl(
    gene: np.ndarray, x: np.ndarray, window: np.ndarray, instruments: Instruments, scan: GwasScan
) -> float:
    """The Bayes factor that one effect of the gene explains the GWAS at both its first two eQTL.

    `x` has unit rows for the `window`. Errors have heavy tails, as other effects may lie near.
    """
    r2 = np.square(x[instruments.snps[:2] - window[0]] @ x.T).round(9) * ~np.isnan(scan.z[window])
    tags = r2.argmax(axis=1)
    if r2.max(axis=1).min() < TIGHT_R2 or (x[tags[0]] @ x[tags[1]]) ** 2 > TIGHT_R2:
        return 1.0
    inverse = np.linalg.inv(x[tags] @ x[tags].T)
    slopes = inverse @ x[tags] @ gene
    shares = np.nan_to_num(scan.samples[window[tags]] / scan.samples[window[tags[0]]], nan=1.0)
    first, second = inverse @ (scan.z[window[tags]] / np.sqrt(shares))
    ratio, people = slopes[1] / slopes[0], len(gene)
    noise = inverse[1, 1] * (scan.inflation / shares[1] + first**2 / people)
    slope_noise = inverse[1, 1] * np.sum((gene - slopes @ x[tags]) ** 2) / people
    spread = (1 + ratio**2) * (noise + slope_noise * (first / slopes[0]) ** 2)
    factor = _student(second - ratio * first, spread) / _student(second, noise)
    following = FOLLOWING * instruments.certainty[1]
    return 1 - following + following * factor


def _student(gap: float, variance: float) -> float:
    """The density of Student's t with four degrees of freedom, up to a constant."""
    return (1 + gap**2 / variance / 4) ** -2.5 / np.sqrt(variance)
