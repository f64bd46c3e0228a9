"""Fit one shard's targets and their null copies on its share of the half-samples."""

import logging
from dataclasses import astuple
from pathlib import Path

import numpy as np

from genopath.data.store import Store
from genopath.network.study import Study
from genopath.records import load, save
from genopath.stats.stability.selections import Selections
from genopath.steps.runner import Settings, progress_log, run
from genopath.steps.shards import Shard, ShardFits, open_kept


def main(
    cohort: Path,
    adjusted: Path,
    kept: Path,
    link: str,
    shard: int,
    shards: int,
    part: int,
    parts: int,
    downstream: list[Path],
    settings: Settings,
    out: Path,
    tuned: Path | None = None,
    threads: int = 1,
) -> None:
    """The targets are those in `tuned`, or else those that the `downstream` files reach."""
    study = Study(Store(cohort), adjusted)
    fits = open_kept(kept, study, link, settings)
    share, subsamples = slice(shard, None, shards), np.arange(fits.settings.subsamples)[part::parts]
    mine = load(tuned, Shard) if tuned else Shard.dealt(study, link, downstream, settings, share)
    tunings = (each for _, each, _ in mine.tuned(study, link, fits, threads))
    total = sum(each.fits(fits.settings) for each in tunings) // parts
    progress = progress_log(total, "fits")
    selections = [
        fits.fit(family, alphas, subsamples, progress).shifted(first)
        for family, alphas, first in mine.tuned(study, link, fits, threads)
    ]
    logging.getLogger("genopath").info(
        "Made %d of %d fits. Any others were kept.", progress(0), total
    )
    save(out, ShardFits(mine.targets, mine.nulls, np.array(astuple(Selections.merged(selections)))))


if __name__ == "__main__":
    run(main)
