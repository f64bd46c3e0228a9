"""Stage 3 of one fold: predict its held-out samples from each method's top SNPs."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import load_all, save
from genopath.roi.heldout import predict_held_out
from genopath.roi.ranking import Ranking
from genopath.steps.roi_fold import open_fold
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, split: Path, fold: str, rankings: Path, settings: Settings, out: Path
) -> None:
    data = open_fold(Store(cohort), split, fold), load_all(rankings, Ranking)
    save(out, predict_held_out(*data, settings["roi"]["n_snps"], settings["roi"]["kernels"]))


if __name__ == "__main__":
    run(main)
