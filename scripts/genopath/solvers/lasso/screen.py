"""One pass over all features for many residuals at once, which gives each residual a shortlist.

The pass reads the features where they are stored, a block at a time, and keeps nothing of them. For
bytes it rounds the residuals to digits, and the rounded residual is the centre of the shortlist.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lasso import gather
from genopath.solvers.lasso.arrays import aligned_bytes, round_up
from genopath.solvers.lasso.features import BLOCK, ScaledFeatures
from genopath.solvers.lasso.gather import Picks
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.lanes import load, magnitude, square_root, store, to_float
from genopath.solvers.lasso.products import TILE, multiply, take_digits
from genopath.solvers.lasso.shortlists import Shortlist, collect

# Each further digit costs as much as the first, and coarser rounding lengthens the shortlists. So
# digits are added until rounding can move a gradient by no more than this share of its bound.
COARSE = 0.3
FINEST = 1e-5  # a rounding error that is small enough for any bound, as a share of the residual


class Spheres(NamedTuple):
    """What a pass found. Lane l's residual, times `factors[l]`, was rounded to `centres[l]`."""

    shortlist: Shortlist
    centres: np.ndarray
    factors: np.ndarray
    norms: np.ndarray  # of each group
    longest: float  # of the norms


class _Decks(NamedTuple):
    """The centres, as `digits` times `units` for bytes, and as `floats` for floats."""

    digits: np.ndarray  # digits by decks, each as `products.to_decks` lays it out
    units: np.ndarray  # digits by decks by LANES
    floats: np.ndarray  # decks by samples by LANES
    sums: np.ndarray  # of each centre, as decks by LANES


class Screen:
    """The features among the ascending samples `rows`, for fits on those or on fewer."""

    def __init__(self, design: ScaledFeatures, rows: np.ndarray) -> None:
        self.rows, self._design = np.array(rows, np.int64), design
        self._picks = gather.picks_of(self.rows, design.codes.shape[1])

    def scan(
        self, residuals: np.ndarray, bounds: np.ndarray, radii: np.ndarray, capacity: int
    ) -> Spheres:
        """Shortlist the groups for each residual, which is over `rows` and sums to zero.

        A list that would reach `capacity` gets a smaller radius.
        """
        factors = 1 / np.maximum(_lengths(residuals), 1e-12)
        centres, bounds = residuals * factors[:, None], bounds * factors
        if len(self._design.codes):
            allowed = np.maximum(COARSE * bounds / np.sqrt(len(self.rows)), FINEST)
            decks, shifts = _round(centres, allowed)
        else:
            decks, shifts = _as_floats(centres), np.zeros(len(centres))
        capacity = min(capacity, len(self._design.starts))
        shortlist = Shortlist.empty(bounds, np.hypot(radii * factors, shifts), capacity)
        norms = _scan(self._design, self._picks, decks, shortlist)
        return Spheres(shortlist, centres, factors, norms, float(norms.max(initial=1e-6)))


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _round(centres: np.ndarray, allowed: np.ndarray) -> tuple[_Decks, np.ndarray]:
    """Round `centres` in place, and return how far each moved.

    A tenth may move further than `allowed`. Their fits get more digits in a later pass.
    """
    errors = centres.copy()
    taken = [take_digits(errors)]
    while np.mean((shifts := _lengths(errors)) > allowed) > 0.1:
        taken.append(take_digits(errors))
    centres -= errors
    digits, units = map(np.array, zip(*taken, strict=True))
    sums = np.zeros(units.shape[1:], np.float32)
    sums.flat[: len(centres)] = centres.sum(axis=1)
    aligned = aligned_bytes(digits.nbytes).view(np.int32).reshape(digits.shape)
    aligned[:] = digits
    return _Decks(aligned, units, np.empty((0, 0, 0), np.float32), sums), shifts


def _as_floats(centres: np.ndarray) -> _Decks:
    padded = np.zeros((round_up(len(centres), LANES), centres.shape[1]), np.float32)
    padded[: len(centres)] = centres
    floats = padded.reshape(-1, LANES, centres.shape[1]).transpose(0, 2, 1).copy()
    digits, units = np.empty((0, 0, 0, 0), np.int32), np.empty((0, 0, 0), np.float32)
    return _Decks(digits, units, floats, np.zeros((len(floats), LANES), np.float32))


@kernel
def _scan(design: ScaledFeatures, picks: Picks, decks: _Decks, shortlist: Shortlist) -> np.ndarray:
    """Fill `shortlist`, and return each group's norm. A block holds whole groups."""
    starts, norms = design.starts, np.empty(len(design.starts) - 1, np.float32)
    largest = 1
    for group in range(len(norms)):
        largest = max(largest, starts[group + 1] - starts[group])
    tile_bytes = gather.tile_buffer(BLOCK + largest - 1, len(picks.rows))
    rows, count = len(tile_bytes), len(decks.sums)
    products = aligned_bytes(4 * count * rows * LANES).view(np.float32).reshape(count, rows, LANES)
    first = 0
    while first < len(norms):
        last = first + 1
        while last < len(norms) and starts[last] - starts[first] < BLOCK:
            last += 1
        features = design.members[starts[first] : starts[last]]
        if len(design.codes):
            moments = _multiply_codes(design, features, picks, decks, tile_bytes, products)
        else:
            moments = _multiply_floats(design, features, picks.rows, decks, products)
        block = _describe(design, first, last, moments, norms)
        for deck in range(count):
            _to_gradients(products[deck], decks.sums[deck], block)
            collect(products[deck], first, norms[first:last], shortlist, deck)
        first = last
    return norms


class _Moments(NamedTuple):
    """Of each column of a block, among the screen's samples."""

    means: np.ndarray  # what is yet to be subtracted from it
    squares: np.ndarray  # its centred sum of squares
    errors: np.ndarray  # the square of a bound on the rounding error of its products


class _Block(NamedTuple):
    """A block's columns, which are its groups' members end to end."""

    means: np.ndarray
    scales: np.ndarray  # including 1/√|g|
    ends: np.ndarray  # of each group
    errors: np.ndarray  # a bound on the rounding error of each group's gradient


@kernel
def _multiply_codes(
    design: ScaledFeatures,
    features: np.ndarray,
    picks: Picks,
    decks: _Decks,
    tile_bytes: np.ndarray,
    products: np.ndarray,
) -> _Moments:
    size, samples, tiles = len(features), len(picks.rows), len(picks.tiles) - 1
    sums, squares = np.zeros(size), np.zeros(size)
    totals = aligned_bytes(4 * len(tile_bytes) * LANES).view(np.int32).reshape(-1, LANES)
    for tile in range(tiles):
        gather.gather_tile(design.codes, design.pages, features, picks, tile, tile_bytes)
        gather.add_moments(tile_bytes, min(samples - tile * TILE, TILE), sums, squares)
        for digit in range(len(decks.digits)):
            for deck in range(len(products)):
                quads = decks.digits[digit, deck, tile * TILE // 4 : (tile + 1) * TILE // 4]
                multiply(tile_bytes, size, quads, totals)
                unit, out = load(decks.units[digit], deck), products[deck]
                for a in range(size):
                    product = to_float(load(totals, a)) * unit
                    store(out, a, product + load(out, a) if tile + digit else product)
    # Each tile's product is exact. It is scaled and summed in single precision.
    share, errors = (tiles * len(decks.digits) + 4) * 2.0**-21, np.empty(size)
    for a in range(size):
        errors[a] = share**2 * squares[a]
        squares[a] = max(squares[a] - sums[a] ** 2 / samples, 0.0)
        sums[a] /= samples
    return _Moments(sums, squares, errors)


@kernel
def _multiply_floats(
    design: ScaledFeatures,
    features: np.ndarray,
    rows: np.ndarray,
    decks: _Decks,
    products: np.ndarray,
) -> _Moments:
    values, errors = np.empty((len(features), len(rows)), np.float32), np.empty(len(features))
    means, squares = gather.gather_floats(design.floats, design.pages, features, rows, values)
    for a in range(len(features)):
        for i in range(len(rows)):
            values[a, i] -= means[a]
        # The worst case of a single-precision dot product with a unit vector.
        errors[a] = ((len(rows) + 4) * 2.0**-23) ** 2 * squares[a]
    for deck in range(len(products)):
        np.dot(values, decks.floats[deck], products[deck, : len(features)])
    return _Moments(np.zeros(len(features)), squares, errors)


@kernel
def _describe(
    design: ScaledFeatures, first: int, last: int, moments: _Moments, norms: np.ndarray
) -> _Block:
    """The block of the groups `first:last`. Also sets their `norms`."""
    origin, size = design.starts[first], len(moments.means)
    means, scales = np.empty(size, np.float32), np.empty(size, np.float32)
    ends, errors = np.empty(last - first, np.int64), np.empty(last - first, np.float32)
    members, own, a = design.members[origin:], norms[first:last], np.uint64(0)
    for g, end in enumerate(design.starts[first + 1 : last + 1]):
        ends[g], square, error = end - origin, 1e-12, 0.0
        weight = 1.0 if size == len(ends) else 1 / np.sqrt(ends[g] - np.int64(a))
        while a < np.uint64(ends[g]):
            scale = design.scale[np.uint64(members[a])] * weight
            means[a], scales[a] = moments.means[a], scale
            square += moments.squares[a] * scale**2
            error += moments.errors[a] * scale**2
            a += np.uint64(1)
        own[g], errors[g] = square, error
    for g in range(len(ends)):
        own[g], errors[g] = np.sqrt(own[g]) * np.float32(1 + 1e-5), np.sqrt(errors[g])
    return _Block(means, scales, ends, errors)


@kernel
def _to_gradients(products: np.ndarray, sums: np.ndarray, block: _Block) -> None:
    """Replace a deck's products, a row per column, by bounds on ‖X_gᵀr‖/√|g|, a row per group."""
    means, scales, ends, errors = block
    total = load(sums, 0)
    if len(ends) == len(means):
        for a in range(len(ends)):
            gradient = magnitude(load(products, a) - total * means[a]) * scales[a]
            store(products, a, gradient + errors[a])
        return
    for g in range(len(ends)):
        square = total * 0
        for a in range(np.uint64(ends[g - 1] if g else 0), np.uint64(ends[g])):
            gradient = (load(products, a) - total * means[a]) * scales[a]
            square = square + gradient * gradient
        store(products, g, square_root(square) + errors[g])
