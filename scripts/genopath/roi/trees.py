"""Comparing trees of SNPs, and cutting them into clusters."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from genopath.roi.distances import Distance, SnpWindow
from genopath.stats.loci import unit_rows

LINKAGES = ["single", "complete", "average", "centroid", "ward"]
EUCLIDEAN_ONLY = ["centroid", "ward"]  # SciPy defines their merges for no other distance
CUTS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
MAX_CLUSTER = 50  # SNPs; single linkage would otherwise chain most of a window together


@dataclass(frozen=True)
class TreeMethod:
    linkage: str
    distance: Distance

    @property
    def is_defined(self) -> bool:
        return self.linkage not in EUCLIDEAN_ONLY or self.distance in ("euclidean", 2)

    def tree(self, window: SnpWindow) -> np.ndarray:
        """SciPy's linkage matrix, which is empty for a single SNP."""
        distances = window.distances(self.distance)
        return linkage(distances, self.linkage) if len(distances) else np.empty((0, 4))


def cophenetic_correlation(method: TreeMethod, windows: list[SnpWindow]) -> float:
    """How well the tree's heights keep the distances, averaged over the windows that define it."""
    correlations = []
    for window in windows:
        distances = window.distances(method.distance)
        if len(distances) > 1:
            heights = cophenet(method.tree(window))
            if np.ptp(distances) > 0 and np.ptp(heights) > 0:
                correlations.append(unit_rows(distances) @ unit_rows(heights))
    return float(np.mean(correlations)) if correlations else np.nan


def best_cut(method: TreeMethod, windows: list[SnpWindow]) -> float:
    """The cut with the highest mean silhouette. Of equals, the one with the most clusters."""
    scores = np.zeros(len(CUTS))
    for window in windows:
        tree = method.tree(window)
        distances = squareform(window.distances(method.distance))
        for index, share in enumerate(CUTS):
            clusters = cut(tree, share)
            if 1 < clusters.max() + 1 < len(clusters):
                scores[index] += mean_silhouette(distances, clusters)
    return max(zip(scores, CUTS, strict=True))[1]


def mean_silhouette(distances: np.ndarray, clusters: np.ndarray) -> float:
    """Rousseeuw's, from a square matrix. A SNP that is alone in its cluster counts as zero."""
    sizes, snps = np.bincount(clusters), np.arange(len(clusters))
    sums = np.add.reduceat(distances[np.argsort(clusters)], np.cumsum(sizes) - sizes)
    within = sums[clusters, snps] / np.maximum(sizes[clusters] - 1, 1)
    sums[clusters, snps] = np.inf
    nearest = (sums / sizes[:, None]).min(axis=0)
    widths = (nearest - within) / np.maximum(np.maximum(nearest, within), 1e-300)
    return float(np.mean(widths * (sizes[clusters] > 1)))


def cut(tree: np.ndarray, share: float) -> np.ndarray:
    """Number each leaf's cluster, aiming at `share` as many clusters as leaves."""
    leaves = len(tree) + 1
    roots = np.arange(2 * leaves - 1)
    children = tree[:, :2].astype(int)
    for merge in np.flatnonzero(made_merges(tree, share))[::-1]:
        roots[children[merge]] = roots[leaves + merge]
    return np.unique(roots[:leaves], return_inverse=True)[1]


def made_merges(tree: np.ndarray, share: float) -> np.ndarray:
    """Flag the merges below the cut: the first ones, less those that make too large a cluster."""
    leaves = len(tree) + 1
    below = np.arange(len(tree)) < leaves - round(share * leaves)
    return below & (tree[:, 3] <= MAX_CLUSTER)
