"""NETAM's Algorithm 1: choose each target's alpha, then fit it on half-samples."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from genopath.solvers.lasso.batch import OWN_SCREEN
from genopath.stats.null_copies import Quantity
from genopath.stats.stability.family import ITSELF, NOISE, Family
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FEWEST_SUBSAMPLES, MANY_SAMPLES, FitSettings
from genopath.stats.stability.subsamples import balanced_halves, half_sample
from genopath.stats.stability.tuning import calibrated_alphas, published_alphas

ENTRIES_AT_ONCE = 2**20  # half-samples times samples, which bounds the solver's memory
VALUES_AT_ONCE = 2**23  # outputs times samples
MOST_COPIES = 256  # that are fitted on the same half-samples

# A target's alpha, that of its null copies, and whether it takes those of NOISE.
TUNING = np.dtype([("alpha", float), ("null_alpha", float), ("shares", bool)])

Progress = Callable[[int], object]  # is told the number of fits in each finished batch


@dataclass(frozen=True)
class Tuned:
    """A family's targets, each with its TUNING and the number of its own null copies.

    NOISE comes first if any target shares its copies. Outputs are numbered target by target: the
    target itself, and then its copies.
    """

    targets: np.ndarray
    nulls: np.ndarray
    tuning: np.ndarray

    @classmethod
    def of(
        cls, family: Family, tuning: np.ndarray, nulls: Mapping[int, int], permutations: int
    ) -> "Tuned":
        """`nulls` has the copies that each target needs, unless it shares `permutations`."""
        own = np.where(tuning["shares"], 0, [nulls[target] for target in family.targets])
        if not len(noise := tuning[tuning["shares"]][:1]):
            return cls(family.targets, own, tuning)
        return cls(np.r_[NOISE, family.targets], np.r_[permutations, own], np.append(noise, tuning))

    @property
    def firsts(self) -> np.ndarray:
        """Each target's number among the outputs."""
        return np.cumsum(self.nulls + 1) - self.nulls - 1

    @property
    def outputs(self) -> int:
        return int((self.nulls + 1).sum())

    def fits(self, settings: FitSettings) -> int:
        return settings.fits(int(np.sum(self.targets != NOISE)), int(self.nulls.sum()))


def tune(family: Family, settings: FitSettings) -> np.ndarray:
    """The TUNING of each of the family's targets, which depends on no other of them."""
    regression, targets, seed = family.regression, family.targets, settings.seed
    tuning, ceiling = np.zeros(len(targets), TUNING), settings.alpha
    if settings.alpha is not None:
        tuning["alpha"] = tuning["null_alpha"] = settings.alpha
    else:
        outputs = family.outputs(targets, [ITSELF] * len(targets), seed)
        if not settings.calibrated:
            tuning["alpha"] = published_alphas(regression, seed, outputs)
            return tuning
        # Alphas need more precision as scores get more.
        splits, typical = max(settings.subsamples // 64 * 2, 8), max(settings.subsamples // 8, 64)
        copied = np.full(typical, targets[0] if family.has_classes else NOISE)
        nulls = family.outputs(copied, range(typical), seed, "typical")
        ceiling, alphas = calibrated_alphas(regression, seed, outputs, nulls, splits)
        tuning["alpha"], tuning["null_alpha"] = alphas
    if family.can_share and settings.calibrated:
        for place in np.flatnonzero(tuning["null_alpha"] == ceiling):
            target = family.target(targets[place])
            tuning["shares"][place] = isinstance(target, Quantity) and target.is_like_noise()
    return tuning


def fit(
    family: Family,
    settings: FitSettings,
    tuned: Tuned,
    subsamples: np.ndarray,
    progress: Progress = int,
    needed: np.ndarray | bool = True,
) -> Selections:
    """Fit every target and null copy on its half-samples that have the numbers `subsamples`.

    `needed` may mark the only outputs to fit.
    """
    regression, parts, size = family.regression, [], len(family.sources)
    targets, tuning = tuned.targets.repeat(tuned.nulls + 1), tuned.tuning.repeat(tuned.nulls + 1)
    copies = np.arange(tuned.outputs) - tuned.firsts.repeat(tuned.nulls + 1) + ITSELF
    alphas = np.where(copies == ITSELF, tuning["alpha"], tuning["null_alpha"])
    needed = needed & ((targets != NOISE) | (copies != ITSELF))
    at_once = max(VALUES_AT_ONCE // regression.features.samples, MOST_COPIES)
    for together, numbers, halves in _design(regression.rows, settings, copies, subsamples):
        chosen = np.flatnonzero(together & needed & bool(halves))
        for some in np.array_split(chosen, -(-len(chosen) // at_once)) if len(chosen) else []:
            outputs = family.outputs(targets[some], copies[some], settings.seed)
            for output_of, half_of, solution in regression.fit(outputs, alphas[some], halves):
                fits = np.repeat(np.arange(len(output_of)), np.diff(solution.starts))
                fits, features = np.divmod(np.unique(fits * size + solution.features), size)
                columns = some[output_of[fits]], numbers[half_of[fits]], features
                parts.append(Selections(*(column.astype(np.int32) for column in columns)))
                progress(len(output_of))
    return Selections.merged(parts)


def _design(
    rows: np.ndarray, settings: FitSettings, copies: np.ndarray, subsamples: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, list[np.ndarray]]]:
    """Masks of outputs that are fitted together, with their half-samples' numbers and samples.

    Null copies with fewer half-samples than their target get independent ones, so that their votes
    are binomial. Each block of copies has its own, so that no few draws decide the null counts.
    Draws differ less among many samples, and there a larger block saves passes over the features.
    """
    seed, each = settings.seed, settings.null_subsamples
    like_target = (copies == ITSELF) | (each == settings.subsamples)
    at_once = max(ENTRIES_AT_ONCE // len(rows), FEWEST_SUBSAMPLES)
    for numbers in np.split(subsamples, range(at_once, len(subsamples), at_once)):
        if settings.calibrated:
            yield like_target, numbers, balanced_halves(rows, seed, numbers)
        else:
            yield like_target, numbers, [half_sample(rows, seed, n) for n in numbers]
    size = np.clip(OWN_SCREEN * (len(rows) // MANY_SAMPLES), OWN_SCREEN, MOST_COPIES)
    blocks = np.where(like_target, -1, copies // size % (settings.subsamples // each))
    for block in range(blocks.max() + 1):
        numbers = subsamples[subsamples // each == block]
        yield blocks == block, numbers, [half_sample(rows, seed, n, "null") for n in numbers]
