"""Snakemake's Slurm plugin settles every job that has ended, whatever `squeue` says of it."""

import asyncio
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import snakemake_executor_plugin_slurm as plugin

from genopath.workflow.slurm import notice_ended_jobs


@pytest.mark.parametrize(
    ("squeue", "job", "expected"),
    [
        ("echo '7|PREEMPTED'", "7", "failed"),
        ("echo '7|CANCELLED'", "7", "failed"),
        ("echo '7|COMPLETED'", "7", "judged by its outputs"),
        ("echo '6|RUNNING'", "7", "judged by its outputs"),
        ("echo '7|PENDING'", "7", "waited for"),
        ("echo '7_[1-4]|PENDING'", "7_2", "waited for"),
        ("case \"$*\" in *--all*) echo '7|RUNNING';; esac", "7", "waited for"),
        ("exit 1", "7", "waited for"),
    ],
)
def test_a_job_is_settled_or_kept_in_sight(tmp_path, monkeypatch, squeue, job, expected):
    (tmp_path / "squeue").write_text(f"#!/bin/sh\n{squeue}\n")
    (tmp_path / "squeue").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(plugin, "get_min_job_age", lambda: 300)
    executor = MagicMock(run_uuid="run", next_seconds_between_status_checks=1)
    executor.get_status_command.return_value = "squeue"
    executor.workflow.executor_settings = plugin.ExecutorSettings(keep_successful_logs=True)
    executor.status_rate_limiter.__aexit__.return_value = False
    vars(executor).update(_status_query_min_seconds=0, _status_query_max_seconds=0)
    vars(executor).update(_status_query_calls=0, _status_query_total_seconds=0)
    active = SimpleNamespace(external_jobid=job, aux={}, job=SimpleNamespace(resources={}))

    async def still_active():
        return [each async for each in plugin.Executor.check_active_jobs(executor, [active])]

    notice_ended_jobs()
    outcomes = {
        "waited for": asyncio.run(still_active()),
        "failed": executor.report_job_error.called,
        "judged by its outputs": executor.report_job_success.called,
    }
    assert [name for name, happened in outcomes.items() if happened] == [expected]
