"""Fill Numba's cache by taking tiny data through every kernel, so that no later job compiles."""

from pathlib import Path

import numpy as np

from genopath.data.assay import Assay
from genopath.data.store import ALLELE
from genopath.solvers.features import Features, Groups
from genopath.solvers.regression import Regression
from genopath.stats.association import associate
from genopath.stats.loci import proxies
from genopath.stats.null_model import NullModel
from genopath.stats.stability.family import Family, loss_for
from genopath.stats.stability.fitting import fit, tune
from genopath.stats.stability.scoring import score
from genopath.stats.stability.settings import FitSettings
from genopath.steps.runner import run

SIZE = 40


def main(out: Path) -> None:
    rng, every, first = np.random.default_rng(0), np.arange(SIZE), np.arange(1)
    codes = (rng.integers(0, 3, (SIZE, SIZE)) * ALLELE).astype(np.uint8)
    codes.flags.writeable = False  # Numba compiles apart for a mapped store's read-only arrays.
    genes, covariates = rng.normal(size=(SIZE, SIZE)).astype(np.float32), np.empty((0, SIZE))
    cases, settings = Assay(["case"], every[None] % 2.0), FitSettings(0, True, None, 2, 1)
    for values, step in ((codes, ALLELE), (genes, 1)):
        features = Features(values, Groups.singletons(SIZE), step)
        regression = Regression(features, every, covariates, *loss_for(2))
        family = Family("", cases, first, regression, NullModel(covariates), every, every)
        tuned = tune("", [family], settings, {0: 1})
        score([family], settings, tuned, fit([family], settings, tuned, np.arange(2)), 0.5)
        associate(family, 0, first)
    proxies(codes, every, 0, every, 0.5)
    out.touch()


if __name__ == "__main__":
    run(main)
