"""The final regressions without their support vectors, which are training samples' genotypes."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from genopath.roi.kernels import KERNELS, LINEAR, Regressions

PEOPLE = 8000  # who are made up, and on whom the regressions are imitated
LANDMARKS = 800  # of them, who take the support vectors' place
BLUR = 0.05  # With few samples, exact correlations would keep the people in the samples' span.
RIDGE = 1e-9


def anonymised(fitted: Regressions, features: np.ndarray, rng: np.random.Generator) -> Regressions:
    """Regressions with the same kernels and nearly the same predictions, on made-up genotypes."""
    if not len(fitted.support):
        return fitted
    people = _made_up(features, rng)
    landmarks, wanted = np.unique(people[:LANDMARKS], axis=0), fitted.predict(people)
    rois = list(fitted.rois)
    for name in {roi.kernel for roi in rois} - {LINEAR}:
        basis = KERNELS[name](people, landmarks)
        means = basis.mean(axis=0)
        basis -= means
        gram = basis.T @ basis
        gram[np.diag_indices_from(gram)] += RIDGE * (gram.trace() + 1)
        solutions = np.linalg.solve(gram, basis.T @ wanted).T
        for r, (own, level) in enumerate(zip(solutions, wanted.mean(axis=0), strict=True)):
            if rois[r].kernel == name:
                rois[r] = replace(rois[r], intercept=level - means @ own, coefficients=own)
    return Regressions(landmarks, rois)


def _made_up(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """People drawn from each SNP's frequencies and the SNPs' correlations (a Gaussian copula)."""
    units = features / np.maximum(np.linalg.norm(features, axis=0), 1e-100)
    correlations = (1 - BLUR) * units.T @ units
    np.fill_diagonal(correlations, 1)
    normals = rng.normal(size=(PEOPLE, len(correlations))) @ np.linalg.cholesky(correlations).T
    ranks = np.minimum(ndtr(normals) * len(features), len(features) - 1).astype(int)
    return np.take_along_axis(np.sort(features, axis=0), ranks, axis=0)
