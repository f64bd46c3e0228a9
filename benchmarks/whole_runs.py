"""Whole runs through each way in, on the example, a larger cohort, and HLC with simulated genes.

    python -m benchmarks.whole_runs

Every run starts with no results and with Numba's cache filled.
"""

import argparse
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.hlc import hlc_bed
from benchmarks.scale import FOLDER, GENOPATH, execute, run, show, timed, used
from benchmarks.solver import Trial, peers_python
from benchmarks.solver_cases import CASES
from genopath.config import load
from genopath.locations import WORKFLOW
from genopath.workflow.plan import Plan
from genopath.workflow.rules import Steps


def simulated(name: str, *options: object, **settings: object) -> Path:
    """The config of a simulated cohort with `settings`, which has no results yet."""
    folder = FOLDER / name
    if not (folder / "cohort.yaml").exists():
        execute([*GENOPATH, "simulate", folder, *map(str, options)])
    config = yaml.safe_load((folder / "cohort.yaml").read_text()) | settings
    (folder / "run.yaml").write_text(yaml.safe_dump(config))
    shutil.rmtree(folder / "results", ignore_errors=True)
    return folder / "run.yaml"


def on_hlc(genes: int, **settings: object) -> Path:
    options = "--genotypes", hlc_bed().resolve(), "--genes", genes, "--rois", 0
    return simulated(f"hlc-{genes}", *options, **settings)


def ways_in(name: str, *options: object) -> dict[str, float]:
    """Both analyses, by each command. Runs have two cores."""
    config, snakemake = simulated(name, *options), [sys.executable, "-m", "snakemake"]
    rows = {"genopath --help": timed([*GENOPATH, "--help"])}
    rows["genopath check"] = timed([*GENOPATH, "check", config])
    rows["genopath run -n"] = timed([*GENOPATH, "run", config, "-n"])
    rows["genopath run"] = run(config, "--cores", "2")
    given = "-s", WORKFLOW / "Snakefile", "--configfile", simulated(name), "--cores", "2"
    rows["snakemake"] = timed([*snakemake, *given])
    files = config.parent / "results/roi/model.json", config.parent / "genotypes.bed"
    out = config.parent / "results/predicted.tsv"
    rows["genopath predict"] = timed([*GENOPATH, "predict", *files, "--out", out])
    show(used(config.parent / "results").groupby("step", sort=False)["seconds"].sum().reset_index())
    return rows


def commands() -> None:
    large = "--samples", 800, "--snps", 60_000, "--chromosomes", 22, "--genes", 5000, "--rois", 8
    columns = {"The example": ways_in("example"), "800 × 60,000": ways_in("large", *large)}
    show(pd.DataFrame(columns).reset_index(names="Seconds"))


def default() -> None:
    """The paper preset fits one gene in sixteen, which is a floor for its time on all."""
    config = on_hlc(2000)
    print(f"HLC, 2,000 genes: genopath check takes {timed([*GENOPATH, 'check', config]):.1f} s")
    seconds = run(config, "--cores", "1")
    jobs = used(config.parent / "results")
    print(f"Default, one core: {seconds:.0f} s")
    show(jobs)
    show(pd.read_csv(config.parent / "results/paths.tsv", sep="\t").iloc[:10, :10])
    show(pd.read_csv(config.parent / "truth_paths.tsv", sep="\t"))
    config = on_hlc(2000, network={"preset": "paper", "scope": "all"}, fanout={"gene_shards": 16})
    scores = Steps(Plan.of(load(config)), Path(), conda=False).shards("score", ["score/eqtl"])
    run(config, scores[0], "--cores", "1")
    shard = used(config.parent / "results").query("link == 'eqtl'")
    print(f"Paper preset, 125 of the genes: {shard['seconds'].sum():.0f} s")
    show(shard)


def against_celer() -> None:
    """celer's time is its median per fit, times the number of SNP → gene fits."""
    network = {"preset": "paper", "scope": "all", "alpha": 0.27}
    config = on_hlc(1024, network=network, phenotype_columns=["trait"])
    seconds = run(config, "--cores", "1")
    each = np.median(Trial(CASES["one"]).peers(peers_python())["celer"][0])
    ratio = each * 1024 * 100 / seconds
    print(f"HLC, 1,024 genes, one core: {seconds:.0f} s; celer {each:.3f} s a fit; {ratio:.0f}x")
    show(used(config.parent / "results"))


def main() -> None:
    parts = {"commands": commands, "default": default, "against-celer": against_celer}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    FOLDER.mkdir(parents=True, exist_ok=True)
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    main()
