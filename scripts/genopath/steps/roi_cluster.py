"""Stage 1 of one fold: cluster the SNPs, and drop the redundant ones."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import save
from genopath.roi.cluster import cluster_snps
from genopath.steps.roi_fold import open_fold
from genopath.steps.runner import Settings, run


def main(cohort: Path, split: Path, fold: str, settings: Settings, out: Path) -> None:
    choices = (settings["roi"][key] for key in ("linkage", "distance", "cut", "redundant_r2"))
    save(out, cluster_snps(open_fold(Store(cohort), split, fold), *choices))


if __name__ == "__main__":
    run(main)
