"""Write samples.tsv: wrong sex, duplicates, and mix-ups between files."""

import logging
from pathlib import Path

from genopath.data.store import Store
from genopath.formats.results import write_table
from genopath.network.samples import samples_table
from genopath.steps.runner import run


def main(cohort: Path, out: Path) -> None:
    table = samples_table(Store(cohort))
    write_table(table, out)
    for row in table.itertuples():
        logging.getLogger("genopath").warning("%r: %r", row.sample, row.evidence)


if __name__ == "__main__":
    run(main)
