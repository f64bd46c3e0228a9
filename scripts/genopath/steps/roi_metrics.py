"""Score the held-out predictions."""

from pathlib import Path

from genopath.data.store import Store
from genopath.formats.results import write_table
from genopath.records import load
from genopath.roi.data import RoiData
from genopath.roi.metrics import Predictions, metric_tables, prediction_table
from genopath.roi.split import Split
from genopath.roi.summary import best_three_stage
from genopath.steps.runner import run


def main(cohort: Path, split: Path, predictions: list[Path], out: Path) -> None:
    """Write into the folder `out`."""
    data, folds = RoiData.from_store(Store(cohort)), [load(p, Predictions) for p in predictions]
    metrics, by_fold = metric_tables(folds, data.rois, load(split, Split).families)
    write_table(metrics, out / "metrics.tsv")
    write_table(by_fold, out / "fold_metrics.tsv")
    parts = prediction_table(folds, data.samples, data.rois, best_three_stage(metrics).n_snps)
    write_table(parts, out / "predictions.tsv")


if __name__ == "__main__":
    run(main)
