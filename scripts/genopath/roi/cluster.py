"""Stage 1: cluster SNPs window by window, drop the redundant ones, and find LD blocks."""

from dataclasses import dataclass
from itertools import product, starmap

import numpy as np

from genopath import mapped
from genopath.roi.data import ld_samples
from genopath.roi.distances import DISTANCES, Distance, SnpWindow, distance_name
from genopath.roi.dosages import Dosages
from genopath.roi.folds import Fold
from genopath.roi.trees import LINKAGES, TreeMethod, best_cut, cophenetic_correlation, cut

AUTO = "auto"
LD_R2 = 0.2
WINDOW = 500  # SNPs in one tree, along a chromosome
WIDE_WINDOW = 2000  # where order says nothing about LD, or all the SNPs fit in one tree
SAMPLE = 2000  # SNPs whose windows choose the linkage, the distance and the cut


@dataclass(frozen=True)
class Clustering:
    # For each SNP:
    representatives: np.ndarray  # the SNP that stands for it, which is itself if it is kept
    clusters: np.ndarray
    ld_blocks: np.ndarray
    # For each linkage and distance compared:
    linkages: np.ndarray
    distances: np.ndarray
    cophenetic: np.ndarray
    chosen: int
    cut: float
    # One window, to draw:
    tree: np.ndarray
    leaves: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        return np.flatnonzero(self.representatives == np.arange(len(self.representatives)))


def cluster_snps(
    fold: Fold,
    linkage: str = AUTO,
    distance: Distance = AUTO,
    share: str | float = AUTO,
    redundant_r2: float = 0.9,
) -> Clustering:
    """Cluster on the fold's training samples, or in a large cohort on some of them.

    `share` is the number of clusters as a share of the SNPs.
    """
    spans = windows(fold.data.chromosomes)
    sampled = _spread_sample(spans)
    sample = [_read(fold, snps) for snps in sampled]
    linkages = LINKAGES if linkage == AUTO else [linkage]
    pairs = product(linkages, DISTANCES if distance == AUTO else [distance])
    methods = [method for method in starmap(TreeMethod, pairs) if method.is_defined]
    if not methods:
        raise ValueError(f"{linkage} linkage needs Euclidean distance, not {distance}.")
    cophenetic = np.array([cophenetic_correlation(method, sample) for method in methods])
    chosen = int(np.nan_to_num(cophenetic, nan=-1).argmax())
    method = methods[chosen]
    share = best_cut(method, sample) if share == AUTO else float(share)

    representatives, clusters, ld_blocks = np.empty((3, len(fold.data.genotypes)), np.intp)
    for snps in spans:
        window = _read(fold, snps)
        labels = cut(method.tree(window), share)
        representatives[snps] = snps[ld_leads(window, labels, redundant_r2)]
        clusters[snps] = snps[labels]
        ld_blocks[snps] = snps[ld_leads(window, np.zeros_like(labels), LD_R2)]
    return Clustering(
        representatives,
        _renumber(clusters),
        _renumber(ld_blocks),
        linkages=np.array([each.linkage for each in methods]),
        distances=np.array([distance_name(each.distance) for each in methods]),
        cophenetic=cophenetic,
        chosen=chosen,
        cut=share,
        tree=method.tree(sample[0]),
        leaves=sampled[0],
    )


def windows(chromosomes: np.ndarray) -> list[np.ndarray]:
    """Runs of neighbouring SNPs, each to get a tree of its own."""
    if len(chromosomes) <= WIDE_WINDOW:
        return [np.arange(len(chromosomes))]
    spans = []
    for chromosome in np.unique(chromosomes):
        snps = np.flatnonzero(chromosomes == chromosome)
        spans += np.array_split(snps, -(-len(snps) // (WIDE_WINDOW if chromosome < 0 else WINDOW)))
    return spans


def ld_leads(window: SnpWindow, groups: np.ndarray, min_r2: float) -> np.ndarray:
    """Each SNP's lead within its group. The SNP with the most partners in LD leads first."""
    linked = (window.r2 >= min_r2) & (groups[:, None] == groups)
    leads = np.full(len(groups), -1)
    for lead in np.argsort(-linked.sum(axis=1), kind="stable").tolist():
        if leads[lead] < 0:
            leads[linked[lead] & (leads < 0)] = leads[lead] = lead
    return leads


def _spread_sample(spans: list[np.ndarray]) -> list[np.ndarray]:
    """Evenly spaced windows that hold about SAMPLE SNPs between them."""
    count = min(len(spans), max(1, round(SAMPLE * len(spans) / sum(map(len, spans)))))
    return [spans[int((index + 0.5) * len(spans) / count)] for index in range(count)]


def _read(fold: Fold, snps: np.ndarray) -> SnpWindow:
    codes = mapped.take(fold.data.genotypes, snps, ld_samples(fold.train))
    dosages = Dosages.learn(codes, np.arange(len(snps)), np.arange(codes.shape[1]))
    alleles = dosages.of(dosages.train) * dosages.deviations[:, None] + dosages.means[:, None]
    return SnpWindow(np.round(alleles, 9))


def _renumber(labels: np.ndarray) -> np.ndarray:
    """Number groups from zero, in the order of their first SNPs."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse]
