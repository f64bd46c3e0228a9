"""The comparison of methods, over all folds."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from genopath.data.store import Store
from genopath.files import atomic, save_json
from genopath.formats.results import write_table
from genopath.records import load
from genopath.roi.folds import Fold
from genopath.roi.methods import wanted_methods
from genopath.roi.metrics import Predictions, fold_metrics, overall_metrics, prediction_table
from genopath.roi.study import samples_needed
from genopath.roi.summary import Setting, Summary, summarise
from genopath.stats.ancestry import can_split
from genopath.steps.roi_inputs import load_study
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, folds: list[Path], predictions: list[Path], settings: Settings, out: Path
) -> None:
    """Score the held-out predictions, and write them and what they show into the folder `out`."""
    store = Store(cohort)
    study = load_study(store)
    held_out = [load(path, Predictions) for path in predictions]
    metrics = overall_metrics(held_out, study.rois)
    write_table(metrics, out / "metrics.tsv")
    write_table(fold_metrics(held_out, study.rois), out / "fold_metrics.tsv")
    write_table(prediction_table(held_out, study.samples, study.rois), out / "predictions.tsv")

    n_covariates = study.covariates.shape[1]
    splits = [load(path, Fold) for path in folds]
    axes = [split.terms.shape[1] - n_covariates for split in splits]
    family_sizes = np.bincount(splits[0].families[study.measured])
    wanted = wanted_methods(settings["roi"]["groupings"])
    setting = Setting(
        samples=len(study.measured),
        snps=len(study.codes),
        rois=len(study.rois),
        folds=len(folds),
        covariates=store.covariates.names,
        ancestry_axes=axes if can_split(study.chromosomes) else None,
        families=int((family_sizes > 1).sum()),
        skipped_methods=[method for method in wanted if method not in held_out[0].methods],
        skipped_rois=sorted(set(store.rois.names) - set(study.rois)),
        samples_needed=samples_needed(n_covariates),
    )
    _write_summary(summarise(metrics, setting), out)


def _write_summary(summary: Summary, out: Path) -> None:
    sentences = summary.sentences()
    save_json({**asdict(summary), "sentences": sentences}, out / "summary.json")
    with atomic(out / "summary.txt") as partial:
        partial.write_text("\n".join(sentences) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run(main)
