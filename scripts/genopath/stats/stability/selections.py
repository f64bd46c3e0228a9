"""Which features each fit selected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Selections:
    """Distinct (output, subsample, feature) triples, sorted by output."""

    output: np.ndarray
    subsample: np.ndarray
    feature: np.ndarray

    @classmethod
    def merged(cls, parts: Sequence["Selections"]) -> "Selections":
        def column(name: str) -> np.ndarray:
            arrays = [np.empty(0, np.int32), *(getattr(part, name) for part in parts)]
            return np.concatenate(arrays, dtype=np.int32)

        output = column("output")
        order = np.argsort(output, kind="stable")
        return cls(output[order], column("subsample")[order], column("feature")[order])

    def of(self, output: int) -> tuple[np.ndarray, np.ndarray]:
        """One output's subsamples and features."""
        span = slice(*np.searchsorted(self.output, np.array([output, output + 1], np.int32)))
        return self.subsample[span], self.feature[span]

    def between(self, first: int, end: int) -> "Selections":
        """Those of the outputs from `first` up to `end`, numbered from zero."""
        span = slice(*np.searchsorted(self.output, np.array([first, end], np.int32)))
        return Selections(self.output[span] - first, self.subsample[span], self.feature[span])

    def shifted(self, first: int) -> "Selections":
        """With the outputs numbered from `first`."""
        return Selections(self.output + first, self.subsample, self.feature)
