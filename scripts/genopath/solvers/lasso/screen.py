"""One pass over all features for many residuals at once, which gives each residual a shortlist.

The pass reads the features where they are stored, a block at a time, and keeps nothing of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.typed import List

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import aligned_bytes
from genopath.solvers.lasso import gather, lookup, products
from genopath.solvers.lasso.centres import Centres, as_digits, as_floats
from genopath.solvers.lasso.features import BLOCK, ScaledFeatures
from genopath.solvers.lasso.gather import Picks
from genopath.solvers.lasso.instructions import LANES, ROWS, VNNI
from genopath.solvers.lasso.lanes import load, magnitude, square_root, store
from genopath.solvers.lasso.lookup import Patterns
from genopath.solvers.lasso.shortlists import Shortlist, collect

LOOKUP_BLOCK = 1024  # features that share the cost of making a table


class Spheres(NamedTuple):
    """Some residuals on the samples of `picks`, and what a pass found around their centres."""

    picks: Picks
    centres: Centres
    shortlist: Shortlist
    norms: np.ndarray  # of each group


class Screen:
    """The features among the ascending samples `rows`, for fits on those or on fewer."""

    def __init__(self, design: ScaledFeatures, rows: np.ndarray) -> None:
        self.rows, self._design = np.array(rows, np.int64), design
        self._picks = gather.picks_of(self.rows, design.codes.shape[1])

    def spheres(
        self, residuals: np.ndarray, bounds: np.ndarray, radii: np.ndarray, capacity: int
    ) -> Spheres:
        """For `scan` to fill. Each residual is over `rows`, and sums to zero.

        A list that would reach `capacity` gets a smaller radius.
        """
        design = self._design
        centres = as_digits(residuals, bounds) if len(design.codes) else as_floats(residuals)
        radii = np.hypot(radii * centres.factors, centres.shifts) + centres.margins
        shortlist = Shortlist.empty(
            bounds * centres.factors, radii, min(capacity, len(design.starts))
        )
        return Spheres(
            self._picks, centres, shortlist, np.empty(len(design.starts) - 1, np.float32)
        )


def scan(design: ScaledFeatures, spheres: Sequence[Spheres]) -> None:
    """Fill in the shortlists and norms of `spheres`, reading the features once for them all."""
    listed = _empty_list(spheres[0])
    for some in spheres:
        _append(listed, some)
    _scan(design, listed)


@kernel
def _empty_list(example: Spheres) -> List:
    """Making a typed list from Python would compile on every run."""
    listed = List([example])
    listed.pop()
    return listed


@kernel
def _append(listed: List, spheres: Spheres) -> None:
    listed.append(spheres)


class _Block(NamedTuple):
    """The columns of some groups, which are their members end to end."""

    first: int  # group
    means: np.ndarray  # what is yet to be subtracted from each column
    scales: np.ndarray  # including 1/√|g|
    ends: np.ndarray  # of each group
    errors: np.ndarray  # a bound on the error that single precision leaves in each gradient


class _Room(NamedTuple):
    """To work in, for one block at a time."""

    gathered: np.ndarray
    totals: np.ndarray
    sums: np.ndarray  # a deck's products with the block, and then its gradients
    hits: np.ndarray


@kernel
def _scan(design: ScaledFeatures, spheres: List) -> None:
    starts, groups, largest, samples = design.starts, len(design.starts) - 1, 1, 0
    for group in range(groups):
        largest = max(largest, starts[group + 1] - starts[group])
    for some in spheres:
        samples = max(samples, len(some.picks.rows))
    tabled = (
        not VNNI and samples <= lookup.MOST_SAMPLES and groups >= LOOKUP_BLOCK and design.step < 128
    )
    size = LOOKUP_BLOCK if tabled else BLOCK
    rows = size + largest - 1
    totals = aligned_bytes(4 * ROWS * LANES).view(np.int32).reshape(ROWS, LANES)
    sums = aligned_bytes(4 * rows * LANES).view(np.float32).reshape(rows, LANES)
    totals[:] = 0
    room = _Room(gather.buffer(rows, samples), totals, sums, np.empty((rows + 1, 2), np.uint32))
    patterns = [lookup.empty(rows * tabled, len(some.picks.rows) * tabled) for some in spheres]
    first = 0
    while first < groups:
        last = first + 1
        while last < groups and starts[last] - starts[first] < size:
            last += 1
        for s, some in enumerate(spheres):
            if len(design.codes):
                _scan_codes(design, first, last, some, patterns[s], room)
            else:
                _scan_floats(design, first, last, some, room)
        first = last


@kernel
def _scan_codes(
    design: ScaledFeatures, first: int, last: int, spheres: Spheres, patterns: Patterns, room: _Room
) -> None:
    """Scan the groups `first:last`."""
    picks, centres = spheres.picks, spheres.centres
    features, samples = design.members[design.starts[first] : design.starts[last]], len(picks.rows)
    gather.gather_codes(design.codes, design.pages, features, picks, room.gathered)
    means, squares = gather.moments(room.gathered[: len(features)], samples)
    # Each tile's product is exact. It is scaled and summed in single precision.
    digits = centres.digits.shape[1]
    error = (digits * (samples // products.TILE + 1) + 4) * 2.0**-21
    block = _describe(design, first, last, means, squares, samples, error, spheres.norms)
    tabled = len(patterns.entries) > 0 and digits == 1 and len(centres.factors) > LANES // 2
    tabled = tabled and lookup.find_patterns(room.gathered, len(features), design.step, patterns)
    _scan_decks(block, spheres, patterns, design.step * tabled, room)


@inner_kernel
def _scan_decks(
    block: _Block, spheres: Spheres, patterns: Patterns, step: int, room: _Room
) -> None:
    """For a block of bytes. `step` is zero unless `patterns` describes it."""
    centres, sums = spheres.centres, room.sums[: len(block.means)]
    for deck in range(len(centres.sums)):
        lanes = min(len(centres.factors) - deck * LANES, LANES)
        digits, units = centres.digits[deck], centres.units[deck]
        if step and lanes > LANES // 4:
            lookup.multiply(patterns, step, digits[0], units, sums)
        else:
            products.multiply(room.gathered, digits, units, lanes, room.totals, sums)
        _shortlist(block, spheres, deck, room)


@kernel
def _scan_floats(
    design: ScaledFeatures, first: int, last: int, spheres: Spheres, room: _Room
) -> None:
    picks, centres, _, norms = spheres
    features, samples = design.members[design.starts[first] : design.starts[last]], len(picks.rows)
    values = np.empty((len(features), samples), np.float32)
    means, squares = gather.gather_floats(design.floats, design.pages, features, picks.rows, values)
    for a in range(len(features)):
        for i in range(samples):
            values[a, i] -= means[a]
    error = (samples + 4) * 2.0**-23  # the worst case of a single-precision dot product
    block = _describe(design, first, last, np.zeros(len(features)), squares, samples, error, norms)
    for deck in range(len(centres.sums)):
        np.dot(values, centres.floats[deck], room.sums[: len(features)])
        _shortlist(block, spheres, deck, room)


@kernel
def _describe(
    design: ScaledFeatures,
    first: int,
    last: int,
    means: np.ndarray,
    squares: np.ndarray,
    samples: int,
    error: float,
    norms: np.ndarray,
) -> _Block:
    """The block of the groups `first:last`. Also sets their `norms`.

    A column's product is off by at most `error` times its length before centring.
    """
    origin, size = design.starts[first], len(means)
    centres, scales = np.empty(size, np.float32), np.empty(size, np.float32)
    ends, errors = np.empty(last - first, np.int64), np.empty(last - first, np.float32)
    members, own, a = design.members[origin:], norms[first:last], np.uint64(0)
    for g, end in enumerate(design.starts[first + 1 : last + 1]):
        ends[g], square, uncentred = end - origin, 1e-12, 0.0
        weight = 1.0 if size == len(ends) else 1 / np.sqrt(ends[g] - np.int64(a))
        while a < np.uint64(ends[g]):
            scale = design.scale[np.uint64(members[a])] * weight
            centres[a], scales[a] = means[a], scale
            square += squares[a] * scale**2
            uncentred += (squares[a] + samples * means[a] ** 2) * scale**2
            a += np.uint64(1)
        own[g], errors[g] = square, uncentred * error**2
    for g in range(len(ends)):
        own[g], errors[g] = np.sqrt(own[g]) * np.float32(1 + 1e-5), np.sqrt(errors[g])
    return _Block(first, centres, scales, ends, errors)


@inner_kernel
def _shortlist(block: _Block, spheres: Spheres, deck: int, room: _Room) -> None:
    """Turn a deck's products into bounds on ‖X_gᵀr‖/√|g|, and list the groups that are near."""
    first, means, scales, ends, errors = block
    sums, total = room.sums, load(spheres.centres.sums, deck)
    if len(ends) == len(means):
        for a in range(len(ends)):
            gradient = magnitude(load(sums, a) - total * means[a]) * scales[a]
            store(sums, a, gradient + errors[a])
    else:
        for g in range(len(ends)):
            square = total * 0
            for a in range(np.uint64(ends[g - 1] if g else 0), np.uint64(ends[g])):
                gradient = (load(sums, a) - total * means[a]) * scales[a]
                square = square + gradient * gradient
            store(sums, g, square_root(square) + errors[g])
    collect(
        sums, first, spheres.norms[first : first + len(ends)], spheres.shortlist, deck, room.hits
    )
