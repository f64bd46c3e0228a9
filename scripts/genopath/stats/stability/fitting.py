"""NETAM's Algorithm 1: choose each target's alpha, then fit it on half-samples."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from genopath.seeds import generator
from genopath.solvers.lasso.batch import OWN_SCREEN
from genopath.stats.stability.family import Family
from genopath.stats.stability.scores import first_outputs
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FEWEST_SUBSAMPLES, FitSettings
from genopath.stats.stability.subsamples import balanced_halves, half_sample
from genopath.stats.stability.tuning import calibrated_alphas, published_alphas

ENTRIES_AT_ONCE = 2**20  # half-samples times samples, which bounds the solver's memory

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
    regression, seed = family.regression, settings.seed
    if settings.alpha is not None:
        return np.full((2, len(family.targets)), settings.alpha)
    outputs = family.padded(np.vstack([family.outputs(t, seed, 0) for t in family.targets]))
    if not settings.calibrated:
        return np.tile(published_alphas(regression, seed, outputs), (2, 1))
    # Alphas need more precision as scores get more.
    splits, typical = max(settings.subsamples // 64 * 2, 8), max(settings.subsamples // 8, 64)
    if family.gaussian:
        noise = generator(seed, "typical").normal(size=(typical, len(regression.rows)))
        nulls = family.null_model.standardised(noise)
    else:
        nulls = family.outputs(family.targets[0], seed, typical, "typical")[1:]
    return calibrated_alphas(regression, seed, outputs, family.padded(nulls), splits)


def fit(
    families: Iterable[Family],
    settings: FitSettings,
    tuned: Tuned,
    subsamples: np.ndarray,
    progress: Progress = int,
    needed: np.ndarray | None = None,
) -> Selections:
    """Fit every target and null copy on its half-samples that have the numbers `subsamples`.

    `needed` may mark the only outputs to fit.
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
    copies = np.hstack([np.arange(-1, tuned.nulls[p]) for p in places])  # -1 is the target
    place_of = places.repeat(tuned.nulls[places] + 1)
    alphas = np.where(copies < 0, tuned.alphas[place_of], tuned.null_alphas[place_of])
    first, size = first_outputs(tuned.nulls)[places[0]], len(family.sources)
    for together, numbers, halves in _design(regression.rows, settings, copies, subsamples):
        chosen = np.flatnonzero(together & needed[first : first + len(outputs)])
        if not (len(chosen) and halves):
            continue
        padded = family.padded(outputs[chosen])
        for output_of, half_of, solution in regression.fit(padded, alphas[chosen], halves):
            fits = np.repeat(np.arange(len(output_of)), np.diff(solution.starts))
            fits, features = np.divmod(np.unique(fits * size + solution.features), size)
            columns = first + chosen[output_of[fits]], numbers[half_of[fits]], features
            yield len(output_of), Selections(*(column.astype(np.int32) for column in columns))


def _design(
    rows: np.ndarray, settings: FitSettings, copies: np.ndarray, subsamples: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, list[np.ndarray]]]:
    """Masks of outputs that are fitted together, with their half-samples' numbers and samples.

    Null copies with fewer half-samples than their target get independent ones, so that their votes
    are binomial. Each block of copies has its own, so that no few draws decide the null counts.
    """
    seed, each = settings.seed, settings.null_subsamples
    like_target = (copies < 0) | (each == settings.subsamples)
    at_once = max(ENTRIES_AT_ONCE // len(rows), FEWEST_SUBSAMPLES)
    for numbers in np.split(subsamples, range(at_once, len(subsamples), at_once)):
        if settings.calibrated:
            yield like_target, numbers, balanced_halves(rows, seed, numbers)
        else:
            yield like_target, numbers, [half_sample(rows, seed, n) for n in numbers]
    blocks = np.where(like_target, -1, copies // OWN_SCREEN % (settings.subsamples // each))
    for block in range(blocks.max() + 1):
        numbers = subsamples[subsamples // each == block]
        yield blocks == block, numbers, [half_sample(rows, seed, n, "null") for n in numbers]
