"""Score the held-out predictions, and summarise the analysis."""

from dataclasses import asdict
from pathlib import Path

from genopath.data.store import Store
from genopath.files import atomic, save_json
from genopath.formats.results import write_table
from genopath.records import load
from genopath.roi.data import RoiData
from genopath.roi.metrics import Predictions, fold_metrics, overall_metrics, prediction_table
from genopath.roi.split import Split
from genopath.roi.summary import RoiSetup, summarise
from genopath.steps.runner import Settings, run


def main(cohort: Path, split: Path, predictions: list[Path], settings: Settings, out: Path) -> None:
    """Write into the folder `out`."""
    store, folds = Store(cohort), [load(path, Predictions) for path in predictions]
    data, samples = RoiData.from_store(store), load(split, Split)
    metrics = overall_metrics(folds, data.rois, samples.families)
    write_table(metrics, out / "metrics.tsv")
    write_table(fold_metrics(folds, data.rois), out / "fold_metrics.tsv")
    write_table(prediction_table(folds, data.samples, data.rois), out / "predictions.tsv")
    setup = RoiSetup.of(store, samples, settings["roi"]["groupings"], folds[0].methods)
    summary = summarise(metrics, setup)
    save_json({**asdict(summary), "sentences": summary.sentences()}, out / "summary.json")
    with atomic(out / "summary.txt") as partial:
        partial.write_text("\n".join(summary.sentences()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run(main)
