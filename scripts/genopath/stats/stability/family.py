"""Targets that share their features, samples and loss, and so are fitted together."""

from dataclasses import dataclass

import numpy as np

from genopath.data.assay import Assay
from genopath.seeds import generator
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.regression import Regression
from genopath.stats.null_model import Labels, NullModel, Quantity


@dataclass(frozen=True)
class Family:
    """The rows `targets` of `assay`, each to be regressed on the features of `regression`."""

    name: str  # With a target's name, it decides the random streams of the null copies.
    assay: Assay
    targets: np.ndarray
    regression: Regression
    null_model: NullModel  # of the regression's samples
    sources: np.ndarray  # the number by which each of the regression's features is reported
    chromosomes: np.ndarray | None = None  # by source. Without them, no loci are formed.
    gaussian: bool = False  # whether normal noise stands for any target's null copies in tuning
    has_classes: bool = False  # which the loss does not show among relatives

    def values(self, target: int) -> np.ndarray:
        """The target in the regression's samples."""
        return self.assay.values[target, self.regression.rows].astype(float)

    def outputs(self, target: int, seed: int, nulls: int, purpose: str = "null") -> np.ndarray:
        """The target as it is fitted, then `nulls` null copies, by the regression's samples."""
        regression, values = self.regression, self.values(target)
        output: Quantity | Labels
        if regression.loss == Loss.SQUARED and not self.has_classes:
            output = Quantity(values, self.null_model)
        else:
            output = Labels(values, self.null_model, regression.loss, regression.classes)
        names = purpose, self.name, self.assay.names[target]
        copies = [output.null(generator(seed, *names, copy)) for copy in range(nulls)]
        return np.array([output.observed, *copies])

    def padded(self, outputs: np.ndarray) -> np.ndarray:
        """Outputs by all the features' samples, as the solver takes them."""
        padded = np.zeros((len(outputs), self.regression.covariates.shape[1]))
        padded[:, self.regression.rows] = outputs
        return padded
