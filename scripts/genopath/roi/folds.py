"""How samples are dealt into folds. Relatives stay together, or each would give the other away."""

from dataclasses import dataclass, replace

import numpy as np

from genopath.errors import UserError
from genopath.roi.study import Study
from genopath.seeds import generator


@dataclass(frozen=True)
class Fold:
    """Samples to learn from and samples to score, with the terms that ROIs are adjusted for."""

    train: np.ndarray
    test: np.ndarray
    terms: np.ndarray  # every sample's covariates, then its ancestry as learnt on `train`
    families: np.ndarray  # every sample's

    def inner(self, study: Study, count: int, seed: int) -> list["Fold"]:
        """Folds within the training samples, for tuning."""
        parts = deal(study, self.train, self.families, count, seed, "inner_folds")
        return [replace(self, train=np.setdiff1d(self.train, part), test=part) for part in parts]


def number_families(relatives: np.ndarray, samples: int, largest: int) -> np.ndarray:
    """Each sample's family, from rows of (sample, sample, coefficient of relationship).

    The closest pairs are joined first. Cousins can chain a whole cohort together, so no family
    grows past `largest`.
    """
    families = np.arange(samples)
    members = {sample: [sample] for sample in range(samples)}
    for pair in relatives[np.argsort(-relatives[:, 2].round(9), kind="stable"), :2].astype(int):
        one, other = sorted(families[pair])
        if one != other and len(members[one]) + len(members[other]) <= largest:
            families[members[other]] = one
            members[one] += members.pop(other)
    return families


def deal(
    study: Study, samples: np.ndarray, families: np.ndarray, count: int, seed: int, key: str
) -> list[np.ndarray]:
    """Split `samples` evenly by whole families, by lots that depend on their IDs alone."""
    if count > len(samples):
        raise UserError(f"roi.{key} is {count}, but there are {len(samples)} samples. Lower it.")
    names, family, sizes = np.unique(families[samples], return_inverse=True, return_counts=True)
    lots = [generator(seed, "roi", key, study.samples[name]).random() for name in names]
    parts, filled = np.empty(len(names), int), np.zeros(count, int)
    for f in np.lexsort((np.array(lots), -sizes)):
        parts[f] = filled.argmin()
        filled[parts[f]] += sizes[f]
    return [samples[parts[family] == part] for part in range(count)]
