"""Find ancestry and families, and assign the samples to folds."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import save
from genopath.roi.data import RoiData
from genopath.roi.split import split_samples
from genopath.steps.runner import Settings, run


def main(cohort: Path, settings: Settings, out: Path) -> None:
    data, roi = RoiData.from_store(Store(cohort)), settings["roi"]
    save(out, split_samples(data, roi["folds"], roi["inner_folds"], settings["seed"]))


if __name__ == "__main__":
    run(main)
