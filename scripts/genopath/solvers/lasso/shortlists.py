"""Turn approximate gradients into a safe shortlist of groups for each fit.

A group g of features is zero at the optimum if ‖X_gᵀr‖/√|g| < bound, with r the residual there.
When r moves by d, the left side moves by at most d × norm_g, where norm_g is the root mean square
of the lengths of the group's columns. So (bound − ‖X_gᵀr‖/√|g|)/norm_g, the group's *headroom*,
is how far r can move before the group could enter the model. A shortlist holds every group whose
headroom at a centre is within a radius: while r stays in that sphere, all others are zero.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import round_up
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.lanes import at_least, load, trailing_zeros


class Shortlist(NamedTuple):
    """Per lane, in the units of that lane's scaled residual. LANES lanes make a deck."""

    bound: np.ndarray
    radius: np.ndarray
    sizes: np.ndarray
    groups: np.ndarray
    headroom: np.ndarray

    @classmethod
    def empty(cls, bounds: np.ndarray, radii: np.ndarray, capacity: int) -> "Shortlist":
        """Lanes that fill up the last deck list nothing."""
        lanes = round_up(len(bounds), LANES)
        bound, radius = np.zeros((2, lanes), np.float32)
        bound[len(bounds) :] = np.inf
        # A margin for the rounding in the single-precision sums over a group.
        bound[: len(bounds)], radius[: len(bounds)] = bounds * (1 - 1e-4), radii
        return cls(bound, radius, np.zeros(lanes, np.int64), *_room(lanes, capacity))


@kernel
def _room(lanes: int, capacity: int) -> tuple[np.ndarray, np.ndarray]:
    """Most of it stays unused. NumPy would ask for huge pages, and so have it all cleared."""
    return np.empty((lanes, capacity), np.int32), np.empty((lanes, capacity), np.float32)


@inner_kernel
def collect(
    gradients: np.ndarray,
    first: int,
    norms: np.ndarray,
    shortlist: Shortlist,
    deck: int,
    hits: np.ndarray,
) -> None:
    """List those of the groups from `first` on that are within a radius, for one deck.

    `gradients` bounds ‖X_gᵀr‖/√|g| from above, as groups by LANES, and `norms` has each group's.
    `hits` is room for two uint32 a group, and two more.
    Neither loop branches on a gradient, which no processor could predict.
    """
    bounds, radii, sizes, groups, headroom = shortlist
    bound, radius = load(bounds, deck), load(radii, deck)
    found = np.uint64(0)
    for g in range(len(norms)):
        lanes = at_least(load(gradients, g) + radius * norms[g], bound)
        hits[found, 0], hits[found, 1] = lanes, g
        found += np.uint64(lanes != 0)

    hit = np.uint64(0)
    while hit < found:
        lanes, row = np.int64(hits[hit, 0]), hits[hit, 1]
        place = np.uint64(trailing_zeros(lanes))
        lane = np.uint64(deck * LANES) + place
        slot = np.uint64(sizes[lane])
        groups[lane, slot] = first + row
        headroom[lane, slot] = (bounds[lane] - gradients[row, place]) / norms[row]
        sizes[lane] += 1
        if sizes[lane] == groups.shape[1]:
            sizes[lane], radii[lane] = _halve(groups[lane], headroom[lane], radii[lane])
        hits[hit, 0] = left = lanes & (lanes - 1)
        hit += np.uint64(left == 0)


@kernel
def _halve(groups: np.ndarray, headroom: np.ndarray, radius: float) -> tuple[int, float]:
    """Keep about the half of a full list with the least headroom. Returns its size and radius."""
    sample = headroom[:: len(headroom) // 256 + 1]
    radius, kept = min(radius, np.partition(sample, len(sample) // 2)[len(sample) // 2]), 0
    for slot in range(len(groups)):
        groups[kept], headroom[kept] = groups[slot], headroom[slot]
        kept += (headroom[slot] < radius) | (headroom[slot] == radius) & (4 * kept < len(groups))
    return kept, radius
