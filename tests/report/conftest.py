import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from tests.report.runs import Run, renamed, simulate

GENES = ["<i>FLC</i>", "=1+1", 'a"><img src=x onerror=alert(1)>', "$\\frac{a$ 基因"]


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
    return Run.of(cohort, tmp_path_factory.mktemp("private-folder"))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report offline. Any error, warning, dialog or request then fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        page.set_default_timeout(60_000)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, faults.append)
        local = path.as_uri(), "data:"
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults
