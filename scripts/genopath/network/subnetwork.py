"""One phenotype's part of the network: the lasso's edges, joined with its causes and signals."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from genopath.network.edges import COLUMNS, ENDS
from genopath.network.genome import Genome
from genopath.network.leads import common_leads
from genopath.network.links import SNP, Link, Node
from genopath.network.verdicts import Verdicts
from genopath.stats.causes import cause_q_values
from genopath.stats.stability.scores import Scores


class Subnetwork:
    """`edges` has the columns COLUMNS and `probability`, and names each signal by one SNP."""

    def __init__(
        self,
        genome: Genome,
        verdicts: Verdicts,
        kept: pd.DataFrame,
        scores: Sequence[Scores],
        min_r2: float,
    ) -> None:
        self.verdicts, self._genome, self._study = verdicts, genome, genome.study
        self._scores, self._min_r2 = scores, min_r2
        self.signals = verdicts.targets[verdicts.phenotype].signals
        added = [
            (*source, *target, verdicts.phenotype[1], self._score(source, target), q, q)
            for source, target, q in self._causal_edges()
        ]
        edges = pd.concat([pd.DataFrame(added, columns=list(COLUMNS)).astype(COLUMNS), kept])
        edges = edges.sort_values(["q_value", "score", *ENDS], ascending=[True, False, *[True] * 4])
        from_snps = (edges["source_assay"] == SNP).to_numpy()
        self.leads = self._leads(edges[from_snps])
        edges["source"] = np.where(
            from_snps, edges["source"].map(self.leads), edges["source"]
        ).astype(int)
        best = edges.groupby([*ENDS, "phenotype"]).agg(
            {"score": "max", "q_value": "min", "local_fdr": "min"}
        )
        self.edges = best.reset_index().assign(
            probability=[self._probability(*edge) for edge in best["local_fdr"].items()]
        )

    def cause_paths(self) -> dict[tuple[Node, ...], float]:
        """Each called cause's path from its instrument, with the cause's q-value."""
        verdicts = self.verdicts
        return {
            ((SNP, self.leads[verdicts.instrument(gene)]), *cause.chain): cause.q_value
            for gene, cause in verdicts.causes.items()
            if gene in verdicts.called
        }

    def direction(self, snp: int, genes: tuple[Node, ...]) -> str:
        """`mediated`, `not_mediated` or `undetermined`, for the path from `snp` through `genes`."""
        return self.verdicts.direction(genes, self.carries(genes[0], snp))

    def carries(self, gene: Node, snp: int) -> bool:
        """Whether `gene` is a called cause, and `snp` names its instrument or its signal."""
        called = gene in self.verdicts.called
        return called and snp in (self.leads[each] for each in self.verdicts.carried(gene))

    def signal(self, snp: int) -> int | None:
        """The number, from 1, of the signal that `snp` names."""
        return next((int(row) + 1 for row in np.flatnonzero(self.signals["snp"] == snp)), None)

    def _causal_edges(self) -> Iterator[tuple[Node, Node, float]]:
        """What the model of causes calls, whether or not the lasso selected it."""
        verdicts = self.verdicts
        for (gene, target), claim in verdicts.direct.items():
            if target != verdicts.phenotype and verdicts.passes(claim):
                yield gene, target, claim.q_value
        if self._study.is_gwas(*verdicts.phenotype):  # No lasso selects its SNPs.
            q_values = cause_q_values(self.signals["probability"].to_numpy())
            for snp, q_value in zip(self.signals["snp"], q_values, strict=True):
                if q_value <= verdicts.fdr:
                    yield (SNP, snp), verdicts.phenotype, q_value
        for gene in verdicts.called:
            cause = verdicts.causes[gene]
            for source, target in pairwise([(SNP, verdicts.instrument(gene)), *cause.chain]):
                yield source, target, cause.q_value

    def _score(self, source: Node, target: Node) -> float:
        """An edge's selection frequency, however low.

        Nothing is selected within a layer or into a GWAS, so there it is the edge's probability.
        """
        if source[0] == SNP and self._study.is_gwas(*target):
            return round(self.signals["probability"][self.signals["snp"] == source[1]].max(), 6)
        if source[0] == target[0] or self._study.is_gwas(*target):
            return round(self.verdicts.probability(source, target), 6)
        link, same = Link(source[0], target[0]), [source[1]]
        if link.source == SNP:
            same = list(self._genome.proxies(source[1], self._min_r2, target))
        frequencies = [
            votes / shard.subsamples
            for shard in self._scores
            if shard.link == link.name
            for votes in shard.edges["votes"][
                (shard.edges["target"] == target[1]) & np.isin(shard.edges["source"], same)
            ]
        ]
        return max(frequencies, default=0.0)

    def _leads(self, edges: pd.DataFrame) -> dict[int, int]:
        verdicts = self.verdicts
        carried = {gene: verdicts.carried(gene) for gene in sorted(verdicts.called)}
        linked = {
            (edge.source, lead)
            for edge in edges.itertuples()
            for lead in carried.get((edge.target_assay, edge.target), [])[1:]
        }
        snps = [
            *(each[0] for each in carried.values()),
            *edges["source"],
            *sum(carried.values(), []),
        ]
        return common_leads(self._study, self.signals, snps, linked, self._min_r2)

    def _probability(self, edge: tuple, local_fdr: float) -> float:
        """That the edge's source is a cause of its target. A direct path makes no such claim.

        A gene's probability already allows for a doubt about its instrument.
        """
        source, target = edge[:2], edge[2:4]
        if source[0] != SNP:
            return self.verdicts.probability(source, target)
        if target == self.verdicts.phenotype:
            return np.nan
        return 1.0 if self.carries(target, source[1]) else 1 - local_fdr
