"""One approximate pass over all features, for many residuals at once."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers import lookup
from genopath.solvers.candidates import ScreenColumns, Shortlist, collect
from genopath.solvers.features import Features, ScaledFeatures
from genopath.solvers.lanes import LANES
from genopath.solvers.packing import pack

WIDTH = 2 * LANES  # the most residuals in a pass
# Coarse rounding halves the look-ups and lengthens the shortlists. It pays while it can move a
# gradient by no more than this share of its bound.
COARSE = 0.3


class Spheres(NamedTuple):
    """What a pass found. Lane l's residual, times `factors[l]`, was rounded to `centres[l]`."""

    shortlist: Shortlist
    centres: np.ndarray
    factors: np.ndarray
    norms: np.ndarray
    longest: float  # of the norms


class _Rounded(NamedTuple):
    centres: np.ndarray
    factors: np.ndarray
    shifts: np.ndarray  # how far rounding moved each residual
    together: int  # how many decks `_multiply` can take at once

    @classmethod
    def of(
        cls, residuals: np.ndarray, centres: np.ndarray, factors: np.ndarray, together: int = 1
    ) -> "_Rounded":
        moves = centres[:, : residuals.shape[1]] / factors[:, None] - residuals
        return cls(centres, factors, np.linalg.norm(moves, axis=1), together)


class Screen(ABC):
    """The features among the samples `rows`, laid out for fits on those or on fewer."""

    def __init__(self, rows: np.ndarray, columns: ScreenColumns) -> None:
        self.rows, self._columns = rows, columns
        self._longest = float(columns.norms.max(initial=1e-6))

    def scan(
        self, residuals: np.ndarray, bounds: np.ndarray, radii: np.ndarray, capacity: int
    ) -> Spheres:
        """Shortlist the groups for up to WIDTH residuals, each over `rows` and summing to zero.

        A list that would reach `capacity` gets a smaller radius.
        """
        centres, factors, shifts, together = self._round(residuals, bounds)
        radii = np.hypot(radii, shifts)
        norms = self._columns.norms
        shortlist = Shortlist.empty(
            bounds * factors, radii * factors, min(capacity, len(norms) + 1)
        )
        padded = np.zeros((len(shortlist.sizes), centres.shape[1]), np.float32)
        padded[: len(centres)] = centres
        decks = padded.reshape(-1, LANES, centres.shape[1]).transpose(0, 2, 1)
        for deck in range(0, len(decks), together):
            self._multiply(decks[deck : deck + together], shortlist, deck)
        return Spheres(shortlist, centres, factors, norms, self._longest)

    @abstractmethod
    def _round(self, residuals: np.ndarray, bounds: np.ndarray) -> _Rounded: ...

    @abstractmethod
    def _multiply(self, decks: np.ndarray, shortlist: Shortlist, deck: int) -> None: ...


def make_screen(features: Features, design: ScaledFeatures, rows: np.ndarray) -> Screen:
    if features.values.dtype == np.uint8:
        return _ByteScreen(features, design, rows)
    return _FloatScreen(design, rows)


class _ByteScreen(Screen):
    def __init__(self, features: Features, design: ScaledFeatures, rows: np.ndarray) -> None:
        self._packed = pack(features.index, rows)
        # Each remainder's product is floored (under 1) and its fraction rounded (under 1/4).
        rounding = 1.25 * self._packed.inexact
        super().__init__(rows, _describe(design, features.step, rounding, self._packed.squares))

    def _round(self, residuals: np.ndarray, bounds: np.ndarray) -> _Rounded:
        if len(residuals) > LANES:
            coarse = _Rounded.of(residuals, *lookup.quantise(residuals, self._packed, True), 2)
            if np.all(coarse.shifts * np.sqrt(len(self.rows)) <= COARSE * bounds):
                return coarse
        return _Rounded.of(residuals, *lookup.quantise(residuals, self._packed, False))

    def _multiply(self, decks: np.ndarray, shortlist: Shortlist, deck: int) -> None:
        rounded = decks.astype(np.int16, order="C")
        lookup.scan(self._packed, rounded, self._columns, shortlist, deck)


class _FloatScreen(Screen):
    def __init__(self, design: ScaledFeatures, rows: np.ndarray) -> None:
        self._values, squares = _gather_floats(design, rows)
        # The worst case of a single-precision dot product with a unit vector.
        rounding = ((len(rows) + 4) * 2.0**-23 * np.sqrt(squares)).astype(np.float32)
        super().__init__(rows, _describe(design, 1, rounding, squares))

    def _round(self, residuals: np.ndarray, bounds: np.ndarray) -> _Rounded:
        factors = 1 / np.maximum(np.linalg.norm(residuals, axis=1), 1e-12)
        return _Rounded.of(residuals, (residuals * factors[:, None]).astype(np.float32), factors)

    def _multiply(self, decks: np.ndarray, shortlist: Shortlist, deck: int) -> None:
        collect(self._values @ decks[0], 0, self._columns, shortlist, deck)


@kernel
def _gather_floats(design: ScaledFeatures, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns, centred, and their sums of squares."""
    size = len(design.members)
    values, squares = np.empty((size, len(rows)), np.float32), np.zeros(size)
    for column, member in enumerate(design.members):
        row, gathered, total, square = design.values[member], values[column], 0.0, 0.0
        for i in range(len(rows)):
            gathered[i] = row[np.uint64(rows[i])]
        for i in range(len(rows)):
            total += gathered[i]
        for i in range(len(rows)):
            gathered[i] -= total / len(rows)
            square += np.float64(gathered[i]) ** 2
        squares[column] = square
    return values, squares


@kernel
def _describe(
    design: ScaledFeatures, unit: int, rounding: np.ndarray, squares: np.ndarray
) -> ScreenColumns:
    """Columns whose values are in `unit`s, with `squares` their centred sums of squares."""
    starts, members, deviations = design.starts, design.members, design.scale
    scale, norms = np.empty(len(members), np.float32), np.empty(len(starts) - 1, np.float32)
    for group in range(len(norms)):
        size, total = starts[group + 1] - starts[group], 1e-12
        weight = unit / np.sqrt(size) if size > 1 else unit
        for column in range(starts[group], starts[group + 1]):
            factor = deviations[members[column]] * weight
            scale[column] = factor
            total += squares[column] * factor**2
        norms[group] = np.sqrt(total) * (1 + 1e-5)
    return ScreenColumns(rounding, scale, starts, norms)
