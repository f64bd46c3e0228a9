"""How each link's fits are split into jobs.

`auto` looks at the cohort alone, never at the machine or the executor. So a run that began on a
cluster can go on elsewhere without repeating a fit.
"""

import math
from dataclasses import dataclass

from genopath.config import Config, layer_stages
from genopath.errors import UserError
from genopath.network.links import PHENOTYPE, SNP, SPARE, Link, links_of
from genopath.stats.stability.settings import FitSettings
from genopath.workflow.inputs import analyses
from genopath.workflow.sizes import Sizes

JOB_SECONDS = 300  # of one core, for a job under `auto`
MOST_AUTO_JOBS = 2_000  # per link; beyond this, jobs get longer
MOST_JOBS = 100_000  # Snakemake needs minutes and gigabytes just to list as many.

_FITS_TO_TUNE = 150  # as published
_GENES_PER_PHENOTYPE = 10  # a guess at how many reach it


@dataclass(frozen=True)
class Fanout:
    """A link's targets are dealt among shards, and each shard's subsamples among parts."""

    targets: int
    outputs: int  # the targets and their null copies
    fits: int
    tune_seconds: float  # of one core, in all
    fit_seconds: float
    shards: int
    parts: int


def splits(config: Config, sizes: Sizes) -> dict[Link, Fanout]:
    """The links that `config` asks for, from the phenotypes backwards."""
    if "network" not in analyses(config):
        return {}
    network, gene_shards = config["network"], config["fanout"]["gene_shards"]
    permutations, phenotypes = FitSettings.of(config).permutations, max(sizes.phenotypes, 1)
    found = {}
    for link in links_of(layer_stages(config), network["scope"]):
        targets, nulls, shards = phenotypes, permutations * phenotypes, "auto"
        genes = max(sizes.layers.get(link.target, 0), 1)
        if link.every_target:
            targets, shards = genes, gene_shards
            nulls = max(genes, SPARE * permutations) if permutations else 0
        elif link.target != PHENOTYPE:
            targets = min(genes, _GENES_PER_PHENOTYPE * (phenotypes + len(config["gwas"] or [])))
            shards = "auto" if network["scope"] == "all" else gene_shards
        features, width = (sizes.snps, 1) if link.source == SNP else (sizes.layers[link.source], 4)
        each_fit = _fit_seconds(sizes.samples * features * width, config)
        settings = link.fit_settings(config, features, sizes.samples)
        found[link] = _split(config, settings, targets, nulls, each_fit, shards)
    _refuse_too_many(found)
    return found


def _fit_seconds(feature_bytes: int, config: Config) -> float:
    slower = 3 if config["network"]["penalty"] == "group_lasso" else 1
    return slower * (5e-4 + 6e-12 * feature_bytes)


def _split(
    config: Config,
    settings: FitSettings,
    targets: int,
    nulls: int,
    each_fit: float,
    shards: str | int,
) -> Fanout:
    subsamples, parts = FitSettings.of(config).subsamples, config["fanout"]["subsample_shards"]
    fits = settings.fits(targets, nulls)
    to_tune = settings.subsamples * 2 / 3 if settings.calibrated else _FITS_TO_TUNE
    tuning = (settings.alpha is None) * targets * to_tune * each_fit
    fitting = fits * each_fit
    job = max(JOB_SECONDS, fitting / MOST_AUTO_JOBS)
    if isinstance(shards, str):
        shards = targets if shards == "each" else min(targets, math.ceil(fitting / job))
    if isinstance(parts, str):
        parts = (
            subsamples if parts == "each" else min(subsamples, math.ceil(fitting / shards / job))
        )
    return Fanout(targets, targets + nulls, fits, tuning, fitting, shards, parts)


def _refuse_too_many(found: dict[Link, Fanout]) -> None:
    jobs = sum(split.shards * (split.parts + 2) for split in found.values())
    if jobs > MOST_JOBS:
        seconds = sum(split.fit_seconds for split in found.values())
        shards = min(math.ceil(seconds / JOB_SECONDS), MOST_AUTO_JOBS)
        raise UserError(
            f"`fanout` asks for {jobs:,} jobs, and the limit is {MOST_JOBS:,}.\n"
            f"Set gene_shards: {shards} and subsample_shards: auto. The results are the same."
        )
