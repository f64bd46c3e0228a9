"""Ancestry and close relatives, as the genetic likeness that two halves of the genome agree on.

A principal component or a likeness that comes from one stretch of LD shows in one half only. So
the QTL of a cross, which are such stretches, are left alone.
"""

from dataclasses import dataclass

import numpy as np

from genopath.data.store import ALLELE

MIN_CHROMOSOMES = 4
MIN_MAF = 0.05
MAX_AXES = 20
ANCESTRY_SNPS = 10_000  # per half, evenly spaced
RELATIVE_SNPS = 2_500
MIN_RELATIONSHIP = 0.1  # about first cousins


@dataclass(frozen=True)
class Ancestry:
    """Axes as weights on the centred codes of the SNPs `columns`."""

    columns: np.ndarray
    means: np.ndarray
    loadings: np.ndarray

    def project(self, codes: np.ndarray) -> np.ndarray:
        """Axes by samples, for a store's whole matrix of `codes`."""
        return (self.loadings @ _centred(codes[self.columns], self.means)).astype(float)


def can_split(chromosomes: np.ndarray) -> bool:
    """Whether the SNPs lie on enough chromosomes to make two halves."""
    return len(np.unique(chromosomes[chromosomes >= 0])) >= MIN_CHROMOSOMES


def find_ancestry(codes: np.ndarray, chromosomes: np.ndarray, rows: np.ndarray) -> Ancestry:
    """Learn from the samples `rows`. `chromosomes` numbers each SNP's, with -1 for unknown."""
    halves = [_Half(codes, columns, rows) for columns in _halves(chromosomes, ANCESTRY_SNPS)]
    count = min([MAX_AXES, len(rows) // 10, *(len(half.columns) for half in halves)])
    if not halves or not count:
        return Ancestry(np.empty(0, np.int64), np.empty(0), np.empty((0, 0)))
    (scores_a, weights_a), (scores_b, weights_b) = (half.components(count) for half in halves)
    left, correlations, right = np.linalg.svd(scores_a @ scores_b.T)
    # Two random subspaces that each fill a share s of the space reach a correlation² of 4s(1 − s).
    share = count / len(rows)
    real = correlations**2 > 4 * share * (1 - share) + max(0.15, 2.5 / np.sqrt(len(rows)))
    loadings = np.hstack([left.T[real] @ weights_a, right[real] @ weights_b])
    return Ancestry(
        np.concatenate([half.columns for half in halves]),
        np.concatenate([half.means for half in halves]),
        loadings * np.sqrt(len(rows)) / 2,
    )


def find_relatives(codes: np.ndarray, chromosomes: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Rows of (sample, later sample, coefficient of relationship), beyond the ancestry `axes`."""
    rows, pairs = np.arange(codes.shape[1]), [np.empty((0, 3))]
    halves = [_Half(codes, columns, rows) for columns in _halves(chromosomes, RELATIVE_SNPS)]
    if not halves or not all(len(half.columns) for half in halves):
        return pairs[0]
    basis = np.linalg.qr(axes.T)[0]
    people = [half.values.T - basis @ (basis.T @ half.values.T) for half in halves]
    people = [p / np.maximum(np.linalg.norm(p, axis=1, keepdims=True), 1e-9) for p in people]
    # Nearly all pairs are unrelated, so their median gives the spread that chance has.
    cuts = [max(MIN_RELATIONSHIP, 3.5 * 1.48 * np.median(abs(p[:500] @ p[:500].T))) for p in people]
    for start in range(0, len(rows), 512):
        a, b = (p[start : start + 512] @ p[start:].T for p in people)
        first, second = np.nonzero(np.triu((a > cuts[0]) & (b > cuts[1]), 1))
        pairs.append(np.c_[first + start, second + start, (a + b)[first, second] / 2])
    return np.concatenate(pairs)


class _Half:
    """The common SNPs among `columns`, standardised."""

    def __init__(self, codes: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> None:
        some = codes[columns][:, rows]
        observed = some & 1 == 0
        means = np.sum(some, axis=1, where=observed) / np.maximum(observed.sum(axis=1), 1)
        common = np.minimum(means, 2 * ALLELE - means) >= 2 * ALLELE * MIN_MAF
        self.columns, self.means = columns[common], means[common]
        self.scale = 1 / np.sqrt(self.means * (2 * ALLELE - self.means))
        self.values = _centred(some[common], self.means)
        self.values *= self.scale[:, None]

    def components(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Orthonormal scores, and the weights on centred codes that give them."""
        from sklearn.utils.extmath import randomized_svd  # It takes a second to import.

        weights, lengths, scores = randomized_svd(
            self.values, count, n_oversamples=30, random_state=0
        )
        kept = lengths > 1e-8 * lengths[0]
        lengths = np.where(kept, lengths, np.inf)
        return scores * kept[:, None], weights.T * self.scale / lengths[:, None]


def _halves(chromosomes: np.ndarray, most: int) -> list[np.ndarray]:
    """SNPs from two sets of whole chromosomes of like size, or nothing if there are too few."""
    if not can_split(chromosomes):
        return []
    names, sizes = np.unique(chromosomes[chromosomes >= 0], return_counts=True)
    by_size = names[np.argsort(-sizes, kind="stable")]
    outer = np.isin(np.arange(len(names)) % 4, (0, 3))
    halves = [np.flatnonzero(np.isin(chromosomes, by_size[side])) for side in (outer, ~outer)]
    return [half[:: -(-len(half) // most)] for half in halves]


def _centred(codes: np.ndarray, means: np.ndarray) -> np.ndarray:
    centred = codes - means[:, None]
    centred[codes & 1 == 1] = 0
    return centred
