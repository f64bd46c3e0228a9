"""Which genes reach each phenotype. Only their edges are fitted, and they are pooled by it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from genopath.network.links import PHENOTYPE, SPARE, Link
from genopath.network.study import Study
from genopath.stats.stability.pools import Pool, nulls_each, pool
from genopath.stats.stability.scores import Scores, combined
from genopath.stats.stability.settings import Cutoff

NO_PHENOTYPE = -1  # the key of the pool of genes that reach none

Pools = dict[Link, dict[int, Pool]]  # by link, then by phenotype


def pool_links(layers: list[str], shards: Sequence[Scores], cutoff: Cutoff) -> Pools:
    """Keep the edges that pass `cutoff`. The shards' links run from the phenotypes backwards."""
    pools: Pools = {}
    for link in dict.fromkeys(Link.named(shard.link, layers) for shard in shards):
        scores = combined(shards, link.name)
        fitted = scores.targets["target"]
        if link.every_target:
            on_paths = [g for genes in reached(pools, link.target).values() for g in genes]
            spare = Cutoff(cutoff.fdr, cutoff.threshold, SPARE * cutoff.permutations)
            pools[link] = {NO_PHENOTYPE: pool(scores, np.setdiff1d(fitted, on_paths), spare)}
        elif link.target == PHENOTYPE:
            pools[link] = {p: pool(scores, [p], cutoff) for p in sorted(fitted.tolist())}
        else:
            genes = reached(pools, link.target)
            pools[link] = {p: pool(scores, genes[p], cutoff) for p in genes}
    return pools


def reached(pools: Pools, layer: str) -> dict[int, list[int]]:
    """The genes of `layer` that reach each phenotype."""
    genes: dict[int, set[int]] = defaultdict(set)
    for link, by_phenotype in pools.items():
        if link.source == layer:
            for phenotype, kept in by_phenotype.items():
                genes[phenotype].update(kept.edges["source"].tolist())
    return {phenotype: sorted(genes[phenotype]) for phenotype in sorted(genes)}


def path_genes(pools: Pools, layer: str, permutations: int) -> dict[int, int]:
    """The genes that reach a phenotype, each with the null copies that its smallest pool needs."""
    nulls: dict[int, int] = {}
    for genes in reached(pools, layer).values():
        for gene in genes:
            nulls[gene] = max(nulls.get(gene, 0), nulls_each(permutations, len(genes)))
    return nulls


def targets_of(
    study: Study, link: Link, permutations: int, on_paths: Mapping[int, int]
) -> dict[int, int]:
    """The targets that `link` can fit, in ascending order, each with its number of null copies.

    `on_paths` is what `path_genes` gives for the link's target layer.
    """
    nulls = on_paths
    if not link.follows_paths:
        size = len(study.assays[link.target].names)
        each = nulls_each(SPARE * permutations, size) if link.every_target else permutations
        nulls = dict.fromkeys(range(size), each)
    return {target: nulls[target] for target in sorted(nulls) if not study.obstacle(link, target)}
