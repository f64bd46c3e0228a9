"""The ROI solvers against their plain counterparts, and the stages' growth with the cohort.

    python -m benchmarks.roi [solvers] [--repeats 5]
    python -m benchmarks.roi scaling [--people 2500 5000 20000]

`scaling` is described in roi_scaling.py. `solvers` runs at the three-stage paper's size. Each rival
is first given the least work that reaches our objectives to within 1e-6, and is then timed without
the cost of finding that out. All run on one thread, in turns.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from sklearn.linear_model import MultiTaskLasso
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from benchmarks.roi_scaling import print_scaling
from benchmarks.timing import seconds, spread
from genopath.roi.kernels import KERNELS
from genopath.roi.regress import EPSILON
from genopath.roi.screening import TUNING_TOLERANCE
from genopath.roi.select import RATIOS, STRENGTHS
from genopath.solvers.gsmurfs import Fit, GramSolver, Penalty
from genopath.solvers.svr import fit_svr
from tests.roi.reference import (
    SVR_OPTIONS,
    linked_calls,
    objective,
    planted_rois,
    reweighted,
    standardise,
)

EQUAL = 1e-6  # objectives this close, as a share, count as equal
GENES = 33
TOP_SNPS = 50
COST = 0.25  # about where tuning settles on these data


@dataclass(frozen=True)
class Data:
    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True)
class Race:
    name: str
    rival_name: str
    ours: Callable[[], object]
    rival: Callable[[], object]
    excess: float  # the most that an objective of ours exceeds the rival's, as a share


def make_data(samples: int, snps: int, rois: int) -> Data:
    """Genes of uneven size with LD inside them, and 8 SNPs that explain 30% of each ROI."""
    rng = np.random.default_rng(1)
    groups = np.sort(rng.choice(GENES, snps, p=rng.dirichlet(np.ones(GENES))))
    x = standardise(linked_calls(rng, samples, groups))
    y = standardise(planted_rois(rng, x[:, rng.choice(snps, 8, replace=False)], rois, 0.3))
    return Data(x, y, np.unique(groups, return_inverse=True)[1])


def our_path(data: Data, groups: np.ndarray, ratio: float) -> Iterator[tuple[Penalty, Fit]]:
    """A tuning path to its very end, though tuning mostly stops before the dense, slow fits."""
    solver = GramSolver(data.x.T @ data.x, data.x.T @ data.y, np.sum(data.y**2), groups)
    shape = Penalty(ratio, 1.0)
    for strength in solver.levels(shape).max() * STRENGTHS:
        yield shape.times(strength), solver.solve(shape.times(strength), TUNING_TOLERANCE)


def grid_race(data: Data) -> Race:
    def ours() -> list[tuple[Penalty, Fit]]:
        return [point for ratio in RATIOS for point in our_path(data, data.groups, ratio)]

    gram, cross = data.x.T @ data.x, data.x.T @ data.y
    plan, excess = [], []
    for penalty, fit in ours():
        for steps, weights in enumerate(reweighted(gram, cross, data.groups, penalty), 1):
            reached = objective(data.x, data.y, weights, data.groups, penalty)
            if reached <= fit.objective * (1 + EQUAL):
                plan.append((penalty, steps))
                excess.append(fit.objective / reached - 1)
                break

    def rival() -> None:
        gram, cross = data.x.T @ data.x, data.x.T @ data.y
        for penalty, steps in plan:
            for _ in islice(reweighted(gram, cross, data.groups, penalty), steps):
                pass

    return Race(f"G-SMuRFS, {len(plan)} penalties", "equation 17", ours, rival, max(excess))


def mtfl_race(data: Data) -> Race:
    singles = np.arange(data.x.shape[1])
    x, y = np.asfortranarray(data.x), np.asfortranarray(data.y)

    def ours() -> list[tuple[Penalty, Fit]]:
        return list(our_path(data, singles, 0.0))

    def rival() -> list[np.ndarray]:
        model = MultiTaskLasso(fit_intercept=False, tol=tolerance, warm_start=True, copy_X=False)
        alphas = (penalty.feature / (2 * len(x)) for penalty, _ in path)
        return [model.set_params(alpha=alpha).fit(x, y).coef_.T.copy() for alpha in alphas]

    path = ours()
    for tolerance in np.logspace(-2, -8, 13):  # noqa: B007 (`rival` reads it)
        excess = [
            fit.objective / objective(data.x, data.y, weights, singles, penalty) - 1
            for (penalty, fit), weights in zip(path, rival(), strict=True)
        ]
        if min(excess) >= -EQUAL:
            break
    return Race(f"MTFL, {len(path)} penalties", "MultiTaskLasso", ours, rival, max(excess))


def svr_race(data: Data) -> Race:
    """Both sides stop by LIBSVM's rule, at its default tolerance."""
    top = np.argsort(-np.linalg.norm(data.x.T @ data.y, axis=1))[:TOP_SNPS]
    x = np.ascontiguousarray(data.x[:, top])
    scaled = x / np.sqrt(x.shape[1])

    def ours() -> list[np.ndarray]:
        costs = np.full(data.y.shape[1], COST)
        return [fit_svr(KERNELS[name](x, x), data.y, costs, EPSILON).duals for name in KERNELS]

    def rival() -> list[list[SVR]]:
        return [
            [
                SVR(kernel=name, C=COST, epsilon=EPSILON, **SVR_OPTIONS[name]).fit(scaled, roi)
                for roi in data.y.T
            ]
            for name in KERNELS
        ]

    excess = []
    for name, duals, models in zip(KERNELS, ours(), rival(), strict=True):
        theirs = np.zeros_like(duals)
        for dual, model in zip(theirs, models, strict=True):
            dual[model.support_] = model.dual_coef_[0]
        mine, other = (_svr_dual(KERNELS[name](x, x), data.y, each) for each in (duals, theirs))
        excess.append((mine - other) / abs(other))
    return Race("SVR, 4 kernels, every ROI", "SVR per ROI", ours, rival, max(excess))


def report(race: Race, repeats: int) -> str:
    times = np.array([[seconds(race.ours), seconds(race.rival)] for _ in range(repeats)])
    ours, rival, ratio = map(spread, (*times.T, times[:, 1] / times[:, 0]))
    return f"| {race.name} | {ours} | {race.rival_name} | {rival} | {ratio} | {race.excess:+.0e} |"


def _svr_dual(gram: np.ndarray, y: np.ndarray, duals: np.ndarray) -> float:
    return float(((duals @ gram / 2 - y.T) * duals + EPSILON * abs(duals)).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"samples": 632, "snps": 486, "rois": 56, "repeats": 5}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("table", nargs="?", choices=["solvers", "scaling"], default="solvers")
    parser.add_argument("--people", type=int, nargs="+", default=[2500, 5000, 20_000])
    args = parser.parse_args()
    if args.table == "scaling":
        print_scaling(args.people)
        return
    data = make_data(args.samples, args.snps, args.rois)
    print(f"{args.samples} × {args.snps} × {args.rois}: median (range) of {args.repeats} runs\n")
    print("| Task | genopath, s | Rival | Rival, s | Speed-up | Our objective's excess |")
    print("|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for prepare in (grid_race, mtfl_race, svr_race):
            print(report(prepare(data), args.repeats), flush=True)


if __name__ == "__main__":
    main()
