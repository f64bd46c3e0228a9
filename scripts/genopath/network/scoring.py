"""Turn one shard's selections into votes per locus, for its targets and their null copies."""

import numpy as np
from scipy.special import stdtr

from genopath.network.fitting import Plan
from genopath.network.layers import Family, Layer, families
from genopath.network.scores import EDGE, TARGET, Scores, first_outputs
from genopath.network.settings import Recipe
from genopath.network.study import Study
from genopath.solvers.losses import Loss
from genopath.stats.loci import clump, unit_rows, votes
from genopath.stats.selections import Selections

MIN_SCORE = 0.1  # Edges below it are counted, but never reported.


def score(
    study: Study, recipe: Recipe, plan: Plan, selections: Selections, locus_r2: float
) -> Scores:
    layer, firsts = Layer(plan.layer), first_outputs(plan.nulls)
    min_r2 = locus_r2 if recipe.calibrated and layer.from_snps else None
    targets, edges = np.zeros(len(plan.targets), TARGET), [np.empty(0, EDGE)]
    counts = np.zeros((len(targets) + plan.nulls.sum(), recipe.subsamples + 1), np.int32)
    for family in families(study, layer, plan.targets):
        for place in plan.places(family):
            target, nulls = plan.targets[place], plan.nulls[place]
            for copy, output in enumerate(family.outputs(target, recipe.seed, nulls)):
                subsample, feature = selections.of(firsts[place] + copy)
                loci = _loci(family, output, subsample, feature, min_r2)
                counts[firsts[place] + copy] = np.bincount(loci["votes"], minlength=counts.shape[1])
                if copy == 0:
                    loci["target"] = target
                    edges.append(loci[loci["votes"] >= MIN_SCORE * recipe.subsamples])
                    sizes = len(family.regression.rows), len(family.sources), nulls
                    selected = len(feature) / recipe.subsamples
                    targets[place] = target, *sizes, plan.alphas[place], selected
    groups = layer.features(study).groups
    grouped = len(groups.members) >= len(groups.starts)
    return Scores(layer, grouped, targets, np.concatenate(edges), counts)


def _loci(
    family: Family,
    output: np.ndarray,
    subsample: np.ndarray,
    feature: np.ndarray,
    min_r2: float | None,
) -> np.ndarray:
    """One output's edges. The feature selected most often leads first; a p-value breaks ties."""
    features, which, own_votes = np.unique(feature, return_inverse=True, return_counts=True)
    values = unit_rows(family.regression.features.values[features].take(family.regression.rows, 1))
    strength = _strength(family, values, output)
    order = np.lexsort((features, -strength.round(9), -own_votes))
    sources, leads = family.sources[features], np.arange(len(features))
    if min_r2 is not None:
        leads = clump(values, family.study.chromosomes[sources], order, min_r2)
    order = order[leads[order] == order]
    loci = np.zeros(len(order), EDGE)
    loci["source"] = sources[order]
    loci["votes"] = votes(subsample, leads[which], len(features))[order]
    r, freedom = np.minimum(strength[order], 1 - 1e-12), family.background.freedom - 1
    tests = 2 * family.regression.classes
    loci["p"] = np.minimum(tests * stdtr(freedom, -r * np.sqrt(freedom / (1 - r**2))), 1)
    return loci


def _strength(family: Family, values: np.ndarray, output: np.ndarray) -> np.ndarray:
    """Each unit row's absolute partial correlation with the output, or with its closest class."""
    outputs = output[None]
    if family.regression.loss == Loss.MULTINOMIAL:
        outputs = output == np.arange(family.regression.classes)[:, None]
    residuals = unit_rows(family.background.adjusted(outputs.astype(float)))
    unexplained = 1 - np.square(values @ family.background.basis.T).sum(axis=1)
    return np.abs(values @ residuals.T).max(axis=1) / np.sqrt(np.maximum(unexplained, 1e-9))
