"""Locks hold with no help from the kernel, as they must between the nodes of a cluster."""

import fcntl
import subprocess
import sys
import time

import pytest

from genopath.workflow import locks

HOLD = """
import pathlib, socket, sys
socket.gethostname = lambda: sys.argv[2]
from genopath.workflow import locks
locks.LEASE_SECONDS, locks.HEARTBEAT_SECONDS = 2, 0.1
locks.lease(pathlib.Path(sys.argv[1])).acquire()
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def holder(tmp_path, monkeypatch):
    """A process that holds `tmp_path / "lock"` and seems to be on another node."""
    monkeypatch.setattr(locks, "LEASE_SECONDS", 2)
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)  # Across nodes it always succeeds.
    command = [sys.executable, "-c", HOLD, tmp_path / "lock", "another-node"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def test_a_live_holder_on_another_node_keeps_its_lock_until_it_ends(holder, tmp_path):
    lock = locks.lease(tmp_path / "lock")
    assert not locks.take(lock)
    time.sleep(2.5)
    assert not locks.take_unless_alive(lock)

    holder.communicate()
    assert locks.take(lock)


def test_a_killed_holder_on_another_node_loses_its_lock_when_the_lease_ends(holder, tmp_path):
    holder.kill()
    holder.wait()
    lock = locks.lease(tmp_path / "lock")

    assert not locks.take(lock)
    assert locks.take_unless_alive(lock)
