"""Plant SNP -> gene -> phenotype chains, direct effects and ROI effects on any genotypes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from genopath.seeds import generator
from genopath.simulate.cohort import EDGE_COLUMNS, Simulation
from genopath.simulate.design import Design
from genopath.simulate.genotypes import GenotypeStream, choose_causal_snps, numbered, standardise

BLOCK_GENES = 256


@dataclass(frozen=True)
class Background:
    """Causes that every gene, phenotype and ROI shares, such as age, batch or ancestry."""

    factors: np.ndarray  # factors by samples
    share: float  # of each output's variance
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)  # what the analysis is told

    def mix(self, outputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Add a random blend of the factors to each row of `outputs`."""
        loadings = rng.standard_normal((len(outputs), len(self.factors)))
        blend = standardise(loadings @ standardise(self.factors))
        return np.sqrt(1 - self.share) * outputs + np.sqrt(self.share) * blend


@dataclass(frozen=True)
class _Variable:
    """A SNP, or an output before its background. The values have a variance of about 1."""

    name: str
    values: np.ndarray


@dataclass
class _Planter:
    """Makes outputs from their causes, and records each effect."""

    n_samples: int
    spread: float
    rng: np.random.Generator
    edges: list[tuple[str, str, str, float]] = field(default_factory=list)

    def output(self, name: str, **layers: tuple[list[_Variable], float]) -> _Variable:
        """Each layer gives causes and the size of their effects. Noise makes up the variance."""
        signal, explained = np.zeros(self.n_samples), 0.0
        for layer, (causes, size) in layers.items():
            for cause in causes:
                effect = (
                    size * self.rng.choice([-1, 1]) * (1 + self.rng.uniform(-1, 1) * self.spread)
                )
                signal += effect * cause.values
                explained += effect**2
                if effect:
                    self.edges.append((layer, cause.name, name, effect))
        noise = np.sqrt(1 - explained) * self.rng.standard_normal(self.n_samples)
        return _Variable(name, signal + noise)


def plant(
    genotypes: GenotypeStream, design: Design, seed: int, background: Background | None = None
) -> Simulation:
    """A cohort on `genotypes`. Unless another is given, the background is age and sex."""
    rng = generator(seed, "simulate", "effects")
    samples = genotypes.samples
    background = background or _age_and_sex(len(samples), rng)
    planter = _Planter(len(samples), design.spread, rng)
    snps = _causal_snps(genotypes, design, rng)
    features: dict[str, list[str]] = {}
    layers = {}
    genes: list[_Variable] = []
    for layer in design.layer_names:
        features[layer] = numbered("gene" if layer == "expression" else f"{layer}_", design.genes)
        names = map(str, rng.choice(features[layer], design.regulated_genes, replace=False))
        genes = [
            planter.output(name, gene_gene=([genes[i]], design.layer_effect))
            if genes
            else planter.output(
                name, snp_gene=(_take(snps, design.snps_per_gene), design.eqtl_effect)
            )
            for i, name in enumerate(names)
        ]
        blocks = features[layer], genes, samples, background, design.skew, seed, layer
        layers[layer] = partial(_expression, *blocks)
    mediators = iter(genes)
    phenotypes = [
        planter.output(
            name,
            gene_phenotype=(_take(mediators, design.chains), design.gene_effect),
            snp_phenotype=(_take(snps, design.direct), design.direct_effect),
        )
        for name in design.phenotypes
    ]
    roi_snps = list(snps)
    roi_effect = np.sqrt(design.roi_heritability / max(len(roi_snps), 1))
    rois = [
        planter.output(name, snp_roi=(roi_snps, roi_effect))
        for name in numbered("region", design.rois)
    ]

    edges = pd.DataFrame(planter.edges, columns=EDGE_COLUMNS)
    return Simulation(
        genotypes=genotypes,
        expression=layers.pop("expression"),
        genes=_annotation(sum(features.values(), []), genotypes.variants, edges, rng),
        phenotypes=_diagnose(_observe(phenotypes, samples, background, rng), design),
        covariates=background.covariates.set_axis(samples[: len(background.covariates)]),
        rois=3000 + 300 * _observe(rois, samples, background, rng),  # volumes, in mm³
        edges=edges,
        upstream=layers,
    )


def _take(variables: Iterator[_Variable], count: int) -> list[_Variable]:
    return list(islice(variables, count))


def _age_and_sex(n_samples: int, rng: np.random.Generator) -> Background:
    age, female = rng.integers(55, 90, n_samples), rng.random(n_samples) < 0.5
    covariates = pd.DataFrame({"age": age, "sex": np.where(female, "female", "male")})
    return Background(np.array([age, female]), 0.1, covariates)


def _causal_snps(
    genotypes: GenotypeStream, design: Design, rng: np.random.Generator
) -> Iterator[_Variable]:
    count = (
        design.regulated_genes * design.snps_per_gene
        + len(design.phenotypes) * design.direct
        + (design.roi_snps if design.rois else 0)
    )
    rows, dosages = choose_causal_snps(genotypes, count, rng)
    return map(_Variable, genotypes.variants["snp"].iloc[rows], dosages)


def _observe(
    outputs: list[_Variable], samples: list[str], background: Background, rng: np.random.Generator
) -> pd.DataFrame:
    values = np.reshape([output.values for output in outputs], (len(outputs), len(samples)))
    return pd.DataFrame(background.mix(values, rng).T, samples, [output.name for output in outputs])


def _diagnose(phenotypes: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Turn the binary phenotypes' liabilities into cases and controls."""
    is_case = phenotypes.rank(ascending=False) <= round(design.case_share * len(phenotypes))
    return phenotypes.assign(
        **{name: np.where(is_case[name], "case", "control") for name in design.binary}
    )


def _expression(
    names: list[str],
    regulated: list[_Variable],
    samples: list[str],
    background: Background,
    skew: float,
    seed: int,
    layer: str,
) -> Iterator[pd.DataFrame]:
    """Blocks of genes by samples, on a scale like log intensities unless they are skewed."""
    planted = {gene.name: gene.values for gene in regulated}
    rng = generator(seed, "simulate", layer)
    for start in range(0, len(names), BLOCK_GENES):
        genes = names[start : start + BLOCK_GENES]
        values = np.array(
            [planted[g] if g in planted else rng.standard_normal(len(samples)) for g in genes]
        )
        values = background.mix(values, rng)
        yield pd.DataFrame(np.exp(skew * values) if skew else 8 + values, genes, samples)


def _annotation(
    names: list[str], variants: pd.DataFrame, edges: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Each gene spans a SNP: its first eQTL if it has one. Empty if the SNPs have no positions."""
    placed = variants.dropna(subset=["chrom", "pos"]).set_index("snp")
    if placed.empty:
        return pd.DataFrame()
    eqtls = edges[(edges["layer"] == "snp_gene") & edges["source"].isin(placed.index)]
    anchors = pd.Series(placed.index[rng.integers(len(placed), size=len(names))], names)
    anchors.update(eqtls.groupby("target")["source"].first())
    sites = placed.loc[anchors]
    pos = sites["pos"].to_numpy(dtype=int)
    before, after = rng.integers(5_000, 60_000, (2, len(names)))
    return pd.DataFrame(
        {
            "gene": names,
            "chrom": sites["chrom"].to_numpy(),
            "start": np.maximum(pos - before, 1),
            "end": pos + after,
        }
    )
