"""Each target's alphas and selections, kept from run to run under a digest of what decides them.

That is the target's name and values, all else in its family (the samples, the features and the
null model), the settings and the code. So a new phenotype, or a new cutoff, repeats no fit.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from genopath import sources
from genopath.checksums import checksum
from genopath.records import load, save
from genopath.stats.stability.family import Family
from genopath.stats.stability.fitting import Progress, Tuned, fit, tune
from genopath.stats.stability.scores import first_outputs
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings

# What a target's file holds of its tuning: an array with one item for each of these.
_TUNED = [each.name for each in fields(Tuned) if each.name not in ("link", "targets", "nulls")]
_SELECTIONS = [each.name for each in fields(Selections)]


@dataclass(frozen=True)
class KeptFits:
    """A file's `outputs` counts those fitted so far: the target, and then its null copies."""

    folder: Path
    settings: FitSettings
    _checksums: dict[str, str] = field(default_factory=dict)

    def tune(self, family: Family, nulls: Mapping[int, int]) -> Tuned:
        """The family's alphas. Those that are not kept are chosen, and kept."""
        paths, targets = self._paths(family), family.targets
        if new := [target for target in targets.tolist() if not paths[target].exists()]:
            some = replace(family, targets=np.array(new))
            tuned = tune(family.name, [some], self.settings, {t: nulls[t] for t in new})
            for place, target in enumerate(new):
                row = {name: getattr(tuned, name)[place : place + 1] for name in _TUNED}
                _save(paths[target], row | vars(Selections.merged([])) | {"outputs": 0})
        rows = [_load(paths[target], _TUNED) for target in targets]
        columns = {name: np.concatenate([row[name] for row in rows]) for name in _TUNED}
        return Tuned(family.name, targets, np.array([nulls[t] for t in targets]), **columns)

    def fit(
        self, family: Family, tuned: Tuned, subsamples: np.ndarray, progress: Progress
    ) -> Selections:
        """The family's selections on `subsamples`. Only outputs that are not kept are fitted."""
        paths, parts, needed = self._paths(family), [], np.ones(tuned.outputs, bool)
        for target, first, nulls in zip(*_outputs(tuned), strict=True):
            kept = load(paths[target], dict)
            needed[first : first + min(kept["outputs"], nulls + 1)] = False
            wanted = (kept["output"] <= nulls) & np.isin(kept["subsample"], subsamples)
            parts.append(Selections(*(kept[name][wanted] for name in _SELECTIONS)).shifted(first))
        if needed.any():
            parts.append(fit([family], self.settings, tuned, subsamples, progress, needed))
        return Selections.merged(parts)

    def keep(self, family: Family, tuned: Tuned, selections: Selections) -> None:
        """Keep the family's `selections`, which are those on all subsamples."""
        paths = self._paths(family)
        for target, first, nulls in zip(*_outputs(tuned), strict=True):
            kept = _load(paths[target], [*_TUNED, "outputs"])
            if kept["outputs"] <= nulls:
                own = selections.between(first, first + nulls + 1)
                _save(paths[target], kept | vars(own) | {"outputs": nulls + 1})

    def _paths(self, family: Family) -> dict[int, Path]:
        regression, assay = replace(family.regression, threads=1), family.assay
        shared = vars(family) | {"assay": None, "targets": None, "regression": regression}
        digest = self._digest([sources.digest(__name__), self.settings, *shared.values()])
        names = {
            target: self._digest([digest, assay.names[target], assay.values[target].tobytes()])
            for target in family.targets.tolist()
        }
        return {
            target: self.folder / name[:2] / f"{name[2:32]}.npz" for target, name in names.items()
        }

    def _digest(self, value: Any) -> str:
        """Of arrays and plain values, in dataclasses and sequences."""
        if is_dataclass(value):
            value = [getattr(value, each.name) for each in fields(value)]
        if isinstance(value, list | tuple):
            value = " ".join(map(self._digest, value))
        elif isinstance(value, np.ndarray):
            value = f"{value.dtype} {value.shape} {self._content(value)}"
        elif not isinstance(value, str | bytes | int | float | np.number | None):
            raise TypeError(f"A family's {type(value).__name__} has no digest.")
        return hashlib.sha256(
            value if isinstance(value, bytes) else repr(value).encode()
        ).hexdigest()

    def _content(self, array: np.ndarray) -> str:
        """An array that maps a whole file, as the genotypes do, is read once for all jobs."""
        mapped = array
        while isinstance(mapped.base, np.ndarray):
            mapped = mapped.base
        is_whole = mapped.__array_interface__ == array.__array_interface__
        if is_whole and (file := getattr(mapped, "filename", None)):
            if file not in self._checksums:
                self._checksums[file] = checksum(Path(file))
            return self._checksums[file]
        return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()


def _outputs(tuned: Tuned) -> tuple[list[int], list[int], list[int]]:
    return tuned.targets.tolist(), first_outputs(tuned.nulls).tolist(), tuned.nulls.tolist()


def _load(path: Path, names: list[str]) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return {name: arrays[name] for name in names}


def _save(path: Path, arrays: dict[str, Any]) -> None:
    save(path, SimpleNamespace(**arrays))
