"""Choose alpha for one shard of a link's targets."""

import json
from pathlib import Path

import numpy as np

from genopath.data.store import Store
from genopath.network.families import families
from genopath.network.links import Link
from genopath.network.reach import targets_of
from genopath.network.study import Study
from genopath.records import save
from genopath.stats.stability.fitting import tune
from genopath.stats.stability.settings import FitSettings
from genopath.steps.runner import Settings, run


def main(
    cohort: Path,
    adjusted: Path,
    link: str,
    shard: int,
    shards: int,
    settings: Settings,
    out: Path,
    path_genes: Path | None = None,
    threads: int = 1,
) -> None:
    study, fitting = Study(Store(cohort), adjusted), FitSettings.of(settings)
    on_paths = dict(json.loads(path_genes.read_bytes())) if path_genes else {}
    nulls = targets_of(study, Link.named(link, study.layers), fitting.permutations, on_paths)
    mine = dict(list(nulls.items())[shard::shards])
    groups = families(study, Link.named(link, study.layers), np.array(list(mine), int), threads)
    save(out, tune(link, groups, fitting, mine))


if __name__ == "__main__":
    run(main)
