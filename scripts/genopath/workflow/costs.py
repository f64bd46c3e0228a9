"""What a job is expected to use, and what it asks the cluster for."""

import math
from dataclasses import dataclass

MOST_THREADS = 4
SNAKEMAKE_MB = 370  # Under Slurm, two Snakemake processes and `srun` live within each job.

_START_SECONDS = 0.9  # Python and its libraries
_USUAL_MARGIN, _WORST_MARGIN = 1.6, 1.3  # on memory
_TIME_MARGIN = 4
_FEWEST_MINUTES = 10  # It covers compiling, and a slow start on a shared file system.


@dataclass(frozen=True)
class Cost:
    """What one job uses."""

    seconds: float  # of one core, after starting
    peak_mb: float
    # More that it may need: to compile on a new kind of node, or for a dense kinship matrix.
    at_worst_mb: float = 0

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
        usual = SNAKEMAKE_MB + self.peak_mb
        megabytes = max(_USUAL_MARGIN * usual, _WORST_MARGIN * (usual + self.at_worst_mb))
        return 50 * math.ceil(megabytes / 50) * 2 ** (attempt - 1)

    def runtime(self, attempt: int = 1) -> int:
        """The request in minutes, which triples on each retry."""
        minutes = max(math.ceil(_TIME_MARGIN * self.core_seconds / 60), _FEWEST_MINUTES)
        return minutes * 3 ** (attempt - 1)
