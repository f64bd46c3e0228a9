"""Stage 2: rank SNPs by their weights, at penalties that the inner folds choose."""

import numpy as np
import pandas as pd

from genopath.roi.cluster import Clustering
from genopath.roi.data import number_groups
from genopath.roi.dense import rank_dense
from genopath.roi.folds import Fold
from genopath.roi.methods import possible_methods
from genopath.roi.ranking import Ranking
from genopath.roi.screening import SCREENED_SNPS, ScreenSolver, SnpScreen, SparseMethod, screen_snps
from genopath.solvers.gsmurfs import (
    Fit,
    Gradient,
    Penalty,
    entry_levels,
    residuals_of,
    row_norms,
    solve,
)

RATIOS = (0.1, 0.5, 2.0)  # γ₁ / γ₂
STRENGTHS = 0.85 ** np.arange(1, 19)  # shares of the least penalty that selects nothing
PATIENCE = 2  # strengths that may do worse than the best before a path ends
MAX_SUPPORT = 1000  # a path ends once a fit has more SNPs than this
MAX_ENTERING = 2 * SCREENED_SNPS  # and before this many could each enter alone


def rank_snps(
    fold: Fold, clustering: Clustering, gene_names: pd.Series, groupings: list[str], top: int
) -> dict[str, Ranking]:
    """Each method's `top` SNPs. `gene_names` has each SNP's gene group, or none."""
    genes, kept = number_groups(gene_names), clustering.kept
    every = np.arange(len(genes))
    sparse = {
        "mtfl": SparseMethod(every, every, (0.0,)),
        "gsmurfs": SparseMethod(every, genes, RATIOS),
        "three_stage_gene": SparseMethod(kept, genes[kept], RATIOS),
        "three_stage_cluster": SparseMethod(kept, clustering.clusters[kept], RATIOS),
        "three_stage_ld": SparseMethod(kept, clustering.ld_blocks[kept], RATIOS),
    }
    names = [m for m in possible_methods(groupings, gene_names.notna().any()) if m in sparse]
    methods = [sparse[name] for name in names]
    screens = screen_snps(fold, methods)
    return rank_dense(screens, top) | dict(
        zip(names, rank_sparse(screens, methods, top), strict=True)
    )


def rank_sparse(screens: list[SnpScreen], methods: list[SparseMethod], top: int) -> list[Ranking]:
    """By G-SMuRFS, at each method's best penalty. `screens` are as for `rank_dense`."""
    tuned = [tune_penalty(screens, method) for method in methods]
    outer = fit_on_all_snps(screens[0], methods, [penalty for penalty, _ in tuned])
    return [
        _ranking(method, penalty, [fit, *inner], top)
        for method, (penalty, inner), fit in zip(methods, tuned, outer, strict=True)
    ]


def tune_penalty(screens: list[SnpScreen], method: SparseMethod) -> tuple[Penalty, list[Fit]]:
    """The penalty with the least error in the inner folds, and their fits at it."""
    paths = [_search(screens, method, Penalty(ratio, 1.0)) for ratio in method.ratios]
    return min(paths, key=lambda path: path[0])[1:]


def fit_on_all_snps(
    screen: SnpScreen, methods: list[SparseMethod], penalties: list[Penalty]
) -> list[Fit]:
    """Each method's optimum, from its fit on the screen. One pass checks all of those fits."""
    targets, designs = screen.fold.targets.train, [screen.every.subset(m.snps) for m in methods]
    starts = [ScreenSolver(screen, m).solve(p) for m, p in zip(methods, penalties, strict=True)]
    residuals = [
        residuals_of(design, targets, start.features, start.weights)
        for design, start in zip(designs, starts, strict=True)
    ]
    together = np.hstack(residuals, dtype=np.float32)
    products = (block.products(together) for block in screen.every.blocks())
    norms = np.vstack([row_norms(each.reshape(len(each), len(methods), -1)) for each in products])
    fits = []
    for i, method in enumerate(methods):
        gradient = Gradient(residuals[i], norms[method.snps, i])
        fits.append(solve(designs[i], targets, method.groups, penalties[i], starts[i], gradient))
    return fits


def _search(
    screens: list[SnpScreen], method: SparseMethod, shape: Penalty
) -> tuple[float, Penalty, list[Fit]]:
    """The least inner error along multiples of `shape`, with the penalty and fits that gave it."""
    outer, *inner = screens
    levels = entry_levels(outer.norms[method.snps], method.groups, shape)
    solvers = [ScreenSolver(screen, method) for screen in inner]
    # Noise in XᵀY grows as √n, so penalties on fewer samples shrink as much.
    scales = [np.sqrt(len(screen.fold.train) / len(outer.fold.train)) for screen in inner]
    best: tuple[float, Penalty, list[Fit]] = (np.inf, shape, [])
    worse = 0
    for strength in (levels.max() or 1.0) * STRENGTHS:
        if best[2] and np.count_nonzero(levels > strength) > MAX_ENTERING:
            break
        penalty = shape.times(strength)
        fits = [s.solve(penalty.times(scale)) for s, scale in zip(solvers, scales, strict=True)]
        error = sum(
            screen.test_error(method.snps[fit.features], fit.weights)
            for screen, fit in zip(inner, fits, strict=True)
        )
        worse = worse + 1 if error > best[0] else 0
        if error < best[0]:
            best = (error, penalty, fits)
        if worse == PATIENCE or max(len(fit.features) for fit in fits) > MAX_SUPPORT:
            break
    return best


def _ranking(method: SparseMethod, penalty: Penalty, fits: list[Fit], top: int) -> Ranking:
    width = min(top, len(method.snps))
    orders = np.zeros((len(fits), width), np.intp)
    weights = np.zeros((len(fits), width, fits[0].weights.shape[1]))
    for fit, order, rows in zip(fits, orders, weights, strict=True):
        best = np.lexsort((fit.features, -row_norms(fit.weights)))[:width]
        order[: len(best)], rows[: len(best)] = fit.features[best], fit.weights[best]
    return Ranking(
        method.snps[orders],
        importances=row_norms(weights),
        weights=weights[0],
        selected=len(fits[0].features),
        gamma1=penalty.group,
        gamma2=penalty.feature,
        gap=fits[0].gap / (fits[0].objective or 1),
    )
