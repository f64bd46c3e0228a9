"""What a job is expected to use, and what it asks the cluster for."""

import math
from dataclasses import dataclass

MOST_THREADS = 4

# Any job may be the first on its kind of node, and then compiles the kernels that it calls.
COMPILE_SECONDS = 90
COMPILE_MB = 450

_START_SECONDS = 2
_START_MB = 350  # Python and its libraries
_SNAKEMAKE_MB = 300  # On a cluster, two Snakemake processes live within each job.


@dataclass(frozen=True)
class Cost:
    """One job's time on one core, and its peak memory, beyond starting up."""

    seconds: float = 0
    megabytes: float = 0

    @property
    def core_seconds(self) -> float:
        return _START_SECONDS + self.seconds

    @property
    def peak_mb(self) -> float:
        return _START_MB + self.megabytes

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
        """The request: a third to spare, and twice as much on each retry."""
        megabytes = _SNAKEMAKE_MB + COMPILE_MB + 1.33 * self.peak_mb
        return 100 * math.ceil(megabytes / 100) * 2 ** (attempt - 1)

    def runtime(self, attempt: int = 1) -> int:
        """The request in minutes. Processors and data differ, so it allows five times the cost."""
        return (5 + math.ceil(5 * (COMPILE_SECONDS + self.core_seconds) / 60)) * 3 ** (attempt - 1)
