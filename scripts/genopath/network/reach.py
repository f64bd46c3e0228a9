"""Which genes reach each phenotype. Only their edges are fitted, and they are pooled by it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from genopath.network.links import PHENOTYPE, SNP, SPARE, Link, Node
from genopath.network.study import Study
from genopath.stats.stability.pools import Pool, nulls_each, pool
from genopath.stats.stability.scores import Scores, combined
from genopath.stats.stability.settings import Cutoff

NO_PHENOTYPE = -1  # the key of the pool of genes that reach none

Pools = dict[Link, dict[int, Pool]]  # by link, then by phenotype


class Reach:
    """The genes that reach each phenotype, by kept edges or as probable causes of what does.

    `shards` are the scores so far, from the phenotypes backwards. `pools` holds their kept edges,
    and `nodes` the genes by phenotype.
    """

    def __init__(
        self,
        study: Study,
        shards: Sequence[Scores],
        causes: Mapping[Node, list[Node]],
        cutoff: Cutoff,
    ) -> None:
        self._study, self._cutoff = study, cutoff
        self._causes: dict[Node, list[Node]] = {}
        self.pools: Pools = {}
        self.nodes: dict[int, set[Node]] = defaultdict(set)
        self.add_causes(causes)
        for name in dict.fromkeys(shard.link for shard in shards):
            self.add_scores(combined(shards, name))

    def add_scores(self, scores: Scores) -> None:
        """Take in the next link upstream."""
        link = Link.named(scores.link, self._study.layers)
        self.pools[link] = self._pooled(link, scores)
        for phenotype, kept in self.pools[link].items() if link.source != SNP else ():
            self._extend(phenotype, [(link.source, g) for g in kept.edges["source"].tolist()])

    def add_causes(self, causes: Mapping[Node, list[Node]]) -> None:
        """Take in the probable causes of more targets."""
        self._causes |= causes
        for target, genes in causes.items():
            reaching = [phenotype for phenotype, nodes in self.nodes.items() if target in nodes]
            for phenotype in [target[1]] if target[0] == PHENOTYPE else reaching:
                self._extend(phenotype, genes)

    def genes(self, layer: str) -> dict[int, list[int]]:
        """The genes of `layer` that reach each phenotype."""
        return {
            phenotype: sorted(gene for assay, gene in self.nodes[phenotype] if assay == layer)
            for phenotype in sorted(self.nodes)
        }

    def targets(self, link: Link) -> dict[int, int]:
        """The targets that `link` can fit, in ascending order, each with its null copies.

        A gene on paths gets as many as its smallest pool needs.
        """
        permutations, size = self._cutoff.permutations, len(self._study.assays[link.target].names)
        nulls: dict[int, int] = {}
        if link.follows_paths:
            for genes in sorted(self.genes(link.target).values(), key=len, reverse=True):
                nulls |= dict.fromkeys(genes, nulls_each(permutations, len(genes)))
        else:
            each = nulls_each(SPARE * permutations, size) if link.every_target else permutations
            nulls = dict.fromkeys(range(size), each)
        return {t: nulls[t] for t in sorted(nulls) if not self._study.obstacle(link, t)}

    def _pooled(self, link: Link, scores: Scores) -> dict[int, Pool]:
        cutoff, fitted = self._cutoff, scores.targets["target"]
        if link.target == PHENOTYPE:
            return {p: pool(scores, [p], cutoff) for p in sorted(fitted.tolist())}
        on_paths = self.genes(link.target)
        if link.every_target:
            spare = Cutoff(cutoff.fdr, cutoff.threshold, SPARE * cutoff.permutations)
            others = np.setdiff1d(fitted, sum(on_paths.values(), []))
            return {NO_PHENOTYPE: pool(scores, others, spare)}
        return {phenotype: pool(scores, genes, cutoff) for phenotype, genes in on_paths.items()}

    def _extend(self, phenotype: int, genes: list[Node]) -> None:
        for gene in genes:
            if gene not in self.nodes[phenotype]:
                self.nodes[phenotype].add(gene)
                self._extend(phenotype, self._causes.get(gene, []))
