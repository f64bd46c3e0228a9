"""Add each gene's local eQTL test to the scores of a link from SNPs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from genopath.network.batches import snp_models
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Link, Node
from genopath.network.study import Study
from genopath.stats.local_eqtl import Gene, distance_weights
from genopath.stats.stability.scores import EDGE, Scores


def with_local_eqtl(study: Study, scores: Scores, min_r2: float) -> Scores:
    """`scores` with a local edge for each gene that has SNPs near it, in the default preset.

    The lasso's edges at the same locus are marked. `min_r2` joins SNPs in a locus.
    """
    link, genome = Link.named(scores.link, study.layers), Genome(study)
    if link.source != SNP or link.target == PHENOTYPE or not study.summary["calibrated"]:
        return scores
    windows, targets = genome.local_windows(link.target), scores.targets["target"]
    targets = targets[windows[targets, 1] > windows[targets, 0]]
    if not len(targets):
        return scores
    rows, codes, chromosomes = study.rows(link, 0), study.values(SNP), study.chromosomes
    models = snp_models(study, rows)
    factors, edges, local = study.array(f"{link.target}/factors"), scores.edges.copy(), []
    for chromosome in np.unique(chromosomes[windows[targets, 0]]):
        model = models.without(chromosome)
        linked = np.flatnonzero(chromosomes[edges["source"]] == chromosome)
        for target in targets[chromosomes[windows[targets, 0]] == chromosome]:
            snps = np.arange(*windows[target])
            if (allowed := study.cis_snps(link, target)) is not None:
                snps = np.intersect1d(snps, allowed)
            values = study.values(link.target)[target, rows].astype(float)
            gene = Gene(values, factors, model, codes, rows)
            own = linked[edges["target"][linked] == target]
            weights, leads = _weights(genome, link.target, target, snps), edges["source"][own]
            if found := gene.test(snps, weights, np.setdiff1d(leads, snps), min_r2):
                edges["local"][own] = same = gene.same_locus(found.lead, leads, min_r2)
                votes = max([round(found.score * scores.subsamples), *edges["votes"][own[same]]])
                local.append((found.lead, target, votes, found.p_value, True))
    return replace(scores, edges=edges, local=np.array(local, EDGE))


def local_p_values(study: Study, shards: Iterable[Scores]) -> dict[Node, float]:
    """The p-value of each gene's neighbourhood."""
    return {
        (Link.named(shard.link, study.layers).target, gene): p_value
        for shard in shards
        for gene, p_value in shard.local[["target", "p"]].tolist()
    }


def _weights(genome: Genome, layer: str, gene: int, snps: np.ndarray) -> np.ndarray:
    start, end = (genome.features(layer)[side].iat[gene] for side in ("start", "end"))
    positions = genome.features(SNP)["pos"].iloc[snps].to_numpy(float)
    distances = np.maximum(np.maximum(start - positions, positions - end), 0)
    return distance_weights(distances, genome.local_reach)
