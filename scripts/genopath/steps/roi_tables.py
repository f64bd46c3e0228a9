"""Write what stages 1 and 2 found on all samples, and how often the folds agree."""

from pathlib import Path

from genopath.data.store import Store
from genopath.formats.results import write_table
from genopath.records import load, load_all
from genopath.roi.cluster import Clustering
from genopath.roi.ranking import Ranking
from genopath.roi.tables import snp_tables
from genopath.steps.roi_fold import open_fold
from genopath.steps.runner import run


def main(cohort: Path, split: Path, clusters: list[Path], rankings: list[Path], out: Path) -> None:
    """Write into the folder `out`. The fold of all samples is last in each list."""
    store = Store(cohort)
    stages = [load(p, Clustering) for p in clusters], [load_all(p, Ranking) for p in rankings]
    for name, table in snp_tables(store, open_fold(store, split), *stages).items():
        write_table(table, out / f"{name}.tsv")


if __name__ == "__main__":
    run(main)
