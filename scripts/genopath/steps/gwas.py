"""Read one GWAS, and find its signals and the genes that carry them."""

import logging
from pathlib import Path

import numpy as np

from genopath.data.gwas import read_gwas
from genopath.data.store import Store
from genopath.errors import UserError
from genopath.files import atomic, sha256, split_sheet
from genopath.network.genome import Genome
from genopath.network.gwas import judge_gwas
from genopath.network.judged import save_judged
from genopath.network.study import Study
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, adjusted: Path, entry: Settings, causes: Path, tests: Path, checksum: str = ""
) -> None:
    """`entry` is the GWAS's in the config, and `checksum` its file's when the run was planned."""
    study = Study(Store(cohort), adjusted)
    gwas, account = read_gwas(entry, study.store.markers)
    if checksum and sha256(split_sheet(Path(entry["file"]))[0]) != checksum:
        raise UserError(f"{entry['file']} has changed since this run began.")
    logging.getLogger("genopath").info("\n  ".join(account))
    with atomic(tests) as partial:
        np.save(partial, np.array(gwas))
    save_judged(judge_gwas(Genome(study), entry["name"], gwas), causes)


if __name__ == "__main__":
    run(main)
