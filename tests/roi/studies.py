"""Small studies held in memory, and the stages run on them."""

import numpy as np
import pandas as pd

from genopath.data.store import ALLELE
from genopath.roi.cluster import cluster_snps
from genopath.roi.data import RoiData
from genopath.roi.folds import Fold
from genopath.roi.heldout import predict_held_out
from genopath.roi.metrics import Predictions, metric_tables
from genopath.roi.select import rank_snps
from genopath.roi.split import split_samples
from tests.roi.reference import linked_calls, planted_rois

GENES = np.arange(60) // 6
CAUSAL = [3, 27, 50]


def make_study(calls, values, covariates=None) -> RoiData:
    """From samples by SNPs, with NaN for a missing call."""
    codes = np.where(np.isnan(calls), 1, np.nan_to_num(calls) * ALLELE).astype(np.uint8).T.copy()
    codes.flags.writeable = False
    return RoiData(
        samples=[f"S{sample:04}" for sample in range(len(calls))],
        genotypes=codes,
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
    split = split_samples(study, count, 3, 1)
    return [Fold.of(study, split, str(number + 1)) for number in range(count)]


def run_fold(fold, sizes=(5,), kernels=("linear", "rbf"), genes=GENES) -> Predictions:
    clustering = cluster_snps(fold, "average", "correlation", 0.3)
    rankings = rank_snps(fold, clustering, pd.Series(genes), ["cluster", "gene", "ld"], max(sizes))
    return predict_held_out(fold, rankings, list(sizes), list(kernels))


def overall_metrics(folds, rois, families) -> pd.DataFrame:
    return metric_tables(folds, rois, families)[0]
