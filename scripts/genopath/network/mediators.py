"""Locus first: which genes best explain each phenotype locus?

A causal gene often loses the gene → phenotype lasso to the genes that it regulates. It stands out
among the genes that lie at the locus and have an eQTL there.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from genopath.network.direction import LEVEL
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.network.triples import Complete

LISTED = 20  # genes per locus, and as many local ones
COLUMNS = [
    *["phenotype", "snp", "gene", "rank", "local", "explained", "direction"],
    *["local_rank", "gene_symbol", "snp_gene_p"],
]


def mediators_table(genome: Genome, loci: pd.DataFrame, min_r2: float) -> pd.DataFrame:
    """For the numbered SNP → phenotype edges `loci`."""
    tables = []
    for phenotype, edges in loci.groupby("target"):
        leads = edges.sort_values(["score", "source"], ascending=[False, True])["source"]
        for layer in genome.study.layers:
            complete = Complete(genome.study, layer, phenotype)
            if complete.testable:
                tables += [_at_locus(genome, complete, layer, phenotype, s, min_r2) for s in leads]
    return pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)


def _at_locus(
    genome: Genome, complete: Complete, layer: str, phenotype: int, lead: int, min_r2: float
) -> pd.DataFrame:
    genes = genome.features(layer)
    study, every, snp = genome.study, np.arange(len(genes)), np.array([lead])
    triples = complete.triples(snp, every)
    locus = genome.locus(lead, study.rows(Link(SNP, PHENOTYPE), phenotype), min_r2)
    table = genes.assign(
        phenotype=genome.label(PHENOTYPE, phenotype),
        snp=genome.label(SNP, lead),
        gene_symbol=genes["symbol"],
        explained=triples.explained().round(9),
        snp_gene_p=2 * ndtr(-np.abs(triples.z(triples.snp_gene))),
        local=genome.local(locus, layer, every),
    )
    local = table["local"].fillna(False).astype(bool)
    has_eqtl = table["snp_gene_p"] * np.where(local, local.sum(), len(table)) < LEVEL
    table = table[has_eqtl & (table["explained"] > 0)]
    table = table.sort_values("explained", ascending=False, kind="stable")
    local = local[table.index]
    table = table.assign(rank=np.arange(len(table)) + 1, local_rank=local.cumsum().where(local))
    table = table[(table["rank"] <= LISTED) | (table["local_rank"] <= LISTED)]
    return table.assign(
        direction=complete.directions(snp, table.index.to_numpy())["direction"].array
    )
