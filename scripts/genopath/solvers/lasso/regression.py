"""Fit every output on every subset of samples, in the batches and threads that are fastest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from genopath.solvers.lasso.batch import Batch
from genopath.solvers.lasso.features import Features, ScaledFeatures
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import Problems, Subsets
from genopath.solvers.lasso.screen import Screen
from genopath.solvers.lasso.solution import Solution

BATCH = 1024  # the most fits in a batch
BATCH_VALUES = 2**23  # the most residuals in a batch, counted by sample, unless it has few fits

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
        """For fits whose samples are all among the ascending `rows`."""
        return Screen(self.design, rows)

    def batch(
        self, screen: Screen, outputs: np.ndarray, subsets: Subsets, rough: bool = False
    ) -> Batch:
        """A fit per subset and output, the outputs varying fastest."""
        subset_of, output_of = np.divmod(np.arange(len(subsets.sizes) * len(outputs)), len(outputs))
        outputs = np.array(outputs, float, order="C")
        problems = Problems(int(self.loss), self.classes, outputs, subsets, output_of, subset_of)
        return Batch(self.design, screen, problems, rough)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`map` on this regression's threads."""
        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(function, items)

    def fit(
        self, outputs: np.ndarray, alphas: np.ndarray, subsets: Sequence[np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Solution]]:
        """Yield each batch's fits: their outputs, their subsets, and their solution."""
        size = int(np.clip(BATCH_VALUES // self.classes // max(map(len, subsets)), 128, BATCH))
        parts = self.threads * -(-len(subsets) * len(outputs) // (size * self.threads))

        def fit_part(part: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, Solution]]:
            rows = [subsets[s] for s in part]
            screen = self.screen(np.unique(np.concatenate(rows)))
            chosen, solved = Subsets.of(rows, self.covariates), []
            for some in np.array_split(np.arange(len(outputs)), -(-len(outputs) // size)):
                batch = self.batch(screen, outputs[some], chosen, rough=True)
                batch.solve(np.tile(alphas[some], len(part)))
                solved.append((np.tile(some, len(part)), part.repeat(len(some)), batch.solution()))
            return solved

        dealt = np.array_split(np.arange(len(subsets)), min(parts, len(subsets)))
        for solved in self.map(fit_part, dealt):
            yield from solved
