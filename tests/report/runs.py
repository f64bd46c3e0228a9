"""Small cohorts taken through the analyses and the report."""

import json
import re
from base64 import b64decode
from contextlib import nullcontext
from dataclasses import dataclass, replace
from html import unescape
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

from genopath.config import load
from genopath.formats.results import read_table
from genopath.report import charts
from genopath.simulate.chains import plant
from genopath.simulate.cohort import Simulation, write_cohort
from genopath.simulate.design import Design
from genopath.simulate.genotypes import MadeUpGenotypes
from genopath.steps import report, scans
from tests.pipeline import run_network
from tests.roi.pipeline import run_roi

NETWORK = {"subsamples": 20, "permutations": 20}
ROI = {"folds": 2, "inner_folds": 2, "n_snps": [4, 8], "kernels": ["linear"], "groupings": ["ld"]}


@dataclass(frozen=True)
class Run:
    """Unless `saves_figures`, Matplotlib's figures are made but not laid out, which is slow."""

    config: dict[str, Any]
    saves_figures: bool = False

    @classmethod
    def of(cls, simulation: Simulation, folder: Path, saves_figures=False, **settings) -> "Run":
        settings = {"roi": ROI, **settings, "network": NETWORK | settings.get("network", {})}
        return cls.configured(load(write_cohort(simulation, folder, settings)), saves_figures)

    @classmethod
    def configured(cls, config: dict[str, Any], saves_figures: bool = False) -> "Run":
        if config["phenotypes"] or config["gwas"]:
            results = run_network(config)
            work = results / "work/network"
            scans.main(work / "cohort", work / "adjusted", results)
        if config["rois"]:
            run_roi(config)
        return cls(config, saves_figures).reported()

    @property
    def results(self) -> Path:
        return Path(self.config["results"])

    def reported(self) -> "Run":
        work, stores = self.results / "work", {}
        if self.config["phenotypes"] or self.config["gwas"]:
            stores["gwas"] = sorted(work.glob("network/gwas/*.npy"))
            stores["network_cohort"] = work / "network/cohort"
            stores["adjusted"] = work / "network/adjusted"
            stores["scores"] = list(work.glob("network/snp_phenotype/*/scores.npz"))
        if self.config["rois"]:
            stores["roi_cohort"] = work / "roi/cohort"
        unsaved = patch.object(charts, "publish", return_value="data:,")
        with nullcontext() if self.saves_figures else unsaved:
            report.main(self.results, self.config, self.page, self.results / "figures", **stores)
        return self

    @property
    def page(self) -> Path:
        return self.results / "report.html"

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.results / f"{name}.tsv")

    def source(self) -> str:
        """The page, with its figures decoded in place."""
        page = self.page.read_text(encoding="utf-8")
        return re.sub(r"base64,([^\"]+)", lambda match: b64decode(match[1]).decode(), page)

    def drawings(self) -> dict[str, Any]:
        """The data that the page's scripts draw."""
        return json.loads(re.search('type="application/json">(.*?)</script>', self.source())[1])

    def text(self, section: str) -> str:
        """What a reader sees in one section."""
        page = self.page.read_text(encoding="utf-8")
        html = page.partition(f'<section id="{section}"')[2].partition(">")[2]
        html = html.partition("</section>")[0]
        return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def simulate(chromosomes: int = 4, **design: Any) -> Simulation:
    strong = {"genes": 12, "eqtls": 2, "eqtl_effect": 0.7, "gene_effect": 0.5, "rois": 0}
    return plant(MadeUpGenotypes(300, 80, chromosomes, 1), Design(**strong | design), seed=1)


def renamed(simulation: Simulation, names: dict[str, str]) -> Simulation:
    """With other names for some genes, phenotypes, covariates or ROIs."""
    tables = ("phenotypes", "covariates", "rois")
    return replace(
        simulation,
        expression=lambda: (block.rename(index=names) for block in simulation.expression()),
        genes=simulation.genes.replace(names),
        edges=simulation.edges.replace(names),
        **{table: getattr(simulation, table).rename(columns=names) for table in tables},
    )
