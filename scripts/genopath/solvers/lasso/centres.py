"""Residuals in the form in which a pass multiplies them: scaled to length one, and rounded.

For features that are bytes, a residual becomes a unit times signed bytes, called digits. Rounding
to the nearest digit moves it, so the rounded residual is the centre of its shortlist. That move
grows with the root of the number of samples, against what a gradient gets by chance.

So a long residual is rounded up or down at random, without bias, and stays the centre. By
Hoeffding's inequality, its product with a column x is then off by more than MARGIN × unit × ‖x‖
with a probability below 2 exp(−2 MARGIN²), at any number of samples.
"""

from typing import NamedTuple

import numpy as np

from genopath.solvers.arrays import aligned_bytes, round_up
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.products import take_digits

MARGIN = 5  # for a probability of 4e-22
LONG = 1500  # samples from which the margin costs less headroom than the move does
# Each further digit costs as much as the first, and coarser rounding lengthens the shortlists. So
# digits are added until rounding can move a gradient by no more than this share of its bound.
COARSE = 0.3
FINEST = 1e-5  # a rounding error that is small enough for any bound, as a share of the residual


class Centres(NamedTuple):
    """Lane l's residual, times `factors[l]`, is within `shifts[l]` of its centre `values[l]`."""

    values: np.ndarray
    factors: np.ndarray
    shifts: np.ndarray
    margins: np.ndarray  # by how much a pass can overstate a headroom
    digits: np.ndarray  # for bytes: decks by digits, each as `products.to_decks` lays it out
    units: np.ndarray  # decks by digits by LANES
    floats: np.ndarray  # for floats: decks by samples by LANES
    sums: np.ndarray  # of what is multiplied, as decks by LANES


def as_digits(residuals: np.ndarray, bounds: np.ndarray) -> Centres:
    """With as many digits as nine in ten need for their `bounds`. A later pass serves the rest."""
    (values, factors), (lanes, samples) = _normalised(residuals), residuals.shape
    allowed = np.maximum(COARSE * bounds * factors / np.sqrt(samples), FINEST)
    errors, taken, rng, zeros = values.copy(), [], np.random.default_rng(0), np.zeros(lanes)
    while True:
        if samples < LONG:
            taken.append(take_digits(errors, np.full(samples, 0.5)))
            shifts, margins = _lengths(errors), zeros
        else:
            taken.append(take_digits(errors, rng.random((samples,))))
            shifts, margins = zeros, MARGIN * taken[-1][1].ravel()[:lanes].astype(float)
        if np.mean(shifts + 1.5 * margins > allowed) <= 0.1:
            break
    digits, units = (np.stack(parts, axis=1) for parts in zip(*taken, strict=True))
    sums = np.zeros((len(units), LANES), np.float32)
    sums.flat[:lanes] = values.sum(axis=1) - errors.sum(axis=1)
    if samples < LONG:
        values -= errors
    aligned = aligned_bytes(digits.nbytes).view(np.int32).reshape(digits.shape)
    aligned[:] = digits
    floats = np.empty((0, 0, 0), np.float32)
    return Centres(values, factors, shifts, margins, aligned, units, floats, sums)


def as_floats(residuals: np.ndarray) -> Centres:
    (values, factors), (lanes, samples) = _normalised(residuals), residuals.shape
    padded, zeros = np.zeros((round_up(lanes, LANES), samples), np.float32), np.zeros(lanes)
    padded[:lanes] = values
    floats = padded.reshape(-1, LANES, samples).transpose(0, 2, 1).copy()
    digits, units = np.empty((0, 0, 0, 0), np.int32), np.empty((0, 0, 0), np.float32)
    sums = np.zeros((len(floats), LANES), np.float32)
    return Centres(values, factors, zeros, zeros, digits, units, floats, sums)


def _normalised(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    factors = 1 / np.maximum(_lengths(residuals), 1e-12)
    return residuals * factors[:, None], factors


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))
