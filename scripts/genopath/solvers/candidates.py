"""Turn approximate gradients into a safe shortlist of groups for each fit.

A group g of features is zero at the optimum if ‖X_gᵀr‖/√|g| < bound, with r the residual there.
When r moves by d, the left side moves by at most d × norm_g, where norm_g is the root mean square
of the lengths of the group's columns. So (bound − ‖X_gᵀr‖/√|g|)/norm_g, the group's *headroom*,
is how far r can move before the group could enter the model. A shortlist holds every group whose
headroom at a centre is within a radius: while r stays in that sphere, all others are zero.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lanes import LANES, at_least, load, magnitude, store, to_float, trailing_zeros


class ScreenColumns(NamedTuple):
    """What a screen knows of its columns, which are the groups' members laid end to end.

    With p a column's product with a lane's residual, its gradient is at most
    (|p| + rounding) × scale, where `scale` includes 1/√|g|.
    """

    rounding: np.ndarray
    scale: np.ndarray
    starts: np.ndarray  # each group's first column
    norms: np.ndarray  # norm_g


class Shortlist(NamedTuple):
    """Per lane, in the units of that lane's scaled residual. LANES lanes make a deck."""

    bound: np.ndarray
    radius: np.ndarray
    sizes: np.ndarray
    groups: np.ndarray
    headroom: np.ndarray
    squares: np.ndarray  # the running ‖X_gᵀr‖²/|g| of a group that spans two calls

    @classmethod
    def empty(cls, bounds: np.ndarray, radii: np.ndarray, capacity: int) -> "Shortlist":
        """Lanes that fill up the last deck list nothing."""
        lanes = -(-len(bounds) // LANES) * LANES
        bound, radius, squares = np.zeros((3, lanes), np.float32)
        bound[len(bounds) :] = np.inf
        # A margin for the rounding in the single-precision sums of `collect`.
        bound[: len(bounds)], radius[: len(bounds)] = bounds * (1 - 1e-4), radii
        groups, headroom = (np.empty((lanes, capacity), kind) for kind in (np.int32, np.float32))
        return cls(bound, radius, np.zeros(lanes, np.int64), groups, headroom, squares)


@kernel
def collect(
    products: np.ndarray, first: int, columns: ScreenColumns, shortlist: Shortlist, deck: int
) -> None:
    """List the groups that end among the columns from `first` on, given a deck's products."""
    rounding, scale, starts, norms = columns
    if len(norms) == len(scale):
        _list(products, rounding[first:], scale[first:], first, norms[first:], shortlist, deck)
        return
    squares, zero = load(shortlist.squares, deck), load(shortlist.squares, deck) * 0
    gradients, ended = np.empty((len(products), LANES), np.float32), 0
    group = int(np.searchsorted(starts, first, side="right")) - 1
    for offset in range(len(products)):
        column = np.uint64(first + offset)
        gradient = (to_float(magnitude(load(products, offset))) + rounding[column]) * scale[column]
        squares = squares + gradient * gradient
        if first + offset + 1 == starts[np.uint64(group + ended + 1)]:
            store(gradients, ended, squares)
            squares, ended = zero, ended + 1
    store(shortlist.squares, deck, squares)
    exact, unit = np.zeros(ended, np.float32), np.ones(ended, np.float32)
    _list(np.sqrt(gradients[:ended]), exact, unit, group, norms[group:], shortlist, deck)


@kernel
def _list(
    products: np.ndarray,
    rounding: np.ndarray,
    scale: np.ndarray,
    first: int,
    norms: np.ndarray,
    shortlist: Shortlist,
    deck: int,
) -> None:
    """For groups of one column each, from the group `first` on.

    Neither loop branches on a product, which no processor could predict.
    """
    bounds, radii, sizes, groups, headroom, _ = shortlist
    bound, radius = load(bounds, deck), load(radii, deck)
    found, hits = np.uint64(0), np.empty((len(products) + 1, 2), np.uint32)
    for g in range(len(products)):
        reach = to_float(magnitude(load(products, g))) * scale[g] + rounding[g] * scale[g]
        lanes = at_least(reach + radius * norms[g], bound)
        hits[found, 0], hits[found, 1] = lanes, g
        found += np.uint64(lanes != 0)

    hit = np.uint64(0)
    while hit < found:
        lanes, row = np.int64(hits[hit, 0]), hits[hit, 1]
        place = np.uint64(trailing_zeros(lanes))
        lane = np.uint64(deck * LANES) + place
        slot = np.uint64(sizes[lane])
        gradient = (abs(np.float32(products[row, place])) + rounding[row]) * scale[row]
        groups[lane, slot], headroom[lane, slot] = (
            first + row,
            (bounds[lane] - gradient) / norms[row],
        )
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
