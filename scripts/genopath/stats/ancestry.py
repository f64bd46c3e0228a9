"""Axes of ancestry: principal components of the genotypes that unlinked loci agree on.

A component that comes from one stretch of LD is not ancestry. So the QTL of a cross, which are
such stretches, and the haplotypes of a single region are left alone.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genopath import mapped
from genopath.seeds import generator
from genopath.stats.common_snps import (
    PANEL_SNPS,
    CommonSnps,
    can_split,
    centred,
    halves,
    ld_clusters,
)

MAX_AXES = 20
HALF_SNPS = 10_000
MIN_CLUSTERS = 5  # the effective number that must contribute to an axis
MIN_SHARE = 0.02  # of a cluster's variance, in a component that is kept
ROUNDS = 3
EDGE_MARGIN = 1.08  # over the largest eigenvalue that chance gives
EXACT_SVD = 500  # the longest that the shorter side of a matrix may be
KRYLOV_PASSES, SPARE_VECTORS = 6, 4

Components = tuple[np.ndarray, np.ndarray, np.ndarray]  # weights, singular values, scores


@dataclass(frozen=True)
class Ancestry:
    """Axes as weights on the centred codes of the SNPs `columns`."""

    columns: np.ndarray
    means: np.ndarray
    loadings: np.ndarray
    reliability: np.ndarray  # the estimated share of each axis's variance that is not noise

    def project(self, codes: np.ndarray) -> np.ndarray:
        """Axes by samples, for a store's whole matrix of `codes`."""
        axes = np.zeros((len(self.loadings), codes.shape[1]))
        for snps, some in mapped.blocks(codes, self.columns):
            axes += self.loadings[:, snps] @ centred(some, self.means[snps])
        return axes


NO_ANCESTRY = Ancestry(np.empty(0, np.int64), np.empty(0), np.empty((0, 0)), np.empty(0))


def find_ancestry(codes: np.ndarray, chromosomes: np.ndarray, rows: np.ndarray) -> Ancestry:
    """Learn from the samples `rows`. A SNP's chromosome is a number, -1 if unknown, or SKIPPED."""
    count = min(MAX_AXES, len(rows) // 10)
    if not count:
        return NO_ANCESTRY
    if can_split(chromosomes) and (chromosomes >= 0).sum() > PANEL_SNPS:
        return _from_halves(codes, halves(chromosomes, HALF_SNPS), rows, count)
    return _from_clusters(CommonSnps.panel(codes, chromosomes, rows), chromosomes, count)


def _from_halves(
    codes: np.ndarray, halves: list[np.ndarray], rows: np.ndarray, count: int
) -> Ancestry:
    """The canonical directions on which the leading components of two halves agree."""
    (first, scores_a), (second, scores_b) = (_leading(codes, h, rows, count) for h in halves)
    count, samples = min(len(scores_a), len(scores_b)), len(rows)
    scores_a, scores_b = scores_a[:count], scores_b[:count]
    left, correlations, right = np.linalg.svd(scores_a @ scores_b.T, full_matrices=False)
    # Two random subspaces that each fill a share s of the space reach a correlation² of 4s(1 − s).
    share = count / samples
    real = correlations**2 > 4 * share * (1 - share) + max(0.15, 2.5 / np.sqrt(samples))
    if not real.any():
        return NO_ANCESTRY
    loadings = left.T[real] @ first.loadings[:count], right[real] @ second.loadings[:count]
    return Ancestry(
        np.r_[first.columns, second.columns],
        np.r_[first.means, second.means],
        np.hstack(loadings) * np.sqrt(samples) / 2,
        (2 * correlations / (1 + correlations))[real],
    )


def _leading(
    codes: np.ndarray, columns: np.ndarray, rows: np.ndarray, count: int
) -> tuple[Ancestry, np.ndarray]:
    """One half's principal components, not yet judged, and their orthonormal scores in `rows`."""
    snps = CommonSnps.of(codes, columns, rows)
    if min(snps.codes.shape) <= EXACT_SVD:
        weights, _, scores = _components(snps.values(), count)
    else:
        snps = snps.weighted_by_ld()
        weights, _, scores = _krylov(lambda: (x for _, x in snps.blocks()), len(snps.codes), count)
    return Ancestry(snps.columns, snps.means, weights * snps.scale, np.empty(0)), scores


def _from_clusters(snps: CommonSnps, chromosomes: np.ndarray, count: int) -> Ancestry:
    """Components beyond the Marchenko-Pastur edge, once each cluster of LD has been whitened.

    Ancestry itself makes LD. So, as in factor analysis, later rounds find and whiten the clusters
    in what the axes leave.
    """
    values, samples = snps.values(), snps.codes.shape[1]
    scores = np.empty((0, samples))
    for _ in range(ROUNDS):
        rest = values - values @ scores.T @ scores
        clusters = ld_clusters(rest, chromosomes[snps.columns])
        if clusters.max(initial=0) + 1 < MIN_CLUSTERS:
            return NO_ANCESTRY
        whitener, owner = _whitener(rest, clusters)
        weights, lengths, scores = _components(whitener @ values, count)
        shares = np.square(weights * lengths[:, None]) @ np.eye(clusters.max() + 1)[owner]
        ratio = len(owner) / samples
        real = lengths**2 > EDGE_MARGIN * (1 + np.sqrt(ratio)) ** 2
        real &= 1 / np.square(shares).sum(axis=1) >= MIN_CLUSTERS
        if not real.any():
            return NO_ANCESTRY
        scores, count = scores[real], real.sum()
    loadings = weights[real] @ whitener * snps.scale * np.sqrt(samples)
    return Ancestry(snps.columns, snps.means, loadings, 1 - (1 + ratio) / lengths[real] ** 2)


def _whitener(values: np.ndarray, clusters: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Weights that turn each cluster into its main components, and the cluster of each of those."""
    samples, order = values.shape[1], np.argsort(clusters, kind="stable")
    blocks = []
    for block in np.split(values[order], np.bincount(clusters).cumsum()[:-1]):
        weights, lengths, _ = _components(block, samples // 10)
        # The smallest components are mostly single samples' miscalls and recombinations.
        blocks.append(weights[lengths**2 > MIN_SHARE * min(len(block), 100) * samples])
    owner = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    return sparse.csr_array(sparse.block_diag(blocks))[:, np.argsort(order)], owner


def _components(values: np.ndarray, count: int) -> Components:
    """Up to `count` singular values, with orthonormal scores = weights @ values."""
    if min(values.shape) > max(EXACT_SVD, KRYLOV_PASSES * (count + SPARE_VECTORS)):
        return _krylov(lambda: [values], len(values), count)
    left, lengths, scores = np.linalg.svd(values, full_matrices=False)
    kept = np.flatnonzero(lengths > 1e-8 * lengths.max(initial=0))[:count]
    return left.T[kept] / lengths[kept, None], lengths[kept], scores[kept]


def _krylov(blocks: Callable[[], Iterable[np.ndarray]], height: int, count: int) -> Components:
    """`_components` of a matrix A that comes in `blocks` of columns, by block Krylov iteration.

    They are sought in the span of W, AAᵀW, (AAᵀ)²W, ... for a random W, at one pass over A each.
    """
    step = generator(0, "ancestry").standard_normal((count + SPARE_VECTORS, height))
    basis, images = step[:0], []
    for _ in range(KRYLOV_PASSES):
        newest = np.linalg.qr(np.vstack([basis, step]).T)[0].T[len(basis) :]
        basis, step, parts = np.vstack([basis, newest]), np.zeros_like(step), []
        for block in blocks():
            parts.append(newest @ block)
            step += parts[-1] @ block.T
        images.append(np.hstack(parts))
    weights, lengths, scores = _components(np.vstack(images), count)
    return weights @ basis, lengths, scores
