"""The directions in paths.tsv, for cohorts whose genes all have one causal structure.

    python -m benchmarks.direction_runs --processes 2

`benchmarks.direction` covers each pair of correlations closely, with the test alone. Here the
workflow's own steps select the paths, under default settings.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.direction import CORRELATIONS, SAMPLES
from benchmarks.replicates import Record, analyse, publish, run_replicates, study_parser
from genopath.seeds import generator
from genopath.simulate.cohort import EDGE_COLUMNS, Simulation
from genopath.simulate.genotypes import MadeUpGenotypes, choose_causal_snps, numbered

GENES, PLANTED = 60, 8
CALLS = "mediated", "not_mediated"

Outputs = tuple[list[np.ndarray], np.ndarray]  # the planted genes, and the phenotype


class Causes:
    """Standardised SNPs, and the means to make variables from them."""

    def __init__(self, snps: np.ndarray, rng: np.random.Generator) -> None:
        self.snps, self._rng = snps, rng

    def strength(self) -> float:
        return self._rng.choice(CORRELATIONS)

    def effect(self, *causes: tuple[float, np.ndarray]) -> np.ndarray:
        """A variable that has the given correlation with each of its independent causes."""
        noise = np.sqrt(1 - sum(r**2 for r, _ in causes)) * self._rng.normal(size=SAMPLES)
        return noise + sum(r * cause for r, cause in causes)


def chain(c: Causes) -> Outputs:
    """SNP → gene → phenotype, both at 0.4"""
    genes = [c.effect((0.4, snp)) for snp in c.snps[:3]]
    return genes, c.effect(*((0.4, gene) for gene in genes))


def collider(c: Causes) -> Outputs:
    """SNP → gene ← phenotype"""
    trait = c.effect()
    return [c.effect((c.strength(), snp), (c.strength(), trait)) for snp in c.snps], trait


def hidden(c: Causes) -> Outputs:
    """SNP → gene ← hidden cause → phenotype"""
    cause = c.effect()
    genes = [c.effect((c.strength(), snp), (c.strength() / 0.8, cause)) for snp in c.snps]
    return genes, c.effect((0.8, cause))


def reverse(c: Causes) -> Outputs:
    """SNP → phenotype → gene"""
    trait = c.effect(*((c.strength(), snp) for snp in c.snps[:2]))
    return [c.effect((c.strength(), trait)) for _ in range(PLANTED)], trait


def pleiotropy(c: Causes) -> Outputs:
    """gene ← SNP → phenotype"""
    genes = [c.effect((c.strength(), snp)) for snp in c.snps[:2] for _ in range(PLANTED // 2)]
    return genes, c.effect(*((c.strength(), snp) for snp in c.snps[:2]))


STRUCTURES: dict[str, Callable[[Causes], Outputs]] = {
    structure.__name__: structure for structure in (chain, collider, hidden, reverse, pleiotropy)
}


def measure(structure: str, seed: int) -> list[Record]:
    """The calls on paths through planted genes. Of chains, only those from the planted locus."""
    rng, genotypes = generator(seed, structure), MadeUpGenotypes(SAMPLES, 1000, 10, seed)
    rows, snps = choose_causal_snps(genotypes, PLANTED, rng)
    genes, trait = STRUCTURES[structure](Causes(snps, rng))
    names, samples = numbered("gene", GENES), genotypes.samples
    values = np.vstack([*genes, rng.normal(size=(GENES - len(genes), SAMPLES))])
    simulation = Simulation(
        genotypes,
        lambda: iter([pd.DataFrame(values, names, samples)]),
        phenotypes=pd.DataFrame({"trait": trait}, samples),
        edges=pd.DataFrame(columns=EDGE_COLUMNS),
        **dict.fromkeys(["genes", "covariates", "rois"], pd.DataFrame()),
    )
    paths, loci = analyse(simulation, seed, {}, ["paths", "loci"])
    paths = paths[paths["gene"].isin(names[: len(genes)])]
    if structure == "chain":
        true = pd.DataFrame({"target": names[:PLANTED], "snp": genotypes.variants["snp"][rows]})
        leads = loci.merge(true)[["lead", "target"]].set_axis(["snp", "gene"], axis=1)
        paths = paths.merge(leads)
    return [{"structure": structure, "direction": call} for call in paths["direction"]]


def main() -> None:
    args = study_parser(__doc__, "direction", replicates=50).parse_args()
    tasks = [(name, seed) for seed in range(1, args.replicates + 1) for name in STRUCTURES]
    rows = [
        (STRUCTURES[name].__doc__, len(calls), *(f"{calls.eq(c).mean():.1%}" for c in CALLS))
        for name, calls in run_replicates(measure, tasks, args).groupby("structure")["direction"]
    ]
    table = pd.DataFrame(rows, columns=["Truth", "Paths", *(f"`{call}`" for call in CALLS)])
    publish({"The share of reported paths given each call.": table}, args.out / "direction.md")


if __name__ == "__main__":
    main()
