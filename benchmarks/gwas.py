"""The error rate and recall of causes from GWAS summary statistics, beside coloc and TWAS.

    python -m benchmarks.gwas

The population's LD is that of Geuvadis's 716 haplotypes of chromosome 22. Each replicate draws a
cohort of 350 from it, with Geuvadis's own eQTL, and GWAS of other people. `Rscript` must be on the
path with coloc. The model's constants were chosen on replicates from 1000 up.
"""

import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.special import ndtr, ndtri
from scipy.stats import false_discovery_control, rankdata

from benchmarks.causes import rates
from benchmarks.causes_cohorts import LAYER
from benchmarks.causes_peers import COLOC_P, EQTL_P, found_at_true_fdr
from benchmarks.real_data import geuvadis_genes, geuvadis_variants
from benchmarks.replicates import FDR, Record, publish, run_replicates, study_of, study_parser
from genopath.data.assay import Gwas
from genopath.data.cohort import Cohort
from genopath.network.genome import Genome
from genopath.network.gwas import judge_gwas
from genopath.seeds import generator
from genopath.stats.causes import cause_q_values
from genopath.stats.loci import unit_rows

THINNING = 4  # One variant in this many is kept.
BLOCK = 2_500_000  # bases. Haplotypes recombine freely between blocks.
NEAR = 1_000_000
PEOPLE = 350
STUDIES = 10  # Each GWAS is a meta-analysis, and a SNP is in 5 to 10 of its studies.
GWAS_PER_REPLICATE = 5


@dataclass(frozen=True)
class Scenario:
    """Each cause and each direct SNP explains from 0.02% to 0.2% of the trait's variance."""

    samples: int = 100_000
    causes: int = 5  # genes whose eQTL explains 8% or more
    decoys: int = 5  # direct SNPs with an r² of 0.5 to 0.95 with another such gene's eQTL
    elsewhere: int = 5  # direct SNPs anywhere
    polygenic: float = 0.005  # the variance that 500 more explain: 0.4 over a whole genome
    missing: float = 0.2  # the share of SNPs that the GWAS lacks
    identical: bool = False  # Decoys are the eQTL themselves.
    drift: float = 0.0  # Fst between the cohort's population and the GWAS's
    miscoded: float = 0.0  # the share of SNPs whose effect has the wrong sign


SCENARIOS = {
    "20,000": Scenario(20_000),
    "100,000": Scenario(),
    "500,000": Scenario(500_000),
    "no cause": Scenario(500_000, causes=0),
    "sparse": Scenario(missing=0.8),
    "miscoded": Scenario(500_000, miscoded=0.01),
    "drifted LD": Scenario(500_000, drift=0.02),
    "identical decoys": Scenario(identical=True),
}
COMPARED = list(SCENARIOS)[:4]

R_SCRIPT = """
suppressMessages(library(coloc))
rows <- read.csv(commandArgs(TRUE)[1])
trait <- function(z, n) list(beta = z / sqrt(n), varbeta = 1 / n, snp = paste(seq_along(z)),
                             type = "quant", sdY = 1)
cat(vapply(split(rows, rows$test), function(w) {
  capture.output(r <- suppressWarnings(coloc.abf(trait(w$eqtl, w$people), trait(w$z, w$n))))
  r$summary[["PP.H4.abf"]]
}, 0))
"""


@dataclass(frozen=True)
class Population:
    haplotypes: np.ndarray  # SNPs by haplotypes
    positions: np.ndarray
    genes: np.ndarray  # their positions
    eqtl: np.ndarray  # genes by two: each one's eQTL, with
    slopes: np.ndarray  # SDs of the gene per SD of the SNP, which are 0 where it has none

    @property
    def blocks(self) -> list[np.ndarray]:
        starts = np.flatnonzero(np.diff(self.positions // BLOCK)) + 1
        return np.split(np.arange(len(self.positions)), starts)


@cache
def population() -> Population:
    expression, genes = geuvadis_genes().values()
    calls = geuvadis_variants(THINNING).drop_duplicates("POS").set_index("POS").iloc[:, 8:]
    letters = np.ascontiguousarray(calls.to_numpy("U3")).view("U1").reshape(*calls.shape, 3)
    haplotypes = (letters[..., ::2] == "1").astype(np.float32)
    common = np.abs(haplotypes.mean(axis=(1, 2)) - 0.5) < 0.46
    haplotypes, positions = haplotypes[common], calls.index.to_numpy()[common]

    ranks = rankdata(expression.loc[calls.columns].T, axis=1)
    values = unit_rows(ndtri((ranks - 0.5) / calls.shape[1]))
    factors = np.linalg.svd(values, full_matrices=False)[2][:10]
    values, x = unit_rows(values - values @ factors.T @ factors), unit_rows(haplotypes.sum(axis=2))
    far = np.abs(genes["end"].to_numpy()[:, None] - positions) > NEAR / 2
    eqtl, slopes = [], []
    for _ in range(2):
        r = np.where(far, 0, values @ x.T)
        eqtl.append(np.abs(r).argmax(axis=1))
        best = r[np.arange(len(r)), eqtl[-1]]
        slopes.append(np.where(best**2 > 0.04, best, 0))
        values = values - slopes[-1][:, None] * x[eqtl[-1]]
    flat = haplotypes.reshape(len(positions), -1)
    return Population(flat, positions, genes["end"].to_numpy(), np.c_[*eqtl], np.c_[*slopes])


class Trial:
    """One cohort, and GWAS of other people from its population."""

    def __init__(self, replicate: int) -> None:
        self.truth = truth = population()
        rng, count = generator(replicate, "cohort"), truth.haplotypes.shape[1]
        pairs = [
            truth.haplotypes[b][:, rng.integers(count, size=(PEOPLE, 2))] for b in truth.blocks
        ]
        dosages = np.vstack(pairs).sum(axis=2)
        x = unit_rows(dosages) * np.sqrt(PEOPLE)
        left = np.maximum(1 - np.square(truth.slopes).sum(axis=1, keepdims=True), 0.1)
        genes = np.einsum("gk,gkn->gn", truth.slopes, x[truth.eqtl])
        genes += np.sqrt(left) * rng.normal(size=genes.shape)
        self.dosages, self.expression = dosages, genes
        people = [f"p{i}" for i in range(PEOPLE)]
        snps, names = [f"rs{i}" for i in range(len(x))], [f"g{i}" for i in range(len(genes))]
        cohort = Cohort(
            genotypes=pd.DataFrame(dosages.T, people, snps),
            markers=pd.DataFrame({"snp": snps, "chrom": "22", "pos": truth.positions}),
            expression=pd.DataFrame(genes.T, people, names),
            genes=pd.DataFrame(
                {"gene": names, "chrom": "22", "start": truth.genes, "end": truth.genes}
            ),
            gwas=[{"name": "trait", "file": "never read"}],
        )
        study = study_of(cohort)
        self.genome, store = Genome(study), study.store
        self.snps = store.snps["snp"].str[2:].to_numpy(int)
        self.signs = store.snps["sign"].to_numpy()
        self.genes = np.array([int(name[1:]) for name in store.layers[LAYER].names])
        r = unit_rows(genes) @ unit_rows(dosages).T
        near = np.abs(truth.genes[:, None] - truth.positions) <= NEAR
        self.eqtl_z = np.where(near, r * np.sqrt((PEOPLE - 2) / (1 - r**2)), 0)

    def plant(self, scenario: Scenario, seed: int) -> tuple[np.ndarray, ...]:
        """The causes, the SNPs with large effects, and each SNP's z-score and sample size."""
        truth, rng = self.truth, generator(seed, repr(scenario))
        size = len(truth.positions)
        strong = rng.permutation(np.flatnonzero(truth.slopes[:, 0] ** 2 >= 0.08))
        causes, others = np.split(strong, [scenario.causes, scenario.causes + scenario.decoys])[:2]
        direct = [self._decoy(snp, scenario, rng) for snp in truth.eqtl[others, 0]]
        direct += list(rng.integers(size, size=scenario.elsewhere))
        effects = np.zeros(size)
        effects[rng.choice(size, 500, False)] = rng.normal(
            0, np.sqrt(scenario.polygenic / 500), 500
        )
        count = len(causes) + len(direct)
        sizes = rng.choice([-1, 1], count) * np.sqrt(2e-4 * 10 ** rng.random(count))
        weights = truth.slopes[causes] / np.linalg.norm(truth.slopes[causes], axis=1)[:, None]
        np.add.at(effects, truth.eqtl[causes], sizes[: len(causes), None] * weights)
        np.add.at(effects, direct, sizes[len(causes) :])

        each, scores = scenario.samples / STUDIES, []
        for block in truth.blocks:
            haplotypes = truth.haplotypes[block]
            shares = np.ones(haplotypes.shape[1])
            if scenario.drift:
                shares = rng.gamma((1 / scenario.drift - 1) / len(shares), size=len(shares))
                shares = 0.9 * shares / shares.mean() + 0.1
            x = (haplotypes - np.average(haplotypes, 1, shares)[:, None]) * np.sqrt(shares)
            x /= np.linalg.norm(x, axis=1, keepdims=True)
            noise = rng.normal(size=(x.shape[1], STUDIES))
            scores.append(x @ (np.sqrt(each) * (effects[block] @ x)[:, None] + noise))
        studies = np.where(rng.random(size) < 0.5, STUDIES, rng.integers(5, STUDIES, size))
        tested = rng.random((size, STUDIES)).argsort(axis=1) < studies[:, None]
        z = np.sum(np.vstack(scores) * tested, axis=1) / np.sqrt(studies)
        z[rng.random(size) < scenario.miscoded] *= -1
        z[rng.random(size) < scenario.missing] = np.nan
        return causes, np.flatnonzero(effects), z, each * studies

    def _decoy(self, eqtl: int, scenario: Scenario, rng: np.random.Generator) -> int:
        if scenario.identical:
            return eqtl
        block = next(block for block in self.truth.blocks if eqtl in block)
        x = unit_rows(self.truth.haplotypes[block])
        r2 = (x @ x[eqtl - block[0]]) ** 2
        near = np.flatnonzero((r2 >= 0.5) & (r2 <= 0.95))
        return block[rng.choice(near) if len(near) else np.argmax(r2 * (r2 <= 0.95))]

    def judge(self, z: np.ndarray, samples: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        """The genes with a probability of 0.01 or more, and the signals' leads."""
        own = z[self.snps] * self.signs
        gwas = Gwas(own, own / np.sqrt(samples[self.snps]), samples[self.snps])
        (found,) = judge_gwas(self.genome, "trait", gwas).values()
        genes = found.genes[found.genes["probability"] >= 0.01]
        return genes.assign(gene=self.genes[genes["gene"]]), self.snps[found.signals["snp"]]

    def invented(self, leads: np.ndarray, acting: np.ndarray) -> int:
        """The signals beyond one for each SNP that acts, and has an r² of 0.2 with the lead."""
        x = (unit_rows(self.truth.haplotypes[snps]) for snps in (leads, acting))
        near = np.abs(np.subtract.outer(*(self.truth.positions[s] for s in (leads, acting)))) < NEAR
        tags = csr_array((np.inner(*x) ** 2 >= 0.2) & near)
        return int(np.sum(maximum_bipartite_matching(tags, "column") < 0))

    def peers(self, z: np.ndarray, samples: np.ndarray) -> tuple[pd.Series, pd.DataFrame]:
        """TWAS's p-values by the lead eQTL, and the windows of the genes that coloc tests."""
        eqtl = np.where(np.isnan(z), 0, self.eqtl_z)
        genes = np.flatnonzero(np.abs(eqtl).max(axis=1) > -ndtri(EQTL_P / 2))
        twas = pd.Series(2 * ndtr(-np.abs(z[np.abs(eqtl[genes]).argmax(axis=1)])), genes)
        genes = genes[twas < COLOC_P]
        row, snp = np.nonzero(eqtl[genes])
        windows = {
            "gene": genes[row],
            "eqtl": eqtl[genes[row], snp],
            "z": z[snp],
            "n": samples[snp],
        }
        return twas, pd.DataFrame(windows).assign(people=PEOPLE)


def _outcome(causes: np.ndarray, scores: pd.Series, called: np.ndarray) -> Record:
    true = scores.index.isin(causes).tolist()
    return {"causes": len(causes), "scores": list(scores), "true": true, "called": called.tolist()}


def _by_probability(causes: np.ndarray, chances: pd.Series) -> Record:
    return _outcome(causes, chances, cause_q_values(chances.to_numpy()) <= FDR)


def _coloc(windows: list[pd.DataFrame]) -> list[pd.Series]:
    """Each GWAS's genes' chances of sharing a variant with it, under coloc's default priors."""
    rows = pd.concat(windows, keys=range(len(windows)), names=["gwas", None]).reset_index("gwas")
    tests = rows.groupby(["gwas", "gene"])
    with tempfile.TemporaryDirectory() as folder:
        rows.assign(test=tests.ngroup().to_numpy()).round(3).to_csv(
            Path(folder, "rows"), index=False
        )
        Path(folder, "coloc.R").write_text(R_SCRIPT)
        text = subprocess.check_output(["Rscript", Path(folder, "coloc.R"), Path(folder, "rows")])
    chances = pd.Series(np.array(text.split(), float), tests.size().index)
    return [chances.get(number, pd.Series(dtype=float)) for number in range(len(windows))]


def measure(replicate: int) -> list[Record]:
    trial, records, waiting, windows = Trial(replicate), [], [], []
    for name, scenario in SCENARIOS.items():
        for seed in range(replicate * GWAS_PER_REPLICATE, (replicate + 1) * GWAS_PER_REPLICATE):
            causes, acting, *tests = trial.plant(scenario, seed)
            genes, leads = trial.judge(*tests)
            record = _by_probability(causes, genes.set_index("gene")["probability"])
            record |= {"signals": len(leads), "invented": trial.invented(leads, acting)}
            records.append({"scenario": name, "method": "genopath"} | record)
            if name in COMPARED:
                twas, window = trial.peers(*tests)
                record = _outcome(causes, -twas, false_discovery_control(twas) <= FDR)
                records.append({"scenario": name, "method": "TWAS"} | record)
                waiting.append((name, causes))
                windows.append(window)
    return records + [
        {"scenario": name, "method": "coloc"} | _by_probability(causes, chances)
        for (name, causes), chances in zip(waiting, _coloc(windows), strict=True)
    ]


def main() -> None:
    args = study_parser(__doc__, "gwas", replicates=9).parse_args()
    runs = run_replicates(measure, [(replicate,) for replicate in range(args.replicates)], args)
    table = pd.DataFrame(
        {"Scenario": scenario, "Method": method, "GWAS": len(some)}
        | rates(some)
        | {"found at a true FDR of 0.1": found_at_true_fdr(some) if some["causes"].any() else ""}
        | {name: f"{some[name].mean():.2f}".replace("nan", "") for name in ("signals", "invented")}
        for scenario in SCENARIOS
        for method, some in runs[runs["scenario"] == scenario].groupby("method", sort=False)
    )
    publish(
        {f"Calls at a nominal FDR of {FDR}, and signals per GWAS.": table}, args.out / "gwas.md"
    )


if __name__ == "__main__":
    main()
