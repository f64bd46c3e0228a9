"""Run one step as a job: `python RESULTS/work/code RUN_ID STEP [options]`.

The same step runs by hand as `python -m genopath.steps.STEP [options]`.
"""

import gc
import os
import resource
import runpy
import subprocess
import sys
import time
from pathlib import Path

from genopath import locks, sources
from genopath.errors import UserError
from genopath.locations import PACKAGE
from genopath.workflow.processors import keep_to_avx2

# The steps that call compiled kernels, each with the step that compiles those.
_COMPILERS = {
    **dict.fromkeys(["compile", "tune", "fit", "score", "paths"], "compile"),
    **dict.fromkeys(
        ["roi_compile", "roi_cluster", "roi_select", "roi_tables", "roi_predict", "roi_model"],
        "roi_compile",
    ),
}


def main() -> None:
    run_id, step, *sys.argv[1:] = sys.argv[1:]
    started = time.monotonic()
    gc.set_threshold(100_000)  # Else a third of a short job goes on collecting garbage.
    # Snakemake gives BLAS and OpenMP the job's threads, but does not know of Numba.
    os.environ["NUMBA_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1")
    # The network's kernels may use all that a node has, since their fits are exact.
    keep_to_avx2(kernels=step.startswith("roi_"))
    try:
        with join_run(PACKAGE.parents[1], run_id):
            if step in _COMPILERS:
                _fill_cache(_COMPILERS[step])
            runpy.run_module(f"genopath.steps.{step}", run_name="__main__", alter_sys=True)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Done in {time.monotonic() - started:.1f} s, with {_peak_mb():.0f} MB", file=sys.stderr)


def join_run(work: Path, run_id: str) -> locks.Lock:
    """Hold this while working for a run. A later run waits for it, and turns latecomers away."""
    lock = locks.wait_for(work / "jobs.lock", shared=True)
    if (work / "run.id").read_text() != run_id:
        lock.close()
        raise UserError("This job belongs to an earlier run, and a later one has taken over.")
    return lock


def _fill_cache(step: str) -> None:
    """Have `step` compile the kernels, unless some job has for this code and processor.

    The compile rules do this ahead of the others. It falls to a later job only on a kind of node
    that they did not run on, or if the cache was cleared. The lock makes that one job, not all.
    """
    from genopath import numba_cache

    module = f"genopath.steps.{step}"
    done = numba_cache.folder() / f"{step}-{sources.digest(module)}.done"
    if done.exists():
        return
    with locks.wait_for(done.with_suffix(".lock")):
        if not done.exists():
            print(f"Compiling into {done.parent}", file=sys.stderr, flush=True)
            isolation = ["-s", "-E"] if sys.flags.ignore_environment else []
            command = [sys.executable, *isolation, "-m", module, "--out", str(done)]
            if subprocess.run(command, cwd=PACKAGE.parent, check=False).returncode:
                raise UserError(f"Compiling into {done.parent} failed. The log says why.")


def _peak_mb() -> float:
    """Exact, where Snakemake's benchmark looks twice a minute."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return (
        max(usage.ru_maxrss for usage in usages) * (1 if sys.platform == "darwin" else 1024) / 1e6
    )
