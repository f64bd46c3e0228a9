"""Score loci by stability selection, on all samples."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import load, save
from genopath.roi.data import RoiData
from genopath.roi.loci import find_loci
from genopath.roi.split import Split
from genopath.steps.runner import Settings, run


def main(cohort: Path, split: Path, settings: Settings, out: Path) -> None:
    save(out, find_loci(RoiData.from_store(Store(cohort)), load(split, Split), settings["seed"]))


if __name__ == "__main__":
    run(main)
