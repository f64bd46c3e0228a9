"""What the report is made from: the result tables, and the stores that they came from."""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from genopath.data.store import Store
from genopath.formats.results import read_table
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Link, Node
from genopath.network.study import Study
from genopath.records import load
from genopath.report.names import GeneNames
from genopath.stats.causes import MIN_PROBABILITY
from genopath.stats.stability.scores import Scores


@dataclass(frozen=True)
class NetworkResults:
    """Tables that name genes also have each one's `node`, and the `label` that the page gives it.

    `causes` also has `called`, and `study_wide` for a call that holds across the phenotypes.
    `paths` has `genes`, the nodes between its SNP and its phenotype.
    """

    genome: Genome
    names: GeneNames
    options: dict[str, Any]  # the config's section `network`
    causes: pd.DataFrame
    signals: pd.DataFrame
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
        cls, results: Path, study: Study, scores: list[Path], options: dict[str, Any]
    ) -> "NetworkResults":
        def table(name: str) -> pd.DataFrame:
            return read_table(results / f"{name}.tsv")

        genome = Genome(study)
        names = GeneNames(genome)
        edges = {layer: table(f"edges/{layer}") for layer in ("gene_phenotype", "snp_phenotype")}
        edges["gene_phenotype"] = names.labelled(edges["gene_phenotype"], "source")
        causes, paths = names.labelled(table("causes")), names.labelled(table("paths"))
        called = (causes["probability"] > MIN_PROBABILITY) & (causes["q_value"] <= options["fdr"])
        study_wide = called & (causes["study_q_value"] <= options["fdr"])
        genes = [
            names.along(path.chain, path.snp, path.phenotype) if path.node else ()
            for path in paths.itertuples()
        ]
        return cls(
            genome,
            names,
            options,
            causes.assign(called=called, study_wide=study_wide),
            table("signals"),
            paths.assign(genes=pd.Series(genes, dtype=object)),
            edges,
            names.labelled(table("mediators")),
            table("layers"),
            table("bounds"),
            table("score_counts"),
            table("qq"),
            _scan(study.store, scores),
        )

    @property
    def study(self) -> Study:
        return self.genome.study

    @property
    def cohort(self) -> Store:
        return self.study.store

    def snp(self, name: str) -> Node:
        return SNP, self._snps.get_loc(name)

    def phenotype(self, name: str) -> Node:
        return PHENOTYPE, self.study.assays[PHENOTYPE].names.index(name)

    def cause(self, gene: Node, phenotype: str) -> Any:
        """The row of `causes`, or None."""
        return self._causes.get((gene, phenotype))

    @cached_property
    def links(self) -> dict[str, Link]:
        """Each link by its name in the tables, from the SNPs onwards."""
        assays = [SNP, *self.study.layers, PHENOTYPE]
        links = sorted(combinations(assays, 2), key=lambda ends: ends == (SNP, PHENOTYPE))
        return {Link(*ends).name: Link(*ends) for ends in links}

    @cached_property
    def link_titles(self) -> dict[str, str]:
        terms = {SNP: "SNP", "expression": "gene"} if len(self.study.layers) == 1 else {SNP: "SNP"}
        return {
            name: " → ".join(terms.get(end, end) for end in (link.source, link.target))
            for name, link in self.links.items()
        }

    @cached_property
    def _snps(self) -> pd.Index:
        return pd.Index(self.cohort.snps["snp"])

    @cached_property
    def _causes(self) -> dict[tuple[Node, str], Any]:
        return {(row.node, row.phenotype): row for row in self.causes.itertuples()}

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


def _scan(cohort: Store, scores: list[Path]) -> pd.DataFrame:
    snps, rows = cohort.snps["snp"], []
    for path in scores:
        shard = load(path, Scores)
        edges = shard.edges[["target", "source", "votes"]].tolist()
        rows += [(phenotype, snp, votes / shard.subsamples) for phenotype, snp, votes in edges]
    named = [(cohort.phenotypes.names[p], snps[s], score) for p, s, score in sorted(rows)]
    return pd.DataFrame(named, columns=["phenotype", "snp", "score"])
