"""A fold's genotypes and targets, with those of the inner folds that tune its models."""

from dataclasses import dataclass

import numpy as np

from genopath.roi.dosages import Dosages
from genopath.roi.folds import Fold
from genopath.roi.study import Study
from genopath.roi.targets import Targets, adjust


@dataclass(frozen=True)
class View:
    study: Study
    fold: Fold
    targets: Targets

    def dosages(self, snps: np.ndarray) -> Dosages:
        return Dosages.learn(self.study, self.fold, snps)


@dataclass(frozen=True)
class Nest:
    outer: View
    inner: list[View]

    @property
    def views(self) -> list[View]:
        return [self.outer, *self.inner]


def nest(study: Study, fold: Fold, inner_folds: int, seed: int) -> Nest:
    folds = [fold, *fold.inner(study, inner_folds, seed)]
    outer, *inner = (View(study, each, adjust(study, each)) for each in folds)
    return Nest(outer, inner)
