"""From null copies' votes on a few half-samples to the votes that they would get on many.

An edge with selection probability Φ(u) gets a binomial number of votes. The density of u among
null edges is estimated by penalised Poisson likelihood (g-modelling; Efron 2016). The penalty is on
the third derivative of its logarithm, and so pulls towards the normal density that independent
features have.
"""

from functools import cache

import numpy as np
from scipy.special import gammaln, log_ndtr

LOWEST, HIGHEST, STEP = -3.5, 4.5, 0.2  # the grid of u
SMOOTHNESS = 1.0
MAX_STEPS = 200

_GRID = np.arange(LOWEST, HIGHEST + STEP / 2, STEP)


def deconvolved(counts: np.ndarray, subsamples: int) -> np.ndarray:
    """The expected number of edges with each number of votes out of `subsamples`.

    `counts[v]` is the number with v votes out of `len(counts) - 1` independent half-samples.
    Edges without a vote are not seen, so the first entry of both is ignored.
    """
    if not counts[1:].any():
        return np.zeros(subsamples + 1)
    grid, chances = _resolved(subsamples)
    knots, masses = np.r_[LOWEST - STEP, _GRID, HIGHEST + STEP], np.exp(_log_masses(counts[1:]))
    density = np.interp(grid, knots, np.pad(masses, 1)) / STEP
    return np.append(0, chances @ density * (grid[1] - grid[0]))


def _log_masses(counts: np.ndarray) -> np.ndarray:
    """The log of the number of edges at each point of the grid, by Fisher scoring."""
    chances = _binomial(len(counts), _GRID)
    third = np.diff(np.eye(len(_GRID)), 3, axis=0) / STEP**3
    penalty = SMOOTHNESS * STEP * third.T @ third

    def objective(logs: np.ndarray) -> float:
        means = chances @ np.exp(np.clip(logs, -200, 100))
        roughness = SMOOTHNESS * STEP * np.square(third @ logs).sum()
        return counts @ np.log(means) - means.sum() - roughness / 2

    logs = -np.square(_GRID - LOWEST) / 2
    logs += np.log(counts.sum() / (chances @ np.exp(logs)).sum())
    for _ in range(MAX_STEPS):
        slopes = chances * np.exp(np.clip(logs, -200, 100))
        means = slopes.sum(axis=1)
        gradient = slopes.T @ (counts / means - 1) - penalty @ logs
        information = slopes.T / means @ slopes + penalty + 1e-6 * np.eye(len(_GRID))
        step, before = np.linalg.solve(information, gradient), objective(logs)
        while objective(logs + step) < before and gradient @ step > 1e-9:
            step /= 2
        logs += step
        if gradient @ step <= 1e-9:
            break
    return logs


@cache
def _resolved(subsamples: int) -> tuple[np.ndarray, np.ndarray]:
    """A grid as fine as the error of u on `subsamples`, and the chances of its votes."""
    grid = np.arange(LOWEST - STEP, HIGHEST + STEP, STEP / np.ceil(STEP * subsamples**0.5))
    return grid, _binomial(subsamples, grid)


def _binomial(trials: int, grid: np.ndarray) -> np.ndarray:
    """The chance of 1 to `trials` votes (rows) at each u (columns)."""
    votes = np.arange(1, trials + 1)[:, None]
    ways = gammaln(trials + 1) - gammaln(votes + 1) - gammaln(trials - votes + 1)
    return np.exp(ways + votes * log_ndtr(grid) + (trials - votes) * log_ndtr(-grid))
