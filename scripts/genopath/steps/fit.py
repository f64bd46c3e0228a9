"""Fit one shard's targets and their null copies on its share of the half-samples."""

from pathlib import Path

import numpy as np

from genopath.data.store import Store
from genopath.network.families import families
from genopath.network.links import Link
from genopath.network.study import Study
from genopath.records import load, save
from genopath.stats.stability.fitting import Tuned, fit
from genopath.stats.stability.settings import FitSettings
from genopath.steps.runner import Settings, progress_log, run


def main(
    cohort: Path,
    adjusted: Path,
    tuned: Path,
    part: int,
    parts: int,
    settings: Settings,
    out: Path,
    threads: int = 1,
) -> None:
    study, fitting = Study(Store(cohort), adjusted), FitSettings.of(settings)
    shard, subsamples = load(tuned, Tuned), np.arange(fitting.subsamples)[part::parts]
    groups = families(study, Link.named(shard.link, study.layers), shard.targets, threads)
    progress = progress_log(shard.outputs * len(subsamples), "fits")
    save(out, fit(groups, fitting, shard, subsamples, progress))


if __name__ == "__main__":
    run(main)
