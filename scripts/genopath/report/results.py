"""What the report is made from: the result tables, and the stores that they came from."""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, log_ndtr

from genopath.data.store import Store
from genopath.formats.results import read_table
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Link, Node
from genopath.network.study import Study
from genopath.records import load
from genopath.report.names import Names
from genopath.stats.causes import MIN_PROBABILITY
from genopath.stats.stability.scores import Scores

DRAWN_SCORES = 1500  # of each kind in the figure of the genome, the highest


@dataclass(frozen=True)
class NetworkResults:
    """The result files of these names, with some columns added.

    causes, paths, mediators
        `node` and `label`, which are the study's and the page's names for the gene.
    causes
        `called`, and `study_wide` for a call that holds across the phenotypes.
    paths
        `route`, which is every node, and `genes`, which leaves out the SNP and the phenotype.
    scans
        A row for each GWAS too.
    edges
        All their tables in one, with `source_node` and `target_node`, and the table's name.
    """

    folder: Path
    genome: Genome
    names: Names
    options: dict[str, Any]  # the config's section `network`
    causes: pd.DataFrame
    signals: pd.DataFrame
    paths: pd.DataFrame
    edges: pd.DataFrame
    mediators: pd.DataFrame
    scans: pd.DataFrame
    samples: pd.DataFrame
    layers: pd.DataFrame
    bounds: pd.DataFrame
    score_counts: pd.DataFrame
    qq: pd.DataFrame
    scores: pd.DataFrame  # phenotype, snp and score of SNP → phenotype edges, kept or not

    @classmethod
    def read(
        cls, folder: Path, study: Study, scores: list[Path], options: dict[str, Any]
    ) -> "NetworkResults":
        def table(name: str) -> pd.DataFrame:
            return read_table(folder / f"{name}.tsv")

        genome = Genome(study)
        names = Names(genome)
        causes, paths = names.labelled(table("causes")), names.labelled(table("paths"))
        called = (causes["probability"] > MIN_PROBABILITY) & (causes["q_value"] <= options["fdr"])
        study_wide = called & (causes["study_q_value"] <= options["fdr"])
        routes = [names.route(path.snp, path.chain, path.phenotype) for path in paths.itertuples()]
        paths["route"] = pd.Series(routes, dtype=object)
        paths["genes"] = pd.Series([route[1:-1] for route in routes], dtype=object)
        return cls(
            folder,
            genome,
            names,
            options,
            causes.assign(called=called, study_wide=study_wide),
            table("signals"),
            paths,
            _edges(folder, names),
            names.labelled(table("mediators")),
            pd.concat([table("scans"), _gwas_scans(study)], ignore_index=True),
            table("samples"),
            table("layers"),
            table("bounds"),
            table("score_counts"),
            table("qq"),
            _scores(study.store, scores),
        )

    @property
    def study(self) -> Study:
        return self.genome.study

    @property
    def cohort(self) -> Store:
        return self.study.store

    @property
    def phenotypes(self) -> list[str]:
        return self.study.assays[PHENOTYPE].names

    @property
    def in_cm(self) -> bool:
        return "cm" in self.cohort.markers

    def cause(self, gene: Node, phenotype: str) -> Any:
        """The row of `causes`, or None."""
        return self._causes.get((gene, phenotype))

    def edge(self, source: Node, target: Node) -> Any:
        """The row of `edges`, or None."""
        return self._edges.get((source, target))

    def mediators_at(self, snp: str, phenotype: str) -> pd.DataFrame:
        """The rows of `mediators` for one locus, those that explain the most first."""
        rows = self.mediators.iloc[self._mediator_rows.get((snp, phenotype), [])]
        return rows.sort_values("explained", ascending=False, kind="stable")

    def locus(self, snp: str) -> pd.DataFrame:
        """The markers in LD with `snp`."""
        return self.genome.locus(self.names.node(SNP, snp)[1], self.options["locus_r2"])

    def scan_heights(self, phenotype: str) -> np.ndarray:
        """The −log₁₀ p of each of the cohort's markers, or NaN."""
        if gwas := self.study.gwas.get(phenotype):
            z = np.abs(gwas.z[self.cohort.markers["column"]])
            return -(log_ndtr(-z) + np.log(2)) / np.log(10)
        file = self.folder / self.scans.set_index("phenotype").at[phenotype, "file"]
        return -np.log10(pd.read_csv(file, sep="\t", usecols=["p_value"])["p_value"].to_numpy())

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
    def _edges(self) -> dict[tuple[Node, Node], Any]:
        return {(row.source_node, row.target_node): row for row in self.edges.itertuples()}

    @cached_property
    def _mediator_rows(self) -> dict[Any, np.ndarray]:
        return self.mediators.groupby(["snp", "phenotype"]).indices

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
        """A GWAS has no samples to fit, which is no fault."""
        skipped = self.layers[self.layers["skipped"].notna()]
        return skipped[~skipped["phenotype"].isin(self.study.gwas)]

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

    @property
    def clustering(self) -> pd.Series:
        """The row of `cophenetic` that was used."""
        return self.cophenetic[self.cophenetic["chosen"]].iloc[0]

    def of_final(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of a table of ranked SNPs that are in the final model."""
        final = self.summary["final"]
        return table[(table["method"] == final["method"]) & (table["rank"] <= final["n_snps"])]


def _edges(folder: Path, names: Names) -> pd.DataFrame:
    tables = []
    for file in sorted(folder.glob("edges/[!.]*.tsv")):
        edges = read_table(file).assign(table=file.stem)
        for end, kind in zip(("source", "target"), file.stem.partition("_")[::2], strict=True):
            assay = edges.get(f"{end}_layer", edges.get("layer") if kind == "gene" else kind)
            edges[f"{end}_node"] = names.nodes(assay, edges[end])
        tables.append(edges)
    return pd.concat(tables, ignore_index=True)


def _gwas_scans(study: Study) -> pd.DataFrame:
    """A row like those of scans.tsv for each GWAS, from its SNPs that the cohort has."""
    rows = []
    for name, gwas in study.gwas.items():
        z = pd.Series(gwas.z[study.store.markers["column"]])
        inflation = (z**2).median() / chdtri(1, 0.5)
        rows.append((name, pd.Series(gwas.samples).median(), z.count(), inflation))
    return pd.DataFrame(rows, columns=["phenotype", "samples", "snps", "lambda"])


def _scores(cohort: Store, files: list[Path]) -> pd.DataFrame:
    """Only each phenotype's highest, since a figure draws no more."""
    tables = [pd.DataFrame({"target": [], "source": []}, dtype=int).assign(score=0.0)]
    for shard in (load(file, Scores) for file in files):
        edges = pd.DataFrame({end: shard.edges[end] for end in ("target", "source")})
        edges["score"] = shard.edges["votes"] / shard.subsamples
        ranked = edges.sort_values(["score", "source"], ascending=False)
        tables.append(ranked.groupby("target").head(DRAWN_SCORES))
    target, source, score = pd.concat(tables).sort_values(["target", "source"]).to_numpy().T
    phenotypes = np.array(cohort.phenotypes.names, object)[target.astype(int)]
    snps = cohort.snps["snp"].array[source.astype(int)]
    return pd.DataFrame({"phenotype": phenotypes, "snp": snps, "score": score})
