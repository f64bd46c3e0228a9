"""Score the held-out predictions."""

from pathlib import Path

from genopath.data.store import Store
from genopath.formats.results import write_table
from genopath.records import load
from genopath.roi.data import RoiData
from genopath.roi.metrics import Predictions, fold_metrics, overall_metrics, prediction_table
from genopath.roi.split import Split
from genopath.steps.runner import run


def main(cohort: Path, split: Path, predictions: list[Path], out: Path) -> None:
    """Write into the folder `out`."""
    data, folds = RoiData.from_store(Store(cohort)), [load(p, Predictions) for p in predictions]
    write_table(overall_metrics(folds, data.rois, load(split, Split).families), out / "metrics.tsv")
    write_table(fold_metrics(folds, data.rois), out / "fold_metrics.tsv")
    write_table(prediction_table(folds, data.samples, data.rois), out / "predictions.tsv")


if __name__ == "__main__":
    run(main)
