"""The ROI analysis in one process: the workflow's steps in order, without Snakemake."""

from pathlib import Path

from genopath.steps import (
    prepare,
    roi_cluster,
    roi_loci,
    roi_metrics,
    roi_model,
    roi_predict,
    roi_select,
    roi_split,
    roi_summary,
    roi_tables,
)
from genopath.steps.runner import Settings


def run_roi(config: Settings) -> Path:
    """Run every step for a loaded config, and return the folder of its results."""
    out, work = Path(config["results"]) / "roi", Path(config["results"]) / "work/roi"
    cohort, split = work / "cohort", work / "split.npz"
    names = [*map(str, range(1, config["roi"]["folds"] + 1)), "all"]
    clusters, rankings, predictions = (
        [work / name / f"{stage}.npz" for name in names]
        for stage in ("clusters", "rankings", "predictions")
    )
    prepare.main(analysis="roi", settings=config, out=cohort)
    roi_split.main(cohort, config, split)
    for i, name in enumerate(names):
        roi_cluster.main(cohort, split, name, config, clusters[i])
        roi_select.main(cohort, split, name, clusters[i], config, rankings[i])
        if name != "all":
            roi_predict.main(cohort, split, name, rankings[i], config, predictions[i])
    roi_metrics.main(cohort, split, predictions[:-1], out)
    roi_tables.main(cohort, split, clusters, rankings, out)
    roi_model.main(cohort, split, rankings[-1], out / "metrics.tsv", config, out / "model.json")
    roi_loci.main(cohort, split, config, work / "loci.npz")
    roi_summary.main(cohort, split, work / "loci.npz", out / "metrics.tsv", config, out)
    return out
