"""Keep the edges that pass, rank the paths through them, and write the network's tables."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from genopath.data.assay import Gwas
from genopath.data.store import Store
from genopath.network.judged import load_judged
from genopath.network.study import Study
from genopath.network.tables import tabulate
from genopath.records import load
from genopath.stats.stability.scores import Scores
from genopath.steps.runner import Settings, run


def main(
    cohort: Path,
    adjusted: Path,
    scores: list[Path],
    causes: list[Path],
    within: Sequence[str],
    settings: Settings,
    results: Path,
    gwas: list[Path],
) -> None:
    """`scores` are every link's, from the phenotypes backwards. `gwas` follow the store's."""
    store = Store(cohort)
    tests = [Gwas(*np.load(path, mmap_mode="r")) for path in gwas]
    study = Study(store, adjusted, gwas=dict(zip(store.gwas, tests, strict=True)))
    shards = [load(path, Scores) for path in scores]
    network = tabulate(study, settings, shards, load_judged(causes), within)
    network.write(results)
    logging.getLogger("genopath").info("Wrote %s", network)


if __name__ == "__main__":
    run(main)
