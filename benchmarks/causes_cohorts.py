"""Real genotypes and real expression, on which phenotypes with known causes are planted."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata, zscore

from benchmarks.real_data import LIVER, geuvadis_genes, geuvadis_variants
from benchmarks.replicates import study_of
from genopath.data.cohort import Cohort
from genopath.network.genome import Genome
from genopath.network.study import Study
from genopath.seeds import generator
from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.transform import scaled

THINNING = 8  # One Geuvadis variant in this many is kept.
LAYER = "expression"
COHORTS = {"geuvadis": "Geuvadis", "liver": "Liver"}
PHENOTYPES_PER_REPLICATE = 20


@dataclass(frozen=True)
class Scenario:
    """The defaults are the test bed. Shares are of the phenotype's variance unless they say so."""

    causes: int = 3  # each explains 12%
    min_eqtl_r2: float = 0.18
    decoys: int = 2  # SNPs that act directly, and are another gene's lead eQTL
    decoy_share: float = 0.04
    linked: bool = False  # Decoys have an r² of 0.5 to 0.95 with that eQTL instead.
    factor_share: float = 0.15  # of one of expression's first five principal components
    polygenic_share: float = 0.0  # of 100 SNPs
    reactive: float = 0.03  # the share of genes that react, with slopes from N(0, 0.45²)
    targets: int = 0  # genes that each cause moves, with slopes from N(0, 0.7²)
    assay_noise: float = 0.1  # the share of each gene's variance
    case_share: float = 0.0
    twins: bool = False  # Samples are pairs of identical twins, whose family explains 20%.
    apart: bool = False  # No sample has both expression and the phenotype.
    proxies: bool = False  # Each cause is unmeasured, and moves one measured gene with r = 0.8.


SCENARIOS = {
    "test_bed": Scenario(),
    "weaker_eqtl": Scenario(min_eqtl_r2=0.07),
    "no_cause": Scenario(causes=0),
    "identical_decoys": Scenario(decoys=5, decoy_share=0.06),
    "linked_decoys": Scenario(decoys=5, decoy_share=0.06, linked=True),
    "hidden_factor": Scenario(factor_share=0.4),
    "reactive_genes": Scenario(reactive=0.15),
    "many_targets": Scenario(targets=20),
    "assay_noise": Scenario(assay_noise=0.3),
    "case_control": Scenario(case_share=0.3),
    "relatives": Scenario(twins=True),
    "polygenic": Scenario(polygenic_share=0.25),
    "genetic_only": Scenario(apart=True, decoys=0),
    "genetic_only_decoys": Scenario(apart=True),
    "unmeasured_causes": Scenario(proxies=True),
}


@dataclass(frozen=True)
class PlantedStudy(Study):
    """A study in which some arrays are replaced, so that no files are written per phenotype."""

    planted: dict[str, np.ndarray] = field(default_factory=dict)

    def array(self, name: str) -> np.ndarray:
        return self.planted[name] if name in self.planted else super().array(name)

    def values(self, assay: str) -> np.ndarray:
        return self.planted["codes"] if assay == "snp" else super().values(assay)


@dataclass(frozen=True)
class Planted:
    """A cohort with one phenotype, number `target`. `effects` has the true causes'."""

    genome: Genome
    target: int
    effects: dict[int, float]
    decoy_genes: list[int]  # those whose eQTL acts directly, and the causes' proxies


class Bed:
    """A real cohort, with expression as normal scores and the covariates regressed out of it."""

    def __init__(self, **tables: pd.DataFrame | Path) -> None:
        self.study = study_of(Cohort(**tables))
        ranks = rankdata(self.study.values(LAYER), axis=1)
        model = NullModel(np.array(self.study.covariates))
        self.genes = model.standardised(ndtri((ranks - 0.5) / ranks.shape[1]))
        self.snps = model.standardised(self.study.values("snp").astype(float))
        self.windows = Genome(self.study).local_windows(LAYER)
        r = self.eqtl_correlations(self.genes)
        self.leads = np.abs(r).argmax(axis=1)
        self.eqtl = r[np.arange(len(r)), self.leads]

    def eqtl_correlations(self, genes: np.ndarray) -> np.ndarray:
        """Genes by SNPs, with zero outside the window of a gene that has one."""
        r = unit_rows(genes).astype(np.float32) @ unit_rows(self.snps).astype(np.float32).T
        for row, (first, last) in zip(r, self.windows, strict=True):
            if first >= 0:
                row[:first] = row[last:] = 0
        return r

    @cached_property
    def _components(self) -> np.ndarray:
        return np.linalg.svd(self.genes, full_matrices=False)[0][:, :5].T

    def plant(self, name: str, seed: int) -> Planted:
        """One phenotype of the scenario `name`, with the expression that is then measured."""
        scenario, rng, size = SCENARIOS[name], generator(seed, name), self.genes.shape[1]
        people, genes = np.arange(size), self.genes
        genetic = self.eqtl[:, None] * self.snps[self.leads]
        relatives, family = np.array(self.study.array("relatives")), np.zeros(size)
        if scenario.twins:
            people, rest = people // 2 * 2, genes - genetic
            second = people != np.arange(size)
            genes = np.where(second, (genetic + 0.6 * rest)[:, people] + 0.8 * rest, genes)
            relatives = np.c_[people[second], people[second] + 1, np.ones(second.sum())]
            family = rng.normal(size=size)[people]
        # Other people with the same genotypes give the phenotype, if the two sets are apart.
        acting = genetic + (genes - genetic)[:, rng.permutation(size)] if scenario.apart else genes

        strong = rng.permutation(np.flatnonzero(self.eqtl**2 >= scenario.min_eqtl_r2))
        causes, decoy_genes = np.split(
            strong, [scenario.causes, scenario.causes + scenario.decoys]
        )[:2]
        decoys = [self._decoy(self.leads[gene], scenario.linked, rng) for gene in decoy_genes]
        effects = rng.choice([-1, 1], len(causes)) * np.sqrt(0.12)
        background = rng.normal(size=100) @ self.snps[rng.choice(len(self.snps), 100)]
        parts = [
            *((scenario.decoy_share, self.snps[snp, people]) for snp in decoys),
            (scenario.factor_share, zscore(self._components[rng.integers(5)] @ acting)),
            (scenario.polygenic_share, zscore(background[people])),
            (0.2 * scenario.twins, family),
        ]
        left = 1 - effects @ effects - sum(share for share, _ in parts)
        trait = effects @ acting[causes] + np.sqrt(left) * rng.normal(size=size)
        trait += sum(rng.choice([-1, 1]) * np.sqrt(share) * values for share, values in parts)
        effects, trait = effects / trait.std(), zscore(trait)

        genes = genes.copy()
        others = rng.permutation(np.setdiff1d(np.arange(len(genes)), causes))
        for number, cause in enumerate(causes):
            moved = others[number * scenario.targets :][: scenario.targets]
            genes[moved] += np.outer(rng.normal(0, 0.7, len(moved)), genes[cause])
            if scenario.proxies:
                genes[others[number]] = 0.8 * genes[cause] + 0.6 * genes[others[number]]
                genes[cause] = rng.normal(size=size)
        noise = rng.standard_normal(genes.shape, np.float32)
        genes = np.sqrt(1 - scenario.assay_noise) * genes + np.sqrt(scenario.assay_noise) * noise
        reactive = np.flatnonzero(rng.random(len(genes)) < scenario.reactive * (not scenario.apart))
        genes[reactive] += np.outer(rng.normal(0, 0.45, len(reactive)), trait)
        if scenario.case_share:
            trait = (trait > np.quantile(trait, 1 - scenario.case_share)).astype(float)

        arrays = {
            "codes": self.study.values("snp")[:, people],
            "covariates": self.study.covariates,
            "relatives": relatives,
            f"{LAYER}/proxies": self.study.array(f"{LAYER}/proxies"),
            f"{LAYER}/values": scaled(genes),
            "phenotype/values": np.array([trait, trait]),
        }
        if scenario.apart:
            arrays = _set_apart(arrays)
        study = PlantedStudy(self.study.store, self.study.folder, arrays)
        target = study.store.phenotypes.names.index("disease" if scenario.case_share else "trait")
        planted = Planted(
            Genome(study), target, dict(zip(causes, effects, strict=True)), list(decoy_genes)
        )
        if scenario.proxies:
            return replace(planted, effects={}, decoy_genes=list(others[: len(causes)]))
        return planted

    def _decoy(self, eqtl: int, linked: bool, rng: np.random.Generator) -> int:
        if not linked:
            return eqtl
        r2 = (self.snps @ self.snps[eqtl] / self.snps.shape[1]) ** 2
        near = np.flatnonzero((r2 >= 0.5) & (r2 <= 0.95))
        return rng.choice(near) if len(near) else np.argmax(r2 * (r2 <= 0.95))


def _set_apart(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Twice the samples: the first half has expression, and the second the phenotype."""
    both = {name: np.hstack([each, each]) for name, each in arrays.items()}
    first = np.arange(both["codes"].shape[1]) < arrays["codes"].shape[1]
    both[f"{LAYER}/values"][:, ~first] = 0
    both["phenotype/values"][:, first] = np.nan
    measured = {f"{LAYER}/measured": first, "snp/measured": np.ones_like(first)}
    return both | measured | {"relatives": arrays["relatives"]}


def seeds_of(replicate: int) -> range:
    return range(replicate * PHENOTYPES_PER_REPLICATE, (replicate + 1) * PHENOTYPES_PER_REPLICATE)


@cache
def bed(name: str) -> Bed:
    """Geuvadis chromosome 22, from Debian's qtltools-example, or the mouse liver cross."""
    return {"geuvadis": _geuvadis, "liver": _liver}[name]()


def _geuvadis() -> Bed:
    variants = geuvadis_variants(THINNING).set_index("ID")
    variants = variants[~variants.index.duplicated()]
    calls = variants.iloc[:, 8:]
    dosages = pd.DataFrame(np.char.count(calls.to_numpy("U3"), "1"), calls.index, calls.columns)
    return Bed(
        genotypes=dosages.T,
        markers=pd.DataFrame({"snp": calls.index, "chrom": "22", "pos": variants["POS"].values}),
        phenotypes=_placeholders(calls.columns),
        **geuvadis_genes(),
    )


def _liver() -> Bed:
    genotypes = pd.read_table(LIVER / "genotypes.tsv.gz", index_col=0)
    expression = pd.read_table(LIVER / "expression.tsv.gz", index_col=0).T
    mice = genotypes.index.intersection(expression.index)
    return Bed(
        genotypes=genotypes.loc[mice],
        markers=LIVER / "markers.tsv",
        expression=expression.loc[mice],
        covariates=LIVER / "covariates.tsv",
        phenotypes=_placeholders(mice),
    )


def _placeholders(samples: pd.Index) -> pd.DataFrame:
    """A quantity and a case/control phenotype, whose values `plant` replaces."""
    rng = np.random.default_rng(0)
    labels = rng.choice(["case", "control"], len(samples))
    return pd.DataFrame({"trait": rng.normal(size=len(samples)), "disease": labels}, samples)
