"""Names and positions: which SNPs a lead stands for, and which genes are near it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genopath import mapped
from genopath.data.store import ALLELE, map_positions
from genopath.network.links import PHENOTYPE, SNP, Link, Node
from genopath.network.study import Study
from genopath.stats.loci import proxies

NEAR = 1_000_000
# NEAR spans a few dozen human genes, but a whole yeast chromosome. `local` goes no further.
LOCAL_GENES = 25
FLANK = 10  # In a sparse map, the next marker is local up to this many times the usual distance.


@dataclass(frozen=True)
class Genome:
    """A study's annotation."""

    study: Study

    def features(self, assay: str) -> pd.DataFrame:
        """A row for each of the assay's features, with its `id`.

        SNPs have the columns of the store's markers, and genes those of its annotation.
        """
        if assay not in self._features:  # the middle layer of a cohort that has none
            return self.study.store.genes.iloc[:0].assign(id=lambda genes: genes["gene"])
        return self._features[assay]

    def snps(self, numbers: pd.Series) -> pd.DataFrame:
        """What result tables say of each SNP, under the index of `numbers`.

        `sign` turns an effect on the codes into one of the effect allele. `pos` is in cM if the map
        has nothing else.
        """
        snps = self.features(SNP).iloc[numbers].set_axis(numbers.index)
        counted = np.empty(len(numbers))
        for where, codes in mapped.blocks(self.study.store.codes, numbers.to_numpy(int)):
            counted[where] = codes.mean(axis=1) / (2 * ALLELE)
        return snps[["snp", "effect_allele", "chrom", "pos", "other_allele", "sign"]].assign(
            pos=map_positions(snps),
            effect_allele_frequency=np.where(snps["sign"] > 0, counted, 1 - counted),
        )

    def label(self, assay: str, feature: int) -> str:
        """The feature's ID, with `LAYER:` before an ID that several layers have."""
        name = self._features[assay]["id"].iat[feature]
        return f"{assay}:{name}" if assay in self.study.layers and self._uses[name] > 1 else name

    def chain(self, nodes: Iterable[Node]) -> str:
        """The nodes' labels, as the column `chain` joins them."""
        return " > ".join(self.label(*node) for node in nodes)

    def proxies(self, lead: int, min_r2: float, target: Node | None = None) -> dict[int, float]:
        """The SNPs in LD with `lead`, each with its r², among the samples that have `target`.

        For no target, or a GWAS, those are all genotyped samples.
        """
        study = self.study
        codes, samples = study.sources(Link(SNP, target[0] if target else PHENOTYPE))
        rows = np.arange(len(samples))
        if target and not study.is_gwas(*target):
            rows = rows[study.measured(*target)[samples]]
        # Finding them reads the lead's chromosome.
        if (key := (lead, min_r2, hash(samples[rows].tobytes()))) not in self._proxies:
            self._proxies[key] = proxies(codes, study.chromosomes, lead, rows, min_r2)
        return self._proxies[key]

    def locus(self, lead: int, min_r2: float | None, target: Node | None = None) -> pd.DataFrame:
        """The markers of the `proxies` of `lead` or, without `min_r2`, those identical to it."""
        store = self.study.store
        close = {lead: 1.0} if min_r2 is None else self.proxies(lead, min_r2, target)
        locus = store.markers.iloc[np.sort(np.concatenate([self._markers_of(s) for s in close]))]
        return locus.assign(r2=locus["column"].map(close))

    def local(self, locus: pd.DataFrame, layer: str, genes: np.ndarray) -> pd.arrays.BooleanArray:
        """Whether each gene is close to a marker of `locus`, or lies between two adjacent ones."""
        placed, chosen = locus.dropna(subset=["chrom", "pos"]), self.features(layer).iloc[genes]
        start, end = (chosen[[side]].to_numpy(float, na_value=np.nan) for side in ("start", "end"))
        near, reach = np.zeros(len(genes), bool), self.local_reach
        for chrom, markers in placed.groupby("chrom"):
            position = markers["pos"].to_numpy(float)
            gaps = np.diff(position, prepend=position[0]) * (np.diff(markers.index, prepend=0) == 1)
            touches = (start <= position + reach) & (end >= position - np.maximum(gaps, reach))
            near |= touches.any(axis=1) & chosen["chrom"].isin([chrom]).to_numpy()
        return pd.arrays.BooleanArray(near, np.isnan(start[:, 0]) | placed.empty)

    def local_windows(self, layer: str) -> np.ndarray:
        """For each gene, the range of SNPs near it, with the next on each side. -1 if unplaced."""
        genes, reach = self.features(layer), self.local_reach
        snps = self.features(SNP)[["chrom", "pos"]].dropna()
        start, end = (genes[side].to_numpy(float, na_value=np.nan) for side in ("start", "end"))
        placed = ~np.isnan(start + end) & genes["chrom"].notna().to_numpy() & (len(snps) > 0)
        windows = np.repeat(np.where(placed, 0, -1)[:, None], 2, axis=1)
        for chrom, markers in snps.groupby("chrom"):
            here = placed & genes["chrom"].isin([chrom]).to_numpy()
            positions, left, right = markers["pos"].to_numpy(float), start[here], end[here]
            first = np.searchsorted(positions, [left - reach, left, left - FLANK * reach])
            last = np.searchsorted(
                positions, [right + reach, right, right + FLANK * reach], "right"
            )
            windows[here, 0] = np.maximum(np.minimum(first[0], first[1] - 1), first[2])
            windows[here, 1] = np.minimum(np.maximum(last[0], last[1] + 1), last[2])
            windows[here] += markers.index[0]
        return windows

    def nearby_genes(self, snp: int) -> str | None:
        """The annotated genes NEAR `snp`, nearest first."""
        chrom, position = self.features(SNP).loc[snp, ["chrom", "pos"]]
        if pd.isna(position) or chrom not in self._by_chromosome:
            return None
        labels, start, end = self._by_chromosome[chrom]
        distance = np.maximum(np.maximum(start - position, position - end), 0)
        near = np.flatnonzero(distance <= NEAR)
        return (
            ",".join(dict.fromkeys(labels[near[np.argsort(distance[near], kind="stable")]])) or None
        )

    @cached_property
    def local_reach(self) -> float:
        """The distance in bases within which a gene is local to a SNP."""
        starts = [np.unique(start) for _, start, _ in self._by_chromosome.values()]
        gaps = np.concatenate([[], *map(np.diff, starts)])
        return min(NEAR, LOCAL_GENES * gaps.mean()) if len(gaps) > LOCAL_GENES else NEAR

    def _markers_of(self, snp: int) -> np.ndarray:
        order, starts = self._by_snp
        return order[starts[snp] : starts[snp + 1]]

    @cached_property
    def _features(self) -> dict[str, pd.DataFrame]:
        store = self.study.store
        return {
            SNP: store.snps.assign(id=store.snps["snp"]),
            **{n: store.layer_genes(n).assign(id=layer.names) for n, layer in store.layers.items()},
            PHENOTYPE: pd.DataFrame({"id": store.phenotypes.names}, dtype="str"),
        }

    @cached_property
    def _proxies(self) -> dict[tuple[int, float, int], dict[int, float]]:
        return {}

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(name for layer in self.study.store.layers.values() for name in layer.names)

    @cached_property
    def _by_snp(self) -> tuple[np.ndarray, np.ndarray]:
        columns = self.study.store.markers["column"].to_numpy()
        return np.argsort(columns), np.r_[0, np.bincount(columns).cumsum()]

    @cached_property
    def _by_chromosome(self) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        placed = self.study.store.genes.dropna(subset=["chrom", "start", "end"]).sort_values("gene")
        return {
            str(chrom): (
                genes["symbol"].fillna(genes["gene"]).to_numpy(),
                genes["start"].to_numpy(float),
                genes["end"].to_numpy(float),
            )
            for chrom, genes in placed.groupby("chrom")
        }
