"""NETAM's Algorithm 1: choose each target's alpha, then fit it on half-samples."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from genopath.seeds import generator
from genopath.stats.stability.family import Family
from genopath.stats.stability.scores import first_outputs
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings
from genopath.stats.stability.subsamples import half_sample
from genopath.stats.stability.tuning import Tuner

TYPICAL_NULLS = 64

Progress = Callable[[int], object]  # is told the number of fits in each finished batch


@dataclass(frozen=True)
class Tuned:
    """Targets in ascending order, each with its number of null copies and the alphas of both."""

    link: str
    targets: np.ndarray
    nulls: np.ndarray
    alphas: np.ndarray
    null_alphas: np.ndarray

    @property
    def outputs(self) -> int:
        return int((self.nulls + 1).sum())

    def places(self, family: Family) -> np.ndarray:
        return np.searchsorted(self.targets, family.targets)


def tune(
    link: str, families: Iterable[Family], settings: FitSettings, nulls: Mapping[int, int]
) -> Tuned:
    """Choose alphas for the families' targets. `nulls` gives each one's number of null copies."""
    targets = np.array(sorted(nulls), np.int64)
    alphas = np.hstack([np.empty((2, 0)), *(_alphas(family, settings) for family in families)])
    return Tuned(link, targets, np.array([nulls[t] for t in targets], np.int64), *alphas)


def _alphas(family: Family, settings: FitSettings) -> np.ndarray:
    """A row for the targets, and one for their null copies."""
    seed = settings.seed
    if settings.alpha is not None:
        return np.full((2, len(family.targets)), settings.alpha)
    tuner = Tuner(family.regression, seed)
    outputs = family.padded(np.vstack([family.outputs(t, seed, 0) for t in family.targets]))
    if not settings.calibrated:
        return np.tile(tuner.published(outputs), (2, 1))
    if family.gaussian:
        shape = TYPICAL_NULLS, len(family.regression.rows)
        nulls = family.null_model.standardised(generator(seed, "typical").normal(size=shape))
    else:
        nulls = family.outputs(family.targets[0], seed, TYPICAL_NULLS, "typical")[1:]
    return np.array(tuner.calibrated(outputs, family.padded(nulls)))


def fit(
    families: Iterable[Family],
    settings: FitSettings,
    tuned: Tuned,
    subsamples: np.ndarray,
    progress: Progress = int,
    needed: np.ndarray | None = None,
) -> Selections:
    """Fit every target and null copy on the half-samples with the numbers `subsamples`.

    `needed` may mark the only outputs to fit. It must leave each family one.
    """
    parts, needed = [], np.ones(tuned.outputs, bool) if needed is None else needed
    for family in families:
        for fits, selections in _batches(family, settings, tuned, subsamples, needed):
            parts.append(selections)
            progress(fits)
    return Selections.merged(parts)


def _batches(
    family: Family, settings: FitSettings, tuned: Tuned, subsamples: np.ndarray, needed: np.ndarray
) -> Iterator[tuple[int, Selections]]:
    regression, places, seed = family.regression, tuned.places(family), settings.seed
    outputs = np.vstack([family.outputs(tuned.targets[p], seed, tuned.nulls[p]) for p in places])
    alphas = np.hstack(
        [[tuned.alphas[p], *[tuned.null_alphas[p]] * tuned.nulls[p]] for p in places]
    )
    halves = [half_sample(regression.rows, seed, n, settings.calibrated) for n in subsamples]
    first, size = first_outputs(tuned.nulls)[places[0]], len(family.sources)
    chosen = np.flatnonzero(needed[first : first + len(outputs)])
    outputs, alphas = family.padded(outputs[chosen]), alphas[chosen]
    for output_of, half_of, solution in regression.fit(outputs, alphas, halves):
        fits = np.repeat(np.arange(len(output_of)), np.diff(solution.starts))
        fits, features = np.divmod(np.unique(fits * size + solution.features), size)
        columns = first + chosen[output_of[fits]], subsamples[half_of[fits]], features
        yield len(output_of), Selections(*(column.astype(np.int32) for column in columns))
