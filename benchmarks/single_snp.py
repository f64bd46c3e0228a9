"""The baseline: one linear regression per SNP and output, on the given covariates, then clumps."""

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.truth import Edge, Truth
from genopath.simulate.genotypes import standardise

GENOME_WIDE_P = 5e-8
CLUMP_R2 = 0.5  # PLINK's default, and `locus_r2`'s


def single_snp_edges(truth: Truth) -> set[Edge]:
    """The lead SNP of each genome-wide significant clump, for every gene and phenotype."""
    return clumped(truth, single_snp_p_values(truth), GENOME_WIDE_P)


def clumped(truth: Truth, p_values: pd.DataFrame, cut: float) -> set[Edge]:
    """The lead SNP of each clump below `cut`. `p_values` is SNPs by outputs."""
    edges = set()
    for output, p in p_values.items():
        hits = p[p < cut]
        while len(hits):
            lead = hits.idxmin()
            edges.add((lead, output))
            hits = hits.drop(truth.proxies(lead, CLUMP_R2), errors="ignore")
    return edges


def single_snp_p_values(truth: Truth) -> pd.DataFrame:
    """SNPs by outputs."""
    simulation = truth.simulation
    phenotypes = simulation.phenotypes.replace({"case": 1, "control": 0})
    outputs = pd.concat([*simulation.expression(), phenotypes.T]).astype(float)
    covariates = simulation.covariates.reindex(outputs.columns).assign(intercept=1)
    basis, _ = np.linalg.qr(pd.get_dummies(covariates, drop_first=True).to_numpy(float))

    def residuals(rows: pd.DataFrame) -> np.ndarray:
        return standardise(rows.to_numpy() - rows.to_numpy() @ basis @ basis.T)

    r = residuals(truth.dosages) @ residuals(outputs).T / len(basis)
    freedom = len(basis) - basis.shape[1] - 1
    p = 2 * stats.t.sf(np.abs(r) * np.sqrt(freedom / (1 - r**2)), freedom)
    return pd.DataFrame(p, truth.dosages.index, outputs.index)
