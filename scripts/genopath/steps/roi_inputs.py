"""What the ROI steps take from the cohort's store."""

from pathlib import Path

import numpy as np
import pandas as pd

from genopath.cohort.store import ALLELE, Cohort
from genopath.records import load
from genopath.roi.folds import Fold
from genopath.roi.groups import gene_of_each_snp
from genopath.roi.study import Study, usable_rois
from genopath.roi.views import Nest, nest
from genopath.steps.runner import Settings


def load_study(store: Cohort) -> Study:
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


def load_nest(store: Cohort, fold: Path, settings: Settings) -> Nest:
    inner_folds = settings["roi"]["inner_folds"]
    return nest(load_study(store), load(fold, Fold), inner_folds, settings["seed"])


def load_markers(store: Cohort) -> pd.DataFrame:
    """The marker that stands for each row of the codes, with its gene group."""
    return store.snps.assign(gene=gene_of_each_snp(store.markers, store.snp_groups))
