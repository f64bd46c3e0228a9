"""Running the workflow as its users do, on cohorts that take seconds."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from genopath import config as configs
from genopath.locations import WORKFLOW
from genopath.simulate.chains import plant
from genopath.simulate.cohort import write_cohort
from genopath.simulate.design import Design
from genopath.simulate.genotypes import MadeUpGenotypes
from genopath.steps import scans
from tests.pipeline import run_network

BIN = Path(sys.executable).parent
GENOPATH = [sys.executable, "-m", "genopath"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
TIMEOUT = 1200
NO_REPORT = "--omit-from=report"  # It is the slowest job of a tiny cohort.

_PROJECT = """
    Snakefile Makefile pyproject.toml requirements.lock LICENSE
    config envs profiles rules scripts slurm workflow
"""


def require(present: object, what: str) -> None:
    if not present:
        stop = pytest.fail if os.environ.get("GENOPATH_TEST_EVERYTHING") else pytest.skip
        stop(f"needs {what}")


def clone(folder: Path) -> Path:
    """The project as a fresh clone has it, with any edits that are not yet committed."""
    folder.mkdir()
    for name in _PROJECT.split():
        if (WORKFLOW / name).is_dir() and not (WORKFLOW / name).is_symlink():
            shutil.copytree(WORKFLOW / name, folder / name)
        else:
            shutil.copy(WORKFLOW / name, folder / name, follow_symlinks=False)
    return folder


def tiny_cohort(folder: Path, genes: int = 6, seed: int = 1, **settings) -> Path:
    """A config for one trait with one strong chain and one direct effect."""
    effects = {"eqtl_effect": 0.7, "gene_effect": 0.6, "direct_effect": 0.5}
    design = Design(genes=genes, binary=(), chains=1, eqtls=1, rois=0, **effects)
    simulation = plant(MadeUpGenotypes(200, 60, 2, seed), design, seed)
    network = {"subsamples": 20, "permutations": 20} | settings.pop("network", {})
    return write_cohort(simulation, folder, {"network": network, **settings})


def edit(config: Path, **settings) -> None:
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | settings))


def tables(results: Path) -> dict[str, bytes]:
    patterns = ("*.tsv", "edges/*.tsv", "network.graphml", "roi/*", "scans/[!.]*")
    files = [file for pattern in patterns for file in results.glob(pattern)]
    assert files, f"no tables in {results}"
    return {str(file.relative_to(results)): file.read_bytes() for file in files}


def expected_tables(config: Path) -> dict[str, bytes]:
    """What the steps give in one process, in one shard, with no workflow."""
    results = run_network(configs.load(config) | {"results": config.parent / "expected"})
    scans.main(results / "work/network/cohort", results / "work/network/adjusted", results)
    found = tables(results)
    assert found["paths.tsv"].count(b"\n") > 1, "a cohort without paths would compare nothing"
    return found


def execute(command: list, cwd: Path, *, succeeds: bool = True, env: dict | None = None) -> str:
    """Everything that `command` prints."""
    with started(command, cwd, env) as process:
        return process.finish(succeeds)


def run(config: Path, *options: str, succeeds: bool = True, env: dict | None = None) -> str:
    command = [*GENOPATH, "run", config, "--cores", "2", *options]
    return execute(command, config.parent, succeeds=succeeds, env=env)


def jobs(output: str) -> dict[str, int]:
    """The number of jobs of each rule, from the table that Snakemake prints first."""
    if "Nothing to be done" in output:
        return {}
    table = output.split("Job stats:")[1].split("\ntotal")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


@dataclass(frozen=True)
class Process:
    popen: subprocess.Popen
    log: Path

    @property
    def output(self) -> str:
        return self.log.read_text()

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert self.popen.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.05)

    def finish(self, succeeds: bool = True) -> str:
        assert (self.popen.wait(TIMEOUT) == 0) == succeeds, self.output
        return self.output


@contextmanager
def started(command: list, cwd: Path, env: dict | None = None) -> Iterator[Process]:
    """`command` in a process group of its own, which ends with the block."""
    log = cwd / f"output-{time.monotonic_ns()}.txt"
    with log.open("w") as stream:
        popen = subprocess.Popen(
            command,
            cwd=cwd,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
        )
    try:
        yield Process(popen, log)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(popen.pid, signal.SIGKILL)
        popen.wait()


@dataclass(frozen=True)
class Faults:
    """Orders for faults/sitecustomize.py, each obeyed once, by a fit such as "part-1"."""

    folder: Path

    @property
    def env(self) -> dict[str, str]:
        return {"FAULTS": str(self.folder), "PYTHONPATH": str(Path(__file__).parent / "faults")}

    def kill(self, part: str) -> None:
        (self.folder / f"kill-{part}").touch()

    def hold(self, part: str) -> None:
        (self.folder / f"hold-{part}").touch()

    def is_holding(self) -> bool:
        return (self.folder / "held").exists()

    def slurm_job(self) -> str:
        return (self.folder / "held").read_text()

    def release(self) -> None:
        (self.folder / "held").unlink()

    def finished_fits(self) -> list[str]:
        ledger = self.folder / "finished"
        return sorted(ledger.read_text().split()) if ledger.exists() else []
