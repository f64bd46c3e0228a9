"""The cohorts on which error rates are measured. Each scenario makes a new one from a seed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from bed_reader import open_bed

from benchmarks.hlc import hlc_bed
from genopath.seeds import generator
from genopath.simulate.chains import Background, plant
from genopath.simulate.cohort import Simulation
from genopath.simulate.design import Design
from genopath.simulate.genotypes import DosageMatrix, MadeUpGenotypes, marker_map

SAMPLES, SNPS, CHROMOSOMES = 400, 1000, 10

# Correlations from 0.16 to 0.49, on both sides of the 0.27 that gives p = 5e-8 in 400 samples.
SPARSE = Design(
    genes=60,
    binary=(),
    chains=3,
    direct=2,
    eqtls=12,
    eqtl_effect=0.35,
    gene_effect=0.3,
    direct_effect=0.27,
    spread=0.4,
    rois=0,
)


def null(seed: int, design: Design = SPARSE) -> Simulation:
    """Nothing is associated."""
    return plant(_unrelated(seed), replace(design, chains=0, direct=0, eqtls=0), seed)


def sparse(seed: int, design: Design = SPARSE) -> Simulation:
    """Three chains, two direct effects and twelve other eQTL, as in every scenario below."""
    return plant(_unrelated(seed), design, seed)


def real_ld(seed: int, design: Design = SPARSE) -> Simulation:
    """1,000 adjacent SNPs from each of six chromosomes of HLC, elsewhere in every replicate."""
    rng = generator(seed, "real_ld")
    with open_bed(hlc_bed(), num_threads=1) as bed:
        windows = []
        for chrom in np.sort(rng.choice(np.arange(1, 23), 6, replace=False)):
            on_chrom = np.flatnonzero(bed.chromosome == str(chrom))
            windows.append(on_chrom[rng.integers(len(on_chrom) - 1000) :][:1000])
        rows = np.concatenate(windows)
        variants = pd.DataFrame(
            {
                "snp": bed.sid[rows],
                "chrom": bed.chromosome[rows],
                "pos": bed.bp_position[rows],
                "effect_allele": bed.allele_1[rows],
                "other_allele": bed.allele_2[rows],
            }
        )
        genotypes = DosageMatrix(bed.iid.tolist(), variants, bed.read(np.s_[:, rows]).T)
    return plant(genotypes, design, seed)


def populations(seed: int, design: Design = SPARSE) -> Simulation:
    """Two unlabelled populations (Balding-Nichols, Fst 0.1) explain a fifth of every output."""
    return _two_populations(seed, design, 0.1, CHROMOSOMES)


def one_chromosome(seed: int, design: Design = SPARSE) -> Simulation:
    """As `populations`, but with an Fst of 0.02 and all SNPs on one chromosome."""
    return _two_populations(seed, design, 0.02, 1)


def candidate_panel(seed: int, design: Design = SPARSE) -> Simulation:
    """As `one_chromosome`, but with 200 SNPs in 20 genes that each have six haplotypes."""
    rng, fst, genes = generator(seed, "candidate_panel"), 0.02, []
    population = rng.integers(2, size=SAMPLES)
    for _ in range(20):
        shares = rng.dirichlet(rng.dirichlet([3] * 6) * (1 - fst) / fst, 2)
        copies = rng.multinomial(2, shares[population])
        genes.append(rng.permuted([[0, 0, 0, 0, 1, 1]] * 10, axis=1) @ copies.T)
    genotypes = DosageMatrix.named(np.vstack(genes), 20)
    return plant(genotypes, design, seed, Background(population[None], 0.2))


def sex_linked(seed: int, design: Design = SPARSE) -> Simulation:
    """A tenth of the SNPs are on X or Y. Sex is not given, and explains a fifth of every output.

    A male's allele counts once.
    """
    rng = generator(seed, "sex_linked")
    male = rng.random(SAMPLES) < 0.5
    chrom = marker_map(SNPS, CHROMOSOMES)["chrom"].replace(str(CHROMOSOMES), "X")
    chrom.iloc[-10:] = "Y"
    in_females, in_males = 2 * (chrom != "Y").to_numpy(), 2 - chrom.isin(["X", "Y"]).to_numpy()
    ploidy = np.where(male, in_males[:, None], in_females[:, None])
    genotypes = DosageMatrix.named(rng.binomial(ploidy, rng.uniform(0.1, 0.5, (SNPS, 1))), 1)
    genotypes = replace(genotypes, variants=genotypes.variants.assign(chrom=chrom))
    return plant(genotypes, design, seed, Background(male[None], 0.2))


def skewed_covariate(seed: int, design: Design = SPARSE) -> Simulation:
    """A given, log-normal covariate explains 90% of every output."""
    exposure = generator(seed, "skewed_covariate").lognormal(size=SAMPLES)
    background = Background(exposure[None], 0.9, pd.DataFrame({"exposure": exposure}))
    return plant(_unrelated(seed), design, seed, background)


def unequal_variances(seed: int, design: Design = SPARSE) -> Simulation:
    """In a given batch of a fifth of the samples, every output has three times the spread."""
    noisy = generator(seed, "unequal_variances").random(SAMPLES) < 0.2
    batches = pd.DataFrame({"batch": np.where(noisy, "B", "A")})
    cohort = plant(_unrelated(seed), design, seed, Background(noisy[None], 0, batches))
    spread = np.where(noisy, 3, 1)
    return replace(
        cohort,
        expression=lambda: (genes * spread for genes in cohort.expression()),
        phenotypes=cohort.phenotypes.mul(spread, axis=0),
    )


def batch(seed: int, design: Design = SPARSE) -> Simulation:
    """Four batches, given as a text covariate, explain 30% of every output."""
    batches = pd.DataFrame({"batch": generator(seed, "batch").choice(list("ABCD"), SAMPLES)})
    background = Background(pd.get_dummies(batches).to_numpy(float).T, 0.3, batches)
    return plant(_unrelated(seed), design, seed, background)


def covariates(seed: int, design: Design = SPARSE) -> Simulation:
    """50 covariates on 350 samples explain 40% of every output."""
    factors = generator(seed, "covariates").standard_normal((50, 350))
    background = Background(factors, 0.4, pd.DataFrame(factors.T).add_prefix("factor"))
    return plant(_unrelated(seed, 350), design, seed, background)


def skewed(seed: int, design: Design = SPARSE) -> Simulation:
    """Expression is log-normal, with a skewness of 6."""
    return plant(_unrelated(seed), replace(design, skew=1), seed)


def imbalanced(seed: int, design: Design = SPARSE) -> Simulation:
    """100 cases and 400 controls."""
    return plant(_unrelated(seed, 500), _diseases(design, 0.2), seed)


def siblings(seed: int, design: Design = SPARSE) -> Simulation:
    """100 unlabelled families of four siblings. The family explains 30% of every output."""
    rng = generator(seed, "siblings")
    family = np.arange(SAMPLES) // 4
    frequencies = rng.uniform(0.05, 0.5, (SNPS, 1))
    parents = rng.random((2, 2, SNPS, SAMPLES // 4)) < frequencies
    dosages = _gametes(parents[0][..., family], rng) + _gametes(parents[1][..., family], rng)
    background = Background(np.eye(SAMPLES // 4)[:, family], 0.3)
    return plant(DosageMatrix.named(dosages, CHROMOSOMES), design, seed, background)


def sibling_cases(seed: int, design: Design = SPARSE) -> Simulation:
    """As `siblings`, but the phenotype is a disease that 30% have."""
    return siblings(seed, _diseases(design, 0.3))


def f2_cross(seed: int, design: Design = SPARSE) -> Simulation:
    """An intercross of two inbred lines: LD spans chromosomes, and there is no ancestry."""
    rng = generator(seed, "f2_cross")
    f1 = np.broadcast_to(np.arange(2)[:, None, None], (2, SNPS, SAMPLES))
    genotypes = DosageMatrix.named(_gametes(f1, rng) + _gametes(f1, rng), CHROMOSOMES)
    return plant(genotypes, design, seed)


def polygenic(seed: int, design: Design = SPARSE) -> Simulation:
    """Instead, 100 of 1,000 independent SNPs act on the phenotype, and 100 on its one gene."""
    design = replace(
        design,
        genes=10,
        chains=1,
        direct=100,
        eqtls=0,
        snps_per_gene=100,
        eqtl_effect=0.085,
        direct_effect=0.08,
        spread=0,
    )
    return plant(replace(_unrelated(seed, 700), linkage=0), design, seed)


def _diseases(design: Design, case_share: float) -> Design:
    return replace(design, binary=design.phenotypes, quantitative=(), case_share=case_share)


def _unrelated(seed: int, n_samples: int = SAMPLES) -> MadeUpGenotypes:
    return MadeUpGenotypes(n_samples, SNPS, CHROMOSOMES, seed)


def _two_populations(seed: int, design: Design, fst: float, chromosomes: int) -> Simulation:
    rng = generator(seed, "populations")
    population = rng.integers(2, size=SAMPLES)
    ancestral, concentration = rng.uniform(0.1, 0.5, (SNPS, 1)), (1 - fst) / fst
    frequencies = rng.beta(ancestral * concentration, (1 - ancestral) * concentration, (SNPS, 2))
    genotypes = DosageMatrix.named(rng.binomial(2, frequencies[:, population]), chromosomes)
    return plant(genotypes, design, seed, Background(population[None], 0.2))


def hidden_batch(seed: int, design: Design = SPARSE) -> Simulation:
    """Two factors that are not given explain half of every gene, and none of a phenotype."""
    rng, cohort = generator(seed, "hidden_batch"), plant(_unrelated(seed), design, seed)
    genes, background = (
        pd.concat(cohort.expression()),
        Background(rng.normal(size=(2, SAMPLES)), 0.5),
    )
    genes = pd.DataFrame(background.mix(genes.to_numpy(), rng), genes.index, genes.columns)
    return replace(cohort, expression=lambda: iter([genes]))


def _gametes(parents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One meiosis per child, from its parent's 2 x SNPs haplotypes. A chromosome is 1 Morgan."""
    snps_per_chromosome = SNPS // CHROMOSOMES
    recombination = np.where(np.arange(SNPS) % snps_per_chromosome, 1 / snps_per_chromosome, 0.5)
    crossovers = rng.random(parents.shape[1:]) < recombination[:, None]
    return np.where(crossovers.cumsum(axis=0) % 2, *parents).astype(int)


SCENARIOS: dict[str, Callable[..., Simulation]] = {
    scenario.__name__: scenario
    for scenario in (
        null,
        sparse,
        polygenic,
        real_ld,
        populations,
        one_chromosome,
        candidate_panel,
        sex_linked,
        skewed_covariate,
        unequal_variances,
        batch,
        hidden_batch,
        covariates,
        skewed,
        imbalanced,
        siblings,
        sibling_cases,
        f2_cross,
    )
}
