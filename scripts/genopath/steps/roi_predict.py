"""Stage 3 of one fold, and the methods that it is compared with."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import load_all, save
from genopath.roi.heldout import predict_held_out
from genopath.roi.methods import sizes
from genopath.roi.ranking import Ranking
from genopath.steps.roi_nest import load_nest
from genopath.steps.runner import Settings, run


def main(cohort: Path, fold: Path, rankings: Path, settings: Settings, out: Path) -> None:
    """Predict a fold's held-out samples from each method's top SNPs."""
    store = Store(cohort)
    predictions = predict_held_out(
        load_nest(store, fold, settings),
        load_all(rankings, Ranking),
        sizes(settings["roi"]["n_snps"], len(store.codes)),
        settings["roi"]["kernels"],
    )
    save(out, predictions)


if __name__ == "__main__":
    run(main)
