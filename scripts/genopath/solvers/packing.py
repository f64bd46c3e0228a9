"""Lay out a byte matrix for `lookup`: index it once, then pack any subset of its samples fast."""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lanes import LANES, at_least, load, prefetch, store, trailing_zeros

DIGITS = 5  # samples per base-3 byte, which is called a run
UNROLL = 4  # runs that are looked up in one turn of a loop
TILE = 44  # the most runs that are summed in 16 bits; a tile's samples are numbered in a byte
BLOCK = 256  # columns that are packed side by side, and numbered in a byte
QUARTER = BLOCK // 4


class Index(NamedTuple):
    """Each entry as its nearest of 0, 1 or 2 steps, and apart the entries that are not exact."""

    step: int
    rounded: np.ndarray  # blocks by samples by QUARTER: two bits each for four columns a byte
    offsets: np.ndarray  # where each block's each sample starts in `inexact`
    inexact: np.ndarray  # column << 8 | value


class Packed(NamedTuple):
    digits: np.ndarray  # blocks by tiles by runs by BLOCK
    offsets: np.ndarray  # where each block's each tile starts in `remainders`
    remainders: np.ndarray  # sample << 24 | column << 16 | signed 2⁻¹⁶ths of a step
    squares: np.ndarray  # each column's centred sum of squares, in steps
    inexact: np.ndarray  # how many remainders each column has


@kernel
def build_index(values: np.ndarray, members: np.ndarray, step: int) -> Index:
    """Index the rows `members` of `values`, which become the columns."""
    samples, blocks = values.shape[1], -(-len(members) // BLOCK)
    low, high = np.uint8(step - step // 2), np.uint8(2 * step - step // 2)
    rounded = np.empty((blocks, samples, QUARTER), np.uint8)
    offsets = np.zeros(blocks * samples + 1, np.int64)
    inexact, kept = np.empty(_count_inexact(values, members, step) + 1, np.uint16), np.uint64(0)
    entries, flags = np.empty((samples, BLOCK), np.uint8), np.empty(BLOCK, np.uint8)
    for block in range(blocks):
        entries[:] = 0
        for column, member in enumerate(members[block * BLOCK : (block + 1) * BLOCK]):
            for i in range(samples):
                entries[i, np.uint64(column)] = values[np.uint64(member), i]
        for i in range(samples):
            for place in range(QUARTER):
                byte = 0
                for part in range(4):
                    value = entries[i, part * QUARTER + place]
                    byte |= ((value >= low) + (value >= high)) << 2 * part
                rounded[block, i, place] = byte
            for column in range(BLOCK):
                flags[column] = _is_inexact(entries[i, column], step)
            for vector in range(BLOCK // LANES):
                marked = at_least(load(flags, vector), 1)
                while marked:
                    column = vector * LANES + trailing_zeros(marked)
                    inexact[kept] = column << 8 | entries[i, np.uint64(column)]
                    marked &= marked - 1
                    kept += np.uint64(1)
            offsets[block * samples + i + 1] = kept
    return Index(step, rounded, offsets, inexact)


@kernel
def _is_inexact(value: np.uint8, step: int) -> np.bool_:
    return (value != 0) & (value != np.uint8(step)) & (value != np.uint8(2 * step))


@kernel
def _count_inexact(values: np.ndarray, members: np.ndarray, step: int) -> int:
    total = 0
    for member in members:
        count = np.int32(0)
        for i in range(values.shape[1]):
            count = np.int32(count + _is_inexact(values[np.uint64(member), i], step))
        total += int(count)
    return total


def pack(index: Index, rows: np.ndarray) -> Packed:
    """Pack the samples `rows`."""
    blocks, tiles = len(index.rounded), -(-len(rows) // (DIGITS * TILE))
    runs = -(-len(rows) // (DIGITS * UNROLL * tiles)) * UNROLL
    # NumPy asks for huge pages, which spares the faults that Numba's own arrays would cost.
    packed = Packed(
        np.empty((blocks, tiles, runs, BLOCK), np.uint8),
        np.zeros(blocks * tiles + 1, np.int64),
        np.empty(len(index.inexact), np.uint32),  # Unused pages cost nothing.
        np.empty(blocks * BLOCK),
        np.empty(blocks * BLOCK, np.float32),
    )
    _fill(index, rows, packed)
    return packed


@kernel
def _fill(index: Index, rows: np.ndarray, packed: Packed) -> None:
    digits, offsets, remainders, squares, inexact = packed
    blocks, tiles, runs, _ = digits.shape
    tables = _remainder_tables(index.step)
    kept, samples = 0, index.rounded.shape[1]
    for block in range(blocks):
        moments = np.zeros((BLOCK, 3))  # each column's sum, sum of squares, and remainders
        for row in rows if block + 1 < blocks else rows[:0]:
            prefetch(index.rounded, ((block + 1) * samples + row) * QUARTER)
            prefetch(index.inexact, index.offsets[(block + 1) * samples + row])
        for tile in range(tiles):
            some = rows[tile * runs * DIGITS : (tile + 1) * runs * DIGITS]
            _pack_digits(index.rounded[block], some, digits[block, tile], moments)
            kept += _pack_remainders(index, block, some, tables, remainders[kept:], moments)
            offsets[block * tiles + tile + 1] = kept
        for column in range(BLOCK):
            centred = moments[column, 1] - moments[column, 0] ** 2 / len(rows)
            squares[block * BLOCK + column] = max(centred, 0.0)
            inexact[block * BLOCK + column] = moments[column, 2]


@kernel
def _pack_digits(
    rounded: np.ndarray, rows: np.ndarray, digits: np.ndarray, moments: np.ndarray
) -> None:
    counts = np.empty((2, LANES), np.uint8)
    zero = load(rounded, 0) * 0
    for part in range(4):
        for half in range(QUARTER // LANES):
            vector = part * QUARTER // LANES + half
            ones = twos = zero
            for run in range(len(digits)):
                byte = zero
                for i in range(min((run + 1) * DIGITS, len(rows)) - 1, run * DIGITS - 1, -1):
                    bits = load(rounded, rows[np.uint64(i)] * (QUARTER // LANES) + half)
                    bits = bits >> 2 * part
                    byte = byte + byte + byte + (bits & 3)
                    ones = ones + (bits & 1)
                    twos = twos + (bits >> 1 & 1)
                store(digits, run * (BLOCK // LANES) + vector, byte)
            store(counts, 0, ones)
            store(counts, 1, twos)
            for lane in range(LANES):
                moments[vector * LANES + lane, 0] += counts[0, lane] + 2 * counts[1, lane]
                moments[vector * LANES + lane, 1] += counts[0, lane] + 4 * counts[1, lane]


@kernel
def _remainder_tables(step: int) -> tuple[np.ndarray, np.ndarray]:
    """For each value, what rounding takes from it: in 2⁻¹⁶ths of a step, and from its moments.

    The moments share an integer, so that one addition serves all three. From its lowest bits up:
    a count of 1 in 8 bits, the excess plus 128 in 16, and the square's excess.
    """
    fraction, excess = np.empty(256, np.uint16), np.empty(256, np.int64)
    for value in range(256):
        nearest = (value + step // 2) // step * step
        fraction[value] = round((value - nearest) / step * 2**16) & 0xFFFF
        excess[value] = 1 + ((value - nearest + 128) << 8) + ((value**2 - nearest**2) << 24)
    return fraction, excess


@kernel
def _pack_remainders(
    index: Index, block: int, rows: np.ndarray, tables: tuple, out: np.ndarray, moments: np.ndarray
) -> int:
    """Write one tile's remainders to `out`, and return how many there are."""
    inexact, starts = index.inexact, index.offsets[block * index.rounded.shape[1] :]
    (fraction, excess), sums, kept = tables, np.zeros(BLOCK, np.int64), 0
    for i, row in enumerate(rows):
        for slot in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, value = np.uint8(inexact[slot] >> 8), np.uint8(inexact[slot])
            out[np.uint64(kept)] = i << 24 | column << 16 | fraction[value]
            sums[column] += excess[value]
            kept += 1
    unit = 1 / index.step
    for c in range(BLOCK):
        count = sums[c] & 0xFF
        moments[c, 0] += ((sums[c] >> 8 & 0xFFFF) - 128 * count) * unit
        moments[c, 1] += (sums[c] >> 24) * unit**2
        moments[c, 2] += count
    return kept
