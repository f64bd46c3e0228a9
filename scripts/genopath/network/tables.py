"""From every link's scores to the network's result tables."""

from collections.abc import Sequence
from typing import Any

from genopath.network import diagnostics
from genopath.network.edges import edge_tables, kept_edges, tested
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP
from genopath.network.mediators import mediators_table
from genopath.network.paths import paths_table
from genopath.network.ranking import best_paths
from genopath.network.reach import pool_links
from genopath.network.results import Network
from genopath.network.study import Study
from genopath.stats.stability.scores import Scores
from genopath.stats.stability.settings import Cutoff


def tabulate(study: Study, config: dict[str, Any], scores: Sequence[Scores]) -> Network:
    """Keep the edges that pass the config's cutoff, and rank the paths through them."""
    genome, cutoff = Genome(study), Cutoff.of(config)
    top, min_score, locus_r2 = (
        config["network"][k] for k in ("top_paths", "min_score", "locus_r2")
    )
    pools = pool_links(study.layers, scores, cutoff)
    edges = tested(study, kept_edges(pools), by_sex=True)
    tables, loci = edge_tables(genome, list(pools), edges, None if cutoff.fdr is None else locus_r2)
    paths = paths_table(genome, edges, best_paths(edges, cutoff.fdr, top, min_score), top)
    direct = edges[(edges["source_assay"] == SNP) & (edges["target_assay"] == PHENOTYPE)]
    return Network(
        paths=paths,
        edges=tables,
        loci=loci,
        mediators=mediators_table(genome, direct, locus_r2),
        layers=diagnostics.layers_table(study, pools),
        bounds=diagnostics.bounds_table(study, pools, cutoff),
        score_counts=diagnostics.score_counts_table(study, pools),
        qq=diagnostics.qq_table(paths),
    )
