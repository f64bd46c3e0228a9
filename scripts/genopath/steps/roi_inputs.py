"""What the ROI steps take from the cohort's store."""

import numpy as np
import pandas as pd

from genopath.data.store import ALLELE, Store
from genopath.roi.groups import gene_of_each_snp
from genopath.roi.study import Study, usable_rois


def load_study(store: Store) -> Study:
    genotyped = store.codes.shape[1]
    values = store.rois.values[:, :genotyped].T.astype(float)
    covariates = store.covariates.values.reshape(-1, len(store.samples))[:, :genotyped].T
    usable = usable_rois(store.rois.names, values, covariates.shape[1])
    return Study(
        samples=store.samples[:genotyped],
        codes=store.codes,
        allele=ALLELE,
        chromosomes=store.chromosomes,
        rois=[store.rois.names[roi] for roi in np.flatnonzero(usable)],
        values=values[:, usable],
        covariates=covariates.astype(float),
    )


def load_markers(store: Store) -> pd.DataFrame:
    """The marker that stands for each row of the codes, with its gene group."""
    return store.snps.assign(gene=gene_of_each_snp(store.markers, store.snp_groups))
