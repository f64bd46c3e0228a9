"""What fits come to: their selections, coefficients and predictions."""

from dataclasses import dataclass

import numpy as np
from numba.typed import List

from genopath.jit import kernel
from genopath.solvers import losses
from genopath.solvers.arrays import copy
from genopath.solvers.features import ScaledFeatures
from genopath.solvers.problems import Problems, rows_of


@dataclass(frozen=True)
class Solution:
    """Fit f selected `features[starts[f]:starts[f + 1]]`.

    A feature comes once for each group and class that selected it, and one that ties with another
    may have a coefficient of zero. `violations` is each fit's certificate: the largest breach of
    the optimality conditions over all features, as a share of alpha.
    """

    starts: np.ndarray
    features: np.ndarray
    classes: np.ndarray
    coefficients: np.ndarray
    blocks: np.ndarray  # how many groups each fit selected, counted per class
    violations: np.ndarray


@kernel
def flatten(group_starts: np.ndarray, members: np.ndarray, fits: List) -> tuple:
    starts, violations = np.zeros(len(fits) + 1, np.int64), np.empty(len(fits))
    blocks = np.empty(len(fits), np.int64)
    for f, fit in enumerate(fits):
        blocks[f] = len(fit.blocks)
        starts[f + 1], violations[f] = starts[f] + len(fit.beta), fit.violation
    features, classes = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int64)
    coefficients, a = np.empty(starts[-1]), 0
    for fit in fits:
        copy(fit.beta, coefficients[a:])
        for block in fit.blocks:
            group, k = divmod(block, len(fit.eta))
            for slot in range(group_starts[group], group_starts[group + 1]):
                features[a], classes[a] = members[slot], k
                a += 1
    return starts, features, classes, coefficients, blocks, violations


@kernel
def predict(
    design: ScaledFeatures, problems: Problems, fits: List, which: np.ndarray
) -> np.ndarray:
    values, scale, starts, members = design
    bases, result = (
        problems.subsets.bases,
        np.zeros((len(which), problems.classes, values.shape[1])),
    )
    for slot, f in enumerate(which):
        fit, rows, subset, a = fits[f], rows_of(problems, f), problems.subset_of[f], 0
        eta = result[slot]
        for block in fit.blocks:
            group, k = divmod(block, problems.classes)
            for feature in members[starts[group] : starts[group + 1]]:
                row, coefficient = values[feature], fit.beta[a] * scale[feature]
                for i in range(len(row)):
                    eta[k, i] += coefficient * row[i]
                a += 1
        # What the features leave of the fitted η is the covariates' part.
        for k in range(problems.classes):
            for b in range(problems.subsets.ranks[subset]):
                along = 0.0
                for i, row_i in enumerate(rows):
                    along += (fit.eta[k, i] - eta[k, row_i]) * bases[subset, b, row_i]
                for i in range(values.shape[1]):
                    eta[k, i] += along * bases[subset, b, i]
    return result


@kernel
def held_out_errors(
    problems: Problems, which: np.ndarray, eta: np.ndarray, screened: np.ndarray
) -> np.ndarray:
    totals = np.zeros(len(which))
    for slot, f in enumerate(which):
        residual = losses.residuals(
            problems.loss, problems.outputs[problems.output_of[f]], eta[slot]
        )
        for k in range(problems.classes):
            for row in rows_of(problems, f):
                residual[k, row] = 0
            for row in screened:
                totals[slot] += residual[k, row] ** 2
    return totals
