"""Find ancestry and families, and assign whole families to cross-validation folds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genopath.errors import UserError
from genopath.roi.data import RoiData
from genopath.seeds import generator
from genopath.stats.relatedness import find_structure


@dataclass(frozen=True)
class Split:
    """Each sample's ancestry, family and folds. Folds count from 1, and 0 means none."""

    axes: np.ndarray  # samples by ancestry axes
    relatives: np.ndarray  # rows of (sample, later sample, coefficient of relationship)
    families: np.ndarray
    folds: np.ndarray
    inner_folds: np.ndarray  # row k divides the training samples of fold k, and row 0 all samples

    @property
    def kinship_between_families(self) -> sparse.csr_array:
        """Samples by samples. It is empty unless a pedigree was too large for one family."""
        pairs = self.relatives[:, :2].T.astype(int)
        apart = self.families[pairs[0]] != self.families[pairs[1]]
        shape = len(self.families), len(self.families)
        upper = sparse.csr_array((self.relatives[apart, 2], pairs[:, apart]), shape)
        return upper + upper.T


def split_samples(data: RoiData, folds: int, inner_folds: int, seed: int) -> Split:
    """Families are kept small enough that every fold and inner fold gets at least two.

    With no `folds`, only the fold of all samples is defined.
    """
    everyone, measured = np.arange(len(data.samples)), data.measured
    ancestry, relatives = find_structure(data.genotypes, data.chromosomes, everyone)
    axes = ancestry.project(data.genotypes)
    largest = len(measured) // (2 * max(folds, 2 * inner_folds))
    families = number_families(relatives, len(everyone), largest)
    outer = assign_folds(data, measured, families, max(folds, 1), seed, "folds")
    training = (measured[outer[measured] != fold] for fold in range(folds + 1))
    inner = [assign_folds(data, t, families, inner_folds, seed, "inner_folds") for t in training]
    return Split(axes.T, relatives, families, outer, np.array(inner))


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
    data: RoiData, samples: np.ndarray, families: np.ndarray, count: int, seed: int, key: str
) -> np.ndarray:
    """Every sample's fold: `samples` in `count` even parts, by lots drawn from their IDs."""
    if count > len(samples):
        raise UserError(f"roi.{key} is {count}, but there are {len(samples)} samples. Lower it.")
    names, family, sizes = np.unique(families[samples], return_inverse=True, return_counts=True)
    lots = [generator(seed, "roi", key, data.samples[name]).random() for name in names]
    folds, parts, filled = np.zeros_like(families), np.empty(len(names), int), np.zeros(count, int)
    for f in np.lexsort((np.array(lots), -sizes)):
        parts[f] = filled.argmin()
        filled[parts[f]] += sizes[f]
    folds[samples] = parts[family] + 1
    return folds
