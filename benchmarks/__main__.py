"""Every speed benchmark, one after another: python -m benchmarks"""

import subprocess
import sys

for benchmark in (
    "solver",
    "solver_biobank",
    "whole_runs",
    "scale paper growth dry-run requests",
    "roi",
    "reading",
):
    print(f"\n# {benchmark}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{benchmark}".split()], check=True)
