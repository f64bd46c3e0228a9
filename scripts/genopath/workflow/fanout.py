"""How each link's fits are split into jobs.

`auto` looks at the cohort alone, never at the machine or the executor. So a run that began on a
cluster can go on elsewhere without repeating a fit.
"""

import math
from dataclasses import dataclass

from genopath.config import Config, layer_stages
from genopath.errors import UserError
from genopath.network.links import PHENOTYPE, SPARE, Link, links_of
from genopath.stats.stability.settings import FitSettings
from genopath.workflow.formulas import Formulas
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
    fits: int
    tune_seconds: float  # of one core, in all
    fit_seconds: float
    shards: int
    parts: int


def splits(config: Config, sizes: Sizes) -> dict[Link, Fanout]:
    """The links that `config` asks for, from the phenotypes backwards."""
    if "network" not in analyses(config):
        return {}
    links = links_of(layer_stages(config), config["network"]["scope"])
    found = {link: _split(config, sizes, link) for link in links}
    _refuse_too_many(found)
    return found


def _split(config: Config, sizes: Sizes, link: Link) -> Fanout:
    settings = link.fit_settings(config, sizes.features(link.source), sizes.samples_of(link.source))
    formulas = Formulas(config, sizes)
    each_fit = formulas.one_fit(link)
    targets, own, shared = _outputs(config, sizes, link)
    to_tune = settings.subsamples * 2 / 3 if settings.calibrated else _FITS_TO_TUNE
    tuning = (settings.alpha is None) * targets * to_tune * each_fit
    # Each shard repeats the shared null copies, so they are split among parts and not shards.
    dealt = tuning + settings.fits(targets, own) * each_fit
    job = max(JOB_SECONDS, dealt / MOST_AUTO_JOBS)
    shards, parts = config["fanout"]["gene_shards"], config["fanout"]["subsample_shards"]
    if link.target == PHENOTYPE or (link.follows_paths and config["network"]["scope"] == "all"):
        shards = "auto"
    if isinstance(shards, str):
        shards = targets if shards == "each" else min(targets, math.ceil(dealt / job))
    nulls = own + shared * min(shards, targets)
    fits, subsamples = settings.fits(targets, nulls), FitSettings.of(config).subsamples
    if isinstance(parts, str):
        wanted = subsamples if parts == "each" else math.ceil(fits * each_fit / shards / job)
        parts = min(wanted, subsamples)
    families = max(min(shards, targets), sizes.null_sets * (link.target == PHENOTYPE))
    tuning += (settings.alpha is None) * families * formulas.tuning_passes(link)
    return Fanout(targets, fits, tuning, fits * each_fit, shards, parts)


def _outputs(config: Config, sizes: Sizes, link: Link) -> tuple[int, int, int]:
    """The link's targets, their own null copies, and the copies that a shard's targets share."""
    copies, phenotypes = FitSettings.of(config).permutations, max(sizes.phenotypes, 1)
    if link.target == PHENOTYPE:
        sets = min(max(sizes.null_sets, 1), phenotypes)
        shared = copies * (sets < phenotypes)
        return phenotypes, copies * sets - shared, shared
    genes = max(sizes.features(link.target), 1)
    if link.every_target:
        return genes, max(genes, SPARE * copies) if copies else 0, 0
    reaching = _GENES_PER_PHENOTYPE * (phenotypes + len(config["gwas"] or []))
    return min(genes, reaching), 0, copies


def _refuse_too_many(found: dict[Link, Fanout]) -> None:
    jobs = sum(split.shards * (split.parts + 2) for split in found.values())
    if jobs > MOST_JOBS:
        seconds = sum(split.fit_seconds for split in found.values())
        shards = min(math.ceil(seconds / JOB_SECONDS), MOST_AUTO_JOBS)
        raise UserError(
            f"`fanout` asks for {jobs:,} jobs, and the limit is {MOST_JOBS:,}.\n"
            f"Set gene_shards: {shards} and subsample_shards: auto. The results are the same."
        )
