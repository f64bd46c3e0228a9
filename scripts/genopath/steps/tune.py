"""Choose alpha for one shard of a layer's targets."""

import json
from pathlib import Path

from genopath.network.fitting import tune
from genopath.network.layers import Layer, obstacle
from genopath.network.pools import nulls_each
from genopath.network.settings import SPARE, Recipe
from genopath.records import save
from genopath.steps.network_data import open_study
from genopath.steps.runner import Settings, run


def main(
    cohort: Path,
    adjusted: Path,
    layer: str,
    shard: int,
    shards: int,
    settings: Settings,
    out: Path,
    path_genes: Path | None = None,
    threads: int = 1,
) -> None:
    study, recipe, kind = open_study(cohort, adjusted), Recipe.of(settings), Layer(layer)
    if path_genes:
        nulls = dict(json.loads(path_genes.read_bytes()))
    else:
        targets = len(kind.target_names(study))
        each = recipe.permutations
        if kind.to_genes:
            each = nulls_each(SPARE * each, targets)
        nulls = dict.fromkeys(range(targets), each)
    mine = {t: nulls[t] for t in sorted(nulls)[shard::shards] if not obstacle(study, kind, t)}
    save(out, tune(study, recipe, kind, mine, threads))


if __name__ == "__main__":
    run(main)
