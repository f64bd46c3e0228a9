"""Many sparse regressions on the same features, fitted together.

A lone fit spends its time reading X. Here one pass over X serves hundreds of fits, and gives each a
shortlist that is safe within a sphere around its residual. The fit is solved exactly on the
shortlist. If its residual stays in the sphere it is optimal; if not, it joins another pass.
"""

from collections.abc import Iterator

import numpy as np
from numba.typed import List

from genopath.jit import kernel
from genopath.solvers.lasso.features import ScaledFeatures
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.problems import Problems, next_task, rows_of, start, task_of
from genopath.solvers.lasso.refine import refine, watch
from genopath.solvers.lasso.screen import Screen, Spheres
from genopath.solvers.lasso.solution import Solution, flatten, held_out_errors, predict

MAX_PASSES = 40
START = 1e-5  # the tolerance of the fits on the covariates alone, which every `solve` refines
WIDTH = 512  # the most residuals in a pass
PASS_VALUES = 2**22  # the most values in a pass's residuals, and in its shortlists
OWN_SCREEN = 64  # residuals of one subset that make it worth gathering its samples alone
CAPACITY = 6160  # of a shortlist, doubled every third pass; a power of two would crowd the cache
# The radius asked of a pass, as a share of the residual's length: before a fit has been solved at
# its alpha, and after. Both only trade one more pass against a longer shortlist.
FIRST_RADIUS, LATER_RADIUS = 0.07, 0.04
# A fit of noise moves by about one sample's deviation, at any number of samples. So its first
# radius is at most this many of those.
FIRST_DEVIATIONS = 1.5


class Batch:
    """Fits that start from the covariates alone. Each `solve` goes on from where they are."""

    def __init__(self, design: ScaledFeatures, screen: Screen, problems: Problems) -> None:
        self._design, self._screen, self._problems = design, screen, problems
        self._fits = start(problems, START)
        self._all = np.arange(len(problems.output_of))

    def solve(self, alphas: np.ndarray, which: np.ndarray | None = None) -> None:
        """Bring each fit in `which`, or all, to its certified optimum at its one of `alphas`."""
        pending = np.zeros(len(self._all), bool)
        pending[self._all if which is None else which] = True
        for turn in range(MAX_PASSES):
            capacity = min(CAPACITY << turn // 3, len(self._design.starts))
            for screen, fits in self._passes(np.flatnonzero(pending), capacity):
                spheres, places = self._scan(screen, fits, alphas, capacity)
                pending[fits] = ~_refine_all(
                    self._design, self._problems, self._fits, alphas, places, fits, spheres
                )
            if not pending.any():
                return
        raise ArithmeticError("a fit reached no certified optimum")

    def entry_alphas(self) -> np.ndarray:
        """The alpha at which each unsolved fit would select its first group, to about 0.01%."""
        tops, capacity = np.zeros(len(self._all)), CAPACITY // 64
        for screen, fits in self._passes(self._all, capacity):
            spheres, _ = self._scan(screen, fits, np.zeros(len(self._all)), capacity)
            listed = spheres.shortlist
            for lane, f in enumerate(fits.repeat(self._problems.classes)):
                slots = slice(listed.sizes[lane])
                gradients = (
                    -listed.headroom[lane, slots] * spheres.norms[listed.groups[lane, slots]]
                )
                tops[f] = max(tops[f], gradients.max(initial=0) / spheres.factors[lane])
        return tops / self._problems.subsets.sizes[self._problems.subset_of]

    def solution(self) -> Solution:
        return Solution(*flatten(self._design.starts, self._design.members, self._fits))

    def predictions(self) -> np.ndarray:
        """η as fits by classes by all samples."""
        fits = range(len(self._all))
        return np.array([predict(self._design, self._problems, self._fits, f) for f in fits])

    def held_out_errors(self, which: np.ndarray) -> np.ndarray:
        """Each fit's squared residuals, summed over the screen's samples that it leaves out."""
        return held_out_errors(self._design, self._problems, self._fits, which, self._screen.rows)

    def _passes(self, fits: np.ndarray, capacity: int) -> Iterator[tuple[Screen, np.ndarray]]:
        """Deal `fits` into passes.

        A subset with many fits is screened on its own samples. The others share the batch's screen,
        which costs more for each fit, but fills the lanes and reads the features once.
        """
        subsets, subset_of = self._problems.subsets, self._problems.subset_of[fits]
        lanes = np.bincount(subset_of, minlength=len(subsets.sizes)) * self._problems.classes
        own = (lanes >= OWN_SCREEN) & (subsets.sizes < 0.75 * len(self._screen.rows))
        for s in np.flatnonzero(own):
            screen = Screen(self._design, subsets.rows[s, : subsets.sizes[s]])
            yield from self._split(screen, fits[subset_of == s], capacity)
        yield from self._split(self._screen, fits[~own[subset_of]], capacity)

    def _split(
        self, screen: Screen, fits: np.ndarray, capacity: int
    ) -> Iterator[tuple[Screen, np.ndarray]]:
        lanes = min(PASS_VALUES // max(len(screen.rows), capacity), WIDTH)
        size = max(max(lanes // LANES, 4) * LANES // self._problems.classes, 1)
        return ((screen, fits[first : first + size]) for first in range(0, len(fits), size))

    def _scan(
        self, screen: Screen, fits: np.ndarray, alphas: np.ndarray, capacity: int
    ) -> tuple[Spheres, np.ndarray]:
        """A pass, and each sample's position among the screen's."""
        places = np.zeros(self._design.codes.shape[1], np.int64)
        places[screen.rows] = np.arange(len(screen.rows))
        lanes = _lanes(self._problems, self._fits, fits, alphas, places, len(screen.rows))
        return screen.scan(*lanes, capacity), places


@kernel
def _lanes(
    problems: Problems,
    fits: List,
    which: np.ndarray,
    alphas: np.ndarray,
    places: np.ndarray,
    samples: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `Screen.scan` takes: a residual is zero at the samples that its fit leaves out."""
    residuals = np.zeros((len(which) * problems.classes, samples))
    bounds, radii = np.empty(len(residuals)), np.empty(len(residuals))
    for lane in range(len(residuals)):
        f = which[lane // problems.classes]
        residual = fits[f].residual[lane % problems.classes]
        for i, row in enumerate(rows_of(problems, f)):
            residuals[lane, places[row]] = residual[i]
        bounds[lane] = len(residual) * alphas[f]
        share = LATER_RADIUS if fits[f].alpha == alphas[f] else FIRST_RADIUS
        if fits[f].alpha == np.inf:
            share = min(share, FIRST_DEVIATIONS / np.sqrt(len(residual)))
        every = fits[f].residual.ravel()
        radii[lane] = share * np.sqrt(every @ every) + 1e-9
    return residuals, bounds, radii


@kernel
def _refine_all(
    design: ScaledFeatures,
    problems: Problems,
    fits: List,
    alphas: np.ndarray,
    places: np.ndarray,
    which: np.ndarray,
    spheres: Spheres,
) -> np.ndarray:
    """Refine each fit in `which` on its shortlist. Returns whether each is now certified."""
    proven, task = np.empty(len(which), np.bool_), task_of(problems, which[0])
    for slot, f in enumerate(which):
        task = next_task(problems, f, task)
        watched = watch(spheres, slot * problems.classes, places[task.picks.rows], fits[f])
        fit, proven[slot] = refine(design, task, fits[f], alphas[f], watched)
        fits[f] = fit
    return proven
