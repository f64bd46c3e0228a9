"""Stage 3 on all samples."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from genopath.data.store import Store
from genopath.formats.results import read_table
from genopath.records import load_all
from genopath.roi.anonymous import anonymised
from genopath.roi.model import Model, Roi, Variant, write_model
from genopath.roi.ranking import Ranking
from genopath.roi.regress import tuned_regressions
from genopath.roi.summary import Score
from genopath.seeds import generator
from genopath.steps.roi_inputs import load_markers
from genopath.steps.roi_nest import load_nest
from genopath.steps.runner import Settings, run


def main(
    cohort: Path,
    fold: Path,
    rankings: Path,
    summary: Path,
    metrics: Path,
    settings: Settings,
    out: Path,
) -> None:
    """Refit the three-stage model that did best on held-out samples, and write it."""
    store = Store(cohort)
    nest = load_nest(store, fold, settings)
    final = Score(**json.loads(summary.read_bytes())["final"])
    panels = load_all(rankings, Ranking)[final.method].panels(final.n_snps)
    regressions = anonymised(
        tuned_regressions(nest, panels, settings["roi"]["kernels"]),
        panels[0].features(nest.outer.study, nest.outer.fold)[0],
        generator(settings["seed"], "roi", "landmarks"),
    )

    dosages = nest.outer.dosages(panels[0].snps)
    variants = load_markers(store).iloc[panels[0].snps]
    variants = variants.assign(
        mean=dosages.means, deviation=dosages.deviations, importance=panels[0].importances
    )
    scores = read_table(metrics).set_index(["method", "n_snps"]).sort_index()
    r2 = scores.loc[[(final.method, final.n_snps)]].set_index("roi")["r2"]
    rois = pd.DataFrame({"name": nest.outer.study.rois}).assign(
        mean=nest.outer.targets.means,
        scale=nest.outer.targets.scales,
        held_out_r2=lambda table: table["name"].map(r2),
    )
    variants = _instances(Variant, variants.astype({"pos": "Int64"}))
    model = Model(final.method, final.beats_mean, variants, _instances(Roi, rois), regressions)
    write_model(model, out)


def _instances(kind: type, table: pd.DataFrame) -> list[Any]:
    """A dataclass per row, with None for what is missing."""
    table = table[[field.name for field in fields(kind)]]
    return [
        kind(**row) for row in table.astype(object).where(table.notna(), None).to_dict("records")
    ]


if __name__ == "__main__":
    run(main)
