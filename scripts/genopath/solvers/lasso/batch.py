"""Many sparse regressions on the same features, fitted together.

A lone fit spends its time reading X. Here one pass over X serves hundreds of fits, and gives each a
shortlist that is safe within a sphere around its residual. The fit is solved exactly on the
shortlist. If its residual stays in the sphere it is optimal; if not, it joins another pass.
"""

from collections.abc import Iterator

import numpy as np
from numba.typed import List

from genopath.jit import kernel
from genopath.solvers.lasso import hessian, losses, working_set
from genopath.solvers.lasso.columns import Task
from genopath.solvers.lasso.features import ScaledFeatures
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.problems import Problems, next_task, rows_of, start, task_of
from genopath.solvers.lasso.refine import FitState, refine, watch
from genopath.solvers.lasso.screen import Screen, Spheres, scan
from genopath.solvers.lasso.solution import Solution, flatten, held_out_errors, predict

MAX_PASSES = 40
WIDTH = 1024  # the most residuals in a pass
PASS_VALUES = 2**23  # the most values in a pass's residuals, and in its shortlists
OWN_SCREEN = 64  # residuals of one subset that make it worth gathering its samples alone
# A shortlist's capacity is at least this, and the number of samples, since a pass costs that much.
CAPACITY = 6160  # It is doubled every third pass. A power of two would crowd the cache.
# The radius asked of a pass, as a share of the residual's length: before a fit has been solved at
# its alpha, and after. Both only trade one more pass against a longer shortlist.
FIRST_RADIUS, LATER_RADIUS = 0.07, 0.04
# A fit of noise moves by about one sample's deviation, at any number of samples n. So its first
# radius is at most n to this power of those: more where a further pass costs more.
FIRST_DEVIATIONS = 0.09


class Batch:
    """Fits that start from the covariates alone. Each `solve` goes on from where they are.

    If the start is `rough`, they mean nothing until they are solved.
    """

    def __init__(
        self, design: ScaledFeatures, screen: Screen, problems: Problems, rough: bool
    ) -> None:
        self._design, self._screen, self._problems = design, screen, problems
        self._fits = start(problems, rough)
        self._all = np.arange(len(problems.output_of))

    def solve(self, alphas: np.ndarray, which: np.ndarray | None = None) -> None:
        """Bring each fit in `which`, or all, to its certified optimum at its one of `alphas`."""
        pending = np.zeros(len(self._all), bool)
        pending[self._all if which is None else which] = True
        least = max(CAPACITY, int(self._problems.subsets.sizes.max()) | 16)
        for turn in range(MAX_PASSES):
            capacity = min(least << turn // 3, len(self._design.starts))
            for fits, spheres in self._scans(np.flatnonzero(pending), alphas, capacity):
                pending[fits] = ~_refine_all(
                    self._design, self._problems, self._fits, alphas, fits, spheres
                )
            if not pending.any():
                return
        raise ArithmeticError("a fit reached no certified optimum")

    def entry_alphas(self) -> np.ndarray:
        """The alpha at which each unsolved fit would select its first group, to about 0.01%."""
        tops, capacity = np.zeros(len(self._all)), CAPACITY // 64
        for fits, spheres in self._scans(self._all, np.zeros(len(self._all)), capacity):
            listed = spheres.shortlist
            for lane, f in enumerate(fits.repeat(self._problems.classes)):
                slots = slice(listed.sizes[lane])
                gradients = (
                    -listed.headroom[lane, slots] * spheres.norms[listed.groups[lane, slots]]
                )
                tops[f] = max(tops[f], gradients.max(initial=0) / spheres.centres.factors[lane])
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

    def _scans(
        self, fits: np.ndarray, alphas: np.ndarray, capacity: int
    ) -> Iterator[tuple[np.ndarray, Spheres]]:
        """Shortlist `fits`, in as few passes as memory allows."""
        for dealt in self._passes(fits, capacity):
            spheres = []
            for screen, some in dealt:
                lanes = _lanes(self._problems, self._fits, some, alphas, screen.rows)
                spheres.append(screen.spheres(*lanes, capacity))
            scan(self._design, spheres)
            yield from zip((some for _, some in dealt), spheres, strict=True)

    def _passes(self, fits: np.ndarray, capacity: int) -> Iterator[list[tuple[Screen, np.ndarray]]]:
        """Deal `fits` into passes, each of which has some screens and their fits."""
        dealt: list[tuple[Screen, np.ndarray]] = []
        classes, filled = self._problems.classes, 0.0
        for screen, own in self._screens(fits):
            lanes = min(PASS_VALUES // max(len(screen.rows), capacity), WIDTH)
            size = max(max(lanes // LANES, 4) * LANES // classes, 1)
            for first in range(0, len(own), size):
                some = own[first : first + size]
                if filled + len(some) / size > 1.001:
                    yield dealt
                    dealt, filled = [], 0.0
                dealt.append((screen, some))
                filled += len(some) / size
        if dealt:
            yield dealt

    def _screens(self, fits: np.ndarray) -> Iterator[tuple[Screen, np.ndarray]]:
        """A subset with many fits is screened on its own samples.

        The others share the batch's screen, which costs more for each fit but fills the lanes.
        """
        subsets, subset_of = self._problems.subsets, self._problems.subset_of[fits]
        lanes = np.bincount(subset_of, minlength=len(subsets.sizes)) * self._problems.classes
        own = (lanes >= OWN_SCREEN) & (subsets.sizes < 0.75 * len(self._screen.rows))
        for s in np.flatnonzero(own):
            yield Screen(self._design, subsets.rows[s, : subsets.sizes[s]]), fits[subset_of == s]
        yield self._screen, fits[~own[subset_of]]


@kernel
def _places(rows: np.ndarray) -> np.ndarray:
    """Each sample's position among the ascending `rows`."""
    places = np.zeros(rows[-1] + 1, np.int64)
    for place, row in enumerate(rows):
        places[row] = place
    return places


@kernel
def _lanes(
    problems: Problems,
    fits: List,
    which: np.ndarray,
    alphas: np.ndarray,
    rows: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `Screen.spheres` takes: a residual is zero at the samples that its fit leaves out."""
    residuals, places = np.zeros((len(which) * problems.classes, len(rows))), _places(rows)
    bounds, radii = np.empty(len(residuals)), np.empty(len(residuals))
    for lane in range(len(residuals)):
        f = which[lane // problems.classes]
        residual = fits[f].residual[lane % problems.classes]
        for i, row in enumerate(rows_of(problems, f)):
            residuals[lane, places[row]] = residual[i]
        bounds[lane] = len(residual) * alphas[f]
        share = LATER_RADIUS if fits[f].alpha == alphas[f] else FIRST_RADIUS
        if fits[f].alpha == np.inf:
            share = min(share, len(residual) ** (FIRST_DEVIATIONS - 0.5))
        every = fits[f].residual.ravel()
        radii[lane] = share * np.sqrt(every @ every) + 1e-9
    return residuals, bounds, radii


@kernel
def _refine_all(
    design: ScaledFeatures,
    problems: Problems,
    fits: List,
    alphas: np.ndarray,
    which: np.ndarray,
    spheres: Spheres,
) -> np.ndarray:
    """Refine each fit in `which` on its shortlist. Returns whether each is now certified."""
    proven, task = np.empty(len(which), np.bool_), task_of(problems, which[0])
    places, longest = _places(spheres.picks.rows), 1e-6
    for norm in spheres.norms:
        longest = max(longest, norm)
    for slot, f in enumerate(which):
        follows = slot > 0 and task.subset == problems.subset_of[f]
        task = next_task(problems, f, task)
        if not follows:
            known = _shared_hessian(task, fits[f])
        watched = watch(spheres, slot * problems.classes, places[task.picks.rows], fits[f], longest)
        fit, proven[slot] = refine(design, task, fits[f], alphas[f], watched, known)
        fits[f] = fit
    return proven


@kernel
def _shared_hessian(task: Task, fit: FitState) -> hessian.Hessian:
    """That of the unpenalised columns in one fit, from which all fits on its subset set out."""
    residual = losses.residuals(task.loss, task.y, fit.eta)  # The fit's own is centred.
    known = hessian.empty(task, losses.curvature(task.loss, task.y, residual))
    own = working_set.unpenalised(task, len(fit.eta), known).columns
    return hessian.extend(known, own, task) if own.free else known
