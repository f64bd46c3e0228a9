"""Gather one shard's selections, keep them, count them per locus, and test for local eQTL."""

from pathlib import Path

from genopath.data.store import Store
from genopath.network.neighbourhoods import with_local_eqtl
from genopath.network.study import Study
from genopath.records import load, save
from genopath.stats.stability.scores import combined
from genopath.stats.stability.scoring import score
from genopath.stats.stability.selections import Selections
from genopath.steps.runner import Settings, run
from genopath.steps.shards import ShardFits, open_kept


def main(
    cohort: Path,
    adjusted: Path,
    kept: Path,
    link: str,
    fits: list[Path],
    settings: Settings,
    out: Path,
) -> None:
    study = Study(Store(cohort), adjusted)
    store = open_kept(kept, study, link, settings)
    min_r2 = settings["network"]["locus_r2"]
    parts, scores = [load(path, ShardFits) for path in fits], []
    selections = Selections.merged([Selections(*part.selections) for part in parts])
    for family, tuned, first in parts[0].tuned(study, link, store):
        own = selections.between(first, first + tuned.outputs)
        store.keep(family, tuned, own)
        scores.append(score(family, store.settings, tuned, own, min_r2))
    save(out, with_local_eqtl(study, combined(scores, link), min_r2))


if __name__ == "__main__":
    run(main)
