"""Test every SNP alone for each phenotype, and write the summary statistics."""

from pathlib import Path

from genopath.data.store import Store
from genopath.network.scan_tables import write_scans
from genopath.network.study import Study
from genopath.steps.runner import run


def main(cohort: Path, adjusted: Path, results: Path) -> None:
    write_scans(Study(Store(cohort), adjusted), results)


if __name__ == "__main__":
    run(main)
