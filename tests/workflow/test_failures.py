"""However a run is cut short, a rerun gives the same tables and repeats no finished fit."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.workflow.harness import (
    GENOPATH,
    NO_REPORT,
    edit,
    expected_tables,
    jobs,
    require,
    run,
    started,
    tables,
)

BOTH_FITS = ["part-0", "part-1"]


def test_a_job_killed_while_it_writes_leaves_no_partial_result(two_fits, faults):
    results = two_fits.parent / "results"
    faults.kill("part-1")
    output = run(two_fits, "--keep-going", succeeds=False, env=faults.env)
    assert "a job was killed" in output
    assert list(results.rglob(".*.partial-*/*.part-1.npz")), "the kill came too late"
    assert not list(results.glob("work/fit/*/*/*.part-1.npz"))
    assert not (results / "provenance.json").exists()

    run(two_fits, NO_REPORT, env=faults.env)
    assert tables(results) == expected_tables(two_fits)
    assert faults.finished_fits() == BOTH_FITS
    assert not list(results.rglob(".*.partial-*"))


def test_a_killed_snakemake_needs_no_unlock_and_its_orphans_fit_is_kept(two_fits, faults):
    command = [*GENOPATH, "run", two_fits, NO_REPORT, "--cores", "2"]
    faults.hold("part-1")
    with started(command, two_fits.parent, faults.env) as first:
        first.wait_until(faults.is_holding)
        assert "Directory cannot be locked" in run(two_fits, succeeds=False)
        first.popen.kill()
        first.popen.wait()
        with started(command, two_fits.parent, faults.env) as second:
            second.wait_until(lambda: "Waiting for the running jobs" in second.output)
            faults.release()
            assert "fit" not in jobs(second.finish())
    assert tables(two_fits.parent / "results") == expected_tables(two_fits)
    assert faults.finished_fits() == BOTH_FITS


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    may_mount = sys.platform == "linux" and os.geteuid() == 0
    require(may_mount and subprocess.run(mount).returncode == 0, "root, to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(two_fits, faults, small_disk):
    edit(two_fits, results=str(small_disk / "results"))
    faults.hold("part-1")
    with started(
        [*GENOPATH, "run", two_fits, "--cores", "2"], two_fits.parent, faults.env
    ) as first:
        first.wait_until(lambda: faults.is_holding() and faults.finished_fits())
        with pytest.raises(OSError, match="No space"):  # What is free changes as the run writes.
            (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).total))
        faults.release()
        assert "No space left" in first.finish(succeeds=False)
    assert not (small_disk / "results/provenance.json").exists()

    (small_disk / "filler").unlink()
    run(two_fits, NO_REPORT, env=faults.env)
    assert tables(small_disk / "results") == expected_tables(two_fits)
    assert faults.finished_fits() == BOTH_FITS
