"""Count one shard's selections per locus."""

from pathlib import Path

from genopath.network.fitting import Plan
from genopath.network.scoring import score
from genopath.network.settings import Recipe
from genopath.records import load, save
from genopath.stats.selections import Selections
from genopath.steps.network_data import open_study
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, adjusted: Path, tuned: Path, fits: list[Path], settings: Settings, out: Path
) -> None:
    study, recipe = open_study(cohort, adjusted), Recipe.of(settings)
    selections = Selections.merged([load(path, Selections) for path in fits])
    save(out, score(study, recipe, load(tuned, Plan), selections, settings["network"]["locus_r2"]))


if __name__ == "__main__":
    run(main)
