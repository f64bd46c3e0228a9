from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from genopath.data.assay import Assay
from genopath.solvers.lasso.losses import Loss
from genopath.stats.null_model import NullModel
from genopath.stats.stability.deconvolution import deconvolved
from genopath.stats.stability.error_rates import at_least
from genopath.stats.stability.family import Family
from genopath.stats.stability.fitting import Tuned, fit, tune
from genopath.stats.stability.pools import pool
from genopath.stats.stability.scoring import score
from genopath.stats.stability.selections import Selections
from genopath.stats.stability.settings import Cutoff, FitSettings
from tests.solvers.lasso.reference import Problem


@pytest.mark.parametrize("shape", ["normal", "heavy", "two modes"])
def test_votes_out_of_16_give_the_tail_of_votes_out_of_1000(shape):
    rng, size = np.random.default_rng(0), 400_000
    u = {
        "normal": rng.normal(-3, 1, size),
        "heavy": -3 + 0.8 * rng.standard_t(8, size),
        "two modes": np.append(rng.normal(-3, 0.9, size), rng.normal(0.5, 0.6, 1000)),
    }[shape]
    few, many = (np.bincount(rng.binomial(n, ndtr(u)), minlength=n + 1) for n in (16, 1000))
    cuts = [100, 200, 400, 600, 700]
    assert at_least(deconvolved(few, 1000))[cuts] == pytest.approx(at_least(many)[cuts], rel=0.12)


@pytest.mark.parametrize("votes", [[], [1], [16], [1, 1, 1, 16, 16], [8] * 1000])
def test_few_or_odd_null_counts_give_about_as_many_votes(votes):
    counts = deconvolved(np.bincount(np.array(votes, int), minlength=17), 128)
    assert counts @ np.arange(129) / 128 == pytest.approx(sum(votes) / 16, rel=0.25)


def test_short_null_fits_expect_as_many_false_edges_as_full_ones_however_they_are_split():
    regression = Problem.random(0, Loss.SQUARED, 200, 100).regression
    noise = np.random.default_rng(0).normal(size=(1, 100))
    model = NullModel(regression.covariates)
    assay, rows = Assay(["y"], noise), regression.rows
    family = Family("", assay, np.arange(1), rows, regression, model, np.arange(200))
    short, expected = FitSettings(1, True, 0.3, 128, 192, 16), []
    for settings in (replace(short, null_subsamples=128), short):
        tuned = Tuned.of(family, tune(family, settings), {0: 192}, 192)
        parts = [fit(family, settings, tuned, np.arange(128)[part::3]) for part in range(3)]
        scores = score(family, settings, tuned, Selections.merged(parts), 1)
        expected.append(at_least(pool(scores, [0], Cutoff(0.1, 0, 192)).expected)[[13, 26, 51]])
    whole = score(family, short, tuned, fit(family, short, tuned, np.arange(128)), 1)

    standard_errors = np.sqrt(expected[0] / 192)
    assert np.all(abs(expected[1] - expected[0]) < 0.1 * expected[0] + 3 * standard_errors)
    assert np.array_equal(whole.null_counts, scores.null_counts)
    assert np.array_equal(whole.edges, scores.edges)
