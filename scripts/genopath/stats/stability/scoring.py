"""Turn selections into votes per locus, for targets and their null copies."""

from collections.abc import Iterable

import numpy as np
from scipy.special import stdtr

from genopath.solvers.losses import Loss
from genopath.stats.loci import clump, unit_rows, votes
from genopath.stats.stability.family import Family
from genopath.stats.stability.fitting import Tuned
from genopath.stats.stability.scores import EDGE, TARGET, Scores, first_outputs
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import FitSettings

MIN_SCORE = 0.1  # Edges below it are counted, but never reported.


def score(
    families: Iterable[Family],
    settings: FitSettings,
    tuned: Tuned,
    selections: Selections,
    locus_r2: float,
) -> Scores:
    """Count the half-samples that selected each locus, or each feature where there are no loci."""
    firsts, subsamples, grouped = first_outputs(tuned.nulls), settings.subsamples, False
    targets, edges = np.zeros(len(tuned.targets), TARGET), [np.empty(0, EDGE)]
    counts = np.zeros((tuned.outputs, subsamples + 1), np.int32)
    for family in families:
        groups = family.regression.features.groups
        grouped |= len(groups.members) >= len(groups.starts)
        for place in tuned.places(family):
            target, nulls = tuned.targets[place], tuned.nulls[place]
            for copy, output in enumerate(family.outputs(target, settings.seed, nulls)):
                subsample, feature = selections.of(firsts[place] + copy)
                loci = _loci(family, output, subsample, feature, locus_r2, settings.calibrated)
                counts[firsts[place] + copy] = np.bincount(loci["votes"], minlength=subsamples + 1)
                if copy == 0:
                    loci["target"] = target
                    edges.append(loci[loci["votes"] >= MIN_SCORE * subsamples])
                    sizes = len(family.regression.rows), len(family.sources), nulls
                    targets[place] = target, *sizes, tuned.alphas[place], len(feature) / subsamples
    return Scores(tuned.link, grouped, targets, np.concatenate(edges), counts)


def _loci(
    family: Family,
    output: np.ndarray,
    subsample: np.ndarray,
    feature: np.ndarray,
    min_r2: float,
    calibrated: bool,
) -> np.ndarray:
    """One output's edges. The feature selected most often leads first; a p-value breaks ties."""
    features, which, own_votes = np.unique(feature, return_inverse=True, return_counts=True)
    values = unit_rows(family.regression.features.values[features].take(family.regression.rows, 1))
    strength = _strength(family, values, output)
    order = np.lexsort((features, -strength.round(9), -own_votes))
    sources, leads = family.sources[features], np.arange(len(features))
    if calibrated and family.chromosomes is not None:
        leads = clump(values, family.chromosomes[sources], order, min_r2)
    order = order[leads[order] == order]
    loci = np.zeros(len(order), EDGE)
    loci["source"] = sources[order]
    loci["votes"] = votes(subsample, leads[which], len(features))[order]
    r, freedom = np.minimum(strength[order], 1 - 1e-12), family.null_model.freedom - 1
    tests = 2 * family.regression.classes
    loci["p"] = np.minimum(tests * stdtr(freedom, -r * np.sqrt(freedom / (1 - r**2))), 1)
    return loci


def _strength(family: Family, values: np.ndarray, output: np.ndarray) -> np.ndarray:
    """Each unit row's absolute partial correlation with the output, or with its closest class."""
    outputs = output[None]
    if family.regression.loss == Loss.MULTINOMIAL:
        outputs = output == np.arange(family.regression.classes)[:, None]
    residuals = unit_rows(family.null_model.adjusted(outputs.astype(float)))
    unexplained = 1 - np.square(values @ family.null_model.basis.T).sum(axis=1)
    return np.abs(values @ residuals.T).max(axis=1) / np.sqrt(np.maximum(unexplained, 1e-9))
