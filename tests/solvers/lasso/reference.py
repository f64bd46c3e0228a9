"""Slow, obvious twins of the solver, and small random problems to try it on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp, softmax

from genopath.solvers.lasso.features import Features, Groups
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import Subsets
from genopath.solvers.lasso.regression import Regression

STEP = 126


def correlated_codes(rng, features, samples, inexact=0.03):
    """Bytes of 0, 1 or 2 steps in which neighbours are alike, a share of them between steps.

    Unless all are, a row has one such value, as where missing calls are imputed.
    """
    calls = rng.binomial(2, rng.uniform(0.03, 0.5, (features, 1)), (features, samples))
    for j in np.flatnonzero(rng.random(features) < 0.6):
        calls[j] = np.where(rng.random(samples) < 0.9, calls[j - 1], calls[j])
    between = rng.integers(0, 2 * STEP + 1, calls.shape if inexact == 1 else (features, 1))
    return np.where(rng.random(calls.shape) < inexact, between, calls * STEP).astype(np.uint8)


@dataclass
class Problem:
    regression: Regression
    y: np.ndarray
    rows: np.ndarray

    @classmethod
    def random(cls, seed, loss, features, samples, *, covariates=0, kind="calls", sets=None):
        rng = np.random.default_rng(seed)
        values = correlated_codes(rng, features, samples, 1.0 if kind == "dosages" else 0.03)
        if kind == "floats":
            values = (values / STEP + rng.normal(0, 0.3, values.shape)).astype(np.float32)
        extra = rng.normal(size=(covariates, samples))
        y = rng.normal(size=3) @ (values[rng.choice(features, 3)] / (values.std() or 1))
        y = y + rng.normal(size=samples) + 0.3 * extra.sum(axis=0)
        y = (y - y.mean()) / y.std()
        classes = 3 + seed % 2 if loss == Loss.MULTINOMIAL else 1
        if loss != Loss.SQUARED:
            y = (y.argsort().argsort() * max(classes, 2) // samples).astype(float)
        groups = Groups.singletons(features) if sets is None else Groups.of(sets)
        regression = Regression(
            Features(values, groups, STEP), np.arange(samples), extra, loss, classes
        )
        return cls(regression, y, np.sort(rng.permutation(samples)[: samples // 2]))

    @property
    def x(self):
        """The subset's samples by standardised features."""
        values = self.regression.features.values.astype(float)
        deviation = values.std(axis=1)
        centred = values.T - values.mean(axis=1)
        return (centred / np.where(deviation > 1e-12, deviation, np.inf))[self.rows]

    def solve(self, alpha, own_screen=True):
        regression = self.regression
        screen = regression.screen(self.rows if own_screen else regression.rows)
        batch = regression.batch(
            screen, self.y[None], Subsets.of([self.rows], regression.covariates)
        )
        batch.solve(np.array([alpha]))
        return batch.solution(), batch.predictions()[0][:, self.rows]

    def loss(self, eta):
        y = self.y[self.rows]
        if self.regression.loss == Loss.SQUARED:
            return np.mean((y - eta[0]) ** 2) / 2
        if self.regression.loss == Loss.LOGISTIC:
            return np.mean(np.logaddexp(0, eta[0]) - y * eta[0])
        return np.mean(logsumexp(eta, axis=0) - eta[y.astype(int), np.arange(len(y))])

    def residuals(self, eta):
        y = self.y[self.rows]
        if self.regression.loss == Loss.MULTINOMIAL:
            return (y == np.arange(len(eta))[:, None]) - softmax(eta, axis=0)
        return y - (eta if self.regression.loss == Loss.SQUARED else expit(eta))

    def pressures(self, eta):
        """Classes by groups: ‖gradient‖/√size."""
        starts, members = self.regression.features.groups
        gradient = (self.residuals(eta) @ self.x / len(self.rows))[:, members]
        return np.sqrt(np.add.reduceat(gradient**2, starts[:-1], axis=1) / np.diff(starts))
