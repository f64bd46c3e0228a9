"""One pass over a fold's SNPs, and the Gram matrix of those that are likeliest to be selected."""

from dataclasses import dataclass, replace

import numpy as np

from genopath import mapped
from genopath.roi.dosages import BLOCK, Dosages, slices
from genopath.roi.folds import Fold, squared_errors
from genopath.roi.ridge import observed_shares
from genopath.solvers.gsmurfs import Fit, GramSolver, Penalty, entry_levels, row_norms

POOL = 3000  # SNPs, which are all that tuning sees
TUNING_TOLERANCE = 1e-5


@dataclass(frozen=True)
class SparseMethod:
    """G-SMuRFS on some SNPs."""

    snps: np.ndarray  # ascending
    groups: np.ndarray  # a number for each of them
    ratios: tuple[float, ...]  # the values of γ₁ / γ₂ to try


@dataclass(frozen=True)
class Pool:
    """The sufficient statistics of a fold's likeliest SNPs, chosen on its training samples alone.

    A missing ROI value counts as the mean in them.
    """

    fold: Fold
    every: Dosages  # of all SNPs
    norms: np.ndarray  # of all rows of XᵀY
    snps: np.ndarray  # the pool's, ascending
    gram: np.ndarray
    cross: np.ndarray

    def test_error(self, snps: np.ndarray, weights: np.ndarray) -> float:
        """The squared error in the fold's test samples."""
        predicted = self.every.subset(snps).fitted(weights.astype(np.float32), self.fold.test)
        return squared_errors(predicted, self.fold.targets.test).sum()


class PoolSolver:
    """A method's fits on one pool, each starting from the last. Features count along its SNPs."""

    def __init__(self, pool: Pool, method: SparseMethod) -> None:
        _, rows, self._features = np.intersect1d(pool.snps, method.snps, True, return_indices=True)
        targets, groups = pool.fold.targets.train, method.groups[self._features]
        self._solver = GramSolver(pool.gram, pool.cross, np.nansum(targets**2), groups, rows)
        self._shares = observed_shares(targets)

    def solve(self, penalty: Penalty) -> Fit:
        """Counting missing values as the mean shrinks an ROI's weights, which is undone here."""
        fit = self._solver.solve(penalty, TUNING_TOLERANCE)
        features, weights = self._features[fit.features], fit.weights / self._shares
        return replace(fit, features=features, weights=weights)


def make_pools(folds: list[Fold], methods: list[SparseMethod]) -> list[Pool]:
    """A pool for each of `folds`, to which every method and ratio gives its likeliest SNPs."""
    genotypes, pools = folds[0].data.genotypes, []
    snps, scans = np.arange(len(genotypes)), np.empty((len(folds), 3, len(genotypes)))
    targets = [np.nan_to_num(fold.targets.train).astype(np.float32) for fold in folds]
    for block in slices(len(snps), BLOCK):
        codes = mapped.take(genotypes, snps[block])
        for fold, y, scan in zip(folds, targets, scans, strict=True):
            dosages = Dosages.learn(codes, np.arange(len(codes)), fold.train)
            scan[:, block] = dosages.means, dosages.deviations, row_norms(dosages.products(y))
    for fold, y, (means, deviations, norms) in zip(folds, targets, scans, strict=True):
        every = Dosages(genotypes, fold.train, snps, means, deviations)
        likeliest = _likeliest(norms, methods)
        own = every.subset(likeliest).in_memory()
        pools.append(Pool(fold, every, norms, likeliest, own.gram(), own.products(y)))
    return pools


def _likeliest(norms: np.ndarray, methods: list[SparseMethod]) -> np.ndarray:
    """The POOL SNPs that come earliest in any method's order of entry."""
    ranks = np.full(len(norms), len(norms))
    for method in methods:
        own = norms[method.snps]
        for ratio in method.ratios:
            levels = entry_levels(own, method.groups, Penalty(ratio, 1.0))
            order = method.snps[np.lexsort((-own, -levels))]
            ranks[order] = np.minimum(ranks[order], np.arange(len(order)))
    return np.sort(np.argsort(ranks, kind="stable")[:POOL])
