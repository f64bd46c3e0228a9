"""Read a cohort's files into the store that one analysis's jobs map."""

import logging
from pathlib import Path

from genopath.data.describe import describe_cohort
from genopath.data.write import write_store
from genopath.steps.runner import Settings, run


def main(analysis: str, settings: Settings, out: Path) -> None:
    """Write the store of the `network` or the `roi` analysis."""
    summary = write_store(settings, analysis, out)
    logging.getLogger("genopath").info("Prepared the cohort.\n%s", describe_cohort(summary))


if __name__ == "__main__":
    run(main)
