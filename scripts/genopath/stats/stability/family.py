"""Targets that share their features, samples and loss, and so are fitted together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from genopath.data.assay import Assay
from genopath.seeds import generator
from genopath.solvers.lasso.regression import Regression
from genopath.stats.null_copies import Labels, Noise, Quantity
from genopath.stats.null_model import NullModel

NOISE = -1  # in place of a target: normal noise, whose null copies several targets can share
ITSELF = -1  # in place of the number of a null copy


@dataclass(frozen=True)
class Family:
    """The rows `targets` of `assay`, each to be regressed on the features of `regression`.

    A target with classes is alone in its family.
    """

    name: str  # With a target's name, it decides the random streams of the null copies.
    assay: Assay
    targets: np.ndarray
    samples: np.ndarray  # the regression's, as columns of `assay`
    regression: Regression
    null_model: NullModel  # of the regression's samples
    sources: np.ndarray  # the number by which each of the regression's features is reported
    chromosomes: np.ndarray | None = None  # by source. Without them, no loci are formed.
    has_classes: bool = False  # which the loss does not show among relatives
    can_share: bool = True  # whether targets that are like noise take its null copies
    has_suppressors: bool = False  # whether a feature that only corrects others is a false edge

    def target(self, target: int) -> Quantity | Labels | Noise:
        """The target as it is fitted, in the regression's samples."""
        if target == NOISE:
            return Noise(self.null_model)
        values = self.assay.values[target, self.samples].astype(float)
        if self.has_classes:
            return Labels(values, self.null_model, self.regression.loss, self.regression.classes)
        return Quantity(values, self.null_model)

    def outputs(
        self, targets: np.ndarray, copies: Iterable[int], seed: int, purpose: str = "null"
    ) -> np.ndarray:
        """The numbered null copy of each of `targets`, by all the features' samples."""
        outputs, last = np.zeros((len(targets), self.regression.features.samples)), None
        for output, target, copy in zip(outputs, targets, copies, strict=True):
            if target != last:
                last, model = target, self.target(target)
                names = [
                    purpose,
                    self.name,
                    *([] if target == NOISE else [self.assay.names[target]]),
                ]
            output[self.regression.rows] = (
                model.observed if copy == ITSELF else model.null(generator(seed, *names, copy))
            )
        return outputs
