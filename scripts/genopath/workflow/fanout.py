"""How each layer's fits are split into jobs.

`auto` looks at the cohort alone, never at the machine or the executor. So a run that began on a
cluster can go on elsewhere without repeating a fit.
"""

import math
from dataclasses import dataclass

from genopath.config import Config, layer_stages
from genopath.errors import UserError
from genopath.network.links import PHENOTYPE, SNP, SPARE, links_of
from genopath.stats.stability.settings import FitSettings
from genopath.workflow.sizes import Sizes

JOB_SECONDS = 300  # of one core, for a job under `auto`
MOST_AUTO_JOBS = 2_000  # per layer; beyond this, jobs get longer
MOST_JOBS = 100_000  # Snakemake needs minutes and gigabytes just to list as many.

_FITS_TO_TUNE = 150
_GENES_PER_PHENOTYPE = 10  # a guess at how many reach it


@dataclass(frozen=True)
class Layer:
    """A layer's targets are dealt among shards, and each shard's subsamples among parts."""

    targets: int
    outputs: int  # the targets and their permuted copies
    tune_seconds: float  # of one core, in all
    fit_seconds: float
    shards: int
    parts: int


def layers(config: Config, sizes: Sizes) -> dict[str, Layer]:
    """The layers that `config` asks for, by name."""
    if not config["phenotypes"]:
        return {}
    network, gene_shards = config["network"], config["fanout"]["gene_shards"]
    permutations = FitSettings.of(config).permutations
    phenotypes, genes = max(sizes.phenotypes, 1), max(sizes.genes, 1)
    found = {}
    for link in links_of(layer_stages(config), config["network"]["scope"]):
        targets, nulls, shards = phenotypes, permutations * phenotypes, "auto"
        if link.every_target:
            targets, shards = genes, gene_shards
            nulls = max(genes, SPARE * permutations) if permutations else 0
        elif link.target != PHENOTYPE:
            targets = min(genes, _GENES_PER_PHENOTYPE * phenotypes)
            shards = "auto" if network["scope"] == "all" else gene_shards
        source_bytes = sizes.genotypes if link.source == SNP else 4 * sizes.samples * sizes.genes
        found[link.name] = _layer(
            config, targets, nulls, _fit_seconds(source_bytes, config), shards
        )
    _refuse_too_many(found)
    return found


def _fit_seconds(feature_bytes: int, config: Config) -> float:
    slower = 3 if config["network"]["penalty"] == "group_lasso" else 1
    return slower * (5e-4 + 1e-11 * feature_bytes)


def _layer(config: Config, targets: int, nulls: int, each_fit: float, shards: str | int) -> Layer:
    subsamples, parts = config["network"]["subsamples"], config["fanout"]["subsample_shards"]
    tuning = (config["network"]["alpha"] == "cv") * targets * _FITS_TO_TUNE * each_fit
    fitting = (targets + nulls) * subsamples * each_fit
    job = max(JOB_SECONDS, fitting / MOST_AUTO_JOBS)
    if isinstance(shards, str):
        shards = targets if shards == "each" else min(targets, math.ceil(fitting / job))
    if isinstance(parts, str):
        parts = (
            subsamples if parts == "each" else min(subsamples, math.ceil(fitting / shards / job))
        )
    return Layer(targets, targets + nulls, tuning, fitting, shards, parts)


def _refuse_too_many(found: dict[str, Layer]) -> None:
    jobs = sum(layer.shards * (layer.parts + 3) for layer in found.values())
    if jobs > MOST_JOBS:
        seconds = sum(layer.fit_seconds for layer in found.values())
        shards = min(math.ceil(seconds / JOB_SECONDS), MOST_AUTO_JOBS)
        raise UserError(
            f"`fanout` asks for {jobs:,} jobs, and the limit is {MOST_JOBS:,}.\n"
            f"Set gene_shards: {shards} and subsample_shards: auto. The results are the same."
        )
