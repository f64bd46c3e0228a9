"""The table of ranked paths."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from genopath.network.conditional import CompleteCases
from genopath.network.edges import ENDS, tested
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Node
from genopath.network.ranking import Chain, best
from genopath.network.subnetwork import Subnetwork
from genopath.stats.study_wide import study_q_values

CONDITIONAL = [
    *("snp_gene_given_phenotype_p", "gene_phenotype_given_snp_p", "snp_phenotype_given_gene_p")
]
COLUMNS = [
    *("rank", "snp", "chrom", "pos", "effect_allele", "gene", "phenotype", "score", "q_value"),
    *("direction", "snp_phenotype_p", "nearby_genes"),
    *("gene_symbol", "gene_chrom", "gene_start", "gene_end"),
    *("snp_gene_score", "gene_phenotype_score"),
    *("snp_gene_effect", "gene_phenotype_effect", "snp_phenotype_effect", *CONDITIONAL),
    *("signal", "causal_probability", "study_q_value", "layer", "chain", "other_allele"),
    *("effect_allele_frequency", "snp_gene_effect_se", "gene_phenotype_effect_se"),
    "snp_phenotype_effect_se",
]


def paths_table(
    genome: Genome,
    edges: pd.DataFrame,
    subnetworks: Mapping[int, Subnetwork],
    chains: list[Chain],
    top: int | None,
) -> pd.DataFrame:
    """The `top` of `chains` through the tested `edges`. Ties go to the smaller q-value, then p."""
    if not chains:
        return pd.DataFrame(columns=COLUMNS)
    study, chains = genome.study, sorted(chains, key=lambda chain: chain.length)
    study_q = study_q_values(
        np.array([chain.q_value for chain in chains]),
        np.array([chain.nodes[-1][1] for chain in chains]),
        len(study.assays[PHENOTYPE].names),
    )
    rows = _Rows(genome, edges, subnetworks)
    paths = pd.DataFrame([rows.of(chain) for chain in best(chains, top)])
    paths = tested(study, paths.assign(study_q_value=study_q[: len(paths)]))
    tests = {"effect": "effect", "effect_se": "effect_se", "p_value": "p"}
    paths = paths.rename(columns={name: f"snp_phenotype_{new}" for name, new in tests.items()})
    # Rounded, so that a processor's last digits cannot decide a rank.
    paths[["q", "p"]] = np.log(paths[["q_value", "snp_phenotype_p"]] + 1e-300).round(6).to_numpy()
    paths = paths.sort_values(["length", "q", "p", "target", "feature", "source", "chain"])
    return _with_snps(genome, paths.iloc[:top].reset_index(drop=True)).reindex(columns=COLUMNS)


class _Rows:
    """Makes each path's row, but for what `_with_snps` adds."""

    def __init__(
        self, genome: Genome, edges: pd.DataFrame, subnetworks: Mapping[int, Subnetwork]
    ) -> None:
        self._genome, self._subnetworks = genome, subnetworks
        self._edges = edges.set_index(["phenotype", *ENDS]).to_dict("index")
        self._cases = cache(partial(CompleteCases, genome.study))

    def of(self, chain: Chain) -> dict[str, Any]:
        snp, *genes, phenotype = chain.nodes
        subnetwork = self._subnetworks.get(phenotype[1])
        row = dict(zip(ENDS, [*snp, *phenotype], strict=True)) | {
            "phenotype": self._genome.label(*phenotype),
            "chain": self._genome.chain(chain.nodes),
            "length": chain.length,
            "score": chain.score,
            "q_value": chain.q_value,
            "causal_probability": round(chain.probability, 6),
            "signal": subnetwork and subnetwork.signal(snp[1]),
            "feature": genes[-1][1] if genes else -1,
        }
        if not genes:
            return row
        direction = subnetwork.direction(snp[1], tuple(genes)) if subnetwork else "undetermined"
        ends = {"snp_gene": (*snp, *genes[0]), "gene_phenotype": (*genes[-1], *phenotype)}
        for name, edge in ends.items():
            values = self._edges[phenotype[1], *edge]
            row |= {f"{name}_{key}": values.get(key) for key in ("score", "effect", "effect_se")}
        return row | self._gene(snp, genes[-1], phenotype) | {"direction": direction}

    def _gene(self, snp: Node, gene: Node, phenotype: Node) -> dict[str, Any]:
        feature = self._genome.features(gene[0]).iloc[gene[1]]
        row = {f"gene_{name}": feature[name] for name in ("symbol", "chrom", "start", "end")}
        cases = self._cases(phenotype, (SNP, gene[0]))
        triples = (snp, gene, phenotype), (gene, phenotype, snp), (snp, phenotype, gene)
        for name, (one, other, given) in zip(CONDITIONAL, triples, strict=True):
            row[name] = cases.p_value(cases.correlation(one, other, [given]), 1)
        return row | {"layer": gene[0], "gene": feature["id"]}


def _with_snps(genome: Genome, paths: pd.DataFrame) -> pd.DataFrame:
    effects = paths.filter(["snp_gene_effect", "snp_phenotype_effect"])
    snps = genome.snps(paths["source"])
    return paths.assign(
        rank=paths.index + 1,
        nearby_genes=paths["source"].map({s: genome.nearby_genes(s) for s in set(paths["source"])}),
        **effects.mul(snps.pop("sign"), axis=0),
        **snps,
    )
