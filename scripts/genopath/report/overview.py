"""Summaries of the network's associations, and of its power."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from genopath.report.results import NetworkResults
from genopath.report.scans import LEVEL

POWER = 0.8


@dataclass(frozen=True)
class DetectableEffect:
    """The smallest effect that a layer was likely to show."""

    layer: str
    samples: int
    features: int
    variance: float


def detectable_variance(samples: int, covariates: int, tests: int) -> float:
    """The r² that one of `tests` Bonferroni-corrected tests finds with POWER, by Fisher's z."""
    z = ndtri(POWER) - ndtri(LEVEL / (2 * tests))
    return float(np.tanh(z / np.sqrt(max(samples - covariates - 3, 1))) ** 2)


def detectable_effects(network: NetworkResults) -> list[DetectableEffect]:
    """For each layer that was fitted, at its median size."""
    sizes = network.fitted.groupby("layer")[["samples", "features"]].median().astype(int)
    sizes = sizes.reindex(network.links).dropna().astype(int)
    covariates = len(network.study.covariates)
    return [
        DetectableEffect(
            layer, samples, features, detectable_variance(samples, covariates, features)
        )
        for layer, samples, features in sizes.itertuples()
    ]


def pools(network: NetworkResults, threshold: float | None) -> pd.DataFrame:
    """Each fitted pool, with its false edges at `threshold` or else at the lowest score it kept."""
    fitted = network.fitted
    cuts = fitted.assign(score=fitted["lowest_score"] if threshold is None else threshold)
    tables = cuts, network.bounds.drop(columns="edges")
    cuts, bounds = (table.assign(score=table["score"].astype(float).round(5)) for table in tables)
    table = cuts.merge(bounds, on=["layer", "phenotype", "score"], how="left")
    return table.sort_values(["phenotype", "layer"])


def linked_genes(network: NetworkResults) -> pd.DataFrame:
    """The gene → phenotype edges, the best first, with the number of paths that end in each."""
    edges = network.edges[network.edges["table"] == "gene_phenotype"]
    edges = edges[~edges["target"].isin(network.study.gwas)]  # Those are causes, not associations.
    paths = Counter(route[-2:] for route in network.paths["route"])
    counts = [paths[ends] for ends in zip(edges["source_node"], edges["target_node"], strict=True)]
    return edges.assign(paths=counts).sort_values("score", ascending=False, kind="stable")


def genes_without_path(network: NetworkResults) -> int:
    return len(set(linked_genes(network)["source_node"]) - set(network.paths["genes"].explode()))


def sex_differences(network: NetworkResults) -> pd.DataFrame:
    """The edges whose interaction with sex passes LEVEL, corrected for all that were tested."""
    p_values = network.edges["sex_interaction_p"]
    return network.edges[p_values * p_values.count() < LEVEL].sort_values("sex_interaction_p")
