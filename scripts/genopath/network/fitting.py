"""NETAM's Algorithm 1 for one shard of a layer's targets: tune, then select."""

import logging
from dataclasses import dataclass

import numpy as np

from genopath.network.layers import Family, Layer, families
from genopath.network.scores import first_outputs
from genopath.network.settings import Recipe
from genopath.network.study import Study
from genopath.seeds import generator
from genopath.solvers.regression import Regression
from genopath.stats.selecting import select
from genopath.stats.selections import Selections
from genopath.stats.subsamples import half_sample
from genopath.stats.tuning import Tuner

TYPICAL_NULLS = 64

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What to fit: each target, and its null copies."""

    layer: str
    targets: np.ndarray
    nulls: np.ndarray
    alphas: np.ndarray
    null_alphas: np.ndarray

    def places(self, family: Family) -> np.ndarray:
        return np.searchsorted(self.targets, family.targets)


def tune(
    study: Study, recipe: Recipe, layer: Layer, nulls: dict[int, int], threads: int = 1
) -> Plan:
    """Choose alphas for the targets in `nulls`, which says how many null copies each gets."""
    targets = np.array(sorted(nulls), np.int64)
    chosen, done = [np.empty((2, 0))], 0
    for family in families(study, layer, targets, threads):
        chosen.append(_alphas(family, recipe))
        done += len(family.targets)
        log.info("Tuned %d of %d targets", done, len(targets))
    return Plan(layer, targets, np.array([nulls[t] for t in targets], np.int64), *np.hstack(chosen))


def _alphas(family: Family, recipe: Recipe) -> np.ndarray:
    """A row for the targets, and one for their null copies."""
    if recipe.alpha is not None:
        return np.full((2, len(family.targets)), recipe.alpha)
    tuner = Tuner(family.regression, recipe.seed)
    outputs = family.spread(np.vstack([family.outputs(t, recipe.seed, 0) for t in family.targets]))
    if not recipe.calibrated:
        return np.tile(tuner.published(outputs), (2, 1))
    if family.layer.to_genes:  # No gene has heavy tails, so one kind of null serves.
        shape = TYPICAL_NULLS, len(family.regression.rows)
        nulls = family.background.standardised(generator(recipe.seed, "typical").normal(size=shape))
    else:
        nulls = family.outputs(family.targets[0], recipe.seed, TYPICAL_NULLS, "typical")[1:]
    return np.array(tuner.calibrated(outputs, family.spread(nulls)))


def fit(
    study: Study, recipe: Recipe, plan: Plan, subsamples: np.ndarray, threads: int = 1
) -> Selections:
    """Fit each of the plan's outputs on the half-samples with the numbers `subsamples`."""
    parts, firsts = [], first_outputs(plan.nulls)
    targets = plan.targets if len(subsamples) else plan.targets[:0]
    for family in families(study, Layer(plan.layer), targets, threads):
        places = plan.places(family)
        outputs = [family.outputs(plan.targets[p], recipe.seed, plan.nulls[p]) for p in places]
        alphas = [[plan.alphas[p], *[plan.null_alphas[p]] * plan.nulls[p]] for p in places]
        found = select(
            family.regression,
            family.spread(np.vstack(outputs)),
            np.concatenate(alphas),
            _half_samples(family.regression, recipe, subsamples),
        )
        parts.append(
            Selections(found.output + firsts[places[0]], subsamples[found.subsample], found.feature)
        )
    return Selections.merged(parts)


def _half_samples(regression: Regression, recipe: Recipe, numbers: np.ndarray) -> list[np.ndarray]:
    return [half_sample(regression.rows, recipe.seed, n, recipe.calibrated) for n in numbers]
