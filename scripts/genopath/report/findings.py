"""The decision: each phenotype's signals, their candidate causes, and the genes in rank order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genopath.network.links import Node
from genopath.network.verdicts import UNLIKELY
from genopath.report.results import NetworkResults
from genopath.report.words import certainty


@dataclass(frozen=True)
class CandidateGene:
    """A gene that shares a signal. `cause` is its row of the causes, if it has one."""

    node: Node
    label: str
    cause: Any
    local: bool

    @property
    def called(self) -> bool:
        return bool(self.cause and self.cause.called)

    @property
    def standing(self) -> str:
        """Such as "called, probability 0.98, at the locus"."""
        known = self.cause and pd.notna(self.cause.probability)
        chance = f"probability {certainty(self.cause.probability)}" if known else ""
        return ", ".join(
            filter(None, ["called" * self.called, chance, "at the locus" * self.local])
        )


@dataclass(frozen=True)
class SignalFinding:
    """A row of signals.tsv, with its candidates in that table's order."""

    row: Any
    candidates: list[CandidateGene]


@dataclass(frozen=True)
class PhenotypeFinding:
    name: str
    signals: list[SignalFinding]
    other_causes: list[CandidateGene]  # called, but at none of the signals


def by_phenotype(network: NetworkResults) -> list[PhenotypeFinding]:
    """Phenotypes with a signal or a called cause: by their surest cause, then by p-value."""
    called, signals = network.causes[network.causes["called"]], network.signals
    order = [
        *called.sort_values("study_q_value", kind="stable")["phenotype"],
        *signals.sort_values("p_value", kind="stable")["phenotype"],
    ]
    findings = []
    for name in dict.fromkeys(order):
        own = [_signal(network, row) for row in signals[signals["phenotype"] == name].itertuples()]
        placed = {gene.node for signal in own for gene in signal.candidates}
        others = [
            CandidateGene(cause.node, cause.label, cause, local=False)
            for cause in called[called["phenotype"] == name].itertuples()
            if cause.node not in placed
        ]
        findings.append(PhenotypeFinding(name, own, others))
    return findings


def _signal(network: NetworkResults, row: Any) -> SignalFinding:
    genome, names = network.genome, network.names
    if pd.isna(row.candidates):
        return SignalFinding(row, [])
    genes, locus = names.split(row.candidates, ","), network.locus(row.snp)
    local = [genome.local(locus, layer, np.array([gene])).fillna(False)[0] for layer, gene in genes]
    candidates = [
        CandidateGene(gene, names[gene], network.cause(gene, row.phenotype), bool(near))
        for gene, near in zip(genes, local, strict=True)
    ]
    return SignalFinding(row, candidates)


def ranked_genes(network: NetworkResults) -> list[list[Any]]:
    """For each gene that may be a cause, its rows of the causes. The likeliest come first."""
    causes = network.causes[network.causes["probability"] >= UNLIKELY]
    order = {"by": ["study_wide", "called", "probability"], "ascending": False, "kind": "stable"}
    ranked: dict[Node, list[Any]] = {}
    for cause in causes.sort_values(**order).itertuples():
        ranked.setdefault(cause.node, []).append(cause)
    return list(ranked.values())
