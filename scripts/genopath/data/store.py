"""The prepared cohort: a folder of arrays that every job maps.

Samples are sorted by ID, the genotyped ones first. Every matrix has a row per variable and a
column per sample, and its rows are in an order that does not depend on the input files.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from genopath.data.assay import Assay

if TYPE_CHECKING:
    import pandas as pd

# A genotype is one byte: its minor-allele dosage times ALLELE. Observed values are rounded to
# even codes and imputed ones to odd codes, so `codes & 1` marks the calls that were missing.
ALLELE = 126


def map_positions(markers: pd.DataFrame | pd.Series) -> Any:
    """The positions of markers, or of one: in cM if the map has nothing else, or else in bases."""
    return markers.get("cm", markers["pos"])


@dataclass(frozen=True)
class Store:
    """A view of one store. Each part is opened when it is first used."""

    folder: Path
    owner: object = field(default=None, compare=False, repr=False)  # of a temporary folder

    @cached_property
    def samples(self) -> list[str]:
        return self._json("samples")

    @cached_property
    def codes(self) -> np.ndarray:
        """Distinct SNPs in genome order by genotyped samples, as uint8 (see ALLELE)."""
        return self._array("codes")

    @cached_property
    def ld_codes(self) -> np.ndarray:
        """`ld_reference` in the rows of `codes`, zero at the SNPs it lacks, or else `codes`."""
        return self._array("ld_codes") if (self.folder / "ld_codes.npy").exists() else self.codes

    @cached_property
    def recorded_sex(self) -> np.ndarray:
        """Per genotyped sample, as its genotype file has it: 1 if male, 0 if female, or NaN."""
        is_recorded = (self.folder / "sex.npy").exists()
        return self._array("sex") if is_recorded else np.full(self.codes.shape[1], np.nan)

    @cached_property
    def markers(self) -> pd.DataFrame:
        """Every SNP that passed the filters, in genome order.

        snp, chrom, pos, effect_allele, other_allele
            Missing where the input has none. The effect allele is the one that `codes` counts.
        sign
            -1 if the input names no alleles and `codes` counts the allele that it does not.
        frequency
            Of the effect allele.
        column
            The SNP's row of `codes`. Identical SNPs share a row, and the first stands for it.
        """
        return self._frame("markers")

    @cached_property
    def snps(self) -> pd.DataFrame:
        """The marker that stands for each row of `codes`."""
        first = self.markers.drop_duplicates("column")
        return first.sort_values("column").reset_index(drop=True)

    @cached_property
    def chromosomes(self) -> np.ndarray:
        """A number for the chromosome of each row of `codes`, or -1 where it is unknown."""
        return self.snps["chrom"].factorize()[0]

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Annotated or measured genes: gene, symbol, chrom, start, end (1-based, inclusive).

        A measured gene has the name that it has in its layer.
        """
        return self._frame("genes")

    @cached_property
    def layers(self) -> dict[str, Assay]:
        """The middle layers by name, upstream first, as float32.

        A sample has every feature of a layer or none.
        """
        return {name: self._assay(f"layer-{name}") for name in self._json("layers")}

    def layer_genes(self, name: str) -> pd.DataFrame:
        """The columns of `genes` for each row of the layer `name`."""
        return self._frame(f"genes-{name}")

    @cached_property
    def snp_groups(self) -> pd.DataFrame:
        """Memberships (snp, group) from `snp_groups` or else `genes`. Groups may overlap."""
        return self._frame("snp_groups")

    @cached_property
    def gene_groups(self) -> pd.DataFrame:
        """Memberships (gene, group) of measured genes in pathways."""
        return self._frame("gene_groups")

    @cached_property
    def phenotypes(self) -> Assay:
        """Quantities as given, and classes as positions in `classes`."""
        return self._assay("phenotypes")

    @cached_property
    def gwas(self) -> list[str]:
        """The phenotypes that are known by summary statistics. They come last, and are all NaN."""
        return self.summary.get("gwas", [])

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The labels of each phenotype that is not a quantity. Of two, the case is last."""
        return self._json("classes")

    @cached_property
    def covariates(self) -> Assay:
        """Numeric, complete and of full rank, without an intercept."""
        return self._assay("covariates")

    @cached_property
    def rois(self) -> Assay:
        """The brain regions, as measured."""
        return self._assay("rois")

    @cached_property
    def head_sized(self) -> np.ndarray:
        """For each ROI, whether the covariate `head_size` applies to it. All True without one."""
        return np.array(self._json("head_sized"), bool)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What each file was read as, and what was dropped and why."""
        return self._json("summary")

    def _json(self, name: str) -> Any:
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def _array(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def _frame(self, name: str) -> pd.DataFrame:
        import pandas as pd  # Fit jobs read no table, and start faster without it.

        return pd.read_parquet(self.folder / f"{name}.parquet")

    def _assay(self, name: str) -> Assay:
        return Assay(self._json(name), self._array(name))
