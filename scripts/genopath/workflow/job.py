"""Run one step as a job: `python RESULTS/work/code RUN_ID STEP STAMP [options]`.

The same step runs by hand as `python -m genopath.steps.STEP [options]`.
"""

import gc
import importlib
import os
import resource
import sys
import time
import uuid
from pathlib import Path

from filelock import SoftFileLease

from genopath.errors import UserError
from genopath.files import atomic
from genopath.locations import PACKAGE, library_caches
from genopath.steps.runner import run
from genopath.workflow import locks
from genopath.workflow.processors import keep_to_avx2

STAMPS = ".genopath"  # has a file for each step that writes results, with the key that made them
NO_STAMP = "-"


def main() -> None:
    run_id, step, key, *sys.argv[1:] = sys.argv[1:]
    started, work = time.monotonic(), PACKAGE.parents[1]
    set_up_process(step)
    lease = None
    try:
        lease = join_run(work, run_id)
        stamp = work.parent / STAMPS / step
        stamp.unlink(missing_ok=True)
        run(importlib.import_module(f"genopath.steps.{step}").main)
        if key != NO_STAMP:
            with atomic(stamp) as partial:
                partial.write_text(key)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        if lease:
            lease.release()
    used = f"{_peak_mb():.0f} MB and {time.process_time():.2f} s of CPU"
    print(f"Done in {time.monotonic() - started:.1f} s, with {used}", file=sys.stderr)
    gc.freeze()  # Python would scan every object again as it exits.


def set_up_process(step: str) -> None:
    """Call it before NumPy or Numba is imported."""
    collect_garbage_rarely()
    os.environ.update(library_caches())
    # Snakemake gives BLAS and OpenMP the job's threads, but does not know of Numba.
    os.environ["NUMBA_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1")
    keep_to_avx2(kernels=kernels_keep_to_avx2(step))


def kernels_keep_to_avx2(step: str) -> bool:
    """Lasso fits and the search for relatives may use all that a node has, being exact."""
    return step.startswith("roi_") and step != "roi_split"


def join_run(work: Path, run_id: str) -> SoftFileLease:
    """Work for a run until the lease is released. A later run waits, and turns latecomers away."""
    lease = locks.lease(work / "jobs" / f"{uuid.uuid4().hex}.lock")
    lease.acquire()
    if (work / "run.id").read_text() != run_id:
        lease.release()
        raise UserError("This job belongs to an earlier run, and a later one has taken over.")
    return lease


def collect_garbage_rarely() -> None:
    """Imports and large job graphs make many lasting objects, which Python would keep scanning."""
    gc.set_threshold(100_000)


def _peak_mb() -> float:
    """Exact, where Snakemake's benchmark looks twice a minute."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6
