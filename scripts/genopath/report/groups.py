"""Means of groups of samples. Nothing finer than these reaches the page."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

MIN_GROUP = 10
MAX_BINS = 5
Z = 1.96


@dataclass(frozen=True)
class SampleGroups:
    """A label for each group, and each sample's group or -1."""

    labels: list[str]
    members: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.members[self.members >= 0], minlength=len(self.labels))


@dataclass(frozen=True)
class Estimates:
    """For each group, with its 95% confidence interval."""

    values: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


def by_genotype(dosages: np.ndarray) -> SampleGroups:
    """Group by the nearest whole dosage. NaN is in no group.

    A rare genotype joins its neighbour. Were it only hidden, the overall mean would give it away.
    """
    calls = np.rint(dosages)
    merged = [[int(call)] for call in np.unique(calls[~np.isnan(calls)])]
    while len(merged) > 1:
        sizes = [np.isin(calls, group).sum() for group in merged]
        if min(sizes) >= MIN_GROUP:
            break
        rare = int(np.argmin(sizes))
        partner = min({rare - 1, rare + 1} & set(range(len(merged))), key=lambda i: (sizes[i], i))
        first = min(rare, partner)
        merged[first : first + 2] = [merged[first] + merged[first + 1]]
    members = np.full(len(calls), -1)
    for number, group in enumerate(merged):
        members[np.isin(calls, group)] = number
    return SampleGroups([" or ".join(map(str, group)) for group in merged], members)


def by_level(values: np.ndarray) -> SampleGroups:
    """Groups of equal size, from the lowest values to the highest. NaN is in no group."""
    present = np.flatnonzero(~np.isnan(values))
    bins = min(MAX_BINS, len(present) // MIN_GROUP)
    members = np.full(len(values), -1)
    if bins < 2:
        return SampleGroups([], members)
    members[present[np.argsort(values[present], kind="stable")]] = (
        np.arange(len(present)) * bins // len(present)
    )
    return SampleGroups(["lowest", *[""] * (bins - 2), "highest"], members)


def means(groups: SampleGroups, values: np.ndarray) -> Estimates:
    """Relative to the mean of all the groups, so that they say nothing of a sample left out."""
    parts = [values[groups.members == number] for number in range(len(groups.labels))]
    centres = np.array([part.mean() for part in parts]) - np.concatenate(parts).mean()
    errors = np.array([part.std(ddof=1) for part in parts]) / np.sqrt(groups.sizes)
    margins = stdtrit(groups.sizes - 1, 0.975) * errors
    return Estimates(centres, centres - margins, centres + margins)


def percentages(groups: SampleGroups, flags: np.ndarray) -> Estimates:
    """With Wilson's interval."""
    n = groups.sizes
    share = np.array([flags[groups.members == number].mean() for number in range(len(n))])
    centre = (n * share + Z**2 / 2) / (n + Z**2)
    margin = Z * np.sqrt(n * share * (1 - share) + Z**2 / 4) / (n + Z**2)
    return Estimates(100 * share, 100 * (centre - margin), 100 * (centre + margin))
