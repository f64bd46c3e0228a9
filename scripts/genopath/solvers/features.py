"""The features of a regression, and the groups in which they are penalised."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genopath.jit import kernel
from genopath.solvers.packing import Index, build_index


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
    """Feature j is `values[j] * scale[j]`."""

    values: np.ndarray
    scale: np.ndarray
    starts: np.ndarray
    members: np.ndarray


@dataclass(frozen=True)
class Features:
    """Features by samples: float32, or uint8 up to 2 × `step` and mostly multiples of `step`."""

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
        return Features(self.values[features], Groups(starts, members), self.step)

    @cached_property
    def index(self) -> Index:
        return build_index(_read_only(self.values), self.groups.members, self.step)

    def standardised(self, rows: np.ndarray) -> ScaledFeatures:
        """Scaled to unit variance among the samples `rows`. A constant feature becomes zero."""
        values = _read_only(self.values)
        weights = np.bincount(rows, minlength=values.shape[1]).astype(float)
        return ScaledFeatures(values, _inverse_deviations(values, weights, rows[0]), *self.groups)


@kernel
def members_of(
    design: ScaledFeatures, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features of `groups` end to end, their scales, and where each group ends."""
    _, scale, starts, members = design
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


def _read_only(values: np.ndarray) -> np.ndarray:
    """Numba compiles read-only arrays apart, so all take the form that mapped files have."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


@kernel
def _inverse_deviations(values: np.ndarray, weights: np.ndarray, anchor: int) -> np.ndarray:
    scale, size = np.zeros(len(values)), weights.sum()
    for j, row in enumerate(values):
        total = squares = 0.0
        origin = np.float64(row[anchor])  # so that a constant's variance is exactly zero
        for i in range(len(row)):
            value = (np.float64(row[i]) - origin) * weights[i]
            total += value
            squares += value * value
        if squares > 0:
            scale[j] = size / np.sqrt(size * squares - total * total)
    return scale
