"""Count one shard's selections per locus."""

from pathlib import Path

from genopath.data.store import Store
from genopath.network.families import families
from genopath.network.links import Link
from genopath.network.study import Study
from genopath.records import load, save
from genopath.stats.stability.fitting import Tuned
from genopath.stats.stability.scoring import score
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, adjusted: Path, tuned: Path, fits: list[Path], settings: Settings, out: Path
) -> None:
    study, shard = Study(Store(cohort), adjusted), load(tuned, Tuned)
    groups = families(study, Link.named(shard.link, study.layers), shard.targets)
    selections = Selections.merged([load(path, Selections) for path in fits])
    locus_r2 = settings["network"]["locus_r2"]
    save(out, score(groups, FitSettings.of(settings), shard, selections, locus_r2))


if __name__ == "__main__":
    run(main)
