"""Fit one shard's outputs on its share of the half-samples."""

from pathlib import Path

import numpy as np

from genopath.network.fitting import Plan, fit
from genopath.network.settings import Recipe
from genopath.records import load, save
from genopath.steps.network_data import open_study
from genopath.steps.runner import Settings, run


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
    study, recipe = open_study(cohort, adjusted), Recipe.of(settings)
    subsamples = np.arange(recipe.subsamples)[part::parts]
    save(out, fit(study, recipe, load(tuned, Plan), subsamples, threads))


if __name__ == "__main__":
    run(main)
