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
from genopath.stats.stability.family import NOISE, Family
from genopath.stats.stability.fitting import Progress, Tuned, fit, tune
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings

_SELECTIONS = [each.name for each in fields(Selections)]


@dataclass(frozen=True)
class KeptFits:
    """A file's `outputs` counts those fitted so far: the target, and then its null copies."""

    folder: Path
    settings: FitSettings
    _checksums: dict[str, str] = field(default_factory=dict)

    def tune(self, family: Family, nulls: Mapping[int, int]) -> Tuned:
        """The family's alphas. Those that are not kept are chosen, and kept."""
        paths, targets = self._paths(family), family.targets.tolist()
        if new := [target for target in targets if not paths[target].exists()]:
            tuning = tune(replace(family, targets=np.array(new)), self.settings)
            for place, target in enumerate(new):
                _save(paths[target], tuning[place : place + 1], 0, Selections.merged([]))
        tuning = np.concatenate([_load(paths[target], "tuning") for target in targets])
        return Tuned.of(family, tuning, nulls, self.settings.permutations)

    def fit(
        self, family: Family, tuned: Tuned, subsamples: np.ndarray, progress: Progress
    ) -> Selections:
        """The family's selections on `subsamples`. Only outputs that are not kept are fitted."""
        paths, parts, needed = self._paths(family), [], np.ones(tuned.outputs, bool)
        for target, first, nulls in zip(tuned.targets, tuned.firsts, tuned.nulls, strict=True):
            if paths[target].exists():
                kept = load(paths[target], dict)
                needed[first : first + min(kept["outputs"], nulls + 1)] = False
                wanted = (kept["output"] <= nulls) & np.isin(kept["subsample"], subsamples)
                parts.append(Selections(*(kept[n][wanted] for n in _SELECTIONS)).shifted(first))
        if needed.any():
            parts.append(fit(family, self.settings, tuned, subsamples, progress, needed))
        return Selections.merged(parts)

    def keep(self, family: Family, tuned: Tuned, selections: Selections) -> None:
        """Keep the family's `selections`, which are those on all subsamples."""
        paths, firsts = self._paths(family), tuned.firsts
        for place, target in enumerate(tuned.targets):
            first, outputs = firsts[place], tuned.nulls[place] + 1
            if not paths[target].exists() or _load(paths[target], "outputs") < outputs:
                own = selections.between(first, first + outputs)
                _save(paths[target], tuned.tuning[place : place + 1], outputs, own)

    def _paths(self, family: Family) -> dict[int, Path]:
        regression, assay = replace(family.regression, threads=1), family.assay
        shared = vars(family) | {"assay": None, "targets": None, "regression": regression}
        digest = self._digest([sources.digest(__name__), self.settings, *shared.values()])
        names = {NOISE: digest} | {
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


def _load(path: Path, name: str) -> np.ndarray:
    with np.load(path) as arrays:
        return arrays[name]


def _save(path: Path, tuning: np.ndarray, outputs: int, selections: Selections) -> None:
    save(path, SimpleNamespace(tuning=tuning, outputs=outputs, **vars(selections)))
