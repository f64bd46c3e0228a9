"""Read a cohort's files into the store that one analysis's jobs map."""

import logging
from pathlib import Path

from genopath.data.describe import describe_cohort
from genopath.data.write import write_store
from genopath.errors import UserError
from genopath.files import atomic
from genopath.steps.runner import Pairs, Settings, run


def main(analysis: str, settings: Settings, out: Path, checksums: Pairs = ()) -> None:
    """Write the store of the `network` or the `roi` analysis.

    `checksums` has each input file with the SHA-256 that it had when the run was planned.
    """
    with atomic(out) as partial:
        summary = write_store(settings, analysis, partial)
        for path, planned in checksums:
            if summary["checksums"].get(path, planned) != planned:
                raise UserError(f"{path} has changed since this run began.")
    logging.getLogger("genopath").info("Prepared the cohort.\n%s", describe_cohort(summary))


if __name__ == "__main__":
    run(main)
