"""How one fold's stages and the loci grow with the cohort, and what stage 3 loses to exact SVR.

    python -m benchmarks.roi scaling [--people 2500 5000 20000]

Each cohort has 5,000 SNPs in LD and 60 ROIs. Thirty SNPs explain 10% of each ROI. In the first four
ROIs, an interaction of two of them or the dominance of one explains 5% more. Each stage runs in a
fresh process. Exact SVR, tuned in the same way, is compared on the first eight ROIs of new people.
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd

from genopath.data.store import ALLELE
from genopath.records import load, load_all, save, save_all
from genopath.roi import regress
from genopath.roi.cluster import Clustering, cluster_snps
from genopath.roi.data import RoiData
from genopath.roi.folds import Fold
from genopath.roi.heldout import predict_held_out
from genopath.roi.kernels import KERNELS
from genopath.roi.loci import find_loci
from genopath.roi.ranking import Ranking
from genopath.roi.select import rank_snps
from genopath.roi.split import split_samples
from genopath.workflow.processors import keep_to_avx2
from tests.roi.reference import linked_calls, planted_rois, standardise

SNPS, ROIS, CAUSAL, NEW_PEOPLE = 5000, 60, 30, 5000
GENES = np.arange(SNPS) // 10
SIZES = [10, 20, 50, 100, 200]
COMPARED_ROIS, COMPARED_SIZES, MAX_EXACT_PEOPLE = 8, [20, 200], 5000
STAGES = ["cluster", "select", "predict", "loci"]


def simulate(folder: Path, people: int) -> None:
    rng, n = np.random.default_rng(people), people + NEW_PEOPLE
    blocks = (linked_calls(rng, n, genes).T.astype(np.uint8) for genes in np.split(GENES, 50))
    calls = np.vstack(list(blocks))
    causal = calls[rng.choice(SNPS, CAUSAL, replace=False)].T
    values = planted_rois(rng, causal, ROIS, 0.1)
    x = standardise(causal)
    curved = np.c_[x[:, 0] * x[:, 1], x[:, 2] * x[:, 3], causal[:, 4:6] == 1]
    values[:, :4] += np.sqrt(0.05) * standardise(curved)
    for name, samples in {"cohort": slice(people), "new": slice(people, None)}.items():
        np.save(folder / f"{name}_codes.npy", calls[:, samples] * np.uint8(ALLELE))
        np.save(folder / f"{name}_values.npy", values[samples])


def open_fold(folder: Path, rois: int = ROIS) -> Fold:
    values = np.load(folder / "cohort_values.npy")[:, :rois]
    data = RoiData.from_arrays(np.load(folder / "cohort_codes.npy", mmap_mode="r").T, values)
    data = replace(data, chromosomes=np.arange(SNPS) // 500)
    return Fold.of(data, split_samples(data, 5, 3, 1), "1")


def run_stage(folder: Path, stage: str) -> str:
    """Its CPU seconds and peak MB."""
    fold, started = open_fold(folder), time.process_time()
    if stage == "cluster":
        save(folder / "clusters.npz", cluster_snps(fold))
    elif stage == "select":
        found = load(folder / "clusters.npz", Clustering)
        rankings = rank_snps(fold, found, pd.Series(GENES), ["cluster", "gene", "ld"], max(SIZES))
        save_all(folder / "rankings.npz", rankings)
    elif stage == "predict":
        predict_held_out(fold, load_all(folder / "rankings.npz", Ranking), SIZES, list(KERNELS))
    else:
        find_loci(fold.data, fold.split, 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return f"{time.process_time() - started:.1f} s, {peak:,.0f} MB"


def r2_in_new_people(folder: Path, max_exact: int) -> np.ndarray:
    """COMPARED_SIZES by COMPARED_ROIS."""
    fold, r2 = open_fold(folder, COMPARED_ROIS), []
    ranking = load_all(folder / "rankings.npz", Ranking)["three_stage_cluster"]
    codes, values = (np.load(folder / f"new_{name}.npy") for name in ("codes", "values"))
    y = (values[:, :COMPARED_ROIS] - fold.targets.means) / fold.targets.scales
    for tops in map(ranking.top, COMPARED_SIZES):
        with patch.object(regress, "MAX_EXACT", max_exact):
            fitted = regress.tuned_regressions(fold, tops, list(KERNELS))
        x = replace(tops[0].dosages(fold), genotypes=codes).of(np.arange(NEW_PEOPLE)).T
        r2.append(1 - np.square(fitted.predict(x) - y).mean(axis=0) / y.var(axis=0))
    return np.array(r2)


def print_scaling(cohorts: list[int]) -> None:
    # The fresh processes then compute as jobs do.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    keep_to_avx2(kernels=True)
    print(f"| People | {' | '.join(STAGES)} | R² | Exact SVR's | Difference in single ROIs |")
    print("|---" * (4 + len(STAGES)) + "|")
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    for people in cohorts:
        with TemporaryDirectory() as name:
            fresh.submit(simulate, folder := Path(name), people).result()
            cells = [fresh.submit(run_stage, folder, stage).result() for stage in STAGES]
            ours = fresh.submit(r2_in_new_people, folder, regress.MAX_EXACT).result()
            cells += [f"{ours.mean():.4f}", "", ""]
            if people <= MAX_EXACT_PEOPLE:
                exact = fresh.submit(r2_in_new_people, folder, people).result()
                low, high = (ours - exact).min(), (ours - exact).max()
                cells[-2:] = f"{exact.mean():.4f}", f"{low:+.4f} to {high:+.4f}"
        print(f"| {people:,} | {' | '.join(cells)} |", flush=True)
    fresh.shutdown()
