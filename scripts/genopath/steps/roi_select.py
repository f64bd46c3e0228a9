"""Stage 2 of one fold: rank the SNPs by every method."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import load, save_all
from genopath.roi.cluster import Clustering
from genopath.roi.data import snps_with_genes
from genopath.roi.select import rank_snps
from genopath.steps.roi_fold import open_fold
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, split: Path, fold: str, clusters: Path, settings: Settings, out: Path
) -> None:
    store, roi = Store(cohort), settings["roi"]
    data = open_fold(store, split, fold), load(clusters, Clustering), snps_with_genes(store)["gene"]
    save_all(out, rank_snps(*data, roi["groupings"], max(roi["n_snps"])))


if __name__ == "__main__":
    run(main)
