"""The causes and genetic signals of one target, as tables. docs/causes.md gives the model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from genopath.data.store import map_positions
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Node
from genopath.network.study import Study
from genopath.stats.candidates import MiddleLayer
from genopath.stats.causes import MIN_PROBABILITY, Verdict, judge_genes
from genopath.stats.signals import GenotypePanel, Signal

MAX_CANDIDATES = 10
MIN_RANKED = 0.05  # A lower probability is mostly prior, so the gene ranks by its eQTL instead.
MIN_FREEDOM = 10  # samples beyond the covariates


@dataclass(frozen=True)
class Causes:
    """Genes are rows of their layer, SNPs rows of the store's codes, and signals rows of `signals`.

    `genes` has the genes that are associated with the target or its signals, likeliest first:

    layer, gene, evidence
        `evidence` is genetic_and_expression, genetic_only or no_instrument.
    probability
        That the gene is a direct cause. It and the next three are missing without an instrument.
        Such a gene was not judged, and nor was one that has no row.
    effect, effect_se
        If it is a cause: target SDs, or log odds of being a case, per SD of the gene.
    snp
        Its strongest instrument.
    signals
        A tuple of the signals that its instruments stand for, and that it carries if a cause.

    `signals` has the target's independent signals, strongest first:

    snp, credible_set, start, end
        The lead, an array of the SNPs that hold 95% of the signal, and the span of their markers.
    p_value, variance_explained
        Of the lead, given the covariates and the other signals' leads.
    candidates
        A list of up to ten (layer, gene): probable causes, then local genes, then the others.
    """

    genes: pd.DataFrame
    signals: pd.DataFrame


def find_causes(genome: Genome, assay: str, target: int, layers: Sequence[str]) -> Causes:
    """Judge the genes of `layers` as direct causes of feature `target` of `assay`.

    The target is a phenotype or a gene, which is then no candidate itself. Both tables are empty
    for a phenotype with more than two classes, or with too few genotyped samples.
    """
    study = genome.study
    panel, middle = panel_of(study), middle_layers(genome, layers, (assay, target))
    values = np.where(study.measured(assay, target), study.values(assay)[target], np.nan)
    known = values[study.measured(SNP) & ~np.isnan(values)]
    classes = study.classes(assay, target)
    if classes > 2 or len(known) <= len(panel.covariates) + MIN_FREEDOM or not np.ptp(known):
        return cause_tables(genome, [], [], [])
    found = judge_genes(panel, values.astype(float), classes == 2, list(middle.values()))
    return cause_tables(genome, *found, list(middle))


def panel_of(study: Study) -> GenotypePanel:
    relatives = study.array("relatives")
    return GenotypePanel(study.values(SNP), study.chromosomes, study.covariates, relatives)


def middle_layers(
    genome: Genome, layers: Sequence[str], target: Node = (PHENOTYPE, 0)
) -> dict[str, MiddleLayer]:
    """Those of `layers` that enough genotyped samples have, upstream first."""
    study, shared = genome.study, len(genome.study.covariates)
    return {
        name: MiddleLayer(
            study.values(name),
            study.measured(name),
            genome.local_windows(name),
            study.covariates_for(name)[shared:],
            target[1] if name == target[0] else None,
        )
        for name in study.layers
        if name in layers
        and np.sum(study.measured(name) & study.measured(SNP)) > shared + MIN_FREEDOM
    }


def cause_tables(
    genome: Genome, verdicts: list[Verdict], signals: list[Signal], layers: list[str]
) -> Causes:
    """`layers` names those that the `verdicts` number."""
    verdicts.sort(
        key=lambda each: (-np.nan_to_num(each.probability, nan=-1), each.layer, each.gene)
    )
    genes = pd.DataFrame(map(vars, verdicts), columns=[field.name for field in fields(Verdict)])
    genes = genes.drop(columns="shared").astype(
        {"gene": int, "evidence": "str", "snp": "Int64"}
        | dict.fromkeys(["probability", "effect", "effect_se"], float)
    )
    genes["layer"] = pd.array([layers[verdict.layer] for verdict in verdicts], "str")
    genes["signals"] = pd.Series([tuple(verdict.shared) for verdict in verdicts], dtype=object)
    return Causes(genes, _signal_table(genome, signals, verdicts, layers))


def _signal_table(
    genome: Genome, signals: list[Signal], verdicts: list[Verdict], layers: list[str]
) -> pd.DataFrame:
    markers, rows = genome.study.store.markers, []
    positions = map_positions(markers)
    for number, signal in enumerate(signals):
        chrom = genome.features(SNP)["chrom"].iat[signal.lead]
        span = positions[
            markers["column"].isin(signal.credible_set) & markers["chrom"].isin([chrom])
        ]
        sharing = sorted(
            (verdict for verdict in verdicts if number in verdict.shared),
            key=lambda verdict: (
                -verdict.probability * (verdict.probability > MIN_PROBABILITY),
                not verdict.shared[number].local,
                -verdict.probability * (verdict.probability > MIN_RANKED),
                -verdict.shared[number].strength,
            ),
        )
        candidates = [(layers[each.layer], each.gene) for each in sharing[:MAX_CANDIDATES]]
        place = signal.lead, signal.credible_set, span.min(), span.max()
        rows.append((*place, signal.p_value, signal.variance_explained, candidates))
    types = {"snp": int, "credible_set": object, "start": positions.dtype, "end": positions.dtype}
    types |= {"p_value": float, "variance_explained": float, "candidates": object}
    return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)
