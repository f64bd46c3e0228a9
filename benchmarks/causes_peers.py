"""Other ways to name causes, on the phenotypes of `benchmarks.causes`.

    python -m benchmarks.causes_peers

`Rscript` must be on the path with coloc and susieR, as in conda-forge's r-coloc. Every peer tests
the genes whose lead eQTL has p < 1e-5: a local one in Geuvadis, and any in the liver.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri
from scipy.stats import false_discovery_control

from benchmarks.causes import judge, outcome, rates
from benchmarks.causes_cohorts import COHORTS, LAYER, Bed, Planted, bed, seeds_of
from benchmarks.replicates import FDR, Record, publish, run_replicates, study_parser
from genopath.network.links import PHENOTYPE
from genopath.stats.causes import cause_q_values
from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel

BEDS = [("geuvadis", "test_bed"), ("geuvadis", "weaker_eqtl"), ("liver", "test_bed")]
EQTL_P = 1e-5
COLOC_P = 0.01  # coloc is run where the lead eQTL is at least this associated with the phenotype
SUSIE_SNPS = 200
PERMUTATIONS = 100

R_SCRIPT = """
suppressMessages({library(coloc); library(susieR)})
for (folder in commandArgs(TRUE)) {
  at <- function(name) file.path(folder, name)
  prior <- scan(at("prior"), quiet = TRUE)
  n <- file.size(at("y")) / 8
  x <- matrix(readBin(at("x"), "double", n * length(prior)), n)
  fit <- suppressWarnings(susie(x, readBin(at("y"), "double", n), L = 6,
                                prior_weights = prior / sum(prior), null_weight = 1 - sum(prior)))
  write(fit$pip, at("susie"), 1)
  trait <- function(r) list(beta = r, varbeta = (1 - r^2) / (n - 2), snp = paste(seq_along(r)),
                            type = "quant", sdY = 1)
  windows <- read.csv(at("windows"))
  shared <- vapply(split(windows, windows$gene), function(w) {
    capture.output(result <- suppressWarnings(coloc.abf(trait(w$eqtl), trait(w$trait))))
    result$summary[["PP.H4.abf"]]
  }, 0)
  write(shared, at("coloc"), 1)
}
"""


class Trial:
    """One phenotype `y`, with the `genes` that have an eQTL, and their `leads`, as unit rows."""

    def __init__(self, cohort: Bed, planted: Planted) -> None:
        study = planted.genome.study
        model = NullModel(np.array(study.covariates))
        self.cohort, self.planted, self.freedom = cohort, planted, model.freedom
        self.snps = cohort.snps / np.sqrt(cohort.snps.shape[1])
        self.y = unit_rows(model.adjusted(study.values(PHENOTYPE)[planted.target]))
        genes = unit_rows(model.adjusted(study.values(LAYER)))
        r = cohort.eqtl_correlations(genes)
        self.numbers = np.flatnonzero(self.z(np.abs(r).max(axis=1)) > -ndtri(EQTL_P / 2))
        self.genes, self.eqtl = genes[self.numbers], r[self.numbers]
        self.lead_numbers = np.abs(self.eqtl).argmax(axis=1)
        self.leads = self.snps[self.lead_numbers]
        self.near = np.flatnonzero(np.abs(self.z(self.leads @ self.y)) > -ndtri(COLOC_P / 2))

    def z(self, r: np.ndarray) -> np.ndarray:
        return np.arctanh(r) * np.sqrt(self.freedom - 2)

    def smr(self) -> np.ndarray:
        """P-values of Zhu et al. 2016, which with one SNP rank genes much as TWAS does."""
        eqtl, trait = (
            self.z(np.vecdot(self.leads, self.genes)) ** 2,
            self.z(self.leads @ self.y) ** 2,
        )
        return chdtrc(1, eqtl * trait / (eqtl + trait))

    def causal_inference_test(self) -> np.ndarray:
        """The largest of the four p-values of Millstein et al. 2009.

        The last tests that the SNP says less about y, given the gene, than it would if the gene's
        residuals were permuted. It takes the permuted statistics to be normal.
        """
        a, b, c = np.vecdot(self.leads, self.genes), self.genes @ self.y, self.leads @ self.y
        associations = np.abs(self.z(np.array([c, _partial(a, b, c), _partial(b, a, c)])))
        rest, rng = self.genes - a[:, None] * self.leads, np.random.default_rng(0)
        permuted = a * c + np.array([rest @ rng.permutation(self.y) for _ in range(PERMUTATIONS)])
        direct = np.abs(self.z(_partial(c, a, np.vstack([b, permuted]))))
        independence = ndtr((direct[0] - direct[1:].mean(0)) / direct[1:].std(0))
        return np.maximum(2 * ndtr(-associations.min(axis=0)), independence)

    def write_for_r(self, folder: Path) -> None:
        """SuSiE's genes share a quarter of the prior, as do all SNPs. coloc gets eQTL windows."""
        folder.mkdir()
        trait, chromosomes = self.snps @ self.y, self.cohort.study.chromosomes
        top = np.argsort(-np.abs(trait))[:SUSIE_SNPS]
        np.vstack([self.leads, self.snps[top]]).tofile(folder / "x")
        self.y.tofile(folder / "y")
        sizes = [len(self.leads), len(top)]
        np.savetxt(folder / "prior", np.repeat([0.25 / sizes[0], 0.25 / len(trait)], sizes))
        same = chromosomes == chromosomes[self.lead_numbers[self.near], None]
        gene, snp = np.nonzero(same & (self.eqtl[self.near] != 0))
        windows = {"gene": gene, "eqtl": self.eqtl[self.near[gene], snp], "trait": trait[snp]}
        pd.DataFrame(windows).to_csv(folder / "windows", index=False)

    def outcomes(self, folder: Path) -> dict[str, Record]:
        tests = {"TWAS/SMR": self.smr(), "Causal inference test": self.causal_inference_test()}
        results = {
            name: outcome(self.planted, self.numbers, -p, false_discovery_control(p) <= FDR)
            for name, p in tests.items()
        }
        for name, file, genes in [
            ("coloc", "coloc", self.numbers[self.near]),
            ("Genetic-only SuSiE", "susie", self.numbers),
        ]:
            chances = np.array((folder / file).read_text().split()[: len(genes)], float)
            results[name] = outcome(self.planted, genes, chances, cause_q_values(chances) <= FDR)
        return {"genopath": judge(self.planted)} | results


def _partial(r: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A pair's correlation, given a variable that has `first` and `second` with them."""
    return (r - first * second) / np.sqrt((1 - first**2) * (1 - second**2))


def measure(cohort: str, scenario: str, replicate: int) -> list[Record]:
    with tempfile.TemporaryDirectory() as name:
        trials = {
            Path(name, str(seed)): Trial(bed(cohort), bed(cohort).plant(scenario, seed))
            for seed in seeds_of(replicate)
        }
        for folder, trial in trials.items():
            trial.write_for_r(folder)
        Path(name, "peers.R").write_text(R_SCRIPT)
        subprocess.run(["Rscript", Path(name, "peers.R"), *trials], check=True)
        return [
            {"bed": f"{COHORTS[cohort]}, {scenario}", "method": method} | record
            for folder, trial in trials.items()
            for method, record in trial.outcomes(folder).items()
        ]


def found_at_true_fdr(runs: pd.DataFrame) -> str:
    """Recall under the most generous cut at which at most FDR of all calls are false."""
    genes = runs[["scores", "true"]].explode(["scores", "true"]).dropna().astype(float)
    by_score = genes.groupby("scores")["true"].agg(["sum", "size"])[::-1].cumsum()
    held = by_score["sum"][by_score["sum"] >= (1 - FDR) * by_score["size"]]
    return f"{max(held, default=0) / runs['causes'].sum():.0%}"


def main() -> None:
    args = study_parser(__doc__, "causes_peers", replicates=10).parse_args()
    tasks = [(*names, replicate) for replicate in range(args.replicates) for names in BEDS]
    groups = run_replicates(measure, tasks, args).groupby(["bed", "method"], sort=False)
    table = pd.DataFrame(
        {"Bed": name, "Method": method, "Phenotypes": len(runs)}
        | rates(runs)
        | {"found at a true FDR of 0.1": found_at_true_fdr(runs)}
        for (name, method), runs in groups
    )
    publish({f"Calls at a nominal FDR of {FDR}.": table}, args.out / "peers.md")


if __name__ == "__main__":
    main()
