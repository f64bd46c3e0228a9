"""Stage 2: rank SNPs by their weights, at penalties that the inner folds choose."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genopath.roi import ridge
from genopath.roi.cluster import Clustering
from genopath.roi.data import number_groups
from genopath.roi.dosages import Dosages
from genopath.roi.folds import Fold, squared_errors
from genopath.roi.methods import possible_methods
from genopath.roi.ranking import Ranking
from genopath.solvers.gsmurfs import Dense, Fit, Penalty, Solver, entry_levels, row_norms

RATIOS = (0.1, 0.5, 2.0)  # γ₁ / γ₂
STRENGTHS = 0.85 ** np.arange(1, 19)  # shares of the least penalty that selects nothing
PATIENCE = 2  # strengths that may do worse than the best before a path ends
MAX_SUPPORT = 1000  # a path ends once a fit has more SNPs than this
POOL = 3000  # the SNPs nearest to entering, which are all that a tuning path sees
TUNING_TOLERANCE = 1e-5


def rank_snps(
    fold: Fold, clustering: Clustering, gene_names: pd.Series, groupings: list[str], top: int
) -> dict[str, Ranking]:
    """Each method's `top` SNPs. `gene_names` has each SNP's gene group, or none."""
    methods, genes = (
        possible_methods(groupings, gene_names.notna().any()),
        number_groups(gene_names),
    )
    every, kept = np.arange(len(genes)), clustering.kept
    sparse = {
        "mtfl": (every, every, (0.0,)),
        "gsmurfs": (every, genes, RATIOS),
        "three_stage_gene": (kept, genes, RATIOS),
        "three_stage_cluster": (kept, clustering.clusters, RATIOS),
        "three_stage_ld": (kept, clustering.ld_blocks, RATIOS),
    }
    rankings = rank_dense(fold, every, top)
    for method, (snps, groups, ratios) in sparse.items():
        if method in methods:
            rankings[method] = rank_sparse(fold, snps, groups[snps], ratios, top)
    return rankings


def rank_dense(fold: Fold, snps: np.ndarray, top: int) -> dict[str, Ranking]:
    """By ridge and by least squares, on every SNP at once. A missing ROI counts as its mean."""
    folds, designs = fold.with_inner, [each.dosages(snps) for each in fold.with_inner]
    spectra = [ridge.decompose(x, each.test) for x, each in zip(designs, folds, strict=True)]
    errors = sum(
        squared_errors(spectrum.predict(each.targets.train, ridge.PENALTIES), each.targets.test)
        for each, spectrum in zip(fold.inner, spectra[1:], strict=True)
    )
    tuned = ridge.PENALTIES[np.sum(errors, axis=1).argmin()]
    rankings = {}
    for method, penalty in {"ridge": tuned, "multivariate": 0.0}.items():
        orders, weights = [], []
        for each, dosages, spectrum in zip(folds, designs, spectra, strict=True):
            duals = spectrum.duals(each.targets.train, penalty)
            orders.append(np.argsort(-dosages.product_norms(duals), kind="stable")[:top])
            weights.append(dosages.rows(orders[-1]) @ duals)
        rankings[method] = Ranking(snps[orders], np.ones(np.shape(orders)), weights[0], len(snps))
    return rankings


def rank_sparse(
    fold: Fold, snps: np.ndarray, groups: np.ndarray, ratios: tuple[float, ...], top: int
) -> Ranking:
    """By G-SMuRFS, at the best penalty along any of the `ratios`."""
    n = len(fold.train)
    outer, *inner = (SparseProblem.of(each, snps, groups, n) for each in fold.with_inner)
    paths = [_search(outer, inner, Penalty(ratio, 1.0)) for ratio in ratios]
    _, penalty = min(paths, key=lambda path: path[0])
    fits = [problem.solve(penalty) for problem in [outer, *inner]]
    width = min(top, len(snps))
    orders = np.zeros((len(fits), width), np.intp)
    weights = np.zeros((len(fits), width, len(fold.data.rois)))
    for fit, order, rows in zip(fits, orders, weights, strict=True):
        best = np.lexsort((fit.features, -row_norms(fit.weights)))[:width]
        order[: len(best)], rows[: len(best)] = fit.features[best], fit.weights[best]
    return Ranking(
        snps[orders],
        importances=np.linalg.norm(weights, axis=2),
        weights=weights[0],
        selected=len(fits[0].features),
        gamma1=penalty.group,
        gamma2=penalty.feature,
        gap=fits[0].gap / (fits[0].objective or 1),
    )


@dataclass(frozen=True)
class SparseProblem:
    """G-SMuRFS on one fold's training samples."""

    fold: Fold
    dosages: Dosages
    groups: np.ndarray
    norms: np.ndarray  # of the rows of XᵀY
    scale: float  # Noise in XᵀY grows as √n, so penalties on fewer samples shrink as much.

    @classmethod
    def of(cls, fold: Fold, snps: np.ndarray, groups: np.ndarray, n: int) -> "SparseProblem":
        dosages = fold.dosages(snps)
        norms = dosages.product_norms(np.nan_to_num(fold.targets.train))
        return cls(fold, dosages, groups, norms, np.sqrt(len(fold.train) / n))

    def pool(self, shape: Penalty) -> tuple[np.ndarray, Solver]:
        """The likeliest SNPs, and a solver on them alone."""
        levels = entry_levels(self.norms, self.groups, shape)
        pool = np.lexsort((-self.norms, -levels))[:POOL]
        groups = np.unique(self.groups[pool], return_inverse=True)[1]
        return pool, Solver(Dense(self.dosages.rows(pool)), self.fold.targets.train, groups)

    def test_error(self, features: np.ndarray, weights: np.ndarray) -> float:
        predicted = self.dosages.subset(features).of(self.fold.test).T @ weights
        return squared_errors(predicted, self.fold.targets.test).sum()

    def solve(self, penalty: Penalty) -> Fit:
        """On every SNP, starting from the solution on the pool."""
        penalty = penalty.times(self.scale)
        pool, small = self.pool(penalty)
        guess = small.solve(penalty, TUNING_TOLERANCE)
        solver = Solver(self.dosages, self.fold.targets.train, self.groups, self.norms)
        solver.start_from(pool[guess.features], guess.weights)
        return solver.solve(penalty)


def _search(
    outer: SparseProblem, inner: list[SparseProblem], shape: Penalty
) -> tuple[float, Penalty]:
    """The least inner error along multiples of `shape`, and the penalty that gave it."""
    largest = entry_levels(outer.norms, outer.groups, shape).max() or 1.0
    pools = [problem.pool(shape) for problem in inner]
    best, worse = (np.inf, shape), 0
    for strength in STRENGTHS:
        penalty = shape.times(largest * strength)
        error, support = 0.0, 0
        for problem, (pool, solver) in zip(inner, pools, strict=True):
            fit = solver.solve(penalty.times(problem.scale), TUNING_TOLERANCE)
            error += problem.test_error(pool[fit.features], fit.weights)
            support = max(support, len(fit.features))
        worse = worse + 1 if error > best[0] else 0
        if error < best[0]:
            best = (error, penalty)
        if worse == PATIENCE or support > MAX_SUPPORT:
            break
    return best
