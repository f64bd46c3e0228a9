"""Ridge and least squares from sufficient statistics, at many penalties at once."""

import numpy as np

from genopath.roi.data import missing_patterns

# Penalties per SNP. The best is about (1 − h²) / h², if the SNPs explain the share h².
PENALTIES = np.logspace(4, -2, 13)
NEGLIGIBLE = 1e-6  # an eigenvalue's share of the largest, in a matrix of single precision


def ridge_path(
    gram: np.ndarray,
    cross: np.ndarray,
    penalties: np.ndarray,
    negligible: float = NEGLIGIBLE,
) -> np.ndarray:
    """(`gram` + penalty × I)⁻¹ `cross`, as penalties by features by ROIs.

    `penalties` may have a second axis of ROIs. Where least squares has many solutions, a penalty
    of zero gives the shortest.
    """
    return _path(gram, cross, penalties, 1.0, negligible)[0]


def _path(
    gram: np.ndarray,
    cross: np.ndarray,
    penalties: np.ndarray,
    shares: np.ndarray | float,
    negligible: float,
) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(gram.astype(float))
    kept = values > negligible * values.max(initial=1.0)
    values, vectors = values[kept, None] * shares, vectors[:, kept]
    divisors = values + penalties.reshape(len(penalties), 1, -1)
    return vectors @ (vectors.T @ cross / divisors), np.square(values / divisors).sum(axis=1)


def observed_shares(targets: np.ndarray) -> np.ndarray:
    """The share of the samples that have each ROI, and at least one sample's."""
    return np.maximum((~np.isnan(targets)).sum(axis=0), 1) / len(targets)


def tuning_path(
    features: np.ndarray, targets: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`ridge_path` for centred features and targets, and its effective degrees of freedom, tr(H²).

    One decomposition serves all ROIs: an ROI's own XᵀX is taken as its share of all samples'.
    """
    cross = features.T @ np.nan_to_num(targets).astype(features.dtype)
    return _path(features.T @ features, cross, penalties, observed_shares(targets), NEGLIGIBLE)


def path_errors(features: np.ndarray, path: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Penalties by ROIs: the squared errors of `path`, summed over the samples that have an ROI."""
    observed, known = ~np.isnan(targets), np.nan_to_num(targets).astype(features.dtype)
    errors = ((features @ weights.astype(features.dtype) - known) * observed for weights in path)
    return np.array([np.einsum("ij,ij->j", each, each, dtype=float) for each in errors])


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, penalties: np.ndarray, negligible: float = NEGLIGIBLE
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (features by ROIs) and intercepts, each ROI on its own samples at its own penalty."""
    weights, intercepts = np.zeros((features.shape[1], len(penalties))), np.zeros(len(penalties))
    gram, sums = features.T @ features, features.sum(axis=0)
    levels = np.nansum(targets, axis=0) / (len(targets) * observed_shares(targets))
    cross = features.T @ np.nan_to_num(targets - levels)
    for observed, rois in missing_patterns(targets):
        absent, n = features[~observed], observed.sum()
        means = (sums - absent.sum(axis=0)) / n
        own = gram - absent.T @ absent - n * np.outer(means, means)
        weights[:, rois] = ridge_path(own, cross[:, rois], penalties[None, rois], negligible)[0]
        intercepts[rois] = levels[rois] - means @ weights[:, rois]
    return weights, intercepts
