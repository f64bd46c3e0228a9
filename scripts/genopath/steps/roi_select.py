"""Stage 2 of one fold."""

import logging
from pathlib import Path

from genopath.data.store import Store
from genopath.records import load, save_all
from genopath.roi.cluster import Clustering
from genopath.roi.groups import number_groups
from genopath.roi.methods import possible_methods
from genopath.roi.select import rank_snps
from genopath.steps.roi_inputs import load_markers
from genopath.steps.roi_nest import load_nest
from genopath.steps.runner import Settings, run

log = logging.getLogger("genopath")


def main(cohort: Path, fold: Path, clusters: Path, settings: Settings, out: Path) -> None:
    """Rank the SNPs by every method, on a fold's training samples."""
    store = Store(cohort)
    genes = load_markers(store)["gene"]
    rankings = rank_snps(
        load_nest(store, fold, settings),
        load(clusters, Clustering),
        number_groups(genes),
        possible_methods(settings["roi"]["groupings"], genes.notna().any()),
        top=max(settings["roi"]["n_snps"]),
    )
    for method, ranking in rankings.items():
        log.info("%s gives weight to %d SNPs", method, ranking.selected)
    save_all(out, rankings)


if __name__ == "__main__":
    run(main)
