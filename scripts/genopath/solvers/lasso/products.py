"""Exact products of a matrix of unsigned bytes with many vectors of signed bytes, called digits.

The vectors are laid out in *decks* of LANES, so that one instruction serves many of them. A vector
that needs more precision than one digit has is the weighted sum of several vectors of digits.
"""

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lasso.arrays import aligned_bytes, round_up
from genopath.solvers.lasso.instructions import LANES, ROWS, STRETCH, VNNI, multiply_rows

TILE = 2048  # samples that are multiplied at once: their sums fit 32 bits, and their bytes a cache


@kernel
def take_digits(remainders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Round each row to digits times a unit, and leave the rounding error in `remainders`.

    Returns the decks, and the units as decks by LANES.
    """
    count, samples = remainders.shape
    digits = np.zeros((round_up(count, LANES), round_up(samples, STRETCH)), np.int8)
    units = np.zeros(len(digits), np.float32)
    for lane in range(count):
        units[lane] = _smallest_unit(remainders[lane])
        unit = np.float64(units[lane])
        inverse = 1 / unit
        for i in range(samples):
            digit = np.rint(remainders[lane, i] * inverse)
            digits[lane, i] = np.int32(digit)
            remainders[lane, i] -= digit * unit
    return to_decks(digits), units.reshape(-1, LANES)


@kernel
def _smallest_unit(vector: np.ndarray) -> float:
    """The unit at which digits are as large as `multiply_rows` allows.

    Without VNNI, 16 products share a 16-bit sum. So their positive digits, and their negative
    ones, may add up to 128, of which 8 are left for rounding.
    """
    largest = 1e-20
    if VNNI:
        for value in vector:
            largest = max(largest, abs(value))
        return largest / 127
    for start in range(0, len(vector), STRETCH):
        for side in (0, 2):
            total = magnitudes = 0.0
            for first in range(start + side, start + STRETCH, 4):
                for i in range(first, min(first + 2, len(vector))):
                    total += vector[i]
                    magnitudes += abs(vector[i])
            largest = max(largest, (magnitudes + abs(total)) / 2)
    return largest / 120


@kernel
def to_decks(digits: np.ndarray) -> np.ndarray:
    """Rows of digits, a multiple of LANES of them, as decks by groups of four samples by LANES."""
    quads = digits.view(np.int32)
    decks = aligned_bytes(digits.size).view(np.int32).reshape(-1, quads.shape[1], LANES)
    for deck in range(len(decks)):
        for lane in range(LANES):
            for quad in range(quads.shape[1]):
                decks[deck, quad, lane] = quads[np.uint64(deck * LANES + lane), quad]
    return decks


@kernel
def multiply(codes: np.ndarray, rows: int, deck: np.ndarray, totals: np.ndarray) -> None:
    """Set `totals`, which is int32, to the first `rows` of `codes` times at most a TILE of a deck.

    `codes` and `totals` must have spare rows, up to a multiple of ROWS.
    """
    for row in range(0, rows, ROWS):
        multiply_rows(codes, row, deck, 4 * len(deck) // STRETCH, totals)


@kernel
def add_cross_products(codes: np.ndarray, size: int, known: int, out: np.ndarray) -> None:
    """Add `codes[a]` · (`codes[b]` − 128) to `out[a, b]`, for b ≥ `known` and a ≤ b < `size`.

    Some entries below the diagonal change too. `codes` has at most a TILE of samples, a multiple of
    STRETCH, and spare rows up to a multiple of ROWS.
    """
    totals = np.empty((len(codes), LANES), np.int32)
    digits = np.zeros((LANES, codes.shape[1]), np.int8)
    for first in range(known, size, LANES):
        count = min(LANES, size - first)
        for weight in range(1, 2 if VNNI else 17, 15):  # one digit, or two in base 16
            for lane in range(count):
                for i in range(codes.shape[1]):
                    value = np.int16(codes[np.uint64(first + lane), i] - 128)
                    high = 0 if VNNI else np.int16(value + 8) >> 4
                    digits[lane, i] = value - 16 * high if weight == 1 else high
            multiply(codes, first + count, to_decks(digits)[0], totals)
            for a in range(first + count):
                for lane in range(count):
                    out[a, np.uint64(first + lane)] += weight * np.float64(totals[a, lane])
