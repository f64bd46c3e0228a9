"""Locus first: which genes best explain each phenotype locus?

A causal gene often loses the gene → phenotype lasso to the genes that it regulates. It stands out
among the genes that lie at the locus and have an eQTL there.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from genopath.network.conditional import CompleteCases
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP
from genopath.network.subnetwork import Subnetwork

LISTED = 20  # genes per locus and layer, and as many local ones
EQTL_LEVEL = 0.05  # after Bonferroni's correction
COLUMNS = [
    *["phenotype", "snp", "gene", "rank", "local", "explained", "direction"],
    *["local_rank", "gene_symbol", "snp_gene_p", "layer", "causal_probability"],
]


def mediators_table(
    genome: Genome, edges: pd.DataFrame, subnetworks: Mapping[int, Subnetwork], min_r2: float
) -> pd.DataFrame:
    """For the loci of the SNP → phenotype edges among `edges`."""
    direct = edges[(edges["source_assay"] == SNP) & (edges["target_assay"] == PHENOTYPE)]
    direct = direct.sort_values(["score", "source"], ascending=[False, True])
    tables = [
        _with_verdicts(table, subnetworks.get(phenotype))
        for phenotype, leads in direct.groupby("target")["source"]
        for layer in genome.study.layers
        for table in _at_loci(genome, layer, phenotype, leads.tolist(), min_r2)
    ]
    return pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)


def _at_loci(
    genome: Genome, layer: str, phenotype: int, leads: list[int], min_r2: float
) -> Iterator[pd.DataFrame]:
    study, genes = genome.study, genome.features(layer)
    cases, every = CompleteCases(study, (PHENOTYPE, phenotype), [SNP, layer]), np.arange(len(genes))
    if not cases.testable:
        return
    others = np.vstack([cases.whitened(PHENOTYPE, [phenotype]), cases.whitened(SNP, leads)])
    blocks = np.array_split(every, len(every) // 2048 + 1)
    on_phenotype, *eqtls = np.hstack([others @ cases.whitened(layer, block).T for block in blocks])
    for lead, eqtl, total in zip(leads, eqtls, others[1:] @ others[0], strict=True):
        spread = np.maximum((1 - eqtl**2) * (1 - on_phenotype**2), 1e-24)
        left = (total - eqtl * on_phenotype) / np.sqrt(spread)
        locus = genome.locus(lead, min_r2, (PHENOTYPE, phenotype))
        table = genes.assign(
            explained=(1 - _lod(left) / max(_lod(total), 1e-300)).round(9),
            snp_gene_p=cases.p_value(eqtl, 0),
            local=genome.local(locus, layer, every),
        )
        yield _ranked(table).assign(
            phenotype=genome.label(PHENOTYPE, phenotype),
            snp=genome.label(SNP, lead),
            lead=lead,
            layer=layer,
        )


def _ranked(genes: pd.DataFrame) -> pd.DataFrame:
    local = genes["local"].fillna(False).astype(bool)
    has_eqtl = genes["snp_gene_p"] * np.where(local, local.sum(), len(genes)) < EQTL_LEVEL
    table = genes[has_eqtl & (genes["explained"] > 0)].rename(columns={"symbol": "gene_symbol"})
    table = table.sort_values("explained", ascending=False, kind="stable")
    local = local[table.index]
    table = table.assign(rank=np.arange(len(table)) + 1, local_rank=local.cumsum().where(local))
    return table[(table["rank"] <= LISTED) | (table["local_rank"] <= LISTED)]


def _with_verdicts(table: pd.DataFrame, subnetwork: Subnetwork | None) -> pd.DataFrame:
    if subnetwork is None:
        return table.assign(direction="undetermined", causal_probability=np.nan)
    genes, verdicts = list(zip(table["layer"], table.index, strict=True)), subnetwork.verdicts
    return table.assign(
        direction=[
            subnetwork.direction(s, (g,)) for s, g in zip(table["lead"], genes, strict=True)
        ],
        causal_probability=[round(verdicts.probability(g, verdicts.phenotype), 6) for g in genes],
    )


def _lod(correlation: np.ndarray) -> np.ndarray:
    """The LOD score, up to a factor."""
    return -np.log1p(-np.minimum(correlation**2, 1 - 1e-12))
