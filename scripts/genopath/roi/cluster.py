"""Stage 1: cluster SNPs window by window, drop the redundant ones, and find LD blocks."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from genopath.roi.distances import DISTANCES, Distance, Window, distance_name
from genopath.roi.dosages import Dosages
from genopath.roi.folds import Fold
from genopath.roi.study import Study
from genopath.roi.trees import LINKAGES, Recipe, best_cut, cophenetic_correlation, cut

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
    # For each recipe compared:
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
    study: Study,
    fold: Fold,
    linkage: str = AUTO,
    distance: Distance = AUTO,
    share: str | float = AUTO,
    redundant_r2: float = 0.9,
) -> Clustering:
    spans = windows(study.chromosomes)
    sampled = _spread_sample(spans)
    sample = [_read(study, fold, snps) for snps in sampled]
    recipes = [
        Recipe(*pair)
        for pair in product(
            LINKAGES if linkage == AUTO else [linkage],
            DISTANCES if distance == AUTO else [distance],
        )
    ]
    cophenetic = np.array([cophenetic_correlation(recipe, sample) for recipe in recipes])
    chosen = int(np.nan_to_num(cophenetic, nan=-1).argmax())
    recipe = recipes[chosen]
    share = best_cut(recipe, sample) if share == AUTO else float(share)

    representatives, clusters, ld_blocks = np.empty((3, len(study.codes)), np.intp)
    for snps in spans:
        window = _read(study, fold, snps)
        labels = cut(recipe.tree(window), share)
        redundant = (window.r2 >= redundant_r2) & (labels[:, None] == labels)
        representatives[snps] = snps[clump(redundant)]
        clusters[snps] = snps[labels]
        ld_blocks[snps] = snps[clump(window.r2 >= LD_R2)]
    return Clustering(
        representatives,
        _renumber(clusters),
        _renumber(ld_blocks),
        linkages=np.array([each.linkage for each in recipes]),
        distances=np.array([distance_name(each.distance) for each in recipes]),
        cophenetic=cophenetic,
        chosen=chosen,
        cut=share,
        tree=recipe.tree(sample[0]),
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


def clump(linked: np.ndarray) -> np.ndarray:
    """Give each SNP a lead that it is itself linked to, so that no group grows by chaining.

    The SNP with the most links leads first, and takes all of its free partners.
    """
    leads = np.arange(len(linked))
    free = np.ones(len(linked), bool)
    for snp in np.argsort(-linked.sum(axis=1), kind="stable"):
        if free[snp]:
            free[snp] = False
            leads[free & linked[snp]] = snp
            free &= ~linked[snp]
    return leads


def _spread_sample(spans: list[np.ndarray]) -> list[np.ndarray]:
    """Evenly spaced windows that hold about SAMPLE SNPs between them."""
    count = min(len(spans), max(1, round(SAMPLE * len(spans) / sum(map(len, spans)))))
    return [spans[int((index + 0.5) * len(spans) / count)] for index in range(count)]


def _read(study: Study, fold: Fold, snps: np.ndarray) -> Window:
    dosages = Dosages.learn(study, fold, snps)
    alleles = dosages.of(fold.train) * dosages.deviations[:, None] + dosages.means[:, None]
    return Window(np.round(alleles, 9))


def _renumber(labels: np.ndarray) -> np.ndarray:
    """Number groups from zero, in the order of their first SNPs."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse]
