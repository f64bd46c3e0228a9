"""The solver on large cohorts, imputed dosages, many covariates and dense fits.

    python -m benchmarks.solver_biobank [--size 50000 100000] [--rscript PATH]

Times are CPU time on one core. Each of genopath's rows runs in a process of its own, on a mapped
file, so its peak resident size includes mapped pages. `--rscript` names an Rscript that has
bigstatsr, such as that of `micromamba create -p FOLDER -c conda-forge r-bigstatsr`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from benchmarks.replicates import publish
from benchmarks.solver import ONE_CORE, SPAWN, Trial, peers_python
from benchmarks.solver_cases import CASES, FOLDER
from genopath import mapped
from genopath.data.store import ALLELE
from genopath.simulate.genotypes import BLOCK_SNPS, MadeUpGenotypes
from genopath.solvers.lasso.features import Features, Groups
from genopath.solvers.lasso.losses import Loss
from genopath.solvers.lasso.problems import Subsets
from genopath.solvers.lasso.regression import Regression
from genopath.stats.stability.subsamples import half_sample

MEDIUM = 5000, 50_000
OUTPUTS = 101  # a phenotype and its null copies
EXCEEDING = 8  # SNPs whose gradient exceeds alpha by chance, about as tuning would have it


@dataclass(frozen=True)
class Job:
    """Fits of noise, or with `causal` SNPs of one quantity whose heritability is a half."""

    path: Path
    samples: int
    cases: bool = False
    covariates: int = 0
    causal: int = 0
    subsamples: int = 4
    repeats: int = 3

    def problem(self) -> tuple[Regression, np.ndarray, float]:
        codes = np.memmap(self.path, np.uint8, "r").reshape(-1, self.samples)
        rng, everyone = np.random.default_rng(1), np.arange(self.samples)
        outputs = rng.normal(size=(1 if self.causal else OUTPUTS, self.samples))
        covariates = rng.normal(size=(self.covariates, self.samples))
        alpha = -ndtri(max(EXCEEDING, self.causal / 10) / 2 / len(codes)) / np.sqrt(
            self.samples / 2
        )
        if self.causal:
            snps = rng.choice(len(codes), self.causal, replace=False)
            genetic = sum(rng.normal(size=len(x)) @ x for _, x in mapped.blocks(codes, snps))
            outputs = (outputs + (genetic - genetic.mean()) / genetic.std()) / np.sqrt(2)
        if self.cases:  # Two covariates are like age and sex, and the others matter little.
            liability = outputs + np.r_[0.4, 0.3, [0.03] * 98][: self.covariates] @ covariates
            outputs = 1.0 * (liability > np.quantile(liability, 0.7))
            explained = np.linalg.lstsq(covariates.T, outputs[0] - 0.3)[0] @ covariates
            alpha *= (outputs[0] - explained).std()
        features = Features(codes, Groups.singletons(len(codes)), ALLELE)
        loss = Loss.LOGISTIC if self.cases else Loss.SQUARED
        return Regression(features, everyone, covariates, loss), outputs, alpha

    def halves(self) -> list[np.ndarray]:
        return [half_sample(np.arange(self.samples), 1, n, True) for n in range(self.subsamples)]

    def run(self) -> dict[str, float]:
        with ProcessPoolExecutor(1, SPAWN) as pool:
            return pool.submit(self._measure).result()

    def _measure(self) -> dict[str, float]:
        threadpool_limits(1)
        (regression, outputs, alpha), halves, seconds = self.problem(), self.halves(), []
        few = replace(regression, features=regression.features.subset(np.arange(10)))
        list(few.fit(outputs[:1], np.array([alpha]), halves[:1]))  # loads the kernels
        regression.screen(regression.rows)  # standardises, which is done once for all fits
        for _ in range(self.repeats):
            started = time.process_time()
            fitted = list(regression.fit(outputs, np.full(len(outputs), alpha), halves))
            seconds.append(time.process_time() - started)
        selected = np.concatenate([solution.blocks for *_, solution in fitted])
        peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
        return {
            "ms per fit": 1e3 * np.median(seconds) / len(selected),
            "SNPs selected": selected.mean(),
            "Peak MB": int(peak) / 1024,
        }


def write_codes(path: Path, samples: int, snps: int, imputed: bool = False) -> Path:
    """Simulate one stretch of SNPs in LD, and repeat it with the samples shuffled each time."""
    rng = np.random.default_rng(0)
    dosages = next(MadeUpGenotypes(samples, BLOCK_SNPS, 1, 5).blocks())
    if imputed:  # Four in five end up between whole alleles.
        doubt = 0.7 * rng.random(dosages.shape) ** 4
        dosages += (dosages.mean(axis=1, keepdims=True) - dosages) * doubt
        dosages = np.minimum(dosages + 0.025 * rng.random(dosages.shape), 2)
    codes = 2 * np.rint(dosages * ALLELE / 2).astype(np.uint8)
    with path.open("wb") as file:
        for first in range(0, snps, BLOCK_SNPS):
            file.write(codes[: snps - first].take(rng.permutation(samples), axis=1))
    return path


def snp_peers(job: Job, python: Path, rscript: Path | None) -> dict[str, dict[str, float]]:
    """The peers on the job's first output and first half-sample. adelie must select as we do."""
    (regression, outputs, alpha), (rows, *_), folder = job.problem(), job.halves(), job.path.parent
    batch = regression.batch(regression.screen(rows), outputs[:1], Subsets.of([rows], outputs[:0]))
    entry = batch.entry_alphas()[0]
    batch.solve(np.array([alpha]))
    np.savez(
        folder / "problem.npz", y=outputs[0], rows=rows, scale=regression.design.scale * ALLELE
    )
    problem = {"codes": str(job.path), "alpha": alpha, "entry": entry, "rscript": str(rscript)}
    (folder / "problem.json").write_text(json.dumps(problem))
    results = {}
    for peer in ("adelie", "bigstatsr") if rscript else ("adelie",):
        script = Path(__file__).with_name("solver_snp_peers.py")
        subprocess.run([python, script, peer, folder], env=ONE_CORE, check=True)
        answer = json.loads((folder / "answer.json").read_text())
        results[peer] = {"ms per fit": 1e3 * answer["seconds"], "SNPs selected": answer["count"]}
        if peer == "adelie" and set(answer["snps"]) != set(batch.solution().features):
            raise SystemExit(f"adelie selects {answer['snps']}, and we {batch.solution().features}")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs=2, type=int, default=[50_000, 100_000])
    parser.add_argument("--python", type=Path, help="one that has the peers of peers.txt")
    parser.add_argument("--rscript", type=Path)
    args = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    python, (samples, snps) = args.python or peers_python(), args.size
    medium, large = (f"{n:,} × {p:,}" for n, p in (MEDIUM, args.size))
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        calls = Job(write_codes(Path(scratch, "calls.bk"), *MEDIUM), MEDIUM[0])
        dosages = Job(write_codes(Path(scratch, "dosages.bk"), *MEDIUM, True), MEDIUM[0])
        big = Job(
            write_codes(Path(scratch, "big.bk"), samples, snps),
            samples,
            repeats=3 if samples * snps < 1e9 else 1,
        )
        jobs = {
            f"Hard calls, {medium}": calls,
            f"Imputed dosages, {medium}": dosages,
            f"Case/control, {medium}": replace(calls, cases=True),
            f"Case/control, 50 covariates, {medium}": replace(calls, cases=True, covariates=50),
            f"Hard calls, {large}": replace(big, subsamples=2),
            f"Case/control, {large}": replace(big, subsamples=2, cases=True),
            f"Case/control, 50 covariates, {large}": replace(
                big, subsamples=2, cases=True, covariates=50
            ),
            f"2,000 causal SNPs, 20 covariates, {large}": replace(
                big, causal=2000, covariates=20, subsamples=32
            ),
        }
        rows = {title: job.run() for title, job in jobs.items()}
        peers = snp_peers(big, python, args.rscript)
    dense = Trial(replace(CASES["netam"], peers=("scikit-learn",)))
    ours, (theirs, _) = dense.ours(), dense.peers(python)["scikit-learn"]
    ms, _, mb = np.array([list(row.values()) for row in rows.values()]).T
    ratios = [
        ("Dosages against hard calls, time", ms[1] / ms[0], "at most 2"),
        ("Dosages against hard calls, memory", mb[1] / mb[0], "1"),
        (f"50 covariates against none, {medium}", ms[3] / ms[2], "at most 1.5"),
        (f"50 covariates against none, {large}", ms[6] / ms[5], "at most 1.5"),
        ("scikit-learn against genopath, NETAM", np.median(theirs) / np.median(ours), "at least 5"),
        *((f"{p} against genopath", peers[p]["ms per fit"] / ms[4], "at least 20") for p in peers),
    ]
    rows |= {f"{peer}, {large}": row for peer, row in peers.items()}
    fits = pd.DataFrame(rows).T.map(lambda v: f"{float(f'{v:.3g}'):,g}", na_action="ignore")
    publish(
        {
            "Fits on half-samples.": fits.fillna("").reset_index(names="Problem"),
            "Ratios.": pd.DataFrame(ratios, columns=["Of", "Ratio", "Target"]).round(2).astype(str),
        },
        FOLDER / "solver_biobank.md",
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
