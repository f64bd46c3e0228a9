"""What a run will take, for `genopath check`."""

from genopath.config import Config
from genopath.workflow.catalog import steps_of
from genopath.workflow.fanout import splits
from genopath.workflow.inputs import analyses
from genopath.workflow.sizes import Sizes, measure


def describe(config: Config) -> str:
    """From the sizes that the workflow plans with, which it takes from the start of each file."""
    sizes = measure(config)
    steps = steps_of(config, sizes)
    hours = sum(step.jobs * step.cost.core_seconds for step in steps) / 3600
    memory = max(step.cost.mem_mb() for step in steps)
    return (
        "== The run, roughly ==\n\n"
        f"Jobs        {sum(step.jobs for step in steps):,}\n"
        f"Core-hours  {hours:,.2f}\n"
        f"Memory      {memory / 1000:,.1f} GB requested by the largest job\n"
        f"Disk        {disk_bytes(config, sizes) / 1e9:,.2f} GB"
    )


def disk_bytes(config: Config, sizes: Sizes) -> float:
    stores = len(analyses(config)) * (sizes.samples + 60) * sizes.snps
    fits = sum(split.fits for split in splits(config, sizes).values())
    return 1e7 + stores + 8 * sizes.values + 100 * fits
