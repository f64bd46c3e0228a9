"""One pass over a fold's SNPs, and the Gram matrix of those that are likeliest to be selected."""

from dataclasses import dataclass, replace

import numpy as np

from genopath import mapped
from genopath.roi.dosages import BLOCK, Dosages, slices
from genopath.roi.folds import Fold, squared_errors
from genopath.roi.ridge import observed_shares
from genopath.solvers.gsmurfs import Fit, GramSolver, Penalty, entry_levels, row_norms

SCREENED_SNPS = 3000  # which are all that tuning sees
TUNING_TOLERANCE = 1e-5


@dataclass(frozen=True)
class SparseMethod:
    """G-SMuRFS on some SNPs."""

    snps: np.ndarray  # ascending
    groups: np.ndarray  # a number for each of them
    ratios: tuple[float, ...]  # the values of γ₁ / γ₂ to try


@dataclass(frozen=True)
class SnpScreen:
    """The sufficient statistics of a fold's likeliest SNPs, chosen on its training samples alone.

    A missing ROI value counts as the mean in them.
    """

    fold: Fold
    every: Dosages  # of all SNPs, as the outer fold standardises them
    norms: np.ndarray  # of all rows of XᵀY
    snps: np.ndarray  # the screen's, ascending
    gram: np.ndarray
    cross: np.ndarray
    held_out: Dosages  # of the screen's SNPs in the fold's test samples

    def test_error(self, snps: np.ndarray, weights: np.ndarray) -> float:
        """The squared error in the test samples, given weights for some SNPs of the screen."""
        dosages = self.held_out.subset(np.searchsorted(self.snps, snps))
        predicted = dosages.fitted(weights.astype(np.float32))
        return squared_errors(predicted, self.fold.targets.test).sum()


class ScreenSolver:
    """A method's fits on one screen, each starting from the last. Features count along its SNPs."""

    def __init__(self, screen: SnpScreen, method: SparseMethod) -> None:
        _, rows, self._features = np.intersect1d(
            screen.snps, method.snps, True, return_indices=True
        )
        targets, groups = screen.fold.targets.train, method.groups[self._features]
        self._solver = GramSolver(screen.gram, screen.cross, np.nansum(targets**2), groups, rows)
        self._shares = observed_shares(targets)

    def solve(self, penalty: Penalty) -> Fit:
        """Counting missing values as the mean shrinks an ROI's weights, which is undone here."""
        fit = self._solver.solve(penalty, TUNING_TOLERANCE)
        features, weights = self._features[fit.features], fit.weights / self._shares
        return replace(fit, features=features, weights=weights)


def screen_snps(fold: Fold, methods: list[SparseMethod]) -> list[SnpScreen]:
    """The fold's screen, then its inner folds'. Every method gives each its likeliest SNPs."""
    every, norms = _scan(fold)
    screens = []
    for each, own in zip(fold.with_inner, norms, strict=True):
        snps = _likeliest(own, methods)
        x = Dosages.learn(mapped.take(every.genotypes, snps), np.arange(len(snps)), each.train)
        cross = x.products(np.nan_to_num(each.targets.train).astype(np.float32))
        screens.append(SnpScreen(each, every, own, snps, x.gram(), cross, x.at(each.test)))
    return screens


def _scan(fold: Fold) -> tuple[Dosages, np.ndarray]:
    """All SNPs' dosages, and the norms of the rows of XᵀY in the fold and each inner fold.

    An inner fold's XᵀY is the fold's less that of the samples that it holds out, so each sample is
    multiplied once.
    """
    genotypes, y = fold.data.genotypes, np.nan_to_num(fold.targets.train).astype(np.float32)
    parts = [(inner.test, y[np.isin(fold.train, inner.test)]) for inner in fold.inner]
    snps, moments, norms = np.arange(len(genotypes)), [], []
    for block in slices(len(snps), BLOCK):
        codes = mapped.take(genotypes, snps[block])
        x = Dosages.learn(codes, np.arange(len(codes)), fold.train)
        products = [replace(x, train=samples).products(own) for samples, own in parts]
        moments.append([x.means, x.deviations])
        norms.append(row_norms(np.sum(products, axis=0) - np.stack([0 * products[0], *products])))
    return Dosages(genotypes, fold.train, snps, *np.hstack(moments)), np.hstack(norms)


def _likeliest(norms: np.ndarray, methods: list[SparseMethod]) -> np.ndarray:
    """The SCREENED_SNPS that come earliest in any method's order of entry."""
    ranks = np.full(len(norms), len(norms))
    for method in methods:
        own = norms[method.snps]
        for ratio in method.ratios:
            levels = entry_levels(own, method.groups, Penalty(ratio, 1.0))
            order = method.snps[np.lexsort((-own, -levels))]
            ranks[order] = np.minimum(ranks[order], np.arange(len(order)))
    return np.sort(np.argsort(ranks, kind="stable")[:SCREENED_SNPS])
