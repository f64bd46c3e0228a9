from dataclasses import replace

import pytest

from tests.report.runs import Run, renamed, simulate

GENES = ["<i>FLC</i>", "=1+1, a > b", 'a"><img src=x onerror=alert(1)>', "$\\frac{a$ 基因"]


@pytest.fixture(scope="session")
def cohort():
    """Both analyses, awkward names, a sample that is dropped and a site with one sample."""
    simulation = simulate(genes=40, eqtl_effect=0.6, gene_effect=0.55, rois=3, roi_heritability=0.5)
    names = dict(zip(simulation.paths["gene"].dropna(), GENES, strict=True))
    names |= {"trait": "</script>{{ 7*7 }}", simulation.rois.columns[0]: "<b>amygdala</b>"}
    covariates = simulation.covariates.astype({"age": float}).assign(site="Aarhus")
    covariates.iloc[0, covariates.columns.get_loc("age")] = None
    covariates.iloc[1, -1] = "Tristan da Cunha"
    return renamed(replace(simulation, covariates=covariates), names)


@pytest.fixture(scope="session")
def run(cohort, tmp_path_factory):
    return Run.of(cohort, tmp_path_factory.mktemp("private-folder"), saves_figures=True)


@pytest.fixture(scope="session")
def chained(tmp_path_factory):
    """Two middle layers."""
    simulation = simulate(layers=2, genes=40, binary=(), layer_effect=0.7, gene_effect=0.55)
    return Run.of(simulation, tmp_path_factory.mktemp("chained"))


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    """200 paths on 11 chromosomes, to phenotypes whose names differ only in the middle."""
    names = tuple(f"fasting_plasma_total_{what}_after_twelve_weeks" for what in ("fat", "ldl"))
    simulation = simulate(chromosomes=11, genes=30, binary=(), quantitative=names)
    network = {"preset": "paper", "threshold": 0.2, "alpha": 0.05, "top_paths": 200}
    return Run.of(simulation, tmp_path_factory.mktemp("crowded"), network=network)
