"""A cohort as the network is fitted from it: its store, and what `adjust` derives from that."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from genopath.data.assay import Assay, Gwas
from genopath.data.store import Store
from genopath.minimums import MIN_SAMPLES
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.stats.stability.settings import FitSettings

HALF_SAMPLE_FREEDOM = 5  # samples in a half-sample beyond the number of covariates


@dataclass(frozen=True)
class Study:
    """Matrices have a column per sample. The genotypes' stop after the genotyped samples."""

    store: Store
    folder: Path
    gwas: Mapping[str, Gwas] = field(default_factory=dict, kw_only=True)  # those read, by name

    @cached_property
    def layers(self) -> list[str]:
        """The middle layers' names, upstream first."""
        return list(self.store.layers)

    @cached_property
    def assays(self) -> dict[str, Assay]:
        """The middle layers and the phenotypes, scaled.

        A layer is zero in the samples that lack it. A phenotype is NaN there, and its classes are
        numbered.
        """
        given = self.store.layers | {PHENOTYPE: self.store.phenotypes}
        return {name: Assay(given[name].names, self.array(f"{name}/values")) for name in given}

    @cached_property
    def covariates(self) -> np.ndarray:
        """Those given, then those that the genotypes show."""
        return self.array("covariates")

    @cached_property
    def chromosomes(self) -> np.ndarray:
        """A number for each SNP's, or -1 where it is unknown."""
        return self.array("chromosomes")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What was adjusted for."""
        return json.loads((self.folder / "summary.json").read_bytes())

    def covariates_for(self, source: str) -> np.ndarray:
        """The covariates of fits on the assay `source`. A layer adds its own proxies."""
        if source == SNP:
            return self.covariates
        return np.vstack([self.covariates, self.array(f"{source}/proxies")])

    def values(self, assay: str) -> np.ndarray:
        """Features by samples. SNPs are the store's codes."""
        return self.store.codes if assay == SNP else self.assays[assay].values

    def sources(self, link: Link) -> tuple[np.ndarray, np.ndarray]:
        """The link's sources by some samples, among which are all that it can use, and those."""
        layer = link.target if link.source == SNP else link.source
        if (self.folder / f"{layer}/dense_{link.source}.npy").exists():
            values = self.array(f"{layer}/dense_{link.source}")
            return values, np.flatnonzero(self.measured(layer))[: values.shape[1]]
        values = self.values(link.source)
        return values, np.arange(values.shape[1])

    def classes(self, assay: str, feature: int) -> int:
        """The feature's number of classes, which is 0 for a quantity."""
        if assay != PHENOTYPE:
            return 0
        return len(self.store.classes.get(self.store.phenotypes.names[feature], ()))

    def is_gwas(self, assay: str, feature: int) -> bool:
        """Whether the feature is a phenotype that is known only by summary statistics."""
        return assay == PHENOTYPE and self.store.phenotypes.names[feature] in self.store.gwas

    def measured(self, assay: str, feature: int = 0) -> np.ndarray:
        """Whether each sample has the feature. Only among phenotypes does it matter which."""
        if assay == PHENOTYPE:
            return ~np.isnan(self.values(assay)[feature])
        return self.array(f"{assay}/measured")

    def rows(self, link: Link, target: int) -> np.ndarray:
        """The samples that have both the link's sources and `target`."""
        return np.flatnonzero(self.measured(link.source) & self.measured(link.target, target))

    def fit_settings(self, link: Link, config: dict[str, Any]) -> FitSettings:
        """The settings for `link`, given the size of its source."""
        return link.fit_settings(config, *self.sources(link)[0].shape)

    def cis_snps(self, link: Link, target: int) -> np.ndarray | None:
        """The SNPs within `cis_window` of a gene, or None if its fits are not held to those."""
        if link.source != SNP or link.target == PHENOTYPE:
            return None
        windows = self.array(f"{link.target}/windows")
        if not len(windows):
            return None
        return np.unique(self.array("marker_snps")[slice(*windows[target])])

    def obstacle(self, link: Link, target: int) -> str:
        """Why `target` cannot be fitted in `link`, or nothing if it can."""
        if self.is_gwas(link.target, target):
            return "it is known by a GWAS, which has no samples to select edges in"
        samples = len(self.rows(link, target))
        needed = max(MIN_SAMPLES, 2 * (len(self.covariates_for(link.source)) + HALF_SAMPLE_FREEDOM))
        if samples < needed:
            return f"{samples} samples have both of its tables, and it needs {needed}"
        if (near := self.cis_snps(link, target)) is not None and not len(near):
            return "no SNP is known to lie within cis_window of the gene"
        return ""

    def array(self, name: str) -> np.ndarray:
        """One of the arrays that `adjust` wrote, mapped."""
        if name not in self._arrays:
            self._arrays[name] = np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
        return self._arrays[name]

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        return {}
