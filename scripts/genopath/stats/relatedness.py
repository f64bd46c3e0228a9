"""Find relatives: samples whom both halves of the genome show to be alike, beyond ancestry."""

import numpy as np
from scipy import sparse

from genopath.stats.ancestry import NO_ANCESTRY, Ancestry, find_ancestry
from genopath.stats.common_snps import CommonSnps, can_split, halves, ld_clusters, sampled, thinned
from genopath.stats.pair_search import alike_pairs, as_integers, cosines
from genopath.stats.relatives import by_size, family_numbers

HALF_SNPS = 2_500
FIRST_SAMPLES = 5_000  # that give the first axes, which serve only to find relatives
MIN_RELATIONSHIP = 0.1  # about first cousins
MIN_CLUSTERS = 100  # that can stand in for chromosomes
MAX_FAMILY = 4_000  # A family's block of the kinship is dense, and costs the cube of its size.


def find_structure(
    codes: np.ndarray, chromosomes: np.ndarray, rows: np.ndarray
) -> tuple[Ancestry, np.ndarray]:
    """Ancestry as learnt from the samples `rows`, and the relatives among all samples.

    Families make principal components too, but the kinship models those. So the axes are learnt
    from unrelated samples (Conomos et al. 2015), and there are none if most are one family.
    """
    samples, some = codes.shape[1], sampled(rows, FIRST_SAMPLES)
    ancestry = find_ancestry(codes, chromosomes, some)
    pairs = find_relatives(codes, chromosomes, ancestry.project(codes))
    if len(pairs) and len(ancestry.loadings) or len(some) < len(rows):
        ancestry = find_ancestry(
            codes, chromosomes, np.intersect1d(rows, unrelated(pairs, samples))
        )
        pairs = find_relatives(codes, chromosomes, ancestry.project(codes))
    if len(ancestry.loadings) and np.bincount(family_numbers(pairs, samples)).max() > samples / 2:
        return NO_ANCESTRY, find_relatives(codes, chromosomes, NO_ANCESTRY.project(codes))
    return ancestry, pairs


def find_relatives(codes: np.ndarray, chromosomes: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Rows of (sample, later sample, coefficient of relationship), beyond the ancestry `axes`.

    Pairs that are alike beyond chance join samples into families. Within a family, every pair
    from MIN_RELATIONSHIP up is listed. Where the families are related to each other too, as in a
    closed colony, all samples are one family.
    """
    genomes = _half_genomes(codes, chromosomes, axes)
    if not genomes:
        return np.empty((0, 3))
    samples = codes.shape[1]
    family = family_numbers(_certain_pairs(genomes), samples)
    if can_split(chromosomes) and samples <= MAX_FAMILY and _interrelated(genomes, family):
        family[:] = 0
    pairs = [np.empty((0, 3))]
    for members in (members for stack in by_size(family) for members in stack):
        likeness = (cosines(genomes[0][members]) + cosines(genomes[1][members])) / 2
        first, second = np.nonzero(np.triu(likeness >= MIN_RELATIONSHIP, 1))
        pairs.append(np.c_[members[first], members[second], likeness[first, second]])
    return np.concatenate(pairs)


def unrelated(pairs: np.ndarray, samples: int) -> np.ndarray:
    """Samples of whom no two are a pair, chosen greedily from those with the fewest relatives."""
    ends = pairs[:, :2].astype(int)
    graph = sparse.csr_array(
        (np.ones(ends.size), (ends.ravel(), ends[:, ::-1].ravel())), (samples,) * 2
    )
    kept = np.ones(samples, bool)
    for sample in np.argsort(np.diff(graph.indptr), kind="stable"):
        if kept[sample]:
            kept[graph.indices[graph.indptr[sample] : graph.indptr[sample + 1]]] = False
    return np.flatnonzero(kept)


def _half_genomes(codes: np.ndarray, chromosomes: np.ndarray, axes: np.ndarray) -> list[np.ndarray]:
    """Two matrices of samples by SNPs, less the `axes` and `as_integers`. None with few loci."""
    rows, parts = np.arange(codes.shape[1]), chromosomes
    if not can_split(chromosomes):
        snps = CommonSnps.panel(codes, chromosomes, rows)
        parts = np.full(len(codes), -1)
        parts[snps.columns] = ld_clusters(snps.values(), chromosomes[snps.columns])
        if parts.max() < MIN_CLUSTERS:
            return []
    basis, genomes = np.linalg.qr(axes.T)[0], []
    for columns in halves(parts, HALF_SNPS):
        snps = CommonSnps.of(codes, columns, rows)
        if not len(snps.codes):
            return []
        slopes = sum(basis[samples].T @ values.T for samples, values in snps.blocks())
        genomes.append(np.empty(snps.codes.shape[::-1], np.int16))
        for samples, values in snps.blocks():
            genomes[-1][samples] = as_integers(values.T - basis[samples] @ slopes)
    return genomes


def _certain_pairs(genomes: list[np.ndarray]) -> np.ndarray:
    """Pairs that are alike beyond chance in both halves, and make no family above MAX_FAMILY."""
    samples = len(genomes[0])
    # Nearly all pairs are unrelated, so their median gives the spread that chance has.
    some = (genome[thinned(np.arange(samples), 500)] for genome in genomes)
    cuts = [max(MIN_RELATIONSHIP, 3.5 * 1.48 * np.median(abs(cosines(g)))) for g in some]
    pairs = alike_pairs(genomes, np.array(cuts))
    while np.bincount(family_numbers(pairs, samples)).max() > MAX_FAMILY:
        pairs = pairs[pairs[:, 2] > np.quantile(pairs[:, 2], 0.1)]
    return pairs


def _interrelated(genomes: list[np.ndarray], family: np.ndarray) -> bool:
    """Whether the halves agree on enough likeness between families to inflate a test.

    The samples times the variance of true relationships is the excess in λ per unit of h².
    """
    apart = np.not_equal.outer(family, family)
    if not apart.any():
        return False
    a, b = (cosines(genome)[apart] for genome in genomes)
    a -= a.mean()
    excess = len(family) * (a @ b) / apart.size
    return bool(excess > 0.25 + 4 * np.sqrt(2) * a.std() * b.std())
