"""The table of ranked paths."""

import numpy as np
import pandas as pd

from genopath.network.association import associate
from genopath.network.genome import Genome
from genopath.network.layers import Layer, families, obstacle
from genopath.network.ranking import DIRECT, Route, best_routes
from genopath.network.settings import Cut
from genopath.network.study import Study
from genopath.network.triples import DIRECTION_COLUMNS, Complete

COLUMNS = [
    *("rank", "snp", "chrom", "pos", "effect_allele", "gene", "phenotype", "score", "q_value"),
    *("direction", "snp_phenotype_p", "nearby_genes"),
    *("gene_symbol", "gene_chrom", "gene_start", "gene_end"),
    *("snp_gene_score", "gene_phenotype_score"),
    *("snp_gene_effect", "gene_phenotype_effect", "snp_phenotype_effect"),
    *DIRECTION_COLUMNS[1:],
]


def paths_table(
    genome: Genome, edges: dict[Layer, pd.DataFrame], cut: Cut, top: int | None, min_score: float
) -> pd.DataFrame:
    """Paths from each layer's numbered `edges`. Ties go to the smaller q-value, then p-value."""
    steps = _steps(edges, cut)
    routes = pd.DataFrame(best_routes(steps, top, min_score), columns=Route._fields)
    if routes.empty:
        return pd.DataFrame(columns=COLUMNS)
    paths = routes.merge(steps.rename(columns={"score": "snp_gene_score"}))
    paths = pd.concat(_tested(genome.study, some) for _, some in paths.groupby("phenotype"))
    # Rounded, so that a processor's last digits cannot decide a rank.
    paths[["q", "p"]] = np.log(paths[["q_value", "snp_phenotype_p"]] + 1e-300).round(6).to_numpy()
    order = ["score", "q", "p", "phenotype", "gene", "snp"]
    paths = paths.sort_values(order, ascending=[name != "score" for name in order])
    return _named(genome, paths.iloc[:top].reset_index(drop=True))


def _steps(edges: dict[Layer, pd.DataFrame], cut: Cut) -> pd.DataFrame:
    """Each SNP edge with the edge that takes it on to a phenotype, if both pass `cut` as one."""
    first = edges[Layer.SNP_GENE].rename(
        columns={"source": "snp", "target": "gene", "effect": "snp_gene_effect"}
    )
    second = edges[Layer.GENE_PHENOTYPE].rename(
        columns={
            "source": "gene",
            "score": "onward",
            "q_value": "onward_q",
            "effect": "gene_phenotype_effect",
        }
    )
    chains = first.merge(second.drop(columns="target"))
    # A path is false if either edge is.
    chains["q_value"] = chains["q_value"] + chains.pop("onward_q")
    direct = edges[Layer.SNP_PHENOTYPE].rename(columns={"source": "snp"})
    direct = direct.drop(columns=["target", "effect"]).assign(gene=DIRECT, onward=1.0)
    steps = pd.concat([chains, direct])
    return steps[cut.keeps(steps["score"].to_numpy(), steps["q_value"].to_numpy())]


def _tested(study: Study, paths: pd.DataFrame) -> pd.DataFrame:
    """One phenotype's paths with their single-SNP tests and their directions."""
    phenotype, chains = paths["phenotype"].iloc[0], paths[paths["gene"] != DIRECT]
    snps, which = np.unique(paths["snp"], return_inverse=True)
    effects = p_values = np.full(len(snps), np.nan)
    if not obstacle(study, Layer.SNP_PHENOTYPE, phenotype):
        (family,) = families(study, Layer.SNP_PHENOTYPE, np.array([phenotype]))
        effects, p_values = associate(family, phenotype, snps)
    paths = paths.assign(snp_phenotype_effect=effects[which], snp_phenotype_p=p_values[which])
    if chains.empty:
        return paths
    tests = Complete(study, phenotype).directions(*chains[["snp", "gene"]].to_numpy().T)
    return paths.join(tests.set_index(chains.index))


def _named(genome: Genome, paths: pd.DataFrame) -> pd.DataFrame:
    snps = genome.snps.iloc[paths["snp"]].reset_index(drop=True)
    genes = genome.genes.reindex(paths["gene"]).reset_index(drop=True)
    chain = paths["gene"] != DIRECT
    named = paths.assign(
        rank=paths.index + 1,
        nearby_genes=paths["snp"].map({s: genome.nearby_genes(s) for s in set(paths["snp"])}),
        phenotype=[genome.study.phenotype_names[p] for p in paths["phenotype"]],
        snp_gene_score=paths["snp_gene_score"].where(chain),
        gene_phenotype_score=paths["onward"].where(chain),
        snp_phenotype_effect=paths["snp_phenotype_effect"] * snps["sign"],
        gene=genes["gene"],
        **{name: snps[name] for name in ("snp", "chrom", "pos", "effect_allele")},
        **{f"gene_{name}": genes[name] for name in ("symbol", "chrom", "start", "end")},
    )
    return named.reindex(columns=COLUMNS)
