"""Small studies held in memory, and the stages run on them."""

import numpy as np

from genopath.data.store import ALLELE
from genopath.roi.cluster import cluster_snps
from genopath.roi.folds import Fold, deal
from genopath.roi.heldout import predict_held_out
from genopath.roi.methods import METHODS
from genopath.roi.metrics import Predictions
from genopath.roi.select import rank_snps
from genopath.roi.study import Study
from genopath.roi.views import nest
from tests.roi.reference import linked_calls, planted_rois

GENES = np.arange(60) // 6
CAUSAL = [3, 27, 50]


def make_study(calls, values, covariates=None) -> Study:
    """From samples by SNPs, with NaN for a missing call."""
    codes = np.where(np.isnan(calls), 1, np.nan_to_num(calls) * ALLELE).astype(np.uint8).T.copy()
    codes.flags.writeable = False
    return Study(
        samples=[f"S{sample:04}" for sample in range(len(calls))],
        codes=codes,
        allele=ALLELE,
        chromosomes=np.zeros(len(codes), int),
        rois=[f"roi{roi}" for roi in range(values.shape[1])],
        values=values,
        covariates=np.empty((len(calls), 0)) if covariates is None else covariates,
    )


def planted(seed, explained=0.4, n_samples=200, n_rois=4):
    """Calls in GENES, and ROIs that CAUSAL act on."""
    rng = np.random.default_rng(seed)
    calls = linked_calls(rng, n_samples, GENES).astype(float)
    return calls, planted_rois(rng, calls[:, CAUSAL], n_rois, explained)


def folds_of(study, count=3) -> list[Fold]:
    alone = np.arange(len(study.samples))
    parts = deal(study, study.measured, alone, count, 1, "folds")
    return [
        Fold(np.setdiff1d(study.measured, part), part, study.covariates, alone) for part in parts
    ]


def run_fold(study, fold, sizes=(5,), kernels=("linear", "rbf"), genes=GENES) -> Predictions:
    clustering = cluster_snps(study, fold, "average", "correlation", 0.3)
    folds = nest(study, fold, 3, 1)
    rankings = rank_snps(folds, clustering, genes, METHODS, max(sizes))
    return predict_held_out(folds, rankings, list(sizes), list(kernels))
