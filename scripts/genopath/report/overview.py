"""The network's results, arranged as the page tells them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from genopath.report.results import NetworkResults

LEADING = 6
POWER, LEVEL = 0.8, 0.05
CANDIDATES = 3  # genes shown per locus, and as many local ones


@dataclass(frozen=True)
class Reach:
    """The smallest effect that a layer was likely to show."""

    layer: str
    samples: int
    features: int
    variance: float


@dataclass(frozen=True)
class Locus:
    """A phenotype's locus, and the genes that explain most of it."""

    phenotype: str
    snp: str
    chrom: str | float
    pos: float
    score: float
    local: pd.DataFrame
    others: pd.DataFrame


def detectable_variance(samples: int, covariates: int, tests: int) -> float:
    """The r² that one of `tests` Bonferroni-corrected tests finds with POWER, by Fisher's z."""
    z = ndtri(POWER) - ndtri(LEVEL / (2 * tests))
    return float(np.tanh(z / np.sqrt(max(samples - covariates - 3, 1))) ** 2)


def reaches(network: NetworkResults) -> list[Reach]:
    """For each layer that was fitted, at its median size."""
    sizes = network.fitted.groupby("layer")[["samples", "features"]].median().astype(int)
    sizes = sizes.reindex(network.links).dropna().astype(int)
    covariates = len(network.study.covariates)
    return [
        Reach(layer, samples, features, detectable_variance(samples, covariates, features))
        for layer, samples, features in sizes.itertuples()
    ]


def leading_paths(network: NetworkResults) -> pd.DataFrame:
    """A path for each of the best genes, then for mediators. Direct paths if there is no gene."""
    chains = network.chains
    mediated = chains[chains["direction"] == "mediated"]
    best = chains.drop_duplicates("gene").head(LEADING // 2)
    chosen = pd.concat([best, mediated, chains]).drop_duplicates("gene")
    return (chosen if len(chosen) else network.paths).head(LEADING).sort_values("rank")


def pools(network: NetworkResults, threshold: float | None) -> pd.DataFrame:
    """Each fitted pool, with its false edges at `threshold` or else at the lowest score it kept."""
    fitted = network.fitted
    cuts = fitted.assign(score=fitted["lowest_score"] if threshold is None else threshold)
    tables = cuts, network.bounds.drop(columns="edges")
    cuts, bounds = (table.assign(score=table["score"].astype(float).round(5)) for table in tables)
    table = cuts.merge(bounds, on=["layer", "phenotype", "score"], how="left")
    return table.sort_values(["phenotype", "layer"])


def loci(network: NetworkResults) -> list[Locus]:
    """Every locus of a SNP → phenotype edge, the best first."""
    edges = network.edges["snp_phenotype"].sort_values("score", ascending=False, kind="stable")
    mediators = network.mediators
    rows, found = mediators.groupby(["phenotype", "snp"]).indices, []
    for edge in edges.itertuples():
        genes = mediators.iloc[rows.get((edge.target, edge.source), [])]
        local = genes["local_rank"].notna()
        best = genes[local].head(CANDIDATES), genes[~local].head(CANDIDATES)
        found.append(Locus(edge.target, edge.source, edge.chrom, edge.pos, edge.score, *best))
    return found


def linked_genes(network: NetworkResults) -> pd.DataFrame:
    """The gene → phenotype edges, the best first, with the number of paths through each."""
    edges = network.edges["gene_phenotype"]
    paths = network.chains.groupby(["gene", "phenotype"]).size()
    counts = [paths.get(pair, 0) for pair in zip(edges["source"], edges["target"], strict=True)]
    return edges.assign(paths=counts).sort_values("score", ascending=False, kind="stable")


def genes_without_path(network: NetworkResults) -> int:
    return len(set(network.edges["gene_phenotype"]["source"]) - set(network.chains["gene"]))
