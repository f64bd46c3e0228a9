"""Slow, obvious twins of the ROI analysis's solvers, and data to try them on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from genopath.solvers.gsmurfs import Fit, Gradient, Penalty, row_norms, solve

# scikit-learn's form of each kernel, for dosages divided by the root of the number of SNPs
SVR_OPTIONS = {
    "linear": {},
    "rbf": {"gamma": 0.5},
    "poly": {"gamma": 1, "coef0": 1},
    "sigmoid": {"gamma": 1},
}


@dataclass(frozen=True)
class Dense:
    """G-SMuRFS's design, held in memory as samples by features."""

    x: np.ndarray

    def subset(self, features):
        return Dense(self.x[:, features])

    def products(self, residuals):
        return self.x.T @ residuals

    def fitted(self, weights):
        return self.x @ weights

    def gram(self, first):
        return self.x[:, first:].T @ self.x


def solve_from(x, y, groups, penalty, tolerance, start=None) -> Fit:
    """Our solver, from `start` (features and their weights) or from zero."""
    start = start or (np.empty(0, int), np.empty((0, y.shape[1])))
    gradient = Gradient(np.nan_to_num(y), row_norms(x.T @ np.nan_to_num(y)))
    return solve(Dense(x), y, groups, penalty, Fit(*start, np.inf, np.inf), gradient, tolerance)


def objective(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray, penalty: Penalty
) -> float:
    """Equation 13 of the three-stage paper, over the entries of `y` that are not NaN."""
    squares = (weights**2).sum(axis=1)
    return float(
        np.nansum((x @ weights - y) ** 2)
        + penalty.group * np.sqrt(np.bincount(groups, squares)).sum()
        + penalty.feature * np.sqrt(squares).sum()
    )


def reweighted(
    gram: np.ndarray, cross: np.ndarray, groups: np.ndarray, penalty: Penalty
) -> Iterator[np.ndarray]:
    """The iterates of the paper's equation 17, W = (XᵀX + γ₁D + γ₂D̃)⁻¹XᵀY, from D = D̃ = I."""
    diagonal = np.full(len(gram), penalty.group + penalty.feature)
    while True:
        system = gram.copy()
        system[np.diag_indices_from(system)] += diagonal
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
        weights = cho_solve(factor, cross, check_finite=False)
        yield weights
        diagonal = reweighting(weights, groups, penalty)


def reweighting(weights: np.ndarray, groups: np.ndarray, penalty: Penalty) -> np.ndarray:
    """The diagonal of γ₁D + γ₂D̃."""
    squares = (weights**2).sum(axis=1) + 1e-24
    group_norms = np.sqrt(np.bincount(groups, squares))[groups]
    return penalty.group / (2 * group_norms) + penalty.feature / (2 * np.sqrt(squares))


def all_weights(fit: Fit, n_features: int) -> np.ndarray:
    weights = np.zeros((n_features, fit.weights.shape[1]))
    weights[fit.features] = fit.weights
    return weights


def linked_calls(rng: np.random.Generator, n_samples: int, groups: np.ndarray) -> np.ndarray:
    """Allele counts, samples by SNPs, with LD that decays along each group."""
    latent = rng.standard_normal((len(groups), 2, n_samples))
    for snp in np.flatnonzero(groups[1:] == groups[:-1]) + 1:
        link = rng.uniform(0.7, 0.999)
        latent[snp] = link * latent[snp - 1] + np.sqrt(1 - link**2) * latent[snp]
    thresholds = rng.uniform(0.1, 1.0, groups.max() + 1)[groups] + rng.uniform(0, 0.2, len(groups))
    return (latent > thresholds[:, None, None]).sum(axis=1).T


def standardise(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def planted_rois(
    rng: np.random.Generator, causal: np.ndarray, n_rois: int, explained: float
) -> np.ndarray:
    """ROIs of unit variance, each with the share `explained` due to the `causal` SNPs' calls."""
    signal = standardise(standardise(causal) @ rng.standard_normal((causal.shape[1], n_rois)))
    return np.sqrt(explained) * signal + np.sqrt(1 - explained) * rng.standard_normal(signal.shape)
