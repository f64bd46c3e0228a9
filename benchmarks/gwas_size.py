"""The CPU time and memory of one GWAS's job, on a gzipped file of 10 million SNPs.

    python -m benchmarks.gwas_size

The genome is 44 copies of `benchmarks.gwas`'s chromosome, each with its own signals in 500,000
people: 0.9 million SNPs and 27,000 genes in a cohort of 350. The file's other rows match nothing.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from bed_reader import to_bed
from pyarrow import csv
from scipy.special import ndtr

from benchmarks.gwas import PEOPLE, SCENARIOS, Trial
from genopath import config
from genopath.steps import adjust, prepare

COPIES, ROWS = 44, 10_000_000


def write_cohort(trial: Trial, folder: Path) -> pd.DataFrame:
    """Each copy has the people in another order. Returns the SNPs."""
    truth, rng = trial.truth, np.random.default_rng(0)
    people, orders = (
        [f"p{i}" for i in range(PEOPLE)],
        [rng.permutation(PEOPLE) for _ in range(COPIES)],
    )

    def tiled(positions: np.ndarray, prefix: str) -> pd.DataFrame:
        copy = np.repeat(np.arange(COPIES), len(positions))
        places = {"chrom": copy // 2 + 1, "pos": np.tile(positions, COPIES) + copy % 2 * 60_000_000}
        return pd.DataFrame(places).rename(f"{prefix}{{}}".format)

    snps, genes = tiled(truth.positions, "rs"), tiled(truth.genes, "g")
    about = {
        "iid": people,
        "sid": snps.index,
        "chromosome": snps["chrom"],
        "bp_position": snps["pos"],
    }
    about |= {"allele_1": ["A"] * len(snps), "allele_2": ["G"] * len(snps)}
    to_bed(
        folder / "cohort.bed",
        np.vstack([trial.dosages.astype(np.int8)[:, o] for o in orders]).T,
        about,
    )
    values = np.vstack([trial.expression[:, order] for order in orders])
    pd.DataFrame(values, genes.index, people).rename_axis("gene").to_parquet(folder / "rna.parquet")
    genes.assign(start=genes["pos"], end=genes["pos"]).drop(columns="pos").to_csv(
        folder / "genes.csv", index_label="gene"
    )
    return snps


def write_gwas(trial: Trial, snps: pd.DataFrame, path: Path) -> None:
    rng = np.random.default_rng(1)
    planted = [trial.plant(SCENARIOS["500,000"], seed)[2:] for seed in range(4)]
    z, samples = np.hstack([planted[copy % 4] for copy in range(COPIES)])
    own = snps.assign(z=z, n=samples, id=np.arange(len(snps))).dropna()
    count = ROWS - len(own)
    others = {"chrom": rng.integers(1, 23, count), "pos": rng.integers(1, 120_000_000, count)}
    others |= {"z": rng.normal(size=count), "n": 5e5, "id": len(snps) + np.arange(count)}
    rows = pd.concat([own, pd.DataFrame(others)], ignore_index=True).sort_values(["chrom", "pos"])
    se = (0.4 * rows["n"]) ** -0.5
    numbers = {"beta": rows["z"] * se, "se": se, "p": 2 * ndtr(-rows["z"].abs())}
    table = rows[["chrom", "pos", "n"]].assign(
        rsid="rs" + pd.Series(pa.array(rows["id"]).cast(pa.string()), rows.index, "str"),
        effect_allele=np.where(rows["id"] < len(snps), "A", "C"),
        other_allele="G",
        **{name: values.astype(np.float32) for name, values in numbers.items()},
    )
    options = csv.WriteOptions(delimiter="\t", quoting_style="none")
    with subprocess.Popen(["gzip", "-1"], stdin=subprocess.PIPE, stdout=path.open("wb")) as gzip:
        csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), gzip.stdin, options)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, trial = Path(name), Trial(0)
        write_gwas(trial, write_cohort(trial, folder), folder / "gwas.tsv.gz")
        given = {"genotypes": "cohort.bed", "expression": "rna.parquet", "genes": "genes.csv"}
        given |= {"results": "results", "gwas": [{"name": "trait", "file": "gwas.tsv.gz"}]}
        settings = config.resolve(given, dict.fromkeys(given, folder), "benchmark")
        prepare.main("network", settings, folder / "cohort")
        adjust.main(folder / "cohort", settings, folder / "adjusted")
        options = ["--cohort=cohort", "--adjusted=adjusted", "--causes=c.json", "--tests=t.npy"]
        options.append(f"--entry={json.dumps(settings['gwas'][0])}")
        # A child's ru_maxrss would count this process's memory, so the job reports its own.
        code = "import runpy; runpy.run_module('genopath.steps.gwas', run_name='__main__'); "
        code += "print(*[line for line in open('/proc/self/status') if 'VmHWM' in line], end='')"
        before = os.times()
        subprocess.run([sys.executable, "-c", code, *options], cwd=folder, check=True)
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        signals = json.loads((folder / "c.json").read_bytes())[0]["signals"]["snp"]
        print(f"{seconds:.0f} s of CPU, for {len(signals)} signals")


if __name__ == "__main__":
    main()
