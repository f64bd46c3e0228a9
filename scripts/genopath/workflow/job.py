"""Run one step as a job: `python RESULTS/work/code RUN_ID STEP STAMP [options]`.

The same step runs by hand as `python -m genopath.steps.STEP [options]`.
"""

import gc
import os
import resource
import runpy
import sys
import time
import uuid
from pathlib import Path

from genopath.errors import UserError
from genopath.files import atomic
from genopath.locations import PACKAGE, library_caches
from genopath.workflow import locks
from genopath.workflow.processors import keep_to_avx2

STAMPS = ".genopath"  # has a file for each step that writes results, with the key that made them
NO_STAMP = "-"


def main() -> None:
    run_id, step, key, *sys.argv[1:] = sys.argv[1:]
    started, work = time.monotonic(), PACKAGE.parents[1]
    collect_garbage_rarely()
    os.environ.update(library_caches())
    # Snakemake gives BLAS and OpenMP the job's threads, but does not know of Numba.
    os.environ["NUMBA_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1")
    # The network's kernels may use all that a node has, since their fits are exact.
    keep_to_avx2(kernels=step.startswith("roi_"))
    try:
        join_run(work, run_id)
        stamp = work.parent / STAMPS / step
        stamp.unlink(missing_ok=True)
        runpy.run_module(f"genopath.steps.{step}", run_name="__main__", alter_sys=True)
        if key != NO_STAMP:
            with atomic(stamp) as partial:
                partial.write_text(key)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Done in {time.monotonic() - started:.1f} s, with {_peak_mb():.0f} MB", file=sys.stderr)


def join_run(work: Path, run_id: str) -> None:
    """Work for a run until this process ends. A later run waits, and turns latecomers away."""
    locks.lease(work / "jobs" / f"{uuid.uuid4().hex}.lock").acquire()
    if (work / "run.id").read_text() != run_id:
        raise UserError("This job belongs to an earlier run, and a later one has taken over.")


def collect_garbage_rarely() -> None:
    """Imports and large job graphs make many lasting objects, which Python would keep scanning."""
    gc.set_threshold(100_000)


def _peak_mb() -> float:
    """Exact, where Snakemake's benchmark looks twice a minute."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6
