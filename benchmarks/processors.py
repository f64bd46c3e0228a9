"""Whether a simulated cohort's tables are the same on other processors.

    python -m benchmarks.processors    # needs valgrind

valgrind presents an Intel processor with AVX2 and nothing later. The network is also run with no
vector instruction after SSE4, which changes the order of nearly every sum.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from genopath.simulate.chains import plant
from genopath.simulate.cohort import write_cohort
from genopath.simulate.design import Design
from genopath.simulate.genotypes import MadeUpGenotypes

# One analysis in one process, on the arithmetic that its jobs would get.
ANALYSE = """
import sys
from genopath.workflow.processors import keep_to_avx2
analysis, cohort, results = sys.argv[1:]
keep_to_avx2(kernels=analysis == "roi")
from genopath.config import load
from tests.pipeline import run_network
from tests.roi.pipeline import run_roi
{"network": run_network, "roi": run_roi}[analysis](load(cohort) | {"results": results})
"""
VALGRIND = ["valgrind", "--quiet", "--tool=none"]
HASWELL = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
NEHALEM = {
    "NUMBA_CPU_NAME": "nehalem",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
}
QUICK = {  # Emulated sums are a hundred times slower.
    "network": {"subsamples": 6, "permutations": 12},
    "roi": {"folds": 2, "n_snps": [10, 50], "groupings": ["ld"]},
}
TRIALS = [
    ("network", "SSE4", [], NEHALEM),
    ("network", "valgrind", VALGRIND, HASWELL),
    ("roi", "valgrind", VALGRIND, {}),
]


def tables(analysis: str, cohort: Path, wrapper: list[str], changes: dict) -> dict[Path, bytes]:
    if wrapper:  # Compiling under it would take many minutes.
        tables(analysis, cohort, [], changes)
    with tempfile.TemporaryDirectory() as results:
        command = [*wrapper, sys.executable, "-c", ANALYSE, analysis, cohort, results]
        subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"} | changes, check=True)
        return {
            path.relative_to(results): path.read_bytes() for path in Path(results).rglob("*.tsv")
        }


def main() -> None:
    for analysis, name, wrapper, changes in TRIALS:
        with tempfile.TemporaryDirectory() as folder:
            genotypes = MadeUpGenotypes(*((200, 200) if wrapper else (400, 1200)), 6, 1)
            settings = QUICK if wrapper else {}
            cohort = write_cohort(plant(genotypes, Design(), 1), Path(folder), settings)
            here, there = (tables(analysis, cohort, *way) for way in (([], {}), (wrapper, changes)))
        different = [str(path) for path in here if here[path] != there[path]]
        print(f"{analysis}, {name}: {len(different)} of {len(here)} differ", *different, flush=True)


if __name__ == "__main__":
    main()
