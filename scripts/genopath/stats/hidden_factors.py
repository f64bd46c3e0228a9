"""Hidden factors of a layer, which confound its genes with a target (CATE; Wang et al. 2017)."""

import numpy as np

from genopath.stats.loci import unit_rows

BACKGROUND_GENES = 4000  # evenly spaced, from which the factors are found
MAX_FACTORS = 20
SAMPLES_PER_FACTOR = 15
GENES_PER_FACTOR = 20
MIN_SPREAD = 8, 30  # the effective number of genes that a factor needs, in small and large layers
CAUCHY_SCALE = 2.4  # in standard errors; 95% efficient for normal errors


def hidden_factors(genes: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Factors by samples, from residuals of genes by samples and of the target (equation 10).

    The factors are found with the target regressed out, or the genes that react to it would form
    one. Each then gets back the share of the target that the bulk of its genes show.
    """
    samples = genes.shape[1]
    genes, target = unit_rows(genes), unit_rows(target)
    slopes = genes @ target
    rest = (genes - np.outer(slopes, target)).astype(np.float32)
    loadings, scores = principal_components(rest)
    if not len(scores):
        return np.empty((0, samples))
    errors = np.sqrt(np.maximum(1 - slopes**2 - np.square(loadings).sum(axis=1), 0.02) / samples)
    link = _robust_regression(loadings / errors[:, None], slopes / errors)
    return (scores + np.outer(link, target)) * np.sqrt(samples)


def principal_components(genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The components that many genes share beyond chance, from unit rows of genes by samples.

    Returns loadings as genes by components, and orthonormal scores as components by samples.
    """
    from sklearn.utils.extmath import randomized_svd  # It takes a second to import.

    samples = genes.shape[1]
    count = min(MAX_FACTORS, samples // SAMPLES_PER_FACTOR, len(genes) // GENES_PER_FACTOR)
    if not count:
        return np.empty((len(genes), 0)), np.empty((0, samples))
    vectors, lengths, scores = randomized_svd(genes, count, n_iter=4, random_state=0)
    # Independent genes reach this length by chance (Marchenko and Pastur 1967).
    real = lengths > 1 + np.sqrt(len(genes) / samples)
    # A few genes that move together may be a cause and its targets, or probes of one gene.
    real &= 1 / np.sum(vectors**4, axis=0) > np.clip(len(genes) / GENES_PER_FACTOR, *MIN_SPREAD)
    return (vectors * lengths)[:, real].astype(float), scores[real]


def _robust_regression(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Coefficients under Cauchy loss, by reweighted least squares. `y` has unit errors."""
    weights = np.ones(len(y))
    for _ in range(20):
        coefficients = np.linalg.solve(x.T * weights @ x, x.T @ (weights * y))
        weights = 1 / (1 + ((y - x @ coefficients) / CAUCHY_SCALE) ** 2)
    return coefficients
