import subprocess
import sys

import pytest

from genopath import sources
from genopath.locations import PACKAGE

# Top to bottom, as in docs/architecture.md. A package imports only from rows below its own.
LEVELS = [
    {"commands"},
    {"workflow"},
    {"steps"},
    {"report"},
    {"network", "roi", "simulate"},
    {"stats"},
    {"solvers", "data"},
    {"formats"},
]
HEAVY = {"numba", "pandas", "sklearn", "matplotlib", "networkx", "snakemake"}
NEEDED = {
    "provenance": set(),
    "merge": set(),
    "path_genes": set(),
    "fit": {"numba"},
    "roi_select": {"numba", "pandas"},
    "roi_metrics": {"pandas"},
    "report": {"pandas", "matplotlib"},
}


@pytest.mark.parametrize("level", range(len(LEVELS)))
def test_imports_run_one_way(level):
    for package in LEVELS[level]:
        barred = set().union(*LEVELS[: level + 1]) - {package}
        for file in (PACKAGE / package).rglob("*.py"):
            module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
            ours = [name for name in sources.reachable(module) if name.startswith("genopath.")]
            assert not barred & {name.split(".")[1] for name in ours}, module


@pytest.mark.parametrize("step", NEEDED)
def test_a_step_loads_no_large_library_that_it_does_not_use(step):
    code = f"import sys, genopath.steps.{step}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert HEAVY & set(loaded) == NEEDED[step]
