"""What the report is made from: the result tables, and the stores that they came from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from genopath.data.store import Store
from genopath.formats.results import read_table
from genopath.network.study import Study
from genopath.records import load
from genopath.stats.stability.scores import Scores

LAYERS = {
    "snp_gene": "SNP → gene",
    "gene_phenotype": "Gene → phenotype",
    "snp_phenotype": "SNP → phenotype",
}


@dataclass(frozen=True)
class NetworkResults:
    """Tables that name genes also have `label`, which is what the page calls each."""

    cohort: Store
    study: Study
    paths: pd.DataFrame
    edges: dict[str, pd.DataFrame]  # into phenotypes, by layer
    mediators: pd.DataFrame
    layers: pd.DataFrame
    bounds: pd.DataFrame
    score_counts: pd.DataFrame
    qq: pd.DataFrame
    scan: pd.DataFrame  # phenotype, snp and score of SNP → phenotype edges, kept or not

    @classmethod
    def read(
        cls, results: Path, cohort: Store, adjusted: Path, scores: list[Path]
    ) -> "NetworkResults":
        def table(name: str) -> pd.DataFrame:
            return read_table(results / f"{name}.tsv")

        edges = {layer: table(f"edges/{layer}") for layer in ("gene_phenotype", "snp_phenotype")}
        edges["gene_phenotype"] = _labelled(edges["gene_phenotype"], "source", cohort)
        return cls(
            cohort,
            Study(cohort, adjusted),
            _labelled(table("paths"), "gene", cohort),
            edges,
            _labelled(table("mediators"), "gene", cohort),
            table("layers"),
            table("bounds"),
            table("score_counts"),
            table("qq"),
            _scan(cohort, scores),
        )

    @property
    def chains(self) -> pd.DataFrame:
        """The paths that go through a gene."""
        return self.paths[self.paths["gene"].notna()]

    @property
    def fitted(self) -> pd.DataFrame:
        return self.layers[self.layers["skipped"].isna()]

    @property
    def skipped(self) -> pd.DataFrame:
        return self.layers[self.layers["skipped"].notna()]

    @property
    def has_expression(self) -> bool:
        return bool(self.cohort.layers)

    @property
    def adjustment(self) -> dict[str, Any]:
        return self.study.summary


@dataclass(frozen=True)
class RoiResults:
    cohort: Store
    summary: dict[str, Any]
    loci: pd.DataFrame
    associations: pd.DataFrame
    metrics: pd.DataFrame
    snps: pd.DataFrame
    weights: pd.DataFrame
    cophenetic: pd.DataFrame
    dendrogram: pd.DataFrame

    @classmethod
    def read(cls, folder: Path, cohort: Store) -> "RoiResults":
        names = "loci", "associations", "metrics", "snps", "weights", "cophenetic", "dendrogram"
        summary = json.loads((folder / "summary.json").read_bytes())
        return cls(cohort, summary, *(read_table(folder / f"{name}.tsv") for name in names))

    @property
    def adjusted_for_ancestry(self) -> bool:
        return any(self.summary["setting"]["ancestry_axes"] or [])

    def of_final(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of a table of ranked SNPs that are in the final model."""
        final = self.summary["final"]
        return table[(table["method"] == final["method"]) & (table["rank"] <= final["n_snps"])]


def _labelled(table: pd.DataFrame, column: str, cohort: Store) -> pd.DataFrame:
    """Label genes by symbol, with the ID beside it where measured genes share one."""
    genes = pd.concat([cohort.genes[:0], *map(cohort.layer_genes, cohort.layers)])
    symbols = genes.drop_duplicates("gene").set_index("gene")["symbol"].dropna().astype("str")
    shared = symbols.duplicated(keep=False)
    labels = {gene: f"{symbol} ({gene})" for gene, symbol in symbols[shared].items()}
    labels |= symbols[~shared].to_dict()
    return table.assign(label=table[column].map(lambda gene: labels.get(gene, gene)))


def _scan(cohort: Store, scores: list[Path]) -> pd.DataFrame:
    snps, rows = cohort.snps["snp"], []
    for path in scores:
        shard = load(path, Scores)
        edges = shard.edges[["target", "source", "votes"]].tolist()
        rows += [(phenotype, snp, votes / shard.subsamples) for phenotype, snp, votes in edges]
    named = [(cohort.phenotypes.names[p], snps[s], score) for p, s, score in sorted(rows)]
    return pd.DataFrame(named, columns=["phenotype", "snp", "score"])
