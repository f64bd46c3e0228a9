"""Every speed benchmark, one after another: python -m benchmarks"""

import subprocess
import sys

for benchmark in (
    "solver",
    "solver_biobank",
    "scan",
    "whole_runs",
    "phenotypes",
    "scale paper growth dry-run requests",
    "roi",
    "reading",
):
    print(f"\n# {benchmark}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{benchmark}".split()], check=True)
