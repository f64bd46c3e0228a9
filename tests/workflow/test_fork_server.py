"""test_failures.py has whole runs whose forked jobs are killed, orphaned or out of disk."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from genopath.workflow.fork_client import SOCKETS
from genopath.workflow.session import copy_code

STEP = """
import os, time
from genopath.errors import UserError

def main(then: str):
    print(os.getpid(), os.getcwd(), os.environ["MARK"], flush=True)
    if then == "wait":
        time.sleep(300)
    if then != "end":
        raise {"refuse": UserError, "crash": KeyError}[then]("as asked")
"""
RUN = f"""
import os, pathlib
from genopath.workflow.fork_server import start_servers
start_servers(pathlib.Path("work/code"), ["probe"])
print(os.environ["{SOCKETS}"], flush=True)
input()
"""
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@dataclass
class Run:
    folder: Path
    process: subprocess.Popen
    sockets: str

    def job(self, then, threads=1):
        """A job's command, and the ID of the process that does its work."""
        command = [sys.executable, "code", "run", "probe", "-", f"--then={then}"]
        env = os.environ | {SOCKETS: self.sockets, "OMP_NUM_THREADS": str(threads), "MARK": "own"}
        job = subprocess.Popen(command, cwd=self.folder / "work", env=env, **PIPES)
        worker, *context = job.stdout.readline().split()
        assert context == [str(self.folder / "work"), "own"]
        return job, int(worker)


@pytest.fixture
def run(tmp_path):
    copy_code(tmp_path / "work/code")
    (tmp_path / "work/code/genopath/steps/probe.py").write_text(STEP)
    (tmp_path / "work/run.id").write_text("run")
    env = os.environ | {"PYTHONPATH": "work/code"}
    command = [sys.executable, "-c", RUN]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=subprocess.PIPE, **PIPES) as parent:
        yield Run(tmp_path, parent, parent.stdout.readline())


@pytest.mark.parametrize(
    ("then", "status", "last_line"),
    [("end", 0, "Done in "), ("refuse", 1, "Error: as asked"), ("crash", 1, "KeyError: 'as")],
)
def test_a_forked_job_ends_as_one_with_several_threads_which_starts_anew(
    run, then, status, last_line
):
    for threads in 1, 2:
        job, worker = run.job(then, threads)
        assert (worker != job.pid) == (threads == 1)
        assert job.communicate()[1].splitlines()[-1].startswith(last_line)
        assert job.returncode == status
        assert not list(run.folder.glob("work/jobs/*.lock"))


def test_killing_a_jobs_command_ends_its_work(run):
    job, _ = run.job("wait")
    job.kill()
    job.communicate(timeout=60)  # It returns when no process holds the job's streams.


def test_a_run_leaves_no_server_and_later_jobs_start_anew(run):
    run.process.communicate("\n", timeout=60)
    assert not Path(json.loads(run.sockets)["probe"]).parent.exists()
    job, worker = run.job("end")
    job.communicate()
    assert (worker, job.returncode) == (job.pid, 0)
