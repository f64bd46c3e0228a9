"""Fill Numba's cache for the ROI steps, so that no fold's job compiles."""

from pathlib import Path

import numpy as np

from genopath.data.store import ALLELE
from genopath.files import atomic
from genopath.roi.folds import Fold
from genopath.roi.regress import tuned_regressions
from genopath.roi.select import RATIOS, rank_sparse
from genopath.roi.study import Study
from genopath.roi.views import nest
from genopath.steps.runner import run


def main(out: Path) -> None:
    """Run stages 2 and 3 on a tiny made-up study, and then write the flag `out`."""
    rng = np.random.default_rng(0)
    samples, snps = np.arange(24), np.arange(4)
    codes = (ALLELE * rng.integers(3, size=(len(snps), len(samples)))).astype(np.uint8)
    codes.flags.writeable = False  # Numba compiles apart for a mapped store's read-only arrays.
    values, terms = rng.random((len(samples), 2)), np.empty((len(samples), 0))
    study = Study([*map(str, samples)], codes, ALLELE, snps, ["a", "b"], values, terms)
    folds = nest(study, Fold(samples, samples[:0], terms, samples), inner_folds=2, seed=0)
    ranking = rank_sparse(folds, snps, snps // 2, RATIOS, top=2)
    tuned_regressions(folds, ranking.panels(2), ["linear"])
    with atomic(out) as partial:
        partial.touch()


if __name__ == "__main__":
    run(main)
