"""Fit every output on every subset of samples, in the batches and threads that are fastest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from genopath.solvers.batch import Batch
from genopath.solvers.features import Features, ScaledFeatures
from genopath.solvers.losses import Loss
from genopath.solvers.problems import Problems, Subsets
from genopath.solvers.screens import WIDTH, Screen, make_screen
from genopath.solvers.solution import Solution

# From this many lanes a subset is worth its own screen. With fewer, subsets share the screen of
# all samples, which costs twice as much per pass but fills the lanes.
OWN_SCREEN = WIDTH
BATCH = 1024

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Regression:
    """What a family of fits has in common. `problems.py` states their objective.

    Features are standardised among the samples `rows`, which ascend. `covariates` has a row per
    variable and no intercept; it and the outputs have a column for each of the features' samples.
    """

    features: Features
    rows: np.ndarray
    covariates: np.ndarray
    loss: Loss = Loss.SQUARED
    classes: int = 1
    threads: int = 1

    @cached_property
    def design(self) -> ScaledFeatures:
        return self.features.standardised(self.rows)

    def screen(self, rows: np.ndarray) -> Screen:
        return make_screen(self.features, self.design, rows)

    def batch(self, screen: Screen, outputs: np.ndarray, subsets: Subsets) -> Batch:
        """A fit per subset and output, the outputs varying fastest."""
        subset_of, output_of = np.divmod(np.arange(len(subsets.sizes) * len(outputs)), len(outputs))
        outputs = np.array(outputs, float, order="C")
        problems = Problems(int(self.loss), self.classes, outputs, subsets, output_of, subset_of)
        return Batch(self.design, screen, problems)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`map` on this regression's threads."""
        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(function, items)

    def fit(
        self, outputs: np.ndarray, alphas: np.ndarray, subsets: Sequence[np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Solution]]:
        """Yield each batch's fits: their outputs, their subsets, and their solution."""
        own = len(outputs) * self.classes >= OWN_SCREEN
        shared = None if own else self.screen(np.unique(np.concatenate(subsets)))
        parts = len(subsets) if own else max(self.threads, len(subsets) * len(outputs) // BATCH)

        def fit_part(part: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, Solution]]:
            screen = shared or self.screen(subsets[part[0]])
            chosen = Subsets.of([subsets[s] for s in part], self.covariates)
            solved = []
            for some in np.array_split(np.arange(len(outputs)), -(-len(outputs) // BATCH)):
                batch = self.batch(screen, outputs[some], chosen)
                batch.solve(np.tile(alphas[some], len(part)))
                solved.append((np.tile(some, len(part)), part.repeat(len(some)), batch.solution()))
            return solved

        dealt = np.array_split(np.arange(len(subsets)), min(parts, len(subsets)))
        for solved in self.map(fit_part, dealt):
            yield from solved
