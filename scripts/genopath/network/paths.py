"""The table of ranked paths."""

import numpy as np
import pandas as pd

from genopath.network.edges import tested
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP
from genopath.network.ranking import Chain
from genopath.network.triples import DIRECTION_COLUMNS, Complete

COLUMNS = [
    *("rank", "snp", "chrom", "pos", "effect_allele", "gene", "phenotype", "score", "q_value"),
    *("direction", "snp_phenotype_p", "nearby_genes"),
    *("gene_symbol", "gene_chrom", "gene_start", "gene_end"),
    *("snp_gene_score", "gene_phenotype_score"),
    *("snp_gene_effect", "gene_phenotype_effect", "snp_phenotype_effect"),
    *DIRECTION_COLUMNS[1:],
    *("layer", "chain"),
    *("snp_gene_effect_se", "gene_phenotype_effect_se", "snp_phenotype_effect_se"),
]


def paths_table(
    genome: Genome, edges: pd.DataFrame, chains: list[Chain], top: int | None
) -> pd.DataFrame:
    """The `top` of `chains` through the tested `edges`. Ties go to the smaller q-value, then p."""
    if not chains:
        return pd.DataFrame(columns=COLUMNS)
    paths = pd.DataFrame([_row(genome, edges, chain) for chain in chains])
    paths = tested(genome.study, paths.assign(source_assay=SNP, target_assay=PHENOTYPE))
    names = {"effect": "effect", "effect_se": "effect_se", "p_value": "p"}
    paths = paths.rename(columns={old: f"snp_phenotype_{new}" for old, new in names.items()})
    tests = [
        Complete(genome.study, layer, phenotype)
        .directions(*some[["source", "feature"]].to_numpy().T)
        .set_index(some.index)
        for (layer, phenotype), some in paths.groupby(["layer", "target"])
    ]
    paths = paths.join(pd.concat(tests)) if tests else paths
    # Rounded, so that a processor's last digits cannot decide a rank.
    paths[["q", "p"]] = np.log(paths[["q_value", "snp_phenotype_p"]] + 1e-300).round(6).to_numpy()
    order = ["score", "q", "p", "target", "feature", "source", "chain"]
    paths = paths.sort_values(order, ascending=[name != "score" for name in order]).iloc[:top]
    return _with_snps(genome, paths.reset_index(drop=True)).reindex(columns=COLUMNS)


def _row(genome: Genome, edges: pd.DataFrame, chain: Chain) -> dict[str, object]:
    (_, snp), *genes, (_, phenotype) = chain.nodes
    row = {
        "source": snp,
        "target": phenotype,
        "phenotype": genome.label(PHENOTYPE, phenotype),
        "chain": " > ".join(genome.label(*node) for node in chain.nodes),
        "score": chain.score,
        "q_value": chain.q_value,
    }
    if not genes:
        return row | {"layer": None, "feature": -1}
    layer, feature = genes[-1]
    gene = genome.features(layer).iloc[feature]
    for name, edge in (("snp_gene", chain.edges[0]), ("gene_phenotype", chain.edges[-1])):
        row |= {
            f"{name}_{column}": edges.at[edge, column]
            for column in ("score", "effect", "effect_se")
        }
    row |= {f"gene_{name}": gene[name] for name in ("symbol", "chrom", "start", "end")}
    return row | {"layer": layer, "feature": feature, "gene": gene["id"]}


def _with_snps(genome: Genome, paths: pd.DataFrame) -> pd.DataFrame:
    snps = genome.features(SNP).iloc[paths["source"]].reset_index(drop=True)
    effects = paths.filter(["snp_gene_effect", "snp_phenotype_effect"])
    return paths.assign(
        rank=paths.index + 1,
        nearby_genes=paths["source"].map({s: genome.nearby_genes(s) for s in set(paths["source"])}),
        **effects.mul(snps["sign"], axis=0),
        **{name: snps[name] for name in ("snp", "chrom", "pos", "effect_allele")},
    )
