"""Turn selections into votes per locus, for targets and their null copies."""

import numpy as np
from scipy.special import stdtr

from genopath import mapped
from genopath.solvers.lasso.losses import Loss
from genopath.stats.loci import clump, unit_rows, votes
from genopath.stats.stability.family import NOISE, Family
from genopath.stats.stability.fitting import Tuned
from genopath.stats.stability.scores import EDGE, MIN_SCORE, TARGET, Scores
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings


def score(
    family: Family, settings: FitSettings, tuned: Tuned, selections: Selections, locus_r2: float
) -> Scores:
    """Count the half-samples that selected each locus, or each feature where there are no loci.

    Of SNPs, only the edges from MIN_SCORE up are listed.
    """
    subsamples, groups = settings.subsamples, family.regression.features.groups
    min_r2 = locus_r2 if settings.calibrated and family.chromosomes is not None else None
    least = 0 if family.chromosomes is None else MIN_SCORE * subsamples
    targets, edges, counts, null_counts = [], [], [], []
    for target, first, nulls, tuning in zip(
        tuned.targets, tuned.firsts, tuned.nulls, tuned.tuning, strict=True
    ):
        copies = np.zeros((nulls, settings.null_subsamples + 1), np.int32)
        for output, row in enumerate(copies, first + 1):
            null_votes = _loci(family, *selections.of(output), min_r2)[1]
            row[:] = np.bincount(null_votes, minlength=len(row))
        if target == NOISE:
            noise = copies.sum(axis=0, dtype=np.int32, keepdims=True)
            continue
        subsample, feature = selections.of(first)
        loci = _edges(family, target, subsample, feature, min_r2)
        edges.append(loci[loci["votes"] >= least])
        counts.append(np.bincount(loci["votes"], minlength=subsamples + 1))
        null_counts.append(noise if tuning["shares"] else copies)
        sizes = len(family.regression.rows), len(family.sources), len(null_counts[-1])
        shared = tuned.nulls[0] * tuning["shares"]
        targets.append((target, *sizes, shared, tuning["alpha"], len(feature) / subsamples))
    return Scores(
        family.name,
        family.has_suppressors or len(groups.members) >= len(groups.starts),
        np.array(targets, TARGET),
        np.concatenate(edges),
        np.array(counts, np.int32),
        np.concatenate(null_counts),
    )


def _edges(
    family: Family, target: int, subsample: np.ndarray, feature: np.ndarray, min_r2: float | None
) -> np.ndarray:
    """A target's edges (EDGE), each with the p-value of its lead alone."""
    features, output = np.unique(feature), family.target(target).observed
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
