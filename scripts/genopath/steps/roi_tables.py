"""What stages 1 and 2 found on all samples, and how often the folds agree."""

from pathlib import Path

from genopath.data.store import Store
from genopath.formats.results import write_table
from genopath.records import load, load_all
from genopath.roi import tables
from genopath.roi.cluster import Clustering
from genopath.roi.folds import Fold
from genopath.roi.ranking import Ranking
from genopath.roi.study import ALL
from genopath.roi.targets import adjust
from genopath.roi.views import View
from genopath.steps.roi_inputs import load_markers, load_study
from genopath.steps.runner import run


def main(cohort: Path, fold: Path, clusters: list[Path], rankings: list[Path], out: Path) -> None:
    """Write tables into the folder `out`. `fold` is the one of all samples, last in each list."""
    store = Store(cohort)
    study, markers, everyone = load_study(store), load_markers(store), load(fold, Fold)
    view = View(study, everyone, adjust(study, everyone))
    *fold_trees, tree = (load(path, Clustering) for path in clusters)
    *folds, final = (load_all(path, Ranking) for path in rankings)
    by_fold = {str(number): each for number, each in enumerate(folds, 1)} | {ALL: final}
    write_table(tables.snp_table(final, folds, markers), out / "snps.tsv")
    write_table(tables.weight_table(final, view, markers), out / "weights.tsv")
    write_table(tables.tuning_table(by_fold), out / "tuning.tsv")
    write_table(tables.cophenetic_table(tree, fold_trees), out / "cophenetic.tsv")
    write_table(tables.dendrogram_table(tree, markers), out / "dendrogram.tsv")
    write_table(tables.cluster_table(tree, markers, store.markers), out / "clusters.tsv")


if __name__ == "__main__":
    run(main)
