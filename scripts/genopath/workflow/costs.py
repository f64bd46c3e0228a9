"""What each job is expected to use. benchmarks/scale.py compares this with what jobs do use."""

import math
from dataclasses import dataclass

from genopath.config import Config
from genopath.workflow.fanout import Layer
from genopath.workflow.sizes import Sizes

COMPILE_SECONDS = 90
MOST_THREADS = 4

_START_SECONDS = 3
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
    def is_tiny(self) -> bool:
        """Whether the job may run on the submitting host, being shorter than a wait in a queue."""
        return self.seconds < 10 and self.peak_mb < 600

    @property
    def threads(self) -> int:
        return min(MOST_THREADS, 1 + int(self.seconds // 20))

    def mem_mb(self, attempt: int = 1) -> int:
        """The request: a third to spare, and twice as much on each retry."""
        return 100 * math.ceil((_SNAKEMAKE_MB + 1.33 * self.peak_mb) / 100) * 2 ** (attempt - 1)

    def runtime(self, attempt: int = 1) -> int:
        """The request in minutes. Processors and data differ, so it allows five times the cost."""
        return (10 + math.ceil(5 * self.core_seconds / 60)) * 3 ** (attempt - 1)


def of_cohort(config: Config, sizes: Sizes) -> dict[str, Cost]:
    """The cost of each step that is not run per layer."""
    genotypes, expression = sizes.genotypes / 1e6, sizes.samples * sizes.genes / 1e6
    snps, study = sizes.snps / 1e6, _study_mb(sizes)
    tables = Cost(0.01 * genotypes + 0.2 * expression, study + 400 * snps)
    return {
        "example": Cost(),
        "prepare": Cost(0.05 * genotypes + 0.5 * expression, 150 + 900 * snps + 25 * expression),
        "compile": Cost(COMPILE_SECONDS, 400),
        "adjust": Cost(
            0.01 * genotypes + expression + sizes.samples / 400 + (sizes.samples / 3000) ** 2,
            study + 25 * expression + 400 * snps + 0.25 * sizes.samples,
        ),
        "path_genes": Cost(),
        "paths": Cost(2 * tables.seconds, tables.megabytes + 30 * expression),
        "report": tables,
        "provenance": Cost(),
    } | _of_rois(config, sizes)


def of_layer(layer: Layer, sizes: Sizes) -> dict[str, Cost]:
    """The cost of each step that is run per shard of `layer`."""
    outputs = layer.outputs / layer.shards
    study, selections = _study_mb(sizes) + 32 * outputs * sizes.samples / 1e6, 0.1 * outputs
    return {
        "tune": Cost(layer.tune_seconds / layer.shards, study),
        "fit": Cost(
            layer.fit_seconds / layer.shards / layer.parts, study + selections / layer.parts
        ),
        "merge": Cost(0.01 * layer.parts, selections),
        "score": Cost(0.02 * outputs, study + selections),
    }


def _study_mb(sizes: Sizes) -> float:
    return (1.7 * sizes.genotypes + 8 * sizes.samples * sizes.genes) / 1e6


def _of_rois(config: Config, sizes: Sizes) -> dict[str, Cost]:
    roi, genotypes, snps = config["roi"], sizes.genotypes / 1e6, sizes.snps / 1e6
    study, fits = genotypes + 1000 * snps, roi["inner_folds"] + 1
    pairs = sizes.samples**2 / 1e6  # the entries of a kernel matrix
    ridge = sizes.samples * min(sizes.samples, sizes.snps) / 1e6
    tuning = 0.02 * sizes.rois * pairs * fits  # of the SVRs, for one method and number of SNPs
    predictions = sizes.samples * sizes.rois * len(roi["n_snps"]) / 1e6
    return {
        "roi_compile": Cost(COMPILE_SECONDS / 3, 200),
        "roi_split": Cost(1 + sizes.samples / 250 + pairs / 9, study + 0.5 * sizes.samples),
        "roi_cluster": Cost(5 + 0.1 * genotypes, study + 200),
        "roi_select": Cost(
            fits * (3 + 0.1 * genotypes + ridge * sizes.samples / 5000) * (1 + sizes.rois / 50),
            study + 300 + fits * (0.05 * sizes.samples + 16 * ridge) + 30 * ridge,
        ),
        "roi_predict": Cost(
            5 + tuning * len(roi["n_snps"]) * len(roi["groupings"]), study + 16 * fits * pairs
        ),
        "roi_model": Cost(tuning, study + 200 + 16 * fits * pairs),
        "roi_metrics": Cost(30 * predictions, study + 2500 * predictions),
        "roi_tables": Cost(20 * snps, study + 500 * snps),
    }
