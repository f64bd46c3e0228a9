"""Copy some samples of some features out of the stored matrix."""

from typing import NamedTuple

import numpy as np

from genopath.jit import inner_kernel, kernel
from genopath.solvers.arrays import CACHE_LINE, aligned_bytes, round_up
from genopath.solvers.lasso.instructions import ROWS, WINDOW, prefetch, shuffle, sum_and_squares
from genopath.solvers.lasso.pages import VISIT, Pages, visit
from genopath.solvers.lasso.products import TILE

AHEAD = 4096  # bytes that are on their way into the cache


class Picks(NamedTuple):
    """How to gather the samples `rows` from a row of bytes, a WINDOW of it at a time.

    Window w starts at sample `sources[w]`. Shuffled by `orders[w]`, it begins with the samples
    from position `targets[w]` of `rows` on.
    """

    rows: np.ndarray
    sources: np.ndarray
    orders: np.ndarray
    targets: np.ndarray


@kernel
def picks_of(rows: np.ndarray, samples: int) -> Picks:
    """For ascending `rows` out of `samples`."""
    most = samples // WINDOW + 1
    sources, targets = np.empty(most, np.int64), np.empty(most, np.int64)
    orders, w = np.zeros((most, WINDOW), np.uint8), -1
    for i, row in enumerate(rows):
        if i == 0 or row >= sources[w] + WINDOW:
            w += 1
            sources[w], targets[w] = min(row, samples - WINDOW), i
        orders[w, i - targets[w]] = row - sources[w]
    return Picks(rows, sources[: w + 1], orders, targets)


@kernel
def buffer(features: int, samples: int) -> np.ndarray:
    """Room for gathered bytes, with the spare rows and columns that vector instructions need.

    A row is an odd number of cache lines, so that rows do not crowd the same part of the cache.
    """
    rows = round_up(features, ROWS) + ROWS
    width = (round_up(samples, CACHE_LINE) + CACHE_LINE) | CACHE_LINE
    return aligned_bytes(rows * width).reshape(rows, width)


@inner_kernel
def gather_codes(
    codes: np.ndarray, pages: Pages, features: np.ndarray, picks: Picks, out: np.ndarray
) -> None:
    """Fill the rows of a `buffer` with `features`, each followed by zeros."""
    rows, sources, orders, targets = picks
    samples, width = codes.shape[1], out.shape[1]
    lead = AHEAD // samples + 1
    for first in range(0, len(features), VISIT):
        visit(pages, features[first : first + VISIT])
        for a in range(first, min(first + VISIT, len(features))):
            listed = min(a + lead, len(features) - 1)  # Past the list, the next rows are likely.
            start, ahead = features[a] * samples, (features[listed] + a + lead - listed) * samples
            ahead = start + AHEAD if samples > AHEAD else ahead
            if samples < WINDOW:
                for i in range(len(rows)):
                    out[a, i] = codes[features[a], rows[i]]
            else:
                for w in range(len(sources)):
                    prefetch(codes, ahead + sources[w])
                    shuffle(codes, start + sources[w], orders, w, out, a * width + targets[w])
            for i in range(CACHE_LINE):
                out[np.uint64(a), np.uint64(len(rows) + i)] = 0


@kernel
def moments(gathered: np.ndarray, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and the centred sum of squares, of each row that `gather_codes` has filled."""
    means, squares = np.empty(len(gathered)), np.empty(len(gathered))
    padded = round_up(samples, CACHE_LINE)
    for a in range(len(gathered)):
        total = square = 0
        for start in range(0, padded, TILE):
            at, count = a * gathered.shape[1] + start, min(padded - start, TILE)
            part, part_square = sum_and_squares(gathered, at, count)
            total, square = total + part, square + part_square
        means[a], squares[a] = total / samples, (square * samples - total * total) / samples
    return means, squares


@kernel
def gather_floats(
    floats: np.ndarray, pages: Pages, features: np.ndarray, rows: np.ndarray, out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fill `out` with `features` at `rows`. Returns their means and centred sums of squares."""
    means, squares = np.empty(len(features)), np.empty(len(features))
    for first in range(0, len(features), VISIT):
        visit(pages, features[first : first + VISIT])
        for a in range(np.uint64(first), np.uint64(min(first + VISIT, len(features)))):
            feature, total, square = np.uint64(features[a]), 0.0, 0.0
            for i in range(len(rows)):
                out[a, i] = floats[feature, np.uint64(rows[i])]
            origin = np.float64(out[a, 0])  # so that a constant's variance is exactly zero
            for i in range(len(rows)):
                total += out[a, i] - origin
                square += (out[a, i] - origin) ** 2
            means[a] = origin + total / len(rows)
            squares[a] = max(square - total * total / len(rows), 0.0)
    return means, squares
