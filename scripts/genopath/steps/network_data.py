"""The study that the network's steps share."""

from pathlib import Path

import numpy as np

from genopath.data.store import ALLELE, Store
from genopath.network.study import Study
from genopath.solvers.features import Features, Groups


def open_study(cohort: Path, adjusted: Path) -> Study:
    """Map a store and what `adjust` wrote for it."""
    store = Store(cohort)

    def array(name: str) -> np.ndarray:
        return np.load(adjusted / f"{name}.npy")

    expression = np.asarray(np.load(adjusted / "expression.npy", mmap_mode="r"))
    return Study(
        snps=Features(store.codes, Groups(array("snp_starts"), array("snp_members")), ALLELE),
        chromosomes=array("chromosomes"),
        genes=Features(expression, Groups(array("gene_starts"), array("gene_members"))),
        gene_names=store.expression.names,
        measured=array("measured"),
        phenotypes=array("phenotypes"),
        phenotype_names=store.phenotypes.names,
        classes=[len(store.classes.get(name, ())) for name in store.phenotypes.names],
        covariates=array("covariates"),
        relatives=array("relatives"),
        windows=array("windows"),
        window_snps=array("window_snps"),
    )
