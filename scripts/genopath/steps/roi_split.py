"""Hold out one fold's samples, and learn ancestry from the rest."""

import logging
from pathlib import Path

import numpy as np

from genopath.data.store import Store
from genopath.records import save
from genopath.roi.folds import Fold, deal, number_families
from genopath.roi.study import ALL, Study
from genopath.stats.ancestry import find_ancestry, find_relatives
from genopath.steps.roi_inputs import load_study
from genopath.steps.runner import Settings, run

log = logging.getLogger("genopath")


def main(cohort: Path, fold: str, settings: Settings, out: Path) -> None:
    """`fold` counts from 1, or is `all` to hold out nothing."""
    study = load_study(Store(cohort))
    families = _families(study, settings["roi"])
    parts = deal(
        study, study.measured, families, settings["roi"]["folds"], settings["seed"], "folds"
    )
    test = np.empty(0, np.intp) if fold == ALL else parts[int(fold) - 1]
    train = np.setdiff1d(study.measured, test)
    axes = find_ancestry(study.codes, study.chromosomes, train).project(study.codes)
    log.info("%d samples to train, %d held out, %d ancestry axes", len(train), len(test), len(axes))
    save(out, Fold(train, test, np.column_stack([study.covariates, axes.T]), families))


def _families(study: Study, roi: Settings) -> np.ndarray:
    """Small enough that every fold and inner fold gets at least two."""
    everyone = np.arange(len(study.samples))
    axes = find_ancestry(study.codes, study.chromosomes, everyone).project(study.codes)
    relatives = find_relatives(study.codes, study.chromosomes, axes)
    largest = len(study.measured) // (2 * max(roi["folds"], 2 * roi["inner_folds"]))
    return number_families(relatives, len(everyone), largest)


if __name__ == "__main__":
    run(main)
