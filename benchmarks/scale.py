"""The whole workflow at full size, as data grow, and with many jobs.

    python -m benchmarks.scale paper      540 × 511,997 × 40,638, and one shard of `scope: all`
    python -m benchmarks.scale growth     ten times the samples, and ten times the SNPs
    python -m benchmarks.scale dry-run    10,000 jobs, against a trivial workflow of as many
    python -m benchmarks.scale requests   the example's jobs, or --config's, beside their requests
    python -m benchmarks.scale compiling  the example's jobs, when each compiles all its kernels

Cohorts are simulated once, into results/benchmarks/scale. Every run starts with no results and
with Numba's cache filled. A job's time and peak memory are those at the end of its log. `memory` is
its request over that peak and Snakemake's own in a Slurm job, and `estimate` is `check`'s CPU time
over the measured.
"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks import timing
from benchmarks.replicates import command_parser
from genopath import config as configs
from genopath.locations import WORKFLOW
from genopath.simulate.chains import plant
from genopath.simulate.cohort import write_cohort
from genopath.simulate.design import Design
from genopath.simulate.genotypes import MadeUpGenotypes
from genopath.workflow import estimate
from genopath.workflow.costs import SNAKEMAKE_MB
from genopath.workflow.plan import Plan
from genopath.workflow.rules import Steps

FOLDER = WORKFLOW / "results/benchmarks/scale"
GENOPATH = [sys.executable, "-m", "genopath"]
EXAMPLE = WORKFLOW / "config/config.yaml"
# No rule names an environment module, so this only has each job start its own Python, as on Slurm.
UNFORKED = ("--sdm", "env-modules")
TRIVIAL = """
rule all:
    input: expand("out/{{i}}", i=range({jobs} - 1))
rule one:
    output: "out/{{i}}"
    shell: "touch {{output}}"
"""


@dataclass(frozen=True)
class Cohort:
    """It has one case/control phenotype, as the paper's has."""

    samples: int
    snps: int
    genes: int

    def __str__(self) -> str:
        return f"{self.samples}x{self.snps}x{self.genes}"

    def config(self) -> Path:
        if not (FOLDER / str(self) / "cohort.yaml").exists():
            genotypes = MadeUpGenotypes(self.samples, self.snps, 22, 1)
            design = Design(genes=self.genes, quantitative=(), rois=0)
            write_cohort(plant(genotypes, design, 1), FOLDER / str(self))
        shutil.rmtree(FOLDER / str(self) / "results", ignore_errors=True)
        return FOLDER / str(self) / "cohort.yaml"


def paper(args: argparse.Namespace) -> None:
    cohort = Cohort(540, 511_997 // args.shrink, 40_638 // args.shrink)
    config = cohort.config()
    seconds = run(config, "--cores", str(args.cores))
    plan, results = Plan.of(configs.load(config)), config.parent / "results"
    print(f"{cohort}, default settings, {args.cores} cores: {seconds:.0f} s")
    estimated = estimate.disk_bytes(plan.config, plan.sizes) / 1e6
    print(f"Disk: {megabytes(results):.0f} MB, estimated at {estimated:.0f}")
    show(beside_requests(used(results), plan))
    show(pd.read_csv(results / "paths.tsv", sep="\t").iloc[:5, :9])
    show(pd.read_csv(config.parent / "truth_paths.tsv", sep="\t"))
    if args.shard_genes:
        project_every_gene(config, cohort.genes, args.shard_genes)


def project_every_gene(config: Path, genes: int, shard_genes: int) -> None:
    shards = math.ceil(genes / shard_genes)
    changes = {"network": {"scope": "all"}, "fanout": {"gene_shards": shards}}
    given = configs.read(config) | changes
    plan = Plan.of(configs.resolve(given, dict.fromkeys(given, config.parent), str(config)))
    targets = Steps(plan, Path(), conda=False).shards("score", ["score/eqtl"])[:2]
    kept = config.parent / "results/work"
    before, settings = megabytes(kept), [f"{key}={value}" for key, value in changes.items()]
    run(config, *targets, "--cores", "1", "--config", *settings)
    jobs = used(config.parent / "results").query("link == 'eqtl'")
    share = len(targets) / shards
    disk = (megabytes(kept) - before) / share
    print(f"scope: all, from {len(targets)} of {shards} shards on one core each:")
    print(f"{jobs['cpu_s'].sum() / share / 3600:.1f} core-hours and {disk:.0f} MB more")
    show(beside_requests(jobs, plan))


def growth(args: argparse.Namespace) -> None:
    """A fifth of the default subsamples keeps this short. A fit's cost does not depend on them."""
    base = Cohort(500, 40_000 // args.shrink, max(2_000 // args.shrink, 20))
    cohorts = {
        "base": base,
        "10x samples": replace(base, samples=10 * base.samples),
        "10x SNPs": replace(base, snps=10 * base.snps),
    }
    tables = {}
    for name, cohort in cohorts.items():
        config = cohort.config()
        run(config, "--cores", "1", "--config", "network={subsamples: 20}")
        jobs = used(config.parent / "results")
        tables[name] = jobs.groupby("step", sort=False).agg({"cpu_s": "sum", "peak_mb": "max"})
        tables[name].loc["all"] = jobs["cpu_s"].sum(), jobs["peak_mb"].max()
    print(f"Base {base}, 20 subsamples, one core")
    show(pd.concat(tables, axis=1).reset_index())
    print("As multiples of the base")
    ratios = {name: table / tables["base"] for name, table in tables.items() if name != "base"}
    show(pd.concat(ratios, axis=1).reset_index())


def dry_run(args: argparse.Namespace) -> None:
    config = Cohort(100, 500, max(94 // args.shrink, 12)).config()
    ours = [
        *GENOPATH,
        "run",
        config,
        "-n",
        "--config",
        "fanout={gene_shards: each, subsample_shards: each}",
    ]
    jobs = int(re.findall(r"^total +(\d+)", execute(ours), re.MULTILINE)[0])
    (FOLDER / "trivial").mkdir(exist_ok=True)
    (FOLDER / "trivial/Snakefile").write_text(TRIVIAL.format(jobs=jobs))
    trivial = [sys.executable, "-m", "snakemake", "-n", "-s", FOLDER / "trivial/Snakefile"]
    turns = [(timed(ours), timed(trivial)) for _ in range(args.repeats)]
    best, best_trivial = map(min, zip(*turns, strict=True))
    print(f"{jobs:,} jobs: {best:.1f} s, trivial {best_trivial:.1f} s, {best / best_trivial:.2f}x")


def requests(args: argparse.Namespace) -> None:
    fill_cache()
    show(beside_requests(unforked(args.config, args.cores), Plan.of(configs.load(args.config))))


def compiling(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(dir=FOLDER) as cache:
        Path(cache, "numba").touch()  # No kernel can be kept.
        jobs = unforked(EXAMPLE, args.cores, GENOPATH_CACHE=cache)
    table = beside_requests(jobs, Plan.of(configs.load(EXAMPLE)))
    show(table.drop(columns=["estimate", "expected_mb"]))


def unforked(config: Path, cores: int, **env: str) -> pd.DataFrame:
    """What each job of a run used, when it started as a cluster's job does."""
    with tempfile.TemporaryDirectory(dir=FOLDER) as results:
        options = *UNFORKED, "--cores", str(cores), "--config", f"results={results}"
        execute([*GENOPATH, "run", config.absolute(), *options], **env)
        return used(Path(results)).query("step != 'example'")


@cache
def fill_cache() -> None:
    """Compile every kernel, by a run of the example."""
    execute([*GENOPATH, "simulate", tempfile.mkdtemp(dir=FOLDER, prefix="warm-")])
    for folder in FOLDER.glob("warm-*"):
        execute([*GENOPATH, "run", folder / "cohort.yaml"])
        shutil.rmtree(folder)


def run(config: Path, *options: str) -> float:
    fill_cache()
    return timed([*GENOPATH, "run", config, *options])


def timed(command: list) -> float:
    return timing.seconds(lambda: execute(command))


def execute(command: list, **env: str) -> str:
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=FOLDER, env=os.environ | env, text=True, **streams)
    if done.returncode:
        sys.exit(done.stdout[-5000:])
    return done.stdout


def used(results: Path) -> pd.DataFrame:
    """A row for each job that has ended."""
    rows = []
    for log in sorted((results / "logs").rglob("*.log"), key=lambda log: log.stat().st_mtime):
        step, *rest = log.relative_to(results / "logs").with_suffix("").parts
        if done := re.search(r"Done in (\S+) s, with (\d+) MB and (\S+) s", log.read_text()):
            rows.append((step, rest[0] if len(rest) >= 2 else "", *map(float, done.groups())))
    return pd.DataFrame(rows, columns=["step", "link", "seconds", "peak_mb", "cpu_s"])


def beside_requests(jobs: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """What each kind of job used, beside what was expected and requested, and then all jobs."""
    costs = [plan.steps[name.rstrip("/")].cost for name in jobs["step"] + "/" + jobs["link"]]
    jobs = jobs.assign(
        expected_s=[cost.core_seconds for cost in costs],
        requested_s=[60 * cost.runtime() for cost in costs],
        expected_mb=[cost.peak_mb for cost in costs],
        requested_mb=[cost.mem_mb() for cost in costs],
    )
    grouped = pd.concat([jobs, jobs.assign(step="all", link="")]).groupby(
        ["step", "link"], sort=False
    )
    cpu_s, largest = grouped["cpu_s"].sum(), grouped.max()
    columns = {"jobs": grouped.size(), "cpu_s": cpu_s}
    columns["estimate"] = (grouped["expected_s"].sum() / cpu_s).round(2)
    columns["longest_s"] = largest["seconds"]
    columns |= largest[["requested_s", "peak_mb", "expected_mb", "requested_mb"]].round()
    columns["memory"] = (largest["requested_mb"] / (largest["peak_mb"] + SNAKEMAKE_MB)).round(2)
    table = pd.DataFrame(columns).reset_index()
    return table.assign(memory=table["memory"].mask(table["step"] == "all"))


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def show(table: pd.DataFrame) -> None:
    print(
        table.to_string(index=False, na_rep="", float_format="{:.5g}".format),
        end="\n\n",
        flush=True,
    )


def main() -> None:
    parts = {"paper": paper, "growth": growth, "dry-run": dry_run}
    parts |= {"requests": requests, "compiling": compiling}
    parser = command_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--cores", type=int, default=2, help="for whole runs")
    parser.add_argument("--config", type=Path, default=EXAMPLE, help="for `requests`")
    parser.add_argument("--shard-genes", type=int, default=64, help="0 leaves out `scope: all`")
    parser.add_argument("--repeats", type=int, default=2, help="of each dry run; the best counts")
    parser.add_argument("--shrink", type=int, default=1, help="divide SNPs and genes, for a trial")
    args = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    for part in args.parts:
        parts[part](args)


if __name__ == "__main__":
    main()
