"""The workflow on a real Slurm, whose jobs have no network."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from genopath import config as configs
from genopath.formats.results import read_table
from genopath.workflow import ownership
from genopath.workflow.costs import SNAKEMAKE_MB
from genopath.workflow.plan import EXAMPLE_SIZES, Plan
from genopath.workflow.sizes import measure
from tests.workflow.harness import (
    BIN,
    GENOPATH,
    NO_REPORT,
    clone,
    edit,
    execute,
    expected_tables,
    jobs,
    require,
    started,
    tables,
)

SCRIPT = Path(__file__).parent / "local-slurm.sh"
QUICK = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]


@pytest.fixture(scope="module")
def cluster():
    """The environment in which Slurm's commands reach a one-node cluster."""
    require(shutil.which("slurmctld", path="/usr/sbin") and os.geteuid() == 0, "Slurm and root")
    with tempfile.TemporaryDirectory(
        prefix="slurm-", dir="/tmp"
    ) as folder:  # Sockets need short paths.
        subprocess.run([SCRIPT, "start", folder], env=os.environ | {"CPUS": "4"}, check=True)
        yield {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}/bin:{os.environ['PATH']}"}
        subprocess.run([SCRIPT, "stop", folder], check=True)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A fresh clone after `make example`, and what that printed. It borrows the tests' venv."""
    require(shutil.which("make"), "make")
    folder = clone(tmp_path_factory.mktemp("example") / "clone")
    borrow = [f"VENV={sys.prefix}", "-o", f"{sys.prefix}/.installed"]
    return folder, execute(["make", "example", *borrow], folder)


def test_make_example_prints_the_planted_paths(example):
    folder, output = example
    found = [line.split() for line in output.split("Paths:")[1].splitlines()]
    loci = read_table(folder / "results/example/loci.tsv")
    planted = read_table(folder / "results/example-cohort/truth_paths.tsv").dropna()
    assert len(planted) == 4
    for snp, gene, phenotype in planted[["snp", "gene", "phenotype"]].itertuples(index=False):
        leads = loci["lead"][(loci["snp"] == snp) & (loci["target"] == gene)]
        assert any(row[1:4] == [lead, gene, phenotype] for row in found for lead in leads)
    assert (folder / output.split("Report: ")[-1].splitlines()[0]).exists()


def test_the_example_is_as_large_as_it_was_planned(example):
    sizes = measure(configs.load(example[0] / "config/config.yaml"))
    for name, size in vars(sizes).items():
        assert size == pytest.approx(getattr(EXAMPLE_SIZES, name), rel=0.02)


def test_every_result_has_a_name_that_the_run_claimed(example):
    results = example[0] / "results/example"
    claimed = json.loads((results / ownership.RECORD).read_bytes())["names"]
    written = {path.name for path in results.glob("[!.]*")} - {"edges", "roi"}
    written |= {name for name in tables(results) if not name.startswith("scans/")}
    assert written == set(claimed)


def test_each_job_of_the_example_asks_for_more_memory_than_it_uses_and_under_three_times_that(
    example,
):
    steps = Plan.of(configs.load(example[0] / "config/config.yaml")).steps
    for name, step in steps.items():
        logs = example[0].glob("results/example/logs/**/*.log")
        texts = [log.read_text() for log in logs if re.search(rf"/logs/{name}[/.]", str(log))]
        assert len(texts) == step.jobs
        for text in texts:
            peak = int(re.findall(r"with (\d+) MB", text)[-1]) + SNAKEMAKE_MB
            assert peak < step.cost.mem_mb() <= 3 * peak, name


def test_check_counts_the_jobs_that_the_example_ran(example):
    folder, output = example
    estimate = execute([*GENOPATH, "check", "config/config.yaml"], folder)
    ran = [count for rule, count in jobs(output).items() if rule not in ("all", "example")]
    assert re.search(rf"^Jobs +{sum(ran)}$", estimate, re.MULTILINE)


def test_the_example_on_slurm_with_conda_gives_the_local_tables(cluster, example, tmp_path):
    require(shutil.which("conda"), "conda")
    folder = clone(tmp_path / "clone")
    command = [BIN / "snakemake", "--profile", "slurm", "--sdm", "conda", *QUICK]
    output = execute(command, folder, env=cluster)
    assert tables(folder / "results/example") == tables(example[0] / "results/example")
    assert {"prepare", "fit", "roi_select"} <= set(re.findall(r"slurm_logs/rule_(\w+)", output))
    assert "Error in rule" not in output, "a retry hid a failure"


def test_a_job_that_leaves_the_queue_unseen_is_retried_with_more_memory_and_the_first_settings(
    cluster, two_fits, faults, tmp_path
):
    squeue = tmp_path / "bin/squeue"
    squeue.parent.mkdir()
    real = shutil.which("squeue", path=cluster["PATH"])
    squeue.write_text(f'#!/bin/sh\n{real} "$@" | sed /CANCELLED/d\n')
    squeue.chmod(0o755)
    env = cluster | faults.env | {"PATH": f"{squeue.parent}:{cluster['PATH']}"}
    expected = expected_tables(two_fits)
    faults.hold("part-1")
    command = [*GENOPATH, "run", two_fits, NO_REPORT, "--profile", "slurm", *QUICK]
    with started([*command, "--latency-wait", "1"], two_fits.parent, env) as process:
        process.wait_until(faults.is_holding)
        edit(two_fits, seed=2, results="elsewhere")
        execute(["scancel", faults.slurm_job()], two_fits.parent, env=cluster)
        output = process.finish()
    assert tables(two_fits.parent / "results") == expected
    assert faults.finished_fits() == ["part-0", "part-1"]
    requests = re.findall(r"wildcards: .*part=1.*\n.*mem_mb=(\d+)", output)
    assert int(requests[-1]) == 2 * int(requests[0])
