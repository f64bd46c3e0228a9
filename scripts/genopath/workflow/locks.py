"""Locks that hold across the nodes of a cluster, and outlive no process.

`flock` holds within one node only on GPFS, and on Lustre mounted with localflock. A lease is a
file that its holder keeps touching. It is free at once if the holder died on the same host, and
otherwise when it has been left untouched for LEASE_SECONDS.
"""

import atexit
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import SoftFileLease, Timeout

LEASE_SECONDS = 90  # NFS may show a file's date for up to 60 s after it changed.
HEARTBEAT_SECONDS = 1
_POLL_SECONDS = 0.1


def lease(path: Path) -> SoftFileLease:
    """The lock at `path`, not yet taken. It is released when the process ends, at the latest."""
    lock = SoftFileLease(
        path.absolute(),
        lease_duration=LEASE_SECONDS,
        heartbeat_interval=HEARTBEAT_SECONDS,
        thread_local=False,
    )
    atexit.register(lock.release)
    return lock


def take(lock: SoftFileLease) -> bool:
    """Take `lock` if that needs no waiting."""
    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked


def take_unless_alive(lock: SoftFileLease) -> bool:
    """Take `lock`, or give up as soon as its holder is seen to renew it."""
    dates: set[int] = set()
    for turn in count():
        if take(lock) or len(dates) > 1:
            break
        if turn == round(5 * HEARTBEAT_SECONDS / _POLL_SECONDS):
            print(f"Waiting up to {LEASE_SECONDS} s for a killed run's lock.", file=sys.stderr)
        # Opening a file makes NFS fetch its date anew.
        with suppress(FileNotFoundError, PermissionError), Path(lock.lock_file).open("rb"):
            dates.add(Path(lock.lock_file).stat().st_mtime_ns)
        time.sleep(_POLL_SECONDS)
    return lock.is_locked


def wait_for_all(paths: Iterable[Path], what: str) -> None:
    """Return when each lock has been free. The leases of dead holders run out side by side."""
    waiting = list(map(lease, paths))
    for turn in count():
        for lock in [lock for lock in waiting if take(lock)]:
            lock.release()
            waiting.remove(lock)
        if not waiting:
            return
        if not turn:
            print(f"Waiting for {what}.", file=sys.stderr)
        time.sleep(_POLL_SECONDS)
