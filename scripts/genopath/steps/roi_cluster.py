"""Stage 1 of one fold."""

import logging
from pathlib import Path

from genopath.data.store import Store
from genopath.records import load, save
from genopath.roi.cluster import cluster_snps
from genopath.roi.folds import Fold
from genopath.steps.roi_inputs import load_study
from genopath.steps.runner import Settings, run

log = logging.getLogger("genopath")


def main(cohort: Path, fold: Path, settings: Settings, out: Path) -> None:
    """Cluster the SNPs on a fold's training samples, and drop the redundant ones."""
    choices = (settings["roi"][key] for key in ("linkage", "distance", "cut", "redundant_r2"))
    found = cluster_snps(load_study(Store(cohort)), load(fold, Fold), *choices)
    log.info(
        "%s linkage on %s distance, cut at %g: kept %d of %d SNPs",
        found.linkages[found.chosen],
        found.distances[found.chosen],
        found.cut,
        len(found.kept),
        len(found.clusters),
    )
    save(out, found)


if __name__ == "__main__":
    run(main)
