"""Fill Numba's cache for the ROI steps, so that no fold's job compiles."""

from pathlib import Path

import numpy as np

from genopath.data.store import ALLELE
from genopath.files import atomic
from genopath.roi.cluster import cluster_snps
from genopath.roi.data import RoiData
from genopath.roi.folds import Fold
from genopath.roi.regress import tuned_regressions
from genopath.roi.select import RATIOS, rank_sparse
from genopath.roi.split import split_samples
from genopath.steps.runner import run


def main(out: Path) -> None:
    """Run the stages on a tiny made-up cohort, and then write the flag `out`."""
    rng, snps = np.random.default_rng(0), np.arange(4)
    codes = (ALLELE * rng.integers(3, size=(len(snps), 24))).astype(np.uint8)
    codes.flags.writeable = False  # Numba compiles apart for a mapped store's read-only arrays.
    data = RoiData.from_arrays(codes.T, rng.random((24, 2)))
    fold = Fold.of(data, split_samples(data, folds=2, inner_folds=2, seed=0))
    cluster_snps(fold, "average", "correlation", 0.5)
    tuned_regressions(fold, rank_sparse(fold, snps, snps // 2, RATIOS, top=2).top(2), ["linear"])
    with atomic(out) as partial:
        partial.touch()


if __name__ == "__main__":
    run(main)
