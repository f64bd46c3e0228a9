"""The data that the network is fitted from."""

from dataclasses import dataclass

import numpy as np

from genopath.solvers.features import Features


@dataclass(frozen=True)
class Study:
    """Matrices have a column per sample. Those of `snps` stop after the genotyped samples."""

    snps: Features
    chromosomes: np.ndarray  # per SNP, -1 where unknown
    genes: Features  # scaled, and zero where not `measured`
    gene_names: list[str]
    measured: np.ndarray
    phenotypes: np.ndarray  # scaled quantities or class numbers, NaN where missing
    phenotype_names: list[str]
    classes: list[int]  # per phenotype, 0 for a quantity
    covariates: np.ndarray
    relatives: np.ndarray
    # With a cis window, gene g is fitted on the SNPs `window_snps[slice(*windows[g])]`.
    windows: np.ndarray
    window_snps: np.ndarray
