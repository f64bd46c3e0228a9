"""Choose each output's alpha, and the alpha at which its null copies are fitted."""

from dataclasses import dataclass

import numpy as np

from genopath.solvers.problems import Subsets
from genopath.solvers.regression import Regression
from genopath.stats.stability.subsamples import tuning_folds

# Every alpha is a power of RUNG, so that rounding cannot make two runs differ.
RUNG = 0.95
STRIDE = 3  # rungs between the alphas that cross-validation tries
DEPTH = 30  # alphas tried at most, down to a hundredth of the first
HANDFUL = 4
WORTHWHILE = 0.05  # the share of the error that a smaller alpha must save
OUTPUTS_AT_ONCE = 96


@dataclass(frozen=True)
class Curve:
    """Held-out squared errors by fold: of the covariates alone, and at each alpha tried."""

    alphas: np.ndarray
    baseline: np.ndarray
    errors: np.ndarray

    def best(self) -> int:
        """The largest alpha with the least error."""
        totals = self.errors.sum(axis=1)
        return int(np.argmax(totals <= totals.min() + 1e-7 * self.baseline.sum()))

    def cautious(self) -> int:
        """The largest alpha whose error is within WORTHWHILE and a standard error of the least.

        Chance features score higher at a smaller alpha, which costs every output in the pool.
        """
        least = self.errors[self.best()]
        excess = self.errors - least
        slack = _standard_error(excess) + WORTHWHILE * least.sum()
        return int(np.argmax(excess.sum(axis=1) <= slack))

    def noise(self, step: int) -> float:
        """A high estimate of the share of the output's deviation that a fit leaves unexplained."""
        share = self.errors[step].sum() / max(self.baseline.sum(), 1e-300)
        spread = _standard_error(self.errors[step] - share * self.baseline)
        return float(np.sqrt(np.clip(share + spread / max(self.baseline.sum(), 1e-300), 1e-4, 1)))


class Tuner:
    """Ten-fold cross-validation within one half-sample."""

    def __init__(self, regression: Regression, seed: int) -> None:
        rows, training = tuning_folds(regression.rows, seed)
        self._regression, self._screen = regression, regression.screen(rows)
        self._whole = Subsets.of([rows], regression.covariates)
        self._folds = Subsets.of(training, regression.covariates)

    def published(self, outputs: np.ndarray) -> np.ndarray:
        """The alphas with the least error, from the one that first selects anything downwards."""
        entry = self._regression.batch(self._screen, outputs, self._whole).entry_alphas()
        curves = self._curves(outputs, _rung(entry), patience=3)
        return np.array([curve.alphas[curve.best()] for curve in curves])

    def calibrated(self, outputs: np.ndarray, nulls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Alphas for the outputs and for their null copies, given some typical nulls.

        No alpha is above the one at which a null selects a handful of groups. A null is all noise,
        whereas a fit explains part of a real output. So that chance has the same pull on both, the
        null's alpha is larger by that ratio.
        """
        ceiling = self._ceiling(nulls)
        curves = self._curves(outputs, np.full(len(outputs), ceiling), patience=2)
        alphas = np.array([curve.alphas[curve.cautious()] for curve in curves])
        noise = np.array([curve.noise(curve.cautious()) for curve in curves])
        return alphas, RUNG ** np.maximum(
            np.ceil(np.log(alphas / noise) / np.log(RUNG) - 1e-6), ceiling
        )

    def _ceiling(self, nulls: np.ndarray) -> int:
        """The first rung at which nulls select a handful of groups on average."""
        groups = len(self._regression.features.groups.starts) - 1
        batch = self._regression.batch(self._screen, nulls, self._whole)
        top = int(_rung(np.median(batch.entry_alphas())))
        for rung in range(top, top + DEPTH * STRIDE):
            batch.solve(np.full(len(nulls), RUNG**rung))
            if batch.solution().blocks.mean() >= min(HANDFUL, groups / 4):
                break
        return rung

    def _curves(self, outputs: np.ndarray, tops: np.ndarray, patience: int) -> list[Curve]:
        """Descend from the rungs `tops` until `patience` alphas in a row bring no gain."""

        def descend(some: np.ndarray) -> list[Curve]:
            batch = self._regression.batch(self._screen, outputs[some], self._folds)
            fits = np.arange(len(self._folds.sizes) * len(some)).reshape(-1, len(some)).T
            baseline = batch.held_out_errors(fits.ravel()).reshape(fits.shape)
            alphas = RUNG ** (tops[some, None] + STRIDE * np.arange(DEPTH))
            errors = np.full((len(some), DEPTH, fits.shape[1]), np.nan)

            def curve(o: int) -> Curve:
                tried = ~np.isnan(errors[o, :, 0])
                return Curve(alphas[o, tried], baseline[o], errors[o, tried])

            going = list(range(len(some)))
            for step in range(DEPTH):
                which = fits[going].ravel()
                batch.solve(np.tile(alphas[:, step], fits.shape[1]), which)
                errors[going, step] = batch.held_out_errors(which).reshape(len(going), -1)
                going = [o for o in going if step - curve(o).best() < patience]
                if not going:
                    break
            return [curve(o) for o in range(len(some))]

        parts = max(-(-len(outputs) // OUTPUTS_AT_ONCE), self._regression.threads)
        dealt = np.array_split(np.arange(len(outputs)), min(parts, len(outputs)))
        return [curve for curves in self._regression.map(descend, dealt) for curve in curves]


def _rung(alphas: np.ndarray) -> np.ndarray:
    """The last rung that is at least each alpha."""
    return np.floor(np.log(np.maximum(alphas, 1e-3)) / np.log(RUNG))


def _standard_error(errors: np.ndarray) -> np.ndarray:
    """Of a sum over folds, the last axis."""
    return errors.std(axis=-1, ddof=1) * np.sqrt(errors.shape[-1])
