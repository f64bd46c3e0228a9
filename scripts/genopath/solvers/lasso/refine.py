"""Take one fit from a screen's shortlist to the exact optimum among the groups on it."""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import copy, dot
from genopath.solvers.lasso import working_set
from genopath.solvers.lasso.columns import Task
from genopath.solvers.lasso.features import ScaledFeatures
from genopath.solvers.lasso.gradients import upper_bounds
from genopath.solvers.lasso.hessian import Hessian
from genopath.solvers.lasso.screen import Spheres
from genopath.solvers.lasso.working_set import WorkingSet

# A block counts as selected if its gradient is within this share of the bound. Gradients are
# unique at the optimum even where coefficients are not, so tied features are all selected,
# whichever of them the solver met first.
TIE = 1e-6
MOST_ENTERING = 768  # Many that enter together leave again, and each has cost a row of the Hessian.
ROUGH, CLOSE = 0.1, 0.01  # tolerances while many blocks are entering, and while a few are


class FitState(NamedTuple):
    """The optimum at `alpha` among the blocks that were tried."""

    alpha: float
    blocks: np.ndarray  # the selected ones
    beta: np.ndarray
    eta: np.ndarray
    residual: np.ndarray
    violation: float


class Watchlist(NamedTuple):
    """One fit's shortlisted blocks. Those in the working set have infinite headroom."""

    blocks: np.ndarray
    norms: np.ndarray
    initial: np.ndarray  # headroom at the sphere's centre
    headroom: np.ndarray  # at the last look
    seen: np.ndarray  # how far the residual had travelled by then
    centre: np.ndarray
    radius: float
    longest: float  # the largest norm of any block, listed or not


@kernel
def watch(
    spheres: Spheres, lane: int, places: np.ndarray, fit: FitState, longest: float
) -> Watchlist:
    """The shortlists of a fit's lanes, from `lane` on. `places` are its rows in the screen."""
    (_, centres, shortlist, norms_of), classes = spheres, len(fit.eta)
    size = shortlist.sizes[lane : lane + classes].sum()
    blocks, norms, initial = np.empty(size, np.int64), np.empty(size), np.empty(size)
    centre, radius, first = np.empty_like(fit.eta), np.inf, 0
    for k in range(classes):
        count, unit = shortlist.sizes[lane + k], 1 / centres.factors[lane + k]
        margin = centres.margins[lane + k]
        groups, rooms = shortlist.groups[lane + k, :count], shortlist.headroom[lane + k]
        for slot, group in enumerate(groups):
            place = np.uint64(first + slot)
            blocks[place], norms[place] = group * classes + k, norms_of[np.uint64(group)]
            initial[place] = (rooms[slot] - margin) * unit
        for block in fit.blocks:
            slot = np.searchsorted(groups, block // classes)
            if slot < count and blocks[first + slot] == block:
                initial[first + slot] = np.inf
        for i, place in enumerate(places):
            centre[k, i] = centres.values[lane + k, np.uint64(place)] * unit
        if count < len(norms_of):
            radius = min(radius, (shortlist.radius[lane + k] - margin) * unit)
        first += count
    headroom, seen = initial.copy(), np.zeros(size)
    return Watchlist(blocks, norms, initial, headroom, seen, centre, radius, longest)


@kernel
def refine(
    design: ScaledFeatures,
    task: Task,
    fit: FitState,
    alpha: float,
    watched: Watchlist,
    known: Hessian,
) -> tuple:
    """The improved fit, and whether the watchlist's sphere proves it optimal for all features.

    `known` is for `working_set.unpenalised`.
    """
    classes, eta, residual = len(fit.eta), fit.eta.copy(), fit.residual
    model, pressure = working_set.unpenalised(task, classes, known), np.empty(0)
    # Unrelated columns are nearly orthogonal to a move, so few lose more than this share of it.
    likely = min(1.0, 2.5 / np.sqrt(len(task.y)))
    travelled, started, proven = _distance(residual, watched.centre, 1.0), False, False
    violation = fit.violation if fit.alpha == alpha else np.inf
    while True:
        moved = _headroom_used(residual, watched, len(task.y) * alpha * (1 - TIE))
        violated = violation == np.inf or _recheck(
            design, task, alpha, residual, watched, moved, travelled, likely
        )
        if not violated and violation <= working_set.TOLERANCE:
            if moved >= watched.radius:
                break
            proven = not _recheck(design, task, alpha, residual, watched, moved, travelled, 1.0)
            if proven:
                break
        entering = _most_violating(watched, max(8, len(model.blocks), len(fit.blocks)), len(task.y))
        if len(entering) or not started:
            blocks = entering if started else np.concatenate((fit.blocks, entering))
            size = len(model.beta)
            model = working_set.extend(model, design, task, blocks, classes)
            if not started:
                copy(fit.beta, model.beta[size:])
        # While the working set still grows fast, a rough answer is enough to show what it lacks.
        tolerance = (
            ROUGH if len(entering) >= 6 else CLOSE if len(entering) else working_set.TOLERANCE
        )
        previous, started = residual, True
        model, residual, pressure, violation = working_set.solve(model, task, alpha, eta, tolerance)
        travelled += _distance(residual, previous, 1.0)
        if not violation <= tolerance:
            raise ArithmeticError("a fit did not converge on its working set")
    if started:
        blocks, beta = _selected(model, pressure)
        fit = FitState(alpha, blocks, beta, eta, residual, violation)
    return fit, proven


@inner_kernel
def _headroom_used(residual: np.ndarray, watched: Watchlist, bound: float) -> float:
    """The most headroom that any block can have lost between the centre and `residual`.

    Much of a fit's move only shortens its residual, which raises no gradient. With the residual
    at a distance d from c × centre, a block of headroom h is still zero if
    d < ch + (1 − c) × bound/norm. This is the h that makes the two equal.
    """
    centre = watched.centre
    along, square = 0.0, 1e-300
    for k in range(len(centre)):
        along, square = along + dot(residual[k], centre[k]), square + dot(centre[k], centre[k])
    c = min(max(along / square, 0.5), 1.0)
    shortened = (_distance(residual, centre, c) - (1 - c) * bound / watched.longest) / c
    return min(shortened, _distance(residual, centre, 1.0))


@inner_kernel
def _distance(left: np.ndarray, right: np.ndarray, factor: float) -> float:
    """The largest distance between a row of `left` and that of `factor` × `right`."""
    largest = 0.0
    for k in range(len(left)):
        total = 0.0
        for i in range(left.shape[1]):
            total += (left[k, i] - factor * right[k, i]) ** 2
        largest = max(largest, total)
    return np.sqrt(largest)


@kernel
def _recheck(
    design: ScaledFeatures,
    task: Task,
    alpha: float,
    residual: np.ndarray,
    watched: Watchlist,
    moved: float,
    travelled: float,
    share: float,
) -> bool:
    """Measure anew the headroom of blocks that `share` of the residual's moves could use up.

    True if one has none left.
    """
    blocks, norms, initial, headroom, seen = watched[:5]
    due, count = np.empty(len(blocks) + 1, np.int64), 0
    for slot in range(len(blocks)):
        due[count] = slot
        near = headroom[slot] <= share * (travelled - seen[slot])
        count += near & (initial[slot] <= share * moved)
    gradients = upper_bounds(design, task.picks.rows, residual, blocks[due[:count]])
    bound, violated = len(task.y) * alpha * (1 - TIE), False
    for turn, slot in enumerate(due[:count]):
        headroom[slot], seen[slot] = (bound - gradients[turn]) / norms[slot], travelled
        violated |= gradients[turn] >= bound
    return violated


@kernel
def _most_violating(watched: Watchlist, least: int, samples: int) -> np.ndarray:
    """Take off the watchlist about `least` of the blocks that have no headroom; of many, more."""
    blocks, headroom = watched.blocks, watched.headroom
    violating, count = np.empty(len(blocks) + 1, np.float32), 0
    for value in headroom:
        violating[count] = value
        count += value <= 0
    limit = min(max(least, min(count // 6, samples // 4)), MOST_ENTERING)
    cut = np.partition(violating[:count], limit)[limit] if count > limit else np.float32(0)
    taken, count = np.empty(count, np.int64), 0
    for slot in range(len(blocks)):
        if headroom[slot] <= 0 and np.float32(headroom[slot]) <= cut:
            taken[count], headroom[slot] = blocks[slot], np.inf
            count += 1
    return taken[:count].copy()


@kernel
def _selected(model: WorkingSet, pressure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    blocks, beta = np.empty_like(model.blocks), np.empty_like(model.beta)
    count = size = 0
    for b, block in enumerate(model.blocks):
        if pressure[b] >= 1 - TIE:
            blocks[count] = block
            count += 1
            for a in range(model.starts[b], model.starts[b + 1]):
                beta[size] = model.beta[a]
                size += 1
    return blocks[:count].copy(), beta[:size].copy()
