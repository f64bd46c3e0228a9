"""Choose each output's alpha, and the alpha at which its null copies are fitted."""

from dataclasses import dataclass

import numpy as np

from genopath.solvers.lasso.problems import Subsets
from genopath.solvers.lasso.regression import Regression
from genopath.solvers.lasso.screen import Screen
from genopath.stats.stability.subsamples import balanced_halves, tuning_folds

# Every alpha is a power of RUNG, in whole or FINE steps, so that rounding cannot change a run.
RUNG = 0.95
FINE = 1 / 32
STRIDE = 3  # rungs between the alphas that are tried
DEPTH = 30  # alphas tried at most, down to a hundredth of the first
HANDFUL = 4
WORTHWHILE = 0.02  # the share of the error that a smaller alpha must save, in a large cohort
NULLS_PER_HALF = 64
FITS_AT_ONCE = 960


@dataclass(frozen=True)
class Curve:
    """The held-out squared error at each rung tried, as a share of the covariates' own."""

    rungs: np.ndarray
    errors: np.ndarray

    def best(self) -> int:
        """The place of the largest alpha with the least error."""
        return int(np.argmax(self.errors <= self.errors.min() + 1e-7))

    def matched(self, samples: int) -> tuple[float, float]:
        """The rungs for the output and for its null copies, if the first rung is the ceiling.

        Chance pulls on a fit in proportion to the deviation that it leaves unexplained, and a null
        copy is all noise. So the two alphas are in that ratio, as in the scaled lasso. The copies'
        alpha leaves the ceiling only for a dense signal, of which the ceiling explains under half.
        Both rules are continuous in the errors, so a little noise in those moves alpha little.
        """
        ceiling, error = self.rungs[0], samples**-0.5
        rungs = np.arange(ceiling, self.rungs[-1] + FINE / 2, FINE)
        errors = np.interp(rungs, self.rungs, self.errors)
        # The fit's correlation with the output, less a standard error on Fisher's scale.
        fisher = np.arctanh(np.sqrt(np.clip(1 - errors, 0, 1 - 1e-4))) - error
        offsets = np.floor(np.log(np.cosh(np.maximum(fisher, 0))) / -np.log(RUNG) / FINE) * FINE
        scaled = np.argmax(np.append(rungs[:-1] - offsets[:-1] >= ceiling, True))
        enough = errors.min() * (1 + WORTHWHILE + error / 2) / min(errors[0], 1)
        step = max(scaled, np.argmax(errors <= enough))
        return rungs[step], max(rungs[step] - offsets[step], ceiling)


def published_alphas(regression: Regression, seed: int, outputs: np.ndarray) -> np.ndarray:
    """The alphas with the least error in ten-fold cross-validation within one half-sample."""
    rows, training = tuning_folds(regression.rows, seed)
    screen = regression.screen(rows)
    whole = regression.batch(screen, outputs, Subsets.of([rows], regression.covariates))
    curves = _curves(regression, screen, training, outputs, _rung(whole.entry_alphas()), patience=3)
    return RUNG ** np.array([curve.rungs[curve.best()] for curve in curves])


def calibrated_alphas(
    regression: Regression, seed: int, outputs: np.ndarray, nulls: np.ndarray, splits: int
) -> tuple[float, np.ndarray]:
    """The ceiling that typical `nulls` set, and rows of alphas for the outputs and their copies.

    Each output is fitted on `splits` half-samples, and predicts the other half.
    """
    screen = regression.screen(regression.rows)
    halves = balanced_halves(regression.rows, seed, range(splits), "tuning")
    ceiling = _ceiling(regression, screen, halves, nulls)
    tops = np.full(len(outputs), ceiling)
    curves = _curves(regression, screen, halves, outputs, tops, patience=2)
    rungs = [curve.matched(len(regression.rows)) for curve in curves]
    return RUNG**ceiling, np.array([[RUNG ** float(rung) for rung in pair] for pair in rungs]).T


def _ceiling(
    regression: Regression, screen: Screen, halves: list[np.ndarray], nulls: np.ndarray
) -> float:
    """The rung at which a null selects a handful of groups on average."""
    wanted = min(HANDFUL, (len(regression.features.groups.starts) - 1) / 4)
    dealt = np.array_split(nulls, max(len(nulls) // NULLS_PER_HALF, 1))
    batches = [
        regression.batch(screen, some, Subsets.of([half], regression.covariates))
        for some, half in zip(dealt, halves, strict=False)
    ]
    rungs = _rung(np.median(batches[0].entry_alphas())) + STRIDE * np.arange(DEPTH)
    selected = []
    for rung in rungs:
        for batch in batches:
            batch.solve(np.full(len(nulls), RUNG**rung))
        selected.append(np.mean(np.hstack([batch.solution().blocks for batch in batches])) + 1e-9)
        if selected[-1] >= wanted:
            break
    between = np.interp(np.log(wanted), np.log(selected[-2:]), rungs[: len(selected)][-2:])
    return round(between / FINE) * FINE


def _curves(
    regression: Regression,
    screen: Screen,
    training: list[np.ndarray],
    outputs: np.ndarray,
    tops: np.ndarray,
    patience: int,
) -> list[Curve]:
    """Descend from the rungs `tops` until `patience` alphas in a row bring no gain.

    Each fit on a set of `training` samples predicts the rest of the screen's samples.
    """
    subsets = Subsets.of(training, regression.covariates)

    def descend(some: np.ndarray) -> list[Curve]:
        batch = regression.batch(screen, outputs[some], subsets)
        fits = np.arange(len(training) * len(some)).reshape(-1, len(some)).T
        rungs = tops[some, None] + STRIDE * np.arange(DEPTH)

        def errors_of(which: np.ndarray) -> np.ndarray:
            return batch.held_out_errors(which.ravel()).reshape(which.shape).sum(axis=1) + 1e-300

        def curve(o: int) -> Curve:
            tried = ~np.isnan(errors[o])
            return Curve(rungs[o, tried], errors[o, tried])

        baseline, errors = errors_of(fits), np.full(rungs.shape, np.nan)
        going = list(range(len(some)))
        for step in range(DEPTH):
            batch.solve(np.tile(RUNG ** rungs[:, step], len(training)), fits[going].ravel())
            errors[going, step] = errors_of(fits[going]) / baseline[going]
            going = [o for o in going if step - curve(o).best() < patience]
            if not going:
                break
        return [curve(o) for o in range(len(some))]

    parts = max(-(-len(outputs) * len(training) // FITS_AT_ONCE), regression.threads)
    dealt = np.array_split(np.arange(len(outputs)), min(parts, len(outputs)))
    return [curve for curves in regression.map(descend, dealt) for curve in curves]


def _rung(alphas: np.ndarray) -> np.ndarray:
    """The last whole rung that is at least each alpha."""
    return np.floor(np.log(np.maximum(alphas, 1e-3)) / np.log(RUNG))
