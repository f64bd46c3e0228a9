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
    "fit": {"numba"},
    "roi_select": {"numba", "pandas"},
    "roi_metrics": {"numba", "pandas"},
    "report": {"numba", "pandas", "matplotlib"},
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


IMPORT_ALL = """
import gc, importlib, logging, os, pkgutil, sys, warnings
import matplotlib, numba.core.caching, numpy, pandas, scipy.stats, sklearn.cluster

def state():
    caching = [dict(vars(each)) for each in vars(numba.core.caching).values() if type(each) is type]
    shared = sys.path, warnings.filters, logging.root.handlers, dict.items(matplotlib.rcParams)
    return dict(os.environ), gc.get_threshold(), numpy.geterr(), caching, *map(list, shared)

before = state()
import genopath
for module in pkgutil.walk_packages(genopath.__path__, "genopath."):
    if module.name.split(".")[1] not in ("__main__", "workflow", "bundle"):
        importlib.import_module(module.name)
for old, new in zip(before, state()):
    assert old == new, new
"""


def test_importing_changes_nothing_in_the_process_and_writes_no_cache(tmp_path):
    env = {"PYTHONPATH": str(PACKAGE.parent), "GENOPATH_CACHE": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-c", IMPORT_ALL], env=env, check=True)

    assert not (tmp_path / "cache").exists()


def test_all_kernels_use_the_package_s_cache():
    users = [file.name for file in PACKAGE.rglob("*.py") if "njit" in file.read_text()]

    assert users == ["jit.py"]
