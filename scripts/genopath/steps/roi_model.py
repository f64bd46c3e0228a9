"""Refit the three-stage model that did best on held-out samples, on all samples."""

from pathlib import Path

from genopath.data.store import Store
from genopath.formats.results import read_table
from genopath.records import load_all
from genopath.roi.final import final_model
from genopath.roi.model import write_model
from genopath.roi.ranking import Ranking
from genopath.steps.roi_fold import open_fold
from genopath.steps.runner import Settings, run


def main(
    cohort: Path,
    split: Path,
    rankings: Path,
    metrics: Path,
    settings: Settings,
    out: Path,
) -> None:
    store = Store(cohort)
    data = open_fold(store, split), load_all(rankings, Ranking), read_table(metrics)
    write_model(final_model(*data, store.snps, settings["roi"]["kernels"], settings["seed"]), out)


if __name__ == "__main__":
    run(main)
