import numpy as np
import pytest

from benchmarks import dpp
from genopath.solvers.lasso import gradients
from genopath.solvers.lasso.centres import COARSE, LONG, MARGIN, as_digits
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.products import TILE
from genopath.solvers.lasso.screen import scan
from tests.solvers.lasso.reference import Problem


def sets_of(size, features):
    return [np.arange(j, min(j + size + size // 2, features)) for j in range(0, features, size)]


def scanned(problem, *arguments):
    spheres = problem.regression.screen(problem.rows).spheres(*arguments)
    scan(problem.regression.design, [spheres])
    return spheres


@pytest.mark.parametrize("kind", ["calls", "dosages", "floats"])
@pytest.mark.parametrize("samples", [13, 426, 2 * TILE + 90])
@pytest.mark.parametrize(("size", "capacity"), [(1, 4000), (1, 16), (6, 4000), (200, 4000)])
@pytest.mark.parametrize(("lanes", "precision"), [(8, 0.01), (63, 0.25)])
def test_a_shortlist_never_overstates_headroom(kind, samples, size, capacity, lanes, precision):
    problem = Problem.random(0, Loss.SQUARED, 600, samples, kind=kind, sets=sets_of(size, 600))
    rng, x = np.random.default_rng(1), problem.x - problem.x.mean(axis=0)
    # Columns as residuals give the largest sums there can be, and cubes give outliers.
    columns, outliers = x[:, x.std(axis=0) > 1e-9].T[: lanes - 4], rng.normal(size=(4, len(x))) ** 3
    residuals = np.vstack([columns, outliers])
    residuals -= residuals.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(residuals, axis=1)
    bounds = max(min(1.5, 200 / size), precision * len(x) ** 0.5 / size) * lengths
    starts, members = problem.regression.features.groups

    def per_group(squares):
        return np.sqrt(np.add.reduceat(squares[members], starts[:-1]) / np.diff(starts))

    spheres = scanned(problem, residuals, bounds, 0.02 * lengths, capacity)

    listed, centres = spheres.shortlist, spheres.centres
    assert np.all(spheres.norms >= per_group(np.square(x).sum(axis=0)))
    assert listed.sizes.sum() > 0
    for lane, factor in enumerate(centres.factors):
        centre = centres.values[lane, : len(x)] / factor
        claimed = np.full(len(spheres.norms), listed.radius[lane], float)
        claimed[listed.groups[lane, : listed.sizes[lane]]] = listed.headroom[
            lane, : listed.sizes[lane]
        ]
        room = bounds[lane] - per_group((centre @ x) ** 2)
        assert np.all((claimed - centres.margins[lane]) / factor * spheres.norms <= room + 1e-9)
    shifts = np.linalg.norm(centres.values / centres.factors[:, None] - residuals, axis=1)
    assert np.mean(shifts * len(x) ** 0.5 <= COARSE * bounds) >= 0.9


@pytest.mark.parametrize("samples", [30, 426, 2 * TILE + 90])
@pytest.mark.parametrize("bound", [0, 50])
def test_a_pass_finds_the_gradients_at_its_centres(samples, bound):
    """A bound of zero asks for several digits, and a large one for a single digit."""
    problem = Problem.random(3, Loss.SQUARED, 300, samples, kind="dosages")
    x = problem.x - problem.x.mean(axis=0)
    residuals = np.random.default_rng(0).exponential(size=(40, len(x)))
    residuals -= residuals.mean(axis=1, keepdims=True)
    bounds, radii = np.full(40, bound * len(x)), np.full(40, 1e5)

    spheres = scanned(problem, residuals, bounds, radii, 301)

    factors = spheres.centres.factors[:, None]
    centres, margins = spheres.centres.values / factors, spheres.centres.margins[:, None] / factors
    assert (np.abs(centres - residuals).max() + margins.max() < 1e-3) == (bound == 0)
    assert (spheres.shortlist.sizes[:40] == 300).all()
    room = spheres.shortlist.headroom[:40, :300] * spheres.norms / factors
    found = bounds[:, None] * (1 - 1e-4) - room
    assert np.all(np.abs(found - np.abs(centres @ x)) <= 1e-4 * len(x) + margins * spheres.norms)


def test_rounding_at_random_has_no_bias_that_a_column_could_follow():
    """Rounding to the nearest would err alike in all carriers, by far more than the margin."""
    carriers = np.arange(8 * LONG) % 3 == 0
    residuals = np.where(carriers, np.linspace(0.3, 0.4, 32)[:, None], -0.1)
    residuals[:, 1] = 1
    centres = as_digits(residuals, np.full(32, 1e9))
    digits = centres.digits[0, 0].T.copy().view(np.int8)

    errors = (digits * centres.units[0, 0][:, None] - centres.values) @ carriers

    assert centres.digits.shape[1] == 1
    assert np.all(np.abs(errors) < 2 / MARGIN * centres.margins * np.sqrt(carriers.sum()))


@pytest.mark.parametrize("kind", ["dosages", "floats"])
@pytest.mark.parametrize("size", [1, 6])
def test_a_recheck_is_just_above_the_gradient(kind, size):
    problem = Problem.random(1, Loss.MULTINOMIAL, 90, 1500, kind=kind, sets=sets_of(size, 90))
    eta = np.random.default_rng(0).normal(size=(problem.regression.classes, 750))
    residuals = problem.residuals(eta)
    residuals -= residuals.mean(axis=1, keepdims=True)
    starts, members = problem.regression.features.groups
    squares = np.add.reduceat((residuals @ problem.x)[:, members] ** 2, starts[:-1], axis=1)
    exact = np.sqrt(squares / np.diff(starts)).T.ravel()

    found = gradients.upper_bounds(
        problem.regression.design, problem.rows, residuals, np.arange(len(exact))
    )

    assert -1e-9 < (found - exact).min() <= (found - exact).max() < 0.01 * exact.mean()


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize("seed", range(8))
def test_dpp_never_discards_a_group_of_the_solution(size, seed):
    problem = Problem.random(seed, Loss.SQUARED, 300, 200, sets=sets_of(size, 300))
    x, y = problem.x - problem.x.mean(axis=0), problem.y[problem.rows]
    largest = problem.pressures(np.full((1, 100), y.mean())).max()
    discarded = 0
    for alpha in largest * np.array([1.1, 0.95, 0.85, 0.7, 0.4]):
        gone = dpp.discarded(x.T, y - y.mean(), problem.regression.features.groups, 100 * alpha)
        assert np.all(problem.pressures(problem.solve(alpha)[1])[0, gone] < alpha)
        discarded += gone.mean()
    assert discarded > 1.5
