"""The kept edges of all layers, and their tables."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from genopath.network.association import associate
from genopath.network.genome import Genome
from genopath.network.layers import Layer, families
from genopath.network.pools import Pool, phenotype_pools, pool
from genopath.network.scores import Scores, combined
from genopath.network.settings import SPARE, Cut

NO_PHENOTYPE = -1  # the key of the pool of genes that reach none
COLUMNS = {"phenotype": int, "source": int, "target": int, "score": float, "q_value": float}

Pools = dict[Layer, dict[int, Pool]]


@dataclass(frozen=True)
class LayerTables:
    """`numbered` names things as the study does, and has a row for each pool that kept an edge."""

    numbered: pd.DataFrame
    edges: pd.DataFrame
    loci: pd.DataFrame


def pool_layers(shards: list[Scores], cut: Cut, permutations: int) -> Pools:
    """Each layer's pools by phenotype. Genes are pooled by the phenotype that they reach."""
    pools = {
        layer: phenotype_pools(combined(shards, layer), cut, permutations)
        for layer in (Layer.GENE_PHENOTYPE, Layer.SNP_PHENOTYPE)
    }
    on_paths, every = combined(shards, Layer.SNP_GENE), combined(shards, Layer.EQTL)
    pools[Layer.SNP_GENE] = {
        phenotype: pool(on_paths, genes.edges["source"], cut, permutations)
        for phenotype, genes in pools[Layer.GENE_PHENOTYPE].items()
    }
    others = np.setdiff1d(every.targets["target"], on_paths.targets["target"])
    pools[Layer.SNP_GENE][NO_PHENOTYPE] = pool(every, others, cut, SPARE * permutations)
    return pools


def layer_tables(
    genome: Genome, layer: Layer, pools: dict[int, Pool], min_r2: float | None
) -> LayerTables:
    """`min_r2` joins SNPs in a locus. With None, only identical ones are joined."""
    study, frames = genome.study, [pd.DataFrame(columns=list(COLUMNS))]
    for phenotype, kept in pools.items():
        columns = phenotype, kept.edges["source"], kept.edges["target"], kept.scores, kept.q_values
        frames.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
    numbered = pd.concat(frames, ignore_index=True).astype(COLUMNS)
    edges = numbered.groupby(["target", "source"], sort=False)[["score", "q_value"]].min()
    edges = edges.reset_index().assign(effect=np.nan, p_value=np.nan)
    by_target = edges.groupby("target").indices
    for family in families(study, layer, np.array(sorted(by_target))):
        for target in family.targets:
            sources = edges["source"].to_numpy()[by_target[target]]
            effects = np.column_stack(associate(family, target, sources))
            edges.loc[by_target[target], ["effect", "p_value"]] = effects

    loci = pd.DataFrame(columns=["target", "lead", "snp", "r2"])
    if layer.from_snps:
        edges, loci = _placed(genome, layer, edges, min_r2)
    numbered = numbered.merge(edges[["source", "target", "effect"]])
    return LayerTables(numbered, _named(genome, layer, edges), loci)


def _placed(
    genome: Genome, layer: Layer, edges: pd.DataFrame, min_r2: float | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """SNP edges with their alleles and places, and their loci. Earlier leads choose first."""
    study, snps = genome.study, genome.snps.iloc[edges["source"]]
    local, members = pd.array([None] * len(edges), "boolean"), []
    claimed: dict[int, set[str]] = {}
    for row, (source, target) in enumerate(zip(edges["source"], edges["target"], strict=True)):
        locus = genome.proxies(source, layer.rows(study, target), min_r2)
        if layer.to_genes:
            local[row] = genome.local(locus, np.array([target]))[0]
        taken, name = claimed.setdefault(target, set()), layer.target_names(study)[target]
        for snp, r2 in zip(locus["snp"], locus["r2"], strict=True):
            if snp not in taken:
                members.append((name, snps["snp"].iloc[row], snp, r2))
        taken.update(locus["snp"])
    edges = edges.assign(
        effect=edges["effect"] * snps["sign"].to_numpy(),
        **{name: snps[name].array for name in ("effect_allele", "chrom", "pos")},
        **({"local": local} if layer.to_genes else {}),
    )
    return edges, pd.DataFrame(members, columns=["target", "lead", "snp", "r2"])


def _named(genome: Genome, layer: Layer, edges: pd.DataFrame) -> pd.DataFrame:
    study = genome.study
    sources = genome.snps["snp"] if layer.from_snps else genome.genes["gene"]
    if layer != Layer.SNP_PHENOTYPE:
        genes = edges["target" if layer.to_genes else "source"]
        edges = edges.assign(gene_symbol=genome.genes["symbol"].array.take(genes))
    named = edges.assign(
        source=sources.array.take(edges["source"]),
        target=pd.array(layer.target_names(study), "str").take(edges["target"]),
    )
    named = named.sort_values(["target", "score", "source"], ascending=[True, False, True])
    return named[["source", *named.columns.drop("source")]]


def graph(tables: dict[Layer, pd.DataFrame]) -> nx.DiGraph:
    """Every kept edge. A node's ID starts with its kind, as names may recur across kinds."""
    network = nx.DiGraph()
    for layer, edges in tables.items():
        for edge in edges.to_dict("records"):
            ends = []
            for kind, name in zip(layer.split("_"), (edge["source"], edge["target"]), strict=True):
                ends.append(f"{kind}:{name}")
                network.add_node(ends[-1], name=name, kind=kind)
            known = [key for key in ("score", "q_value", "effect") if pd.notna(edge[key])]
            network.add_edge(*ends, **{key: float(f"{edge[key]:.6g}") for key in known})
    return network
