"""Make Snakemake's Slurm plugin notice every job that has ended.

With `squeue`, version 2.8 waits for ever in three cases, and has no setting or hook for them:
a job has left the queue between two looks; a job is PREEMPTED, which is final where the cluster
does not requeue; or `squeue` fails several times in a row, upon which it forgets all its jobs.
"""

from collections.abc import AsyncIterator
from functools import cache
from typing import Any

import snakemake_executor_plugin_slurm as plugin

_OTHER_CLUSTER = ("cluster", "clusters", "slurm_cluster")


@cache
def notice_ended_jobs() -> None:
    """Correct the states that the plugin reads from `squeue`, in this Snakemake process."""
    check, query = plugin.Executor.check_active_jobs, plugin.query_job_status
    expected: set[str] = set()

    def check_active_jobs(executor: Any, active: list[Any]) -> AsyncIterator[Any]:
        expected.clear()
        # `squeue` lists neither waiting array tasks nor other clusters' jobs by their IDs.
        expected.update(
            each.external_jobid
            for each in active
            if each.external_jobid.isdigit()
            and not any(map(each.job.resources.get, _OTHER_CLUSTER))
        )
        return check(executor, active)

    async def query_job_status(command: str, logger: Any) -> tuple[dict[str, str], float]:
        if not command.startswith("squeue"):
            return await query(command, logger)
        states, seconds = await query(f"{command} --all", logger)  # also in hidden partitions
        if states is None:
            return {}, 0.0
        # The plugin judges an UNKNOWN job by whether its outputs are there.
        states = dict.fromkeys(expected, "UNKNOWN") | states
        return {
            job: state.replace("PREEMPTED", "CANCELLED") for job, state in states.items()
        }, seconds

    plugin.Executor.check_active_jobs = check_active_jobs
    plugin.query_job_status = query_job_status
