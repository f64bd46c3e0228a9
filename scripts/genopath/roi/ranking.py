"""The SNPs that stage 2 ranks, and the top ones that stage 3 predicts from."""

from dataclasses import dataclass, replace

import numpy as np

from genopath.roi.dosages import Dosages
from genopath.roi.folds import Fold


@dataclass(frozen=True)
class TopSnps:
    """The SNPs that a model predicts from, and how much each counts. The mean importance is 1."""

    snps: np.ndarray
    importances: np.ndarray

    def dosages(self, fold: Fold) -> Dosages:
        """With each SNP's variance set to its importance.

        That is the prior that the penalty implies (D̃⁻¹ in the paper's equation 17). Without it,
        the many SNPs that entered by chance would drown the few that matter.
        """
        dosages = fold.dosages(self.snps)
        with np.errstate(divide="ignore"):
            return replace(dosages, deviations=dosages.deviations / np.sqrt(self.importances))

    def features(self, fold: Fold, dtype: type = np.float64) -> tuple[np.ndarray, np.ndarray]:
        """Of the training and the test samples, as samples by SNPs."""
        dosages = self.dosages(fold).in_memory()
        return dosages.of(fold.train, dtype).T, dosages.of(fold.test, dtype).T


@dataclass(frozen=True)
class Ranking:
    """A method's best SNPs, in order.

    `snps` and `importances` have a row for the fold, and then one for each inner fold. Tuning
    stage 3 on the fold's own SNPs, which have seen the inner test samples, would reward
    overfitting.
    """

    snps: np.ndarray
    importances: np.ndarray  # zero past the last SNP that has a weight
    weights: np.ndarray  # the fold's own SNPs by ROIs, both standardised
    selected: int  # how many SNPs have a weight, in the ranking or beyond it
    gamma1: float = np.nan
    gamma2: float = np.nan
    gap: float = np.nan  # the duality gap, as a share of the objective

    @property
    def chosen(self) -> np.ndarray:
        """The fold's own SNPs that have a weight."""
        return self.snps[0, : np.count_nonzero(self.importances[0])]

    def top(self, size: int) -> list[TopSnps]:
        """Up to `size` SNPs from each row. A row with none gives one SNP of no importance."""
        tops = []
        for snps, importances in zip(self.snps, self.importances, strict=True):
            count = max(1, np.count_nonzero(importances[:size]))
            top = importances[:count]
            tops.append(TopSnps(snps[:count], top / (top.mean() or 1)))
        return tops
