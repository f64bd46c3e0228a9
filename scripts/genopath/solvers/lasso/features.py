"""The features of a regression, and the groups in which they are penalised."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genopath import mapped
from genopath.jit import kernel
from genopath.solvers.lasso import gather
from genopath.solvers.lasso.pages import Pages

BLOCK = 128  # features that are gathered at a time


class Groups(NamedTuple):
    """Group g holds the features `members[starts[g]:starts[g + 1]]`. Groups may overlap."""

    starts: np.ndarray
    members: np.ndarray

    @classmethod
    def singletons(cls, features: int) -> "Groups":
        """The groups that make group lasso the lasso."""
        return cls(np.arange(features + 1), np.arange(features))

    @classmethod
    def of(cls, sets: Sequence[np.ndarray]) -> "Groups":
        return cls(np.cumsum([0, *map(len, sets)]), np.concatenate([np.empty(0, np.int64), *sets]))


class ScaledFeatures(NamedTuple):
    """Feature j is `scale[j]` times row j of `codes` or of `floats`. The other has no rows.

    One type for both lets each kernel compile once.
    """

    codes: np.ndarray
    floats: np.ndarray
    pages: Pages
    step: int
    scale: np.ndarray
    starts: np.ndarray
    members: np.ndarray


@dataclass(frozen=True)
class Features:
    """Features by samples, as float32 or uint8. A value of `step` is one unit of the feature."""

    values: np.ndarray
    groups: Groups
    step: int = 1

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    def subset(self, features: np.ndarray) -> "Features":
        """Only `features`, which ascend, in what is left of their groups."""
        slots = np.flatnonzero(np.isin(self.groups.members, features))
        owners = np.searchsorted(self.groups.starts, slots, side="right")
        starts = np.append(np.unique(owners, return_index=True)[1], len(slots))
        members = np.searchsorted(features, self.groups.members[slots])
        return Features(mapped.take(self.values, features), Groups(starts, members), self.step)

    def standardised(self, rows: np.ndarray) -> ScaledFeatures:
        """Scaled to unit variance among the samples `rows`. A constant feature becomes zero."""
        picks = gather.picks_of(np.array(rows, np.int64), self.samples)
        scale = _inverse_deviations(*self._stored, picks)
        return ScaledFeatures(*self._stored, self.step, scale, *self.groups)

    @cached_property
    def _stored(self) -> tuple[np.ndarray, np.ndarray, Pages]:
        values, none = self.values, np.empty((0, self.samples))
        are_bytes = values.dtype == np.uint8
        codes = _read_only(values if are_bytes else none, np.uint8)
        floats = _read_only(none if are_bytes else values, np.float32)
        return codes, floats, Pages.of(codes if are_bytes else floats)


@kernel
def members_of(
    design: ScaledFeatures, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features of `groups` end to end, their scales, and where each group ends."""
    scale, starts, members = design.scale, design.starts, design.members
    if len(members) == len(starts) - 1:
        return members[groups], scale[members[groups]], np.arange(1, len(groups) + 1)
    ends, size = np.empty(len(groups), np.int64), 0
    for g, group in enumerate(groups):
        size += starts[group + 1] - starts[group]
        ends[g] = size
    features, size = np.empty(size, np.int64), 0
    for group in groups:
        for place in range(starts[group], starts[group + 1]):
            features[size] = members[place]
            size += 1
    return features, scale[features], ends


def _read_only(values: np.ndarray, dtype: type) -> np.ndarray:
    """Numba compiles read-only arrays apart, so all take the form that mapped files have."""
    view: np.ndarray = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _inverse_deviations(
    codes: np.ndarray, floats: np.ndarray, pages: Pages, picks: gather.Picks
) -> np.ndarray:
    scale, size = np.zeros(len(codes) + len(floats)), len(picks.rows)
    block_codes = gather.buffer(BLOCK, size)
    block_floats = np.empty((min(BLOCK, len(floats)), size), np.float32)
    for first in range(0, len(scale), BLOCK):
        features = np.arange(first, min(first + BLOCK, len(scale)))
        if len(floats):
            squares = gather.gather_floats(floats, pages, features, picks.rows, block_floats)[1]
        else:
            gather.gather_codes(codes, pages, features, picks, block_codes)
            squares = gather.moments(block_codes[: len(features)], size)[1]
        for a, square in enumerate(squares):
            scale[first + a] = np.sqrt(size / square) if square > 0 else 0.0
    return scale
