"""Keep the edges that pass, rank the paths through them, and write the network's tables."""

import logging
from collections.abc import Sequence
from pathlib import Path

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
) -> None:
    """`scores` are those of every link, from the phenotypes backwards."""
    shards = [load(path, Scores) for path in scores]
    network = tabulate(
        Study(Store(cohort), adjusted), settings, shards, load_judged(causes), within
    )
    network.write(results)
    logging.getLogger("genopath").info("Wrote %s", network)


if __name__ == "__main__":
    run(main)
