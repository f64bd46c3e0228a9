"""The results of fits: their selections, coefficients and predictions."""

from dataclasses import dataclass

import numpy as np
from numba.typed import List

from genopath.jit import kernel
from genopath.solvers.arrays import add_multiple, copy
from genopath.solvers.lasso import losses
from genopath.solvers.lasso.features import ScaledFeatures, members_of
from genopath.solvers.lasso.pages import visit
from genopath.solvers.lasso.problems import Problems, rows_of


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
def predict(design: ScaledFeatures, problems: Problems, fits: List, f: int) -> np.ndarray:
    """Fit f's η, as classes by all samples."""
    fit, rows, subset = fits[f], rows_of(problems, f), problems.subset_of[f]
    terms = problems.subsets.terms
    eta = np.zeros((problems.classes, terms.shape[1]))
    features, factors, ends = members_of(design, fit.blocks // problems.classes)
    for b, block in enumerate(fit.blocks):
        for a in range(ends[b - 1] if b else 0, ends[b]):
            visit(design.pages, features[a : a + 1])
            row, coefficient = eta[block % problems.classes], fit.beta[a] * factors[a]
            if len(design.codes):
                add_multiple(row, coefficient, design.codes[features[a]])
            else:
                add_multiple(row, coefficient, design.floats[features[a]])
    # What the features leave of the fitted η is the covariates' part.
    rotation, left = problems.subsets.rotations[subset], np.zeros(terms.shape[1])
    for k in range(problems.classes):
        for i, sample in enumerate(rows):
            left[sample] = fit.eta[k, i] - eta[k, sample]
        add_multiple(eta[k], 1.0, ((rotation @ (terms @ left)) @ rotation) @ terms)
    return eta


@kernel
def held_out_errors(
    design: ScaledFeatures, problems: Problems, fits: List, which: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Each fit's squared residuals, summed over those of the samples `rows` that it leaves out."""
    totals = np.zeros(len(which))
    for slot, f in enumerate(which):
        eta = predict(design, problems, fits, f)
        residual = losses.residuals(problems.loss, problems.outputs[problems.output_of[f]], eta)
        for k in range(problems.classes):
            for row in rows_of(problems, f):
                residual[k, row] = 0
            for row in rows:
                totals[slot] += residual[k, row] ** 2
    return totals
