"""Names and places: which SNPs a lead stands for, and which genes are near it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genopath.jit import kernel
from genopath.network.study import Study
from genopath.stats.loci import R2_SLACK

NEAR = 1_000_000
# NEAR spans a few dozen human genes, but a whole yeast chromosome. `local` goes no further.
LOCAL_GENES = 25


@dataclass(frozen=True)
class Genome:
    """`snps` and `genes` have a row for each of the study's, and the other two for all known."""

    study: Study
    snps: pd.DataFrame
    genes: pd.DataFrame
    markers: pd.DataFrame
    annotation: pd.DataFrame

    def proxies(self, lead: int, rows: np.ndarray, min_r2: float | None) -> pd.DataFrame:
        """The markers identical to `lead`, or on its chromosome with an r² of at least `min_r2`."""
        close = {lead: 1.0}
        if min_r2 is not None:
            same = np.flatnonzero(self.study.chromosomes == self.study.chromosomes[lead])
            r2 = squared_correlations(self.study.snps.values, lead, same, rows)
            near = r2 >= min_r2 - R2_SLACK
            close = dict(zip(same[near], r2[near], strict=True)) | close
        locus = self.markers.iloc[np.sort(np.concatenate([self._markers_of(snp) for snp in close]))]
        return locus.assign(r2=locus["column"].map(close))

    def local(self, locus: pd.DataFrame, genes: np.ndarray) -> pd.arrays.BooleanArray:
        """Whether each gene is close to a marker of `locus`, or lies between two adjacent ones."""
        placed, chosen = locus.dropna(subset=["chrom", "pos"]), self.genes.iloc[genes]
        start, end = (chosen[[side]].to_numpy(float, na_value=np.nan) for side in ("start", "end"))
        near, reach = np.zeros(len(genes), bool), self._local_reach
        for chrom, markers in placed.groupby("chrom"):
            position = markers["pos"].to_numpy(float)
            gaps = np.diff(position, prepend=position[0]) * (np.diff(markers.index, prepend=0) == 1)
            touches = (start <= position + reach) & (end >= position - np.maximum(gaps, reach))
            near |= touches.any(axis=1) & chosen["chrom"].isin([chrom]).to_numpy()
        return pd.arrays.BooleanArray(near, np.isnan(start[:, 0]) | placed.empty)

    def nearby_genes(self, snp: int) -> str | None:
        """The annotated genes NEAR `snp`, nearest first."""
        chrom, position = self.snps.loc[snp, ["chrom", "pos"]]
        if pd.isna(position) or chrom not in self._by_chromosome:
            return None
        labels, start, end = self._by_chromosome[chrom]
        distance = np.maximum(np.maximum(start - position, position - end), 0)
        near = np.flatnonzero(distance <= NEAR)
        return (
            ",".join(dict.fromkeys(labels[near[np.argsort(distance[near], kind="stable")]])) or None
        )

    def _markers_of(self, snp: int) -> np.ndarray:
        order, starts = self._by_snp
        return order[starts[snp] : starts[snp + 1]]

    @cached_property
    def _by_snp(self) -> tuple[np.ndarray, np.ndarray]:
        columns = self.markers["column"].to_numpy()
        return np.argsort(columns), np.r_[0, np.bincount(columns).cumsum()]

    @cached_property
    def _local_reach(self) -> float:
        starts = [np.unique(start) for _, start, _ in self._by_chromosome.values()]
        gaps = np.concatenate([[], *map(np.diff, starts)])
        return min(NEAR, LOCAL_GENES * gaps.mean()) if len(gaps) > LOCAL_GENES else NEAR

    @cached_property
    def _by_chromosome(self) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        placed = self.annotation.dropna(subset=["chrom", "start", "end"]).sort_values("gene")
        return {
            str(chrom): (
                genes["symbol"].fillna(genes["gene"]).to_numpy(),
                genes["start"].to_numpy(float),
                genes["end"].to_numpy(float),
            )
            for chrom, genes in placed.groupby("chrom")
        }


@kernel
def squared_correlations(
    codes: np.ndarray, lead: int, others: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """r² of `lead` with each of `others` among the samples `rows`. Integer sums keep it exact."""
    used, first = np.zeros(codes.shape[1], np.uint8), codes[lead]
    used[rows] = 255
    sum_a = squares_a = np.int64(0)
    for i in rows:
        sum_a += first[i]
        squares_a += np.int64(first[i]) ** 2
    r2, size = np.zeros(len(others)), float(len(rows))
    for slot, other in enumerate(others):
        second = codes[other]
        sum_b = squares_b = cross = np.int64(0)
        for i in range(len(used)):
            b = np.int64(second[i] & used[i])
            sum_b += b
            squares_b += b * b
            cross += b * np.int64(first[i])
        spread = (size * squares_a - float(sum_a) ** 2) * (size * squares_b - float(sum_b) ** 2)
        if spread > 0:
            r2[slot] = (size * cross - float(sum_a) * sum_b) ** 2 / spread
    return r2
