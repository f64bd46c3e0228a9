"""Keep Snakemake from rerunning this workflow's jobs for their files' dates.

The flag `ancient` cannot serve. Snakemake does not look at the jobs downstream of one that must
run, expecting them to follow, but they do not follow an `ancient` input. So a run would end
without the report, or without the tables that it had set aside.
"""

import math
from functools import cache

from snakemake.jobs import Job

from genopath.workflow import rules


@cache
def ignore_dates() -> None:
    """Have the outputs of our jobs count as newer than any input, in this Snakemake process."""
    oldest_output = Job.output_mintime.fget  # type: ignore[attr-defined]

    async def output_mintime(job: Job) -> float | None:
        date = await oldest_output(job)
        modules = {getattr(param, "__module__", None) for param in job.rule.params}
        return math.inf if date is not None and rules.__name__ in modules else date

    Job.output_mintime = property(output_mintime)  # type: ignore[method-assign, assignment]
