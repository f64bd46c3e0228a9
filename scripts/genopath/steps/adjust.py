"""Scale the network's data, and find the confounders, groups and windows that fits need."""

import logging
from pathlib import Path

from genopath.data.store import Store
from genopath.network.adjust import write_study
from genopath.steps.runner import Settings, run


def main(cohort: Path, settings: Settings, out: Path) -> None:
    study = write_study(Store(cohort), settings["network"], out)
    logging.getLogger("genopath").info("Adjusting for %s", study.summary)


if __name__ == "__main__":
    run(main)
