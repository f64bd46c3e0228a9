"""Products of hard calls with a deck of digits, by table look-up.

Without VNNI, this is faster than multiplying. A hard call is 0, 1 or 2 steps, so four neighbours
have one of 81 patterns, and a table holds each pattern's product with the digits (the "method of
four Russians"). A row's missing calls share one imputed value, and their digits are summed apart.
"""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import aligned_bytes, round_up
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.lanes import load, nonzero, store, to_float, trailing_zeros
from genopath.solvers.lasso.lookup_instructions import UNROLL, count_bits, split, sum_of_entries

PATTERNS = 81
BIAS = 64  # in every entry, so that the sum of two is an unsigned byte
MOST_SAMPLES = 1024  # so that the table fits a cache
MOST_MISSING = 512  # in a row, so that their sum fits 16 bits
SPARSE = 4  # Look-ups pay if at most one call in so many is missing.


class Patterns(NamedTuple):
    """Rows of hard calls. An entry of a table is given by four times its row."""

    entries: np.ndarray  # rows by groups of four samples, each of which has its own table
    starts: np.ndarray  # Row a lacks the samples `missing[starts[a]:starts[a + 1]]`.
    missing: np.ndarray  # entries of `digits`
    excess: np.ndarray  # of each row's imputed value over whole steps
    table: np.ndarray  # room for the tables
    digits: np.ndarray  # room for each sample's digits, and then zeros


@kernel
def empty(rows: int, samples: int) -> Patterns:
    padded = round_up(samples, LANES)
    entries, starts = np.empty((rows, padded // 4), np.uint16), np.zeros(rows + 1, np.int64)
    missing = np.empty((rows + 64) * (padded + UNROLL), np.uint16)
    table = aligned_bytes(padded // 4 * PATTERNS * LANES).view(np.int8).reshape(-1, LANES)
    digits = aligned_bytes((padded + 1) * LANES).view(np.int8).reshape(-1, LANES)
    return Patterns(entries, starts, missing, np.empty(rows, np.float32), table, digits)


@kernel
def find_patterns(codes: np.ndarray, rows: int, step: int, patterns: Patterns) -> bool:
    """Describe the first `rows` of a `gather.buffer`. False unless they are hard calls."""
    entries, starts, missing, excess = patterns[:4]
    padded, count = 4 * entries.shape[1], 0
    left = np.zeros(round_up(padded, 2 * LANES), np.uint8)  # what each byte has beyond whole steps
    for a in range(rows):
        for part in range(padded // LANES):
            calls = load(codes, a * (codes.shape[1] // LANES) + part)
            store(left, part, split(calls, step, entries, (a * padded + part * LANES) // 4))
        for part in range(0, padded // LANES, 2):
            bits = nonzero(load(left, part)) | nonzero(load(left, part + 1)) << LANES
            end = count + count_bits(bits)
            while True:  # Writing a few too many saves branches that cannot be predicted.
                for slot in range(4):
                    missing[np.uint64(count + slot)] = 4 * (part * LANES + trailing_zeros(bits))
                    bits &= bits - 1
                count += 4
                if not bits:
                    break
            count = end
        for slot in range(UNROLL):
            missing[np.uint64(count + slot)] = 4 * padded
        excess[a] = value = left[min(missing[np.uint64(starts[a])] // 4, padded - 1)]
        starts[a + 1] = count = count + UNROLL - 1 & -UNROLL
        others = 0
        for part in range(padded // LANES):
            others |= nonzero(load(left, part)) & nonzero(load(left, part) - value)
        if others or count - starts[a] > MOST_MISSING or count * SPARSE > (a + 64) * padded:
            return False
    return True


@inner_kernel
def multiply(
    patterns: Patterns, step: int, deck: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    """As `products.multiply` with one digit, for the rows that `patterns` describes."""
    entries, starts, missing, excess, table, digits = patterns
    quads, unit = len(deck), load(units, 0)
    offset = unit * 0 - BIAS * quads
    for quad in range(quads):
        for place in range(4):
            for lane in range(LANES):
                digits[4 * quad + place, lane] = deck[quad, lane] >> 8 * place
            offset = offset + to_float(load(digits, 4 * quad + place))
    digits[-1] = 0
    _tabulate(digits, table)
    for i in range(len(digits)):
        store(digits, i, load(digits, i) + BIAS)
    for a in range(len(out)):  # Sums of whole numbers, and so exact.
        product = (sum_of_entries(table, PATTERNS, entries, a * quads, quads) + offset) * step
        count = starts[a + 1] - starts[a]
        if count:
            lacking = sum_of_entries(digits, 0, missing, starts[a], count) - BIAS * count
            product = product + lacking * excess[a]
        store(out, a, product * unit)


@inner_kernel
def _tabulate(digits: np.ndarray, table: np.ndarray) -> None:
    """Each pattern's product with its four samples' digits. Steps count as −1, 0 and 1."""
    for quad in range(len(digits) // 4):
        one, two = load(digits, 4 * quad), load(digits, 4 * quad + 1)
        three, four = load(digits, 4 * quad + 2), load(digits, 4 * quad + 3)
        for high in range(9):
            upper = four * (high // 3 - 1) + three * (high % 3 - 1) + BIAS
            for middle in range(3):
                entry, value = quad * PATTERNS + 9 * high + 3 * middle, upper + two * (middle - 1)
                store(table, entry, value - one)
                store(table, entry + 1, value)
                store(table, entry + 2, value + one)
