"""One shard of a link's targets, as the steps tune, fit and score share it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from genopath.network.families import families
from genopath.network.links import Link
from genopath.network.reach import Reach
from genopath.network.study import Study
from genopath.records import load
from genopath.stats.stability.family import Family
from genopath.stats.stability.fitting import Tuned
from genopath.stats.stability.scores import Scores
from genopath.stats.stability.settings import Cutoff
from genopath.steps.kept_fits import KeptFits
from genopath.steps.runner import Settings


def load_reach(study: Study, files: list[Path], settings: Settings) -> Reach:
    """From files of scores (.npz) and of causes (.json), from the phenotypes backwards."""
    scores = [load(file, Scores) for file in files if file.suffix == ".npz"]
    causes = {
        tuple(each["target"]): list(map(tuple, each["probable"]))
        for file in files
        if file.suffix == ".json"
        for each in json.loads(file.read_bytes())
    }
    # Without scores there is nothing to cut, and the step is not told `fdr`.
    cutoff = Cutoff.of(settings) if scores else Cutoff(None, 0, Cutoff.permutations_of(settings))
    return Reach(study, scores, causes, cutoff)


def open_kept(folder: Path, study: Study, name: str, settings: Settings) -> KeptFits:
    """The fits in `folder` for the link `name`."""
    return KeptFits(folder, study.fit_settings(Link.named(name, study.layers), settings))


@dataclass(frozen=True)
class Shard:
    """Targets in ascending order, each with its number of null copies."""

    targets: np.ndarray
    nulls: np.ndarray

    @classmethod
    def dealt(
        cls, study: Study, name: str, downstream: list[Path], settings: Settings, share: slice
    ) -> "Shard":
        """A `share` of the targets of the link `name`, given the files `downstream` of it."""
        targets = load_reach(study, downstream, settings).targets(Link.named(name, study.layers))
        pairs = list(targets.items())[share]
        return cls(*np.array(pairs, np.int64).reshape(-1, 2).T)

    def tuned(
        self, study: Study, link: str, kept: KeptFits, threads: int = 1
    ) -> Iterator[tuple[Family, Tuned, int]]:
        """Each family with its alphas, and the number of its first output in the shard."""
        nulls, first = dict(zip(self.targets.tolist(), self.nulls.tolist(), strict=True)), 0
        for family in families(study, Link.named(link, study.layers), self.targets, threads):
            tuned = kept.tune(family, nulls)
            yield family, tuned, first
            first += tuned.outputs


@dataclass(frozen=True)
class ShardFits(Shard):
    """A shard, and the columns of its selections on some of the subsamples."""

    selections: np.ndarray
