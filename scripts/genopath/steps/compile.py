"""Fill Numba's cache by taking a tiny study through every kernel, so that no later job compiles."""

from pathlib import Path

import numpy as np

from genopath.data.store import ALLELE
from genopath.network.association import associate
from genopath.network.fitting import fit, tune
from genopath.network.genome import squared_correlations
from genopath.network.layers import Layer, families
from genopath.network.scoring import score
from genopath.network.settings import Recipe
from genopath.network.study import Study
from genopath.solvers.features import Features, Groups
from genopath.steps.runner import run

SIZE = 40


def main(out: Path) -> None:
    study, recipe, first = _tiny_study(), Recipe(0, True, None, 2, 1), np.arange(1)
    for layer in (Layer.SNP_PHENOTYPE, Layer.GENE_PHENOTYPE):
        plan = tune(study, recipe, layer, {0: 1})
        score(study, recipe, plan, fit(study, recipe, plan, np.arange(2)), locus_r2=0.5)
        associate(next(families(study, layer, first)), 0, first)
    squared_correlations(study.snps.values, 0, first, first)
    out.touch()


def _tiny_study() -> Study:
    rng = np.random.default_rng(0)
    codes = (rng.integers(0, 3, (SIZE, SIZE)) * ALLELE).astype(np.uint8)
    codes.flags.writeable = False  # as in a mapped store
    return Study(
        snps=Features(codes, Groups.singletons(SIZE), ALLELE),
        chromosomes=np.zeros(SIZE, np.int64),
        genes=Features(rng.normal(size=(SIZE, SIZE)).astype(np.float32), Groups.singletons(SIZE)),
        gene_names=[str(gene) for gene in range(SIZE)],
        measured=np.ones(SIZE, bool),
        phenotypes=np.arange(SIZE)[None] % 2.0,
        phenotype_names=["case"],
        classes=[2],
        covariates=np.empty((0, SIZE)),
        relatives=np.empty((0, 3)),
        windows=np.empty((0, 2), np.int64),
        window_snps=np.empty(0, np.int64),
    )


if __name__ == "__main__":
    run(main)
