"""The causes of some targets, as one job hands them to the next."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from genopath.files import atomic
from genopath.network.causes import Causes
from genopath.network.links import Node
from genopath.stats.causes import MIN_PROBABILITY

Judged = dict[Node, Causes]  # by target


def probable_causes(judged: Judged) -> dict[Node, list[Node]]:
    """Each target's direct causes that are more likely true than not."""
    return {
        target: [
            (g.layer, g.gene) for g in causes.genes.itertuples() if g.probability > MIN_PROBABILITY
        ]
        for target, causes in judged.items()
    }


def save_judged(judged: Judged, path: Path) -> None:
    probable = probable_causes(judged)  # Fit jobs read these alone, and so need no pandas.
    tables = [
        {"target": target, "probable": probable[target]}
        | {name: table.to_dict("list") for name, table in vars(causes).items()}
        for target, causes in judged.items()
    ]
    with atomic(path) as partial:
        partial.write_text(json.dumps(tables, default=lambda array: array.tolist()))


def load_judged(paths: Iterable[Path]) -> Judged:
    return {
        tuple(each["target"]): Causes(pd.DataFrame(each["genes"]), pd.DataFrame(each["signals"]))
        for path in paths
        for each in json.loads(path.read_bytes())
    }
