"""From every link's scores, and the model of causes, to the network's result tables."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from genopath.network import diagnostics
from genopath.network.cause_tables import causes_table, signals_table
from genopath.network.edges import edge_tables, kept_edges, tested
from genopath.network.folding import fold
from genopath.network.genome import Genome
from genopath.network.judged import Judged, probable_causes
from genopath.network.links import PHENOTYPE, Link
from genopath.network.mediators import mediators_table
from genopath.network.neighbourhoods import local_p_values
from genopath.network.paths import paths_table
from genopath.network.ranking import Chain, at_fdr, best, search
from genopath.network.reach import NO_PHENOTYPE, Pools, Reach
from genopath.network.results import Network
from genopath.network.study import Study
from genopath.network.subnetwork import Subnetwork
from genopath.network.verdicts import Verdicts
from genopath.stats.stability.scores import Scores
from genopath.stats.stability.settings import Cutoff

SEARCHED = 20  # times `top_paths`, for each phenotype, before paths are folded


def tabulate(
    study: Study,
    config: dict[str, Any],
    scores: Sequence[Scores],
    judged: Judged,
    within: Sequence[str],
) -> Network:
    """Keep the edges that pass the config's cutoff, add the causes, and rank the paths.

    `within` names the layers with edges inside. NETAM as published judges nothing, so its
    phenotypes have no `Subnetwork`.
    """
    genome, cutoff, settings = Genome(study), Cutoff.of(config), config["network"]
    reach, min_r2 = Reach(study, scores, probable_causes(judged), cutoff), settings["locus_r2"]
    pools, kept = reach.pools, kept_edges(reach.pools).assign(probability=np.nan)
    subnetworks = {
        p: Subnetwork(
            genome,
            Verdicts(judged, p, reach.nodes[p], settings["fdr"]),
            kept[kept["phenotype"] == p],
            scores,
            min_r2,
        )
        for p in sorted(number for assay, number in judged if assay == PHENOTYPE)
    }
    others = kept[~kept["phenotype"].isin(subnetworks)]
    edges = pd.concat([others, *(each.edges for each in subnetworks.values())], ignore_index=True)
    edges = tested(study, edges, by_sex=True)
    chains = _paths(study, edges, pools, subnetworks, cutoff, settings)
    paths = paths_table(genome, edges, subnetworks, chains, settings["top_paths"])
    links = [*pools, *(Link(layer, layer) for layer in within)]
    tables, loci = edge_tables(
        genome, links, edges, None if cutoff.fdr is None else min_r2, local_p_values(study, scores)
    )
    return Network(
        causes=causes_table(genome, subnetworks, chains),
        signals=signals_table(genome, subnetworks),
        paths=paths,
        edges=tables,
        loci=loci,
        mediators=mediators_table(genome, edges, subnetworks, min_r2),
        layers=diagnostics.layers_table(study, pools),
        bounds=diagnostics.bounds_table(study, pools, cutoff),
        score_counts=diagnostics.score_counts_table(study, pools),
        qq=diagnostics.qq_table(paths),
    )


def _paths(
    study: Study,
    edges: pd.DataFrame,
    pools: Pools,
    subnetworks: Mapping[int, Subnetwork],
    cutoff: Cutoff,
    settings: dict[str, Any],
) -> list[Chain]:
    top, paths = settings["top_paths"], []
    for phenotype, own in edges[edges["phenotype"] != NO_PHENOTYPE].groupby("phenotype"):
        subnetwork = subnetworks.get(phenotype)
        known = subnetwork.cause_paths() if subnetwork else {}
        found = search(own, cutoff.fdr or inf, settings["min_score"], known)
        if subnetwork:
            folded = fold(study, subnetwork, best(found, top and SEARCHED * top))
            fitted = sum(
                len(each[phenotype].targets) > 0 for each in pools.values() if phenotype in each
            )
            paths += at_fdr(folded, max(fitted, 1), settings["fdr"], known)
        else:
            paths += best(found, top)
    return paths
