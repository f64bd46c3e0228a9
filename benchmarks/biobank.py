"""A simulated biobank from pgen to report: time, memory, and how much of the truth is found.

    python -m benchmarks.biobank simulate run judge
    python -m benchmarks.biobank simulate run judge --people 20000 --snps 30000
    python -m benchmarks.biobank simulate run --people 5000 --snps 30000 --until adjust samples

`simulate` writes the cohort (see biobank_cohort.py), unless it is there. `run` starts with no
results and with Numba's cache filled. `judge` reads whatever results there are. A reported SNP is
true if it has an r² of 0.2 or more with a SNP that acts on the same output, by any route.
"""

import os
import shutil
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pgenlib import PgenReader

from benchmarks import scale
from benchmarks.biobank_cohort import PHENOTYPES, TRUTH, Biobank
from benchmarks.replicates import FDR, command_parser
from benchmarks.truth import TAGGING_R2, Edge, pairs
from genopath import config as configs
from genopath.simulate.cohort import CONFIG
from genopath.workflow.plan import Plan

LD_REACH = 200  # SNPs


def run(folder: Path, results: Path, cores: int, until: list[str]) -> None:
    shutil.rmtree(results, ignore_errors=True)
    options = ["--cores", str(cores), "--config", f"results={results}"]
    seconds = scale.run(folder / CONFIG, *options, *(["--until", *until] if until else []))
    print(f"{cores} cores: {seconds:.0f} s, and {scale.megabytes(results):.0f} MB on disk")
    plan = Plan.of(configs.load(folder / CONFIG))
    scale.show(scale.beside_requests(scale.used(results), plan))


class Planted:
    """What acts on what in a biobank on disk, and which SNPs tag it."""

    def __init__(self, folder: Path) -> None:
        edges = pd.read_csv(folder / TRUTH, sep="\t")
        self.edges = {layer: pairs(table) for layer, table in edges.groupby("layer")}
        self.rows = pd.Index(pd.read_csv(folder / "genotypes.pvar", sep="\t")["ID"])
        self.pgen = PgenReader(os.fsencode(folder / "genotypes.pgen"))
        self.r2 = cache(self._r2)
        pqtls = self.edges["snp_gene"]
        self.chains = {(s, g, p) for s, g in pqtls for p in self.targets("gene_phenotype", g)}
        self.loci = self.edges["snp_phenotype"] | {(s, p) for s, _, p in self.chains}
        self.pqtls = pqtls | {
            (s, g) for s, p in self.loci for g in self.targets("phenotype_gene", p)
        }

    def targets(self, layer: str, source: str) -> list[str]:
        return [target for cause, target in self.edges[layer] if cause == source]

    def tagged(self, snp: str, output: str, truth: set[Edge]) -> set[Edge]:
        """The edges of `truth` into `output` whose SNP this one tags."""
        return {(s, o) for s, o in truth if o == output and self.r2(snp, s) >= TAGGING_R2}

    def goes_with(self, gene: str, phenotype: str) -> bool:
        """Whether the two depend on each other, for any planted reason."""
        return (
            (gene, phenotype) in self.edges["gene_phenotype"]
            or (phenotype, gene) in self.edges["phenotype_gene"]
            or ("confounder", gene) in self.edges["factor_gene"]
            or any(self.tagged(s, phenotype, self.loci) for s, g in self.pqtls if g == gene)
        )

    def _r2(self, first: str, second: str) -> float:
        rows = [self.rows.get_loc(first), self.rows.get_loc(second)]
        if abs(rows[0] - rows[1]) > LD_REACH:
            return 0
        dosages = np.empty((2, self.pgen.get_raw_sample_ct()), np.float32)
        self.pgen.read_dosages_list(np.array(rows, np.uint32), dosages)
        return np.corrcoef(dosages)[0, 1] ** 2


def judge(folder: Path, results: Path) -> None:
    planted, rows = Planted(folder), []

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(results / name, sep="\t")

    def tally(what: str, truth: set, hits: list[set]) -> None:
        """`hits` has, for each reported row, the true things that it stands for."""
        found, false = len(truth & set().union(*hits)), sum(not hit for hit in hits)
        rows.append((what, len(truth), found, len(hits), false, false / max(len(hits), 1)))

    def tally_loci(what: str, reported: set[Edge], truth: set[Edge]) -> None:
        tally(what, truth, [planted.tagged(*edge, truth) for edge in reported])

    if (results / "paths.tsv").exists():
        signals = pairs(read("signals.tsv"), "snp", "phenotype")
        edges = pairs(read("edges/snp_phenotype.tsv"))
        for what, reported in {"signals": signals, "SNP edges": edges}.items():
            for name in PHENOTYPES:
                here = [{e for e in both if e[1] == name} for both in (reported, planted.loci)]
                tally_loci(f"{what}, {name}", *here)
        causes = planted.edges["gene_phenotype"]
        called = read("causes.tsv").query(f"q_value <= {FDR} and probability > 0.5")
        tally("causes", causes, [{edge} & causes for edge in pairs(called, "gene", "phenotype")])
        paths = read("paths.tsv").dropna(subset="gene")
        triples = paths[["snp", "gene", "phenotype"]].to_numpy()
        hits = [
            {(s, g, p) for s, _ in planted.tagged(snp, g, planted.pqtls) if planted.goes_with(g, p)}
            for snp, g, p in triples
        ]
        tally("paths, as associations", planted.chains, hits)
        mediated = np.flatnonzero(paths["direction"] == "mediated")
        tally("mediated paths", planted.chains, [hits[i] & planted.chains for i in mediated])
    if (results / "roi/loci.tsv").exists():
        loci = {(snp, "ROIs") for snp, _ in planted.edges["snp_roi"]}
        tally_loci("ROI loci", {(snp, "ROIs") for snp in read("roi/loci.tsv")["snp"]}, loci)
    if not rows:
        raise SystemExit(f"{results} has neither paths.tsv nor roi/loci.tsv.")
    columns = ["what", "planted", "found", "reported", "false", "false_share"]
    scale.show(pd.DataFrame(rows, columns=columns))


def main() -> None:
    parser = command_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=["simulate", "run", "judge"])
    for name, default in asdict(Biobank()).items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default:,}")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--until", nargs="+", default=[], help="the last rules to run")
    parser.add_argument("--folder", type=Path, help="the cohort's, by default named by its sizes")
    parser.add_argument("--results", type=Path, help="by default `results` in the cohort's folder")
    args = parser.parse_args()
    sizes = {name: getattr(args, name) for name in asdict(Biobank())}
    scale.FOLDER.mkdir(parents=True, exist_ok=True)
    folder = (args.folder or scale.FOLDER / "x".join(map(str, sizes.values()))).resolve()
    results = (args.results or folder / "results").resolve()
    if "simulate" in args.parts:
        print(Biobank(**sizes).write(folder), flush=True)
    if "run" in args.parts:
        run(folder, results, args.cores, args.until)
    if "judge" in args.parts:
        judge(folder, results)


if __name__ == "__main__":
    main()
