"""Products of a byte matrix with many residuals, by table look-up and without multiplying.

Nearly every entry of the matrix is 0, 1 or 2 steps. DIGITS such entries of a column make one
base-3 byte, and a table holds the sum of residuals that each byte stands for. So one vector
addition serves DIGITS samples and LANES fits (the "method of four Russians"). The few entries
that lie between steps are listed apart, as remainders, and multiplied.

Sums are 16-bit integers within a tile of samples, and floats across tiles. Residuals sum to zero,
so the digits may count as −1, 0 and 1, and no sum exceeds that of the residuals' magnitudes.

Residuals that are rounded *coarsely* keep the sum of two runs within 8 bits. Each lane then holds
two of them, as low + 256 × high, and the same look-ups serve twice the fits.
"""

import numpy as np

from genopath.jit import kernel
from genopath.solvers.candidates import ScreenColumns, Shortlist, collect
from genopath.solvers.lanes import LANES, load, prefetch, store, times_fraction, to_float
from genopath.solvers.packing import BLOCK, DIGITS, UNROLL, Packed

ENTRIES = 3**DIGITS
BIAS = 64  # in every entry, so that the low byte of two runs never borrows from the high one
GRAIN = 8  # coarse residuals are multiples of this, which keeps their remainders' products precise
SPAN = 8  # blocks that use a tile's tables before they leave the cache


@kernel
def quantise(residuals: np.ndarray, packed: Packed, coarse: bool) -> tuple[np.ndarray, np.ndarray]:
    """Residuals as integers that still sum to zero and overflow no sum; and each one's factor."""
    tiles, tile_size = packed.digits.shape[1], packed.digits.shape[2] * DIGITS
    stretch, limit, grain = (2 * DIGITS, 127, GRAIN) if coarse else (tile_size, 32_000, 1)
    rounded = np.zeros((len(residuals), tiles * tile_size), np.float32)
    factors, errors = np.empty(len(residuals)), np.empty(residuals.shape[1])
    for lane, residual in enumerate(residuals):
        largest, excess = 1e-9, 0.0
        for start in range(0, len(residual), stretch):
            total = 0.0
            for value in residual[start : start + stretch]:
                total += abs(value)
            largest = max(largest, total)
        factor = (limit - stretch) / largest
        for i, value in enumerate(residual):
            nearest = np.rint(value * factor)
            rounded[lane, i] = nearest * grain
            errors[i] = np.rint((nearest - value * factor) * 2**16)  # Ties stay ties on any node.
            excess += nearest
        # Those that were rounded furthest towards the excess go the other way. A zero never does.
        sign, count = np.sign(excess), int(abs(excess))
        for i in np.argpartition(-sign * errors, count)[:count]:
            rounded[lane, i] -= sign * grain
        factors[lane] = factor * grain
    return rounded, factors


@kernel
def scan(
    packed: Packed, residuals: np.ndarray, columns: ScreenColumns, shortlist: Shortlist, deck: int
) -> None:
    """Multiply every column with `residuals`, and fill `shortlist` from its deck `deck` on.

    `residuals` are 16-bit, as decks by samples by LANES: one deck, or two that are coarse.
    """
    digits, offsets, remainders = packed.digits, packed.offsets, packed.remainders
    blocks, tiles, runs, _ = digits.shape
    decks, span = len(residuals), 1 if tiles == 1 else SPAN
    sums = _tabulate(residuals)
    totals = _aligned(np.empty((decks * BLOCK + 1) * LANES, np.int16))
    products = _aligned(np.empty(((tiles > 1) * span * decks * BLOCK + 1) * LANES, np.float32))
    for first in range(0, blocks, span):
        for tile in range(tiles):
            for block in range(first, min(first + span, blocks)):
                place, size = block * tiles + tile, len(columns.scale) - block * BLOCK
                upcoming = digits[min(block + 1, blocks - 1), tile].ravel()
                _look_up(
                    digits[block, tile].ravel(), upcoming, sums[tile * runs * ENTRIES :], totals
                )
                inexact = remainders[offsets[place] : offsets[place + 1]]
                for d in range(decks):
                    own = totals[d * BLOCK : (d + 1) * BLOCK]
                    _multiply(inexact, residuals[d, tile * runs * DIGITS :], own)
                    if tiles == 1:
                        collect(own[:size], block * BLOCK, columns, shortlist, deck + d)
                        continue
                    so_far = products[((block - first) * decks + d) * BLOCK :][:BLOCK]
                    _add(own, so_far, tile > 0)
                    if tile == tiles - 1:
                        collect(so_far[:size], block * BLOCK, columns, shortlist, deck + d)


@kernel
def _aligned(items: np.ndarray) -> np.ndarray:
    """All but one row's worth of `items`, as rows that start on cache lines."""
    skip = (-np.int64(items.ctypes.data) % 64) // items.itemsize
    return items[skip : skip + len(items) - LANES].reshape(-1, LANES)


@kernel
def _tabulate(residuals: np.ndarray) -> np.ndarray:
    """A row of sums for each base-3 byte of each run of DIGITS samples."""
    decks, samples, _ = residuals.shape
    sums = _aligned(np.empty((samples // DIGITS * ENTRIES + 1) * LANES, np.int16))
    words = np.empty((DIGITS, LANES), np.int16)
    for run in range(samples // DIGITS):
        first, place = run * ENTRIES, 1
        lowest = load(words, 0) * 0 + BIAS
        for digit in range(DIGITS):
            word = load(residuals, run * DIGITS + digit)
            if decks == 2:
                high = load(residuals, samples + run * DIGITS + digit)
                word = times_fraction(word, 2**16 // GRAIN) + high * (256 // GRAIN)
            store(words, digit, word)
            lowest = lowest - word
        store(sums, first, lowest)
        for digit in range(DIGITS):
            for entry in range(first + place, first + 3 * place):
                store(sums, entry, load(sums, entry - place) + load(words, digit))
            place *= 3
    return sums


@kernel
def _multiply(remainders: np.ndarray, residuals: np.ndarray, totals: np.ndarray) -> None:
    for remainder in remainders:
        column, residual = remainder >> 16 & 0xFF, load(residuals, remainder >> 24)
        store(totals, column, load(totals, column) + times_fraction(residual, remainder))


@kernel
def _look_up(
    digits: np.ndarray, upcoming: np.ndarray, sums: np.ndarray, totals: np.ndarray
) -> None:
    """Set `totals`, which has BLOCK rows for each deck, to the products of a tile's digits."""
    runs, zero = len(digits) // BLOCK, load(totals, 0) * 0
    for column in range(BLOCK):
        prefetch(upcoming, min(64 * column, len(upcoming) - 1))
        total, high = zero - BIAS * runs, zero
        for first in range(0, runs, UNROLL):
            for offset in range(0, UNROLL, 2):
                run = first + offset
                one = load(sums, run * ENTRIES + digits[np.uint64(run * BLOCK + column)])
                run += 1
                two = one + load(sums, run * ENTRIES + digits[np.uint64(run * BLOCK + column)])
                total, high = total + two, high + (two >> 8)
        if len(totals) > BLOCK:
            total = (total - high * 256) * GRAIN
            store(totals, BLOCK + column, high * GRAIN)
        store(totals, column, total)


@kernel
def _add(totals: np.ndarray, products: np.ndarray, onto: bool) -> None:
    for column in range(BLOCK):
        product = to_float(load(totals, column))
        store(products, column, product + load(products, column) if onto else product)
