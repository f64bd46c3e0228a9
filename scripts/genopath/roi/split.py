"""Find ancestry and families, and assign whole families to cross-validation folds."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from genopath.data.store import Store
from genopath.errors import UserError
from genopath.roi.data import RoiData
from genopath.seeds import generator
from genopath.stats.confounders import find_confounders
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives
from genopath.stats.transform import unit_variance


@dataclass(frozen=True)
class Split:
    """Each sample's ancestry, family and folds. Folds count from 1, and 0 means none."""

    inferred: np.ndarray  # samples by covariates: sex if it was inferred, then ancestry axes
    relatives: np.ndarray  # rows of (sample, later sample, coefficient of relationship)
    families: np.ndarray
    folds: np.ndarray
    inner_folds: np.ndarray  # row k divides the training samples of fold k, and row 0 all samples
    sex_is_inferred: bool = False

    @property
    def ancestry_axes(self) -> int:
        return self.inferred.shape[1] - self.sex_is_inferred

    @property
    def kinship_between_families(self) -> sparse.csr_array:
        """Samples by samples. It is empty unless a pedigree was too large for one family."""
        pairs = self.relatives[:, :2].T.astype(int)
        apart = self.families[pairs[0]] != self.families[pairs[1]]
        shape = len(self.families), len(self.families)
        upper = sparse.csr_array((self.relatives[apart, 2], pairs[:, apart]), shape)
        return upper + upper.T

    def terms(self, data: RoiData, rois: np.ndarray) -> np.ndarray:
        """Samples by the given and inferred covariates that apply to all of `rois`."""
        return np.hstack([data.covariates_of(rois), self.inferred])

    def null_model(self, data: RoiData, rows: np.ndarray, rois: np.ndarray) -> NullModel:
        """Those covariates and the kinship, among the samples `rows`."""
        terms = unit_variance(self.terms(data, rois)[rows].T)
        return NullModel(terms, Relatives.of(self.relatives, rows))


def split_cohort(store: Store, folds: int, inner_folds: int, seed: int) -> Split:
    """With the sex, ancestry and relatives that the genotypes show, as the network finds them."""
    data, found = RoiData.from_store(store), find_confounders(store, infer=True)
    inferred = found.inferred[:, found.genotyped].T
    split = split_samples(data, folds, inner_folds, seed, inferred, found.relatives)
    return replace(split, sex_is_inferred=found.sex_is_inferred)


def split_samples(
    data: RoiData,
    folds: int,
    inner_folds: int,
    seed: int,
    inferred: np.ndarray | None = None,
    relatives: np.ndarray | None = None,
) -> Split:
    """Families are kept small enough that every fold and inner fold gets at least two.

    With no `folds`, only the fold of all samples is defined.
    """
    n, measured = len(data.samples), data.measured
    inferred = np.empty((n, 0)) if inferred is None else inferred
    relatives = np.empty((0, 3)) if relatives is None else relatives
    largest = len(measured) // (2 * max(folds, 2 * inner_folds))
    families = number_families(relatives, n, largest)
    (outer,) = assign_folds(data, [measured], families, max(folds, 1), seed, "folds")
    training = [measured[outer[measured] != fold] for fold in range(folds + 1)]
    inner = assign_folds(data, training, families, inner_folds, seed, "inner_folds")
    return Split(inferred, relatives, families, outer, inner)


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


def assign_folds(
    data: RoiData, sets: list[np.ndarray], families: np.ndarray, count: int, seed: int, key: str
) -> np.ndarray:
    """Sets by samples: each set of samples in `count` even parts, by lots drawn from their IDs."""
    lots = np.array([generator(seed, "roi", key, sample).random() for sample in data.samples])
    folds = np.zeros((len(sets), len(families)), int)
    for row, samples in zip(folds, sets, strict=True):
        if count > len(samples):
            raise UserError(
                f"roi.{key} is {count}, but there are {len(samples)} samples. Lower it."
            )
        names, family, sizes = np.unique(families[samples], return_inverse=True, return_counts=True)
        parts, filled = np.empty(len(names), int), np.zeros(count, int)
        for f in np.lexsort((lots[names], -sizes)):
            parts[f] = filled.argmin()
            filled[parts[f]] += sizes[f]
        row[samples] = parts[family] + 1
    return folds
