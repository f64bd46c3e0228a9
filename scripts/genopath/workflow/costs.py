"""What a job is expected to use, and what it asks the cluster for."""

import math
from dataclasses import dataclass

MOST_THREADS = 4
SNAKEMAKE_MB = 370  # Under Slurm, two Snakemake processes and `srun` live within each job.

_START_SECONDS = 1  # Python and its libraries
_MEMORY_MARGIN, _TIME_MARGIN = 1.5, 4
_FEWEST_MINUTES = 10  # It covers compiling, and a slow start on a shared file system.


@dataclass(frozen=True)
class Cost:
    """What one job uses."""

    seconds: float  # of one core, after starting
    peak_mb: float
    compiling_mb: float = 0  # more, if it is the first on its kind of node to call its kernels

    @property
    def core_seconds(self) -> float:
        return _START_SECONDS + self.seconds

    @property
    def is_short(self) -> bool:
        return self.seconds < 10

    @property
    def is_tiny(self) -> bool:
        """Whether the job may run on the submitting host, being shorter than a wait in a queue."""
        return self.is_short and self.peak_mb < 600

    @property
    def threads(self) -> int:
        return min(MOST_THREADS, 1 + int(self.seconds // 20))

    def mem_mb(self, attempt: int = 1) -> int:
        """The request, which doubles on each retry."""
        megabytes = _MEMORY_MARGIN * (SNAKEMAKE_MB + self.peak_mb + self.compiling_mb)
        return 50 * math.ceil(megabytes / 50) * 2 ** (attempt - 1)

    def runtime(self, attempt: int = 1) -> int:
        """The request in minutes, which triples on each retry."""
        minutes = max(math.ceil(_TIME_MARGIN * self.core_seconds / 60), _FEWEST_MINUTES)
        return minutes * 3 ** (attempt - 1)
