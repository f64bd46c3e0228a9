"""Many sparse regressions on the same features, fitted together.

A lone fit spends its time reading X. Here one approximate pass over X serves WIDTH fits, and gives
each a shortlist that is safe within a sphere around its residual. The fit is solved exactly on the
shortlist. If its residual stays in the sphere it is optimal; if not, it joins another pass.
"""

import numpy as np
from numba.typed import List

from genopath.jit import kernel
from genopath.solvers.features import ScaledFeatures
from genopath.solvers.problems import Problems, rows_of, start, task_of
from genopath.solvers.refine import refine, watch
from genopath.solvers.screens import WIDTH, Screen, Spheres
from genopath.solvers.solution import Solution, flatten, held_out_errors, predict

MAX_PASSES = 40
CAPACITY = 6160  # of a shortlist, doubled every third pass; a power of two would crowd the cache
# The radius asked of a pass, as a share of the residual's length: before a fit has been solved at
# its alpha, and after. Both only trade one more pass against a longer shortlist.
FIRST_RADIUS, LATER_RADIUS = 0.07, 0.04


class Batch:
    """Fits that start from the covariates alone. Each `solve` goes on from where they are."""

    def __init__(self, design: ScaledFeatures, screen: Screen, problems: Problems) -> None:
        self._design, self._screen, self._problems = design, screen, problems
        self._fits = start(problems)
        self._places = np.zeros(design.values.shape[1], np.int64)
        self._places[screen.rows] = np.arange(len(screen.rows))
        self._all = np.arange(len(problems.output_of))
        self._width = WIDTH // problems.classes

    def solve(self, alphas: np.ndarray, which: np.ndarray | None = None) -> None:
        """Bring each fit in `which`, or all, to its certified optimum at its one of `alphas`."""
        pending, passes = self._all if which is None else which, np.zeros_like(self._all)
        while len(pending):
            fits, pending = np.split(pending, [self._width])
            turn = passes[fits].max()
            if turn == MAX_PASSES:
                raise ArithmeticError("a fit reached no certified optimum")
            spheres = self._scan(fits, alphas, CAPACITY << turn // 3)
            proven = _refine_all(
                self._design, self._problems, self._fits, alphas, self._places, fits, spheres
            )
            passes[fits] += 1
            pending = np.concatenate([pending, fits[~proven]])

    def entry_alphas(self) -> np.ndarray:
        """Roughly the alpha at which each unsolved fit would select its first group."""
        tops, zeros = [], np.zeros(len(self._all))
        for first in range(0, len(self._all), self._width):
            spheres = self._scan(self._all[first : first + self._width], zeros, CAPACITY // 64)
            listed = spheres.shortlist
            for lane, factor in enumerate(spheres.factors):
                slots = slice(listed.sizes[lane])
                gradients = (
                    -listed.headroom[lane, slots] * spheres.norms[listed.groups[lane, slots]]
                )
                tops.append(gradients.max(initial=0) / factor)
        sizes = self._problems.subsets.sizes[self._problems.subset_of]
        return np.reshape(tops, (len(sizes), -1)).max(axis=1) / sizes

    def solution(self) -> Solution:
        return Solution(*flatten(self._design.starts, self._design.members, self._fits))

    def predictions(self) -> np.ndarray:
        """η as fits by classes by all samples."""
        return predict(self._design, self._problems, self._fits, self._all)

    def held_out_errors(self, which: np.ndarray) -> np.ndarray:
        """Each fit's squared residuals, summed over the screen's samples that it leaves out."""
        eta = predict(self._design, self._problems, self._fits, which)
        return held_out_errors(self._problems, which, eta, self._screen.rows)

    def _scan(self, fits: np.ndarray, alphas: np.ndarray, capacity: int) -> Spheres:
        samples = len(self._screen.rows)
        lanes = _lanes(self._problems, self._fits, fits, alphas, self._places, samples)
        return self._screen.scan(*lanes, capacity)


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
    proven = np.empty(len(which), np.bool_)
    for slot, f in enumerate(which):
        task = task_of(problems, f)
        watched = watch(spheres, slot * problems.classes, places[task.rows], fits[f])
        fit, proven[slot] = refine(design, task, fits[f], alphas[f], watched)
        fits[f] = fit
    return proven
