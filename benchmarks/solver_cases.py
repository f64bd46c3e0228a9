"""The problems on which the solver is timed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.hlc import hlc_bed
from benchmarks.real_data import LIVER
from genopath.data.store import ALLELE, Store
from genopath.data.write import write_store
from genopath.simulate.genotypes import MadeUpGenotypes
from genopath.simulate.netam import simulate_netam

FOLDER = Path("results/benchmarks/solver")

Data = tuple[np.ndarray, np.ndarray | None]  # codes, and real outputs if there are any


def _stored(name: str, **files: object) -> Store:
    if not (FOLDER / name).exists():
        filters = {"min_maf": 0.01, "max_missing": 1}
        write_store({"filters": filters, **files}, "network", FOLDER / name)
    return Store(FOLDER / name)


def _codes(blocks: object) -> np.ndarray:
    return np.vstack([(block * ALLELE).astype(np.uint8) for block in blocks])


@cache
def hlc() -> Data:
    """All of HLC's SNPs with a minor allele frequency of 1% or more, missing calls imputed."""
    bed, traits = hlc_bed(), FOLDER / "hlc_traits.tsv"
    people = [line.split() for line in bed.with_suffix(".fam").read_text().splitlines()]
    FOLDER.mkdir(parents=True, exist_ok=True)
    traits.write_text("sample\ttrait\n" + "".join(f"{p[1]}\t{i}\n" for i, p in enumerate(people)))
    return _stored("hlc", genotypes=[str(bed)], phenotypes=str(traits)).codes, None


@cache
def made_up() -> Data:
    """Another shape than HLC's, with no missing call."""
    return _codes(MadeUpGenotypes(1000, 150_000, 22, 5).blocks()), None


@cache
def liver() -> Data:
    cohort = _stored(
        "liver",
        genotypes=[str(LIVER / "genotypes.tsv.gz")],
        expression=str(LIVER / "expression.tsv.gz"),
        phenotypes=str(LIVER / "phenotypes.tsv"),
    )
    rows = np.flatnonzero(~np.isnan(cohort.layers["expression"].values[0, : cohort.codes.shape[1]]))
    return cohort.codes[:, rows], cohort.layers["expression"].values[:, rows].astype(float)


@cache
def netam() -> Data:
    """The NETAM paper's simulation, with its ten genes that have a hundred causal SNPs."""
    simulation = simulate_netam(800, 1)
    (expression,) = simulation.expression()
    regulated = expression.loc[simulation.layer("snp_gene")["target"].unique()]
    return _codes(simulation.genotypes.blocks()), regulated.to_numpy()


@dataclass(frozen=True)
class Case:
    title: str
    data: Callable[[], Data]
    kind: str
    alpha: float
    outputs: int
    subsamples: int
    peers: tuple[str, ...]
    group: int = 1


LASSO = "celer", "adelie", "skglm", "scikit-learn", "glmnet"
LOGISTIC = "celer", "adelie", "skglm", "glmnet"
CASES = {
    "lasso": Case("Lasso, HLC, alpha 0.27", hlc, "lasso", 0.27, 256, 4, LASSO),
    "denser": Case("Lasso, HLC, alpha 0.22", hlc, "lasso", 0.22, 256, 2, LASSO),
    "one": Case("One gene, HLC, alpha 0.27", hlc, "lasso", 0.27, 1, 100, LASSO[:2]),
    "nulls": Case(
        "One gene and its 100 nulls, HLC, alpha 0.27", hlc, "lasso", 0.27, 101, 8, LASSO[:2]
    ),
    "six": Case("Six genes, HLC, alpha 0.27", hlc, "lasso", 0.27, 6, 100, LASSO[:2]),
    "logistic": Case("Logistic, HLC, alpha 0.135", hlc, "logistic", 0.135, 101, 4, LOGISTIC),
    "multinomial": Case(
        "Three classes, HLC, alpha 0.135", hlc, "multinomial", 0.135, 101, 2, LASSO[-1:]
    ),
    "group": Case("Groups of 10, HLC, alpha 0.15", hlc, "group", 0.15, 256, 2, LASSO[:3], 10),
    "cv": Case("Choosing alpha, HLC, per gene", hlc, "cv", 0, 48, 1, LASSO[:1]),
    "made_up": Case(
        "Lasso, 1,000 × 150,000 made up, alpha 0.17", made_up, "lasso", 0.17, 256, 4, LASSO[:2]
    ),
    "liver": Case("Lasso, mouse liver, alpha 0.15", liver, "lasso", 0.15, 256, 10, LASSO),
    "netam": Case("Lasso, NETAM's simulation, alpha 0.03", netam, "lasso", 0.03, 10, 20, LASSO),
}
