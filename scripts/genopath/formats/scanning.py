"""Compiled loops that split regular rows into cells and parse plain decimals.

pyarrow does all other splitting and parsing. These stay because they are faster, in CPU time per
cell of a 2 MB block with 1% missing values (pyarrow 27, one core of an AMD EPYC):

    table                      these    split_pattern and cast    pyarrow.csv
    expression, 540 columns    19 ns    55 ns                     56 ns
    calls, 540 columns         17 ns    30 ns                     25 ns
    calls, 50,000 columns      10 ns    29 ns                     369 ns
"""

import numpy as np
import pyarrow as pa

from genopath.jit import exact_kernel

_POWERS_OF_TEN = np.array([float(10**i) for i in range(23)])  # All that a double holds exactly.
_ZERO, _NINE, _POINT, _MINUS, _PLUS, _E, _NEWLINE, _SPACE = b"09.-+e\n "
_LOWER_CASE = 0x20


def plain_numbers(cells: pa.Array, items: np.ndarray, exact: bool) -> np.ndarray:
    """Parse the cells at `items` that are plain decimals, and give NaN for all others.

    Up to 15 digits, times or over an exact power of ten, round correctly (Clinger 1990). Longer
    numbers can be off in the last bit, and are left alone if the result must be `exact`.
    """
    return _parse(*_buffers(cells), items, 15 if exact else 19)


def split_regular(text: str, separator: str, width: int) -> pa.Array | None:
    """The cells of `text` and the gaps between them in turn, which spares copying either.

    None unless every line has `width` cells and starts with something other than a comment.
    """
    if '"' in text:
        return None
    data = np.frombuffer((text if text.endswith("\n") else text + "\n").encode(), np.uint8)
    newlines = np.flatnonzero(data == _NEWLINE)
    if width * len(newlines) > len(data):
        return None
    if separator == " ":
        offsets = np.flatnonzero(np.diff(data <= _SPACE, prepend=True)).astype(np.int32)
    else:
        offsets = _delimit(data, ord(separator), width * len(newlines))
    if len(offsets) != 2 * width * len(newlines):
        return None
    starts, stops = offsets[:: 2 * width], offsets[2 * width - 1 :: 2 * width]
    if (stops > newlines).any() or (starts[1:] <= newlines[:-1]).any():
        return None
    # A row that starts blank may be blank throughout.
    first = data[starts]
    if ((first <= _SPACE) | (first == ord(separator)) | (first == ord("#"))).any():
        return None
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def _buffers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The cells' bytes, and where each cell starts and the last ends."""
    cells = cells.cast(pa.string())
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    views = np.frombuffer(data or b"", np.uint8), starts
    for view in views:
        view.flags.writeable = False  # Numba would otherwise compile each loop for both kinds.
    return views


@exact_kernel
def _parse(data: np.ndarray, offsets: np.ndarray, items: np.ndarray, most: int) -> np.ndarray:
    # Indices are unsigned, so that Numba need not test each for counting from the end.
    values = np.full(len(items), np.nan)
    for i in range(len(items)):
        at, stop = np.uint64(offsets[items[i]]), np.uint64(offsets[items[i] + 1])
        if at == stop:
            continue
        negative = data[at] == _MINUS
        first = at = at + np.uint64(negative)
        digits, point = np.uint64(0), stop
        while at < stop:
            digit = np.uint8(data[at] - _ZERO)
            if digit < 10:
                digits = digits * np.uint64(10) + digit
            elif data[at] == _POINT and point == stop:
                point = at
            else:
                break
            at += np.uint64(1)
        count = np.int64(at - first) - (point < stop)
        power = int(np.int64(point) + 1 - np.int64(at)) if point < stop else 0
        if stop - at == 4 and data[at] | _LOWER_CASE == _E:
            power += _exponent(data[stop - 3], data[stop - 2], data[stop - 1])
        elif at < stop:
            continue
        if 0 < count <= most and abs(power) < len(_POWERS_OF_TEN):
            scale = _POWERS_OF_TEN[abs(power)]
            values[i] = (1 - 2 * negative) * (digits / scale if power < 0 else digits * scale)
    return values


@exact_kernel
def _exponent(sign: int, tens: int, units: int) -> int:
    """An exponent as printf writes it, such as -05, or else one that is out of range."""
    if sign in (_MINUS, _PLUS) and _ZERO <= tens <= _NINE and _ZERO <= units <= _NINE:
        return (1 - 2 * (sign == _MINUS)) * (10 * (tens - _ZERO) + units - _ZERO)
    return 1000


@exact_kernel
def _delimit(data: np.ndarray, separator: int, n_cells: int) -> np.ndarray:
    """Where each cell starts and stops, or nothing if there are not `n_cells` of them."""
    offsets = np.zeros(2 * n_cells + 3, np.int32)
    cell, most = np.uint64(0), np.uint64(n_cells)
    for at in range(len(data)):
        # Without a branch: the byte that ends a cell is the last to be written to its slot.
        offsets[np.uint64(2) * cell + np.uint64(1)] = at
        cell += np.uint64((data[at] == separator) | (data[at] == _NEWLINE))
        if cell > most:
            break
    for i in range(1, n_cells):
        offsets[2 * i] = offsets[2 * i - 1] + 1
    return offsets[: 2 * n_cells if cell == most else 0]
