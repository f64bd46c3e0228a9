"""The ROI analysis's input: genotypes, ROIs, covariates and gene groups."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genopath.data.store import Store
from genopath.errors import UserError
from genopath.minimums import MIN_SAMPLES

ALL = "all"  # the fold that holds nothing out, and the ROI that stands for the mean over ROIs
MIN_SAMPLES_PER_TERM = 3
LARGE_COHORT = 4000  # samples
LD_SAMPLES = 2000  # enough to estimate r² to about 0.01


@dataclass(frozen=True)
class RoiData:
    """The genotyped samples of a cohort. Folds refer to them by position."""

    samples: list[str]
    genotypes: np.ndarray  # SNPs by samples: a store's uint8 codes, or floats with NaN for missing
    chromosomes: np.ndarray  # a number per SNP, in genome order, or -1
    rois: list[str]
    values: np.ndarray  # samples by ROIs, NaN where missing
    covariates: np.ndarray  # samples by covariates
    head_size: int | None = None  # its column of `covariates`
    not_head_sized: tuple[int, ...] = ()  # ROIs that are not adjusted for it, such as thicknesses

    @classmethod
    def from_store(cls, store: Store) -> "RoiData":
        n = store.codes.shape[1]
        values = store.rois.values[:, :n].T.astype(float)
        covariates = store.covariates.values.reshape(-1, len(store.samples))[:, :n].T.astype(float)
        usable = usable_rois(store.rois.names, values, covariates.shape[1])
        rois = [store.rois.names[roi] for roi in np.flatnonzero(usable)]
        exempt = tuple(np.flatnonzero(~store.head_sized[usable]).tolist())
        head_size = store.covariates.names.index("head_size") if exempt else None
        genotypes = store.samples[:n], store.codes, store.chromosomes
        return cls(*genotypes, rois, values[:, usable], covariates, head_size, exempt)

    @classmethod
    def from_arrays(cls, x: np.ndarray, y: np.ndarray) -> "RoiData":
        """From samples by features and samples by targets, without names or covariates."""
        samples, rois = ([*map(str, range(size))] for size in y.shape)
        return cls(samples, x.T, np.full(x.shape[1], -1), rois, y, np.empty((len(y), 0)))

    @cached_property
    def measured(self) -> np.ndarray:
        """The samples that have any ROI."""
        return np.flatnonzero(~np.isnan(self.values).all(axis=1))

    @property
    def is_large(self) -> bool:
        """Whether loci's score statistics can be taken as normal, and kinship as a pedigree's."""
        return len(self.measured) > LARGE_COHORT

    def covariates_of(self, rois: np.ndarray) -> np.ndarray:
        """Samples by the covariates that apply to all of `rois`."""
        if self.head_size is None or not np.isin(rois, self.not_head_sized).any():
            return self.covariates
        return np.delete(self.covariates, self.head_size, axis=1)

    def by_covariates(self) -> list[np.ndarray]:
        """The ROIs, in one or two sets that each share their covariates."""
        exempt = np.isin(np.arange(len(self.rois)), self.not_head_sized)
        return [np.flatnonzero(exempt == kind) for kind in np.unique(exempt)]

    def alike(self, samples: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Subsets of `samples`, each with the ROIs that have just those and share covariates."""
        for rois in self.by_covariates():
            for observed, same in missing_patterns(self.values[np.ix_(samples, rois)]):
                yield samples[observed], rois[same]


def missing_patterns(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each set of observed rows that is not empty, with the columns that share it."""
    observed, columns = np.ascontiguousarray(~np.isnan(values.T)), defaultdict(list)
    for column, pattern in enumerate(np.packbits(observed, axis=1)):
        columns[pattern.tobytes()].append(column)
    for _, same in sorted(columns.items()):
        if observed[same[0]].any():
            yield observed[same[0]], np.array(same)


def ld_samples(samples: np.ndarray) -> np.ndarray:
    """At most LD_SAMPLES of `samples`, evenly spaced."""
    count = min(len(samples), LD_SAMPLES)
    return samples[np.arange(count) * len(samples) // count]


def samples_needed(n_covariates: int) -> int:
    return max(MIN_SAMPLES, MIN_SAMPLES_PER_TERM * (n_covariates + 1))


def usable_rois(names: list[str], values: np.ndarray, n_covariates: int) -> np.ndarray:
    """Flag the ROIs that vary, among enough genotyped samples to be cross-validated."""
    if ALL in names:
        raise UserError(
            f'rois: a column is named "{ALL}", which the results use for the mean over ROIs. '
            "Rename it."
        )
    counts = (~np.isnan(values)).sum(axis=0)
    needed = samples_needed(n_covariates)
    usable = (counts >= needed) & (np.fmax.reduce(values) > np.fmin.reduce(values))
    if not usable.any():
        raise UserError(
            f"rois: no ROI varies among at least {needed} genotyped samples, which "
            f"cross-validation with {n_covariates} covariates needs (the fullest has "
            f"{counts.max(initial=0)}). Add samples, or give fewer covariates."
        )
    return usable


def snps_with_genes(store: Store) -> pd.DataFrame:
    """The marker that stands for each distinct SNP, with its `gene` group."""
    return store.snps.assign(gene=gene_of_each_snp(store.markers, store.snp_groups))


def gene_of_each_snp(markers: pd.DataFrame, memberships: pd.DataFrame) -> pd.Series:
    """Each distinct SNP's smallest group, or none. G-SMuRFS needs groups that do not overlap.

    A SNP without a group of its own takes that of a SNP identical to it.
    """
    members = markers[["snp", "column"]].reset_index(drop=True).reset_index(names="order")
    members = members.merge(memberships[["snp", "group"]].astype("str"), on="snp")
    members["size"] = members.groupby("group")["snp"].transform("size")
    best = members.sort_values(["order", "size", "group"]).drop_duplicates("column")
    return best.set_index("column")["group"].reindex(range(markers["column"].max() + 1))


def number_groups(genes: pd.Series) -> np.ndarray:
    """A number for each SNP's group. A SNP outside every gene is a group of its own."""
    numbers, names = pd.factorize(genes)
    return np.where(numbers < 0, len(names) + np.arange(len(numbers)), numbers)
