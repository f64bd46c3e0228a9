"""Every feature's time through the command, the workflow and the library.

    python -m benchmarks.whole_runs [commands] [workflow] [library]

The cohort is simulated, with other sizes and another seed than the example's. Every run has two
cores, and starts with Numba's cache filled.
"""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import yaml

import genopath
from benchmarks import timing
from benchmarks.replicates import command_parser
from benchmarks.scale import FOLDER, GENOPATH, execute, fill_cache, run, timed
from genopath.locations import WORKFLOW

COHORT = "--seed 7 --samples 500 --snps 5000 --chromosomes 10 --genes 300 --rois 6"

Times = Iterator[tuple[str, float]]


def simulated(name: str, options: str = "", **settings: object) -> Path:
    """The config of a simulated cohort with `settings`, which has no results yet."""
    folder = FOLDER / name
    if not (folder / "cohort.yaml").exists():
        execute([*GENOPATH, "simulate", folder, *COHORT.split(), *options.split()])
    config = yaml.safe_load((folder / "cohort.yaml").read_text()) | settings
    (folder / "run.yaml").write_text(yaml.safe_dump(config))
    shutil.rmtree(folder / "results", ignore_errors=True)
    return folder / "run.yaml"


def commands() -> Times:
    folder = FOLDER / "commands"
    shutil.rmtree(folder, ignore_errors=True)
    config, model = folder / "cohort.yaml", folder / "results/roi/model.json"
    for name, arguments in {
        "--help": [],
        "init": [folder / "blank.yaml"],
        "simulate": [folder, *COHORT.split()],
        "check": [config],
        "run: a dry run": [config, "-n"],
        "run: both analyses": [config, "--cores", "2"],
        "run: nothing to do": [config, "--cores", "2"],
        "run: another fdr": [config, "--cores", "2", "--config", "network={fdr: 0.05}"],
        "predict": [model, folder / "genotypes.bed", "--out", folder / "predicted.tsv"],
    }.items():
        yield f"genopath {name}", timed([*GENOPATH, name.partition(":")[0], *arguments])


def workflow() -> Times:
    def network(name: str, options: str = "", **settings: object) -> float:
        return run(simulated(name, options, rois=None, **settings), "--cores", "2")

    shutil.rmtree(FOLDER / "example", ignore_errors=True)
    snakemake = [sys.executable, "-m", "snakemake", "-s", WORKFLOW / "Snakefile", "--cores", "2"]
    yield "The example", timed([*snakemake, "--config", f"results={FOLDER / 'example'}"])
    yield "preset: paper", network("plain", network={"preset": "paper"})
    yield "scope: all", network("plain", network={"scope": "all"})
    scan = shutil.copy(FOLDER / "plain/results/scans/trait.tsv.gz", FOLDER / "plain")
    yield "gwas", network("plain", phenotypes=None, gwas=[{"name": "trait", "file": scan}])
    yield "penalty: group_lasso", network("plain", network={"penalty": "group_lasso"})
    yield "Two layers", network("layers", "--layers 2")


def library() -> Times:
    """Each time includes what the call is the first to import."""
    config, made = simulated("plain"), {}
    rng = np.random.default_rng(7)
    x = rng.binomial(2, 0.3, (500, 2000))
    y = x[:, :5] @ rng.normal(size=(5, 6)) + rng.normal(size=(500, 6))

    def cohort() -> None:
        made["cohort"] = genopath.Cohort.from_config(config)
        made["cohort"].describe()

    def fit(estimator: str, targets: np.ndarray) -> None:
        getattr(genopath, estimator)().fit(x, targets)

    for name, work in {
        "Cohort": cohort,
        "scan": lambda: genopath.scan(made["cohort"]),
        "find_paths": lambda: made.update(network=genopath.find_paths(made["cohort"], threads=2)),
        "Network.write": lambda: made["network"].write(config.parent / "results"),
        "read_results": lambda: genopath.read_results(config.parent / "results"),
        "StabilitySelection, 500 × 2,000": partial(fit, "StabilitySelection", y[:, 0]),
        "GSMuRFS, 6 targets": partial(fit, "GSMuRFS", y),
        "ThreeStageRegressor": partial(fit, "ThreeStageRegressor", y),
    }.items():
        yield name, timing.seconds(work)


def main() -> None:
    parts = {"commands": commands, "workflow": workflow, "library": library}
    parser = command_parser(__doc__)
    parser.add_argument("parts", nargs="*", choices=[*parts, []], help="default: all")
    chosen = parser.parse_args().parts or parts
    FOLDER.mkdir(parents=True, exist_ok=True)
    fill_cache()
    print(f"Cohort: {COHORT}\n\n| Through | Feature | Seconds |\n|---|---|---|")
    for part in chosen:
        for name, seconds in parts[part]():
            print(f"| {part} | {name} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
