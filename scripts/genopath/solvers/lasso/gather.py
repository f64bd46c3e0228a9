"""Copy some samples of some features out of the stored matrix."""

from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.lasso.arrays import CACHE_LINE, aligned_bytes, round_up
from genopath.solvers.lasso.instructions import ROWS, WINDOW, prefetch, shuffle
from genopath.solvers.lasso.pages import VISIT, Pages, visit
from genopath.solvers.lasso.products import TILE


class Picks(NamedTuple):
    """How to gather the samples `rows` from a row of bytes, a WINDOW of it at a time.

    Window w starts at sample `sources[w]`. Shuffled by `orders[w]`, it begins with the samples
    from position `targets[w]` of its tile on. Tile t has the windows `tiles[t]:tiles[t + 1]`.
    """

    rows: np.ndarray
    sources: np.ndarray
    orders: np.ndarray
    targets: np.ndarray
    tiles: np.ndarray


@kernel
def picks_of(rows: np.ndarray, samples: int) -> Picks:
    """For ascending `rows` out of `samples`."""
    tiles = np.zeros(-(-len(rows) // TILE) + 1, np.int64)
    most = samples // WINDOW + len(tiles)
    sources, targets = np.empty(most, np.int64), np.empty(most, np.int64)
    orders, w = np.zeros((most, WINDOW), np.uint8), -1
    for i, row in enumerate(rows):
        if i % TILE == 0 or row >= sources[w] + WINDOW:
            w += 1
            sources[w], targets[w] = min(row, samples - WINDOW), i % TILE
            tiles[i // TILE + 1] = w + 1
        orders[w, i % TILE - targets[w]] = row - sources[w]
    return Picks(rows, sources, orders, targets, tiles)


@kernel
def tile_buffer(features: int, samples: int) -> np.ndarray:
    """Room for a tile of `samples`, with the spare rows and bytes that vector instructions need."""
    rows, width = round_up(features, ROWS), round_up(min(samples, TILE), CACHE_LINE) + CACHE_LINE
    return aligned_bytes(rows * width).reshape(rows, width)


@kernel
def gather_tile(
    codes: np.ndarray, pages: Pages, features: np.ndarray, picks: Picks, tile: int, out: np.ndarray
) -> None:
    """Fill the rows of a `tile_buffer` with one tile of `features`, followed by zeros."""
    rows, sources, orders, targets, tiles = picks
    samples, width, size = codes.shape[1], out.shape[1], min(len(rows) - tile * TILE, TILE)
    lead = 2 + TILE // size  # rows that are on their way into the cache
    for first in range(0, len(features), VISIT):
        visit(pages, features[first : first + VISIT])
        for a in range(first, min(first + VISIT, len(features))):
            listed = min(a + lead, len(features) - 1)  # Past the list, the next rows are likely.
            start, ahead = features[a] * samples, (features[listed] + a + lead - listed) * samples
            if samples < WINDOW:
                for i in range(size):
                    out[a, i] = codes[features[a], rows[i]]
            else:
                for w in range(np.uint64(tiles[tile]), np.uint64(tiles[tile + 1])):
                    prefetch(codes, ahead + sources[w])
                    shuffle(codes, start + sources[w], orders, w, out, a * width + targets[w])
            for i in range(CACHE_LINE):
                out[np.uint64(a), np.uint64(size + i)] = 0


@kernel
def add_moments(tile: np.ndarray, size: int, sums: np.ndarray, squares: np.ndarray) -> None:
    """Add the sum, and the sum of squares, of each row of a gathered tile of `size` samples."""
    padded = round_up(size, CACHE_LINE)
    for a in range(len(sums)):
        total = square = np.int32(0)
        for i in range(padded):
            value = np.int32(tile[a, i])
            total, square = np.int32(total + value), np.int32(square + value * value)
        sums[a] += total
        squares[a] += square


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
