"""The solver against its peers, per fit, on the same half-samples and one core.

    python -m benchmarks.solver [--cases lasso netam] [--alone]

genopath's time includes gathering each half-sample, and every fit is optimal to 1e-9 of alpha.
Neither side's time includes what is done once for all fits: reading, indexing and standardising.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import dpp, timing
from benchmarks.replicates import publish
from benchmarks.solver_cases import CASES, FOLDER, Case
from genopath.data.store import ALLELE
from genopath.solvers.lasso import losses
from genopath.solvers.lasso.batch import CAPACITY, FIRST_RADIUS
from genopath.solvers.lasso.features import Features, Groups
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import Subsets
from genopath.solvers.lasso.regression import Regression
from genopath.solvers.lasso.screen import scan
from genopath.stats.stability.subsamples import half_sample
from genopath.stats.stability.tuning import RUNG, STRIDE, published_alphas

REPEATS = 5
AGREEMENT = 1e-3  # the most that a peer's objective may exceed ours by, as a share
SPAWN = get_context("spawn")
ONE_CORE = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
AVX2 = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "+avx2"}
ALSO_ON_AVX2 = "lasso", "nulls"
LOSSES = {"logistic": (Loss.LOGISTIC, 1), "multinomial": (Loss.MULTINOMIAL, 3)}


class Trial:
    def __init__(self, case: Case) -> None:
        codes, outputs = case.data()
        size, samples = len(codes) - len(codes) % 10, codes.shape[1]
        groups = Groups(np.arange(0, size + 1, case.group), np.arange(size))
        loss, classes = LOSSES.get(case.kind, (Loss.SQUARED, 1))
        features, everyone = Features(codes[:size], groups, ALLELE), np.arange(samples)
        self.case = case
        self.regression = Regression(features, everyone, np.empty((0, samples)), loss, classes)
        self.subsets = [half_sample(everyone, 1, n) for n in range(case.subsamples)]
        if outputs is None:
            outputs = np.random.default_rng(1).normal(size=(max(case.outputs, REPEATS), samples))
        self.outputs = (outputs - outputs.mean(1, keepdims=True)) / outputs.std(1, keepdims=True)
        if loss != Loss.SQUARED:  # Even classes in the peers' half, as celer fits no intercept.
            shares = np.linspace(0, 1, max(classes, 2) + 1)[1:-1]
            cuts = np.quantile(outputs[:, self.subsets[0]], shares, axis=1)
            self.outputs = (outputs > cuts[:, :, None]).sum(axis=0).astype(float)

    def ours(self, threads: int = 1) -> np.ndarray:
        """Seconds per fit, in each repeat."""
        case, regression = self.case, replace(self.regression, threads=threads)
        outputs, alphas = self.outputs[: case.outputs], np.full(case.outputs, case.alpha)
        if case.kind == "cv":
            return _timed(lambda: published_alphas(regression, 1, outputs)) / case.outputs
        seconds = _timed(lambda: list(regression.fit(outputs, alphas, self.subsets)))
        return seconds / (case.outputs * case.subsamples)

    def half(self) -> tuple[np.ndarray, np.ndarray]:
        """The first half-sample as the peers take it: samples by features, and some outputs."""
        design, rows = self.regression.design, self.subsets[0]
        x = design.codes[:, rows] * design.scale[:, None]
        x -= x.mean(axis=1, keepdims=True)
        y = self.outputs[:REPEATS, rows]
        return x.T, y - y.mean(axis=1, keepdims=True) * (self.regression.loss == Loss.SQUARED)

    def peers(self, python: Path) -> dict[str, tuple[np.ndarray, float]]:
        """Each peer's seconds per fit, and by how much its objective exceeds ours at most."""
        case, (x, y), results = self.case, self.half(), {}
        # The fewest alphas that our search tries: about the first that selects, and three more.
        alpha = [0.31 * RUNG ** (STRIDE * k) for k in range(4)] if case.kind == "cv" else case.alpha
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            np.save(folder / "x.npy", x)
            np.save(folder / "outputs.npy", y[:2] if case.kind == "cv" else y)
            problem = {"kind": case.kind, "alpha": alpha, "group": case.group}
            (folder / "problem.json").write_text(json.dumps(problem))
            for peer in case.peers:
                subprocess.run(
                    [python, Path(__file__).with_name("peers.py"), peer, folder],
                    env=ONE_CORE,
                    check=True,
                )
                with np.load(folder / "answer.npz") as answer:
                    excess = 0 if case.kind == "cv" else self._excess(x, y, answer["coefficients"])
                    results[peer] = answer["seconds"], excess
        return results

    def _excess(self, x: np.ndarray, y: np.ndarray, peer: np.ndarray) -> float:
        regression, rows, case = self.regression, self.subsets[0], self.case
        outputs = np.zeros((len(y), len(regression.rows)))
        outputs[:, rows] = y
        batch = regression.batch(regression.screen(rows), outputs, Subsets.of([rows], outputs[:0]))
        batch.solve(np.full(len(y), case.alpha))
        solution, ours = batch.solution(), batch.predictions()[:, :, rows]

        def objective(f: int, eta: np.ndarray, beta: np.ndarray) -> float:
            penalty = (
                case.alpha * case.group**0.5 * np.hypot.reduce(abs(beta.reshape(-1, case.group)), 1)
            )
            return losses.mean_loss(int(regression.loss), y[f].copy(), eta.copy()) + penalty.sum()

        excess = [
            objective(f, peer[f, :, :1] + peer[f, :, 1:] @ x.T, peer[f, :, 1:])
            / objective(f, ours[f], beta)
            - 1
            for f, beta in enumerate(np.split(solution.coefficients, solution.starts[1:-1]))
        ]
        if not -1e-9 <= min(excess) <= max(excess) <= AGREEMENT:
            sys.exit(f"{case.title}: a peer's objectives exceed ours by {excess}")
        return max(excess)

    def discarded(self) -> tuple[float, float]:
        """The share of groups that DPP discards, and that our first pass does."""
        (x, y), groups = self.half(), self.regression.features.groups
        bound, radii = len(x) * self.case.alpha, FIRST_RADIUS * np.linalg.norm(y, axis=1)
        screen = self.regression.screen(self.subsets[0])
        spheres = screen.spheres(y, np.full(len(y), bound), radii, CAPACITY)
        scan(self.regression.design, [spheres])
        listed = spheres.shortlist.sizes[: len(y)].mean() / len(spheres.norms)
        return np.mean([dpp.discarded(x.T, output, groups, bound) for output in y]), 1 - listed


def _timed(work: Callable[[], object]) -> np.ndarray:
    """Seconds for each repeat, after one that indexes the features and loads the kernels."""
    return np.array([timing.seconds(work) for _ in range(REPEATS + 1)][1:])


def _on_avx2(name: str) -> np.ndarray:
    """`Trial.ours` with kernels that use no later instructions. The first call compiles them."""
    with patch.dict(os.environ, ONE_CORE | AVX2), ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(_ours, name).result()


def _ours(name: str) -> np.ndarray:
    return Trial(CASES[name]).ours()


def peers_python() -> Path:
    python = FOLDER / "peers/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", FOLDER / "peers"], check=True)
    requirements = Path(__file__).with_name("peers.txt")
    subprocess.run([python, "-m", "pip", "install", "-qr", requirements], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--alone", action="store_true", help="time no peer")
    args = parser.parse_args()
    python, speeds, extras = None if args.alone else peers_python(), [], []
    for name in args.cases:
        trial = Trial(CASES[name])
        ours, row = trial.ours(), {"Problem": trial.case.title}
        row["genopath"] = timing.spread(1e3 * ours)
        if python:
            peers = trial.peers(python)
            fastest = min(np.median(seconds) for seconds, _ in peers.values())
            row["Against the fastest"] = f"{fastest / np.median(ours):.1f}×"
            row["Objectives agree to"] = f"{max(excess for _, excess in peers.values()):.0e}"
            row |= {peer: timing.spread(1e3 * seconds) for peer, (seconds, _) in peers.items()}
        print(row, file=sys.stderr)
        speeds.append(row)
        if name in ALSO_ON_AVX2 and platform.machine() == "x86_64":
            held = timing.spread(1e3 * _on_avx2(name))
            speeds.append({"Problem": f"{trial.case.title}, held to AVX2", "genopath": held})
        if name in ("lasso", "denser", "group") and python:
            shares = [f"{share:.1%}" for share in trial.discarded()]
            extras.append(
                [trial.case.title, f"{np.median(ours) / np.median(trial.ours(2)):.2f}×", *shares]
            )
    columns = ["Problem", "Two threads against one", "DPP discards", "Our first pass discards"]
    tables = {
        "Milliseconds per fit: the median, and the range.": pd.DataFrame(speeds).fillna(""),
        "Threads and screening.": pd.DataFrame(extras, columns=columns),
    }
    publish({title: table for title, table in tables.items() if len(table)}, FOLDER / "solver.md")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
