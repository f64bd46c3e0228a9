"""Exact products of a matrix of unsigned bytes with many vectors of signed bytes, called digits.

The vectors are laid out in *decks* of LANES, so that one instruction serves many of them.
"""

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import aligned_bytes, round_up
from genopath.solvers.lasso.instructions import (
    LANES,
    REGISTER,
    ROWS,
    STRETCH,
    VNNI,
    multiply_one_register,
    multiply_two_registers,
    prefetch,
)
from genopath.solvers.lasso.lanes import load, store, to_float

TILE = 2048  # samples that are multiplied at once: their sums fit 32 bits, and their digits a cache


@kernel
def take_digits(remainders: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Round each row to digits times a unit, and leave the rounding error in `remainders`.

    Sample i is rounded down after adding `offsets[i]`, which is in [0, 1).
    Returns the decks, and the units as decks by LANES.
    """
    count, samples = remainders.shape
    digits = np.zeros((round_up(count, LANES), round_up(samples, STRETCH)), np.int8)
    units, slack = np.zeros(len(digits), np.float32), np.maximum(offsets, 1 - offsets).max()
    for lane in range(count):
        units[lane] = _smallest_unit(remainders[lane], slack)
        unit = np.float64(units[lane])
        inverse = 1 / unit
        for i in range(samples):
            digit = np.floor(remainders[lane, i] * inverse + offsets[i])
            digits[lane, i] = np.int32(digit)
            remainders[lane, i] -= digit * unit
    return to_decks(digits), units.reshape(-1, LANES)


@inner_kernel
def _smallest_unit(vector: np.ndarray, slack: float) -> float:
    """The unit at which digits are as large as they may be, if rounding adds `slack` to each.

    Without VNNI, 16 products share a 16-bit sum. So their positive digits, and their negative
    ones, may add up to 128. In `lookup`, the magnitudes of any two digits, and of eight
    neighbours, may add up to 127.
    """
    largest = 1e-20
    for value in vector:
        largest = max(largest, abs(value))
    if VNNI:
        return largest / (127 - slack)
    unit = largest / (63 - slack)
    for start in range(0, len(vector), STRETCH):
        for side in (0, 2):
            total = magnitudes = 0.0
            for first in range(start + side, start + STRETCH, 4):
                for value in vector[first : first + 2]:
                    total, magnitudes = total + value, magnitudes + abs(value)
            unit = max(unit, (magnitudes + abs(total)) / 2 / (128 - 16 * slack))
    for start in range(0, len(vector), 8):
        magnitudes = 0.0
        for value in vector[start : start + 8]:
            magnitudes += abs(value)
        unit = max(unit, magnitudes / (127 - 8 * slack))
    return unit


@kernel
def to_decks(digits: np.ndarray) -> np.ndarray:
    """Rows of digits, a multiple of LANES of them, as decks by groups of four samples by LANES."""
    quads = digits.view(np.int32)
    decks = aligned_bytes(digits.size).view(np.int32).reshape(-1, quads.shape[1], LANES)
    for deck in range(len(decks)):
        for quad in range(quads.shape[1]):
            for lane in range(LANES):
                decks[deck, quad, lane] = quads[np.uint64(deck * LANES + lane), quad]
    return decks


@inner_kernel
def multiply(
    codes: np.ndarray,
    digits: np.ndarray,
    units: np.ndarray,
    lanes: int,
    totals: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set `out` to the first rows of a `gather.buffer` times the sum of `digits` times `units`.

    Those have a deck and LANES units for each digit, of which the first `lanes` count. `out` is
    float32, rows by LANES, and `totals` is room for ROWS rows of int32.
    """
    for digit in range(len(digits)):
        unit = load(units, digit)
        for start in range(0, 4 * digits.shape[1], TILE):
            tile = digits[digit][start // 4 : (start + TILE) // 4]
            for row in range(0, len(out), ROWS):
                _multiply_tile(codes, row * codes.shape[1] + start, tile, lanes, totals)
                for a in range(row, min(row + ROWS, len(out))):
                    product = to_float(load(totals, a - row)) * unit
                    store(out, a, product + load(out, a) if digit + start else product)


@kernel
def add_cross_products(codes: np.ndarray, samples: int, known: int, out: np.ndarray) -> None:
    """Add `codes[a]` · (`codes[b]` − 128) to `out[a, b]`, for b ≥ `known` and a ≤ b.

    `codes` is a `gather.buffer`, and `out` has a row for each of its rows that count. Some entries
    with a > b change too.
    """
    totals = np.empty((ROWS, LANES), np.int32)
    for start in range(0, samples, TILE):
        digits = np.zeros((LANES, round_up(min(samples - start, TILE), STRETCH)), np.int8)
        for first in range(known, len(out), LANES):
            count = min(LANES, len(out) - first)
            for weight in range(1, 2 if VNNI else 17, 15):  # one digit, or two in base 16
                for lane in range(count):
                    for i in range(digits.shape[1]):
                        value = np.int16(codes[np.uint64(first + lane), np.uint64(start + i)] - 128)
                        high = 0 if VNNI else np.int16(value + 8) >> 4
                        digits[lane, i] = value - 16 * high if weight == 1 else high
                deck = to_decks(digits)[0]
                for row in range(0, first + count, ROWS):
                    for a in range(row, row + ROWS):
                        for lane in range(0, LANES, 8):
                            prefetch(out, a * out.shape[1] + first + lane)
                    _multiply_tile(codes, row * codes.shape[1] + start, deck, count, totals)
                    for a in range(min(ROWS, first + count - row)):
                        for lane in range(count):
                            product = weight * np.float64(totals[a, lane])
                            out[np.uint64(row + a), np.uint64(first + lane)] += product


@inner_kernel
def _multiply_tile(
    codes: np.ndarray, at: int, tile: np.ndarray, lanes: int, totals: np.ndarray
) -> None:
    """Set `totals` to ROWS rows from `codes.flat[at]` on, times the first `lanes` of a tile."""
    for lane in range(0, lanes, 2 * REGISTER):
        if lanes - lane > REGISTER:
            multiply_two_registers(codes, at, tile, lane, totals)
        else:
            multiply_one_register(codes, at, tile, lane, totals)
