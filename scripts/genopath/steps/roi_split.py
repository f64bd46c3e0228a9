"""Find ancestry and families, and assign the samples to folds."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import save
from genopath.roi.split import split_cohort
from genopath.steps.runner import Settings, run


def main(cohort: Path, settings: Settings, out: Path) -> None:
    roi = settings["roi"]
    save(out, split_cohort(Store(cohort), roi["folds"], roi["inner_folds"], settings["seed"]))


if __name__ == "__main__":
    run(main)
