"""Turn selections into votes per locus, for targets and their null copies."""

from collections.abc import Iterable

import numpy as np
from scipy.special import stdtr

from genopath import mapped
from genopath.solvers.lasso.losses import Loss
from genopath.stats.loci import clump, unit_rows, votes
from genopath.stats.stability.family import Family
from genopath.stats.stability.fitting import Tuned
from genopath.stats.stability.scores import EDGE, MIN_SCORE, TARGET, Scores, first_outputs
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings


def score(
    families: Iterable[Family],
    settings: FitSettings,
    tuned: Tuned,
    selections: Selections,
    locus_r2: float,
) -> Scores:
    """Count the half-samples that selected each locus, or each feature where there are no loci.

    Of SNPs, only the edges from MIN_SCORE up are listed.
    """
    firsts, subsamples, grouped = first_outputs(tuned.nulls), settings.subsamples, False
    targets, edges = np.zeros(len(tuned.targets), TARGET), [np.empty(0, EDGE)]
    counts = np.zeros((len(targets), subsamples + 1), np.int32)
    null_counts = np.zeros((tuned.nulls.sum(), settings.null_subsamples + 1), np.int32)
    for family in families:
        groups = family.regression.features.groups
        grouped |= len(groups.members) >= len(groups.starts)
        min_r2 = locus_r2 if settings.calibrated and family.chromosomes is not None else None
        least = 0 if family.chromosomes is None else MIN_SCORE * subsamples
        for place in tuned.places(family):
            target, nulls, first = tuned.targets[place], tuned.nulls[place], firsts[place]
            subsample, feature = selections.of(first)
            loci = _edges(family, target, subsample, feature, min_r2)
            edges.append(loci[loci["votes"] >= least])
            counts[place] = np.bincount(loci["votes"], minlength=subsamples + 1)
            sizes = len(family.regression.rows), len(family.sources), nulls
            targets[place] = target, *sizes, tuned.alphas[place], len(feature) / subsamples
            for copy, row in enumerate(null_counts[first - place :][:nulls]):
                _, null_votes = _loci(family, *selections.of(first + 1 + copy), min_r2)
                row[:] = np.bincount(null_votes, minlength=len(row))
    return Scores(tuned.link, grouped, targets, np.concatenate(edges), counts, null_counts)


def _edges(
    family: Family, target: int, subsample: np.ndarray, feature: np.ndarray, min_r2: float | None
) -> np.ndarray:
    """A target's edges (EDGE), each with the p-value of its lead alone."""
    features, (output,) = np.unique(feature), family.outputs(target, 0, 0)
    strength, regression = np.empty(len(features)), family.regression
    for where, values in mapped.blocks(regression.features.values, features, regression.rows):
        strength[where] = _strength(family, unit_rows(values), output)
    leads, lead_votes = _loci(family, subsample, feature, min_r2, strength.round(9))
    edges = np.zeros(len(leads), EDGE)
    edges["source"], edges["votes"] = family.sources[features[leads]], lead_votes
    r, freedom = np.minimum(strength[leads], 1 - 1e-12), family.null_model.freedom - 1
    p_values = 2 * regression.classes * stdtr(freedom, -r * np.sqrt(freedom / (1 - r**2)))
    edges["target"], edges["p"] = target, np.minimum(p_values, 1)
    return edges


def _loci(
    family: Family,
    subsample: np.ndarray,
    feature: np.ndarray,
    min_r2: float | None,
    strength: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The leads, as places among the distinct features selected, and their loci's votes.

    The feature selected most often leads first. `strength` breaks ties, and then genome order.
    """
    features, which, own_votes = np.unique(feature, return_inverse=True, return_counts=True)
    order = np.lexsort((-own_votes,) if strength is None else (-strength, -own_votes))
    if min_r2 is None or family.chromosomes is None:
        return order, own_votes[order]
    values = mapped.take(family.regression.features.values, features, family.regression.rows)
    leads = clump(values, family.chromosomes[family.sources[features]], order, min_r2)
    order = order[leads[order] == order]
    return order, votes(subsample, leads[which], len(features))[order]


def _strength(family: Family, values: np.ndarray, output: np.ndarray) -> np.ndarray:
    """Each unit row's absolute partial correlation with the output, or with its closest class."""
    outputs = output[None]
    if family.regression.loss == Loss.MULTINOMIAL:
        outputs = output == np.arange(family.regression.classes)[:, None]
    residuals = unit_rows(family.null_model.adjusted(outputs.astype(float)))
    unexplained = 1 - np.square(values @ family.null_model.basis.T).sum(axis=1)
    return np.abs(values @ residuals.T).max(axis=1) / np.sqrt(np.maximum(unexplained, 1e-9))
