"""Rank the paths through the kept edges, and test each one's direction."""

from pathlib import Path

import pandas as pd

from genopath.formats.results import write_table
from genopath.network.diagnostics import qq_table
from genopath.network.layers import Layer
from genopath.network.paths import paths_table
from genopath.network.settings import Cut
from genopath.steps.network_names import open_genome
from genopath.steps.runner import Settings, run


def main(cohort: Path, adjusted: Path, edges: Path, settings: Settings, results: Path) -> None:
    network = settings["network"]
    paths = paths_table(
        open_genome(cohort, adjusted),
        {Layer(path.stem): pd.read_parquet(path) for path in edges.glob("*.parquet")},
        Cut.of(settings),
        network["top_paths"],
        network["min_score"],
    )
    write_table(paths, results / "paths.tsv")
    write_table(qq_table(paths), results / "qq.tsv")


if __name__ == "__main__":
    run(main)
