"""The settings of stability selection. The workflow reads them without importing NumPy."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, log2
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

FEWEST_SUBSAMPLES, MOST_SUBSAMPLES = 128, 4096  # under `auto`
PUBLISHED_SUBSAMPLES = 100
# Under `auto`, a pool's null fits go to many copies on few half-samples each.
NULL_FITS, NULL_COPIES = 8192, 512
PLAIN_NULL_COPIES = 100  # where each copy is fitted on every half-sample
# `auto` halves the half-samples each time that a cohort doubles beyond either size.
MANY_SAMPLES, MANY_ENTRIES = 1000, 150_000_000


def affordable(subsamples: int, features: int, samples: int) -> int:
    """`subsamples`, or fewer where fits on so many features and samples are slow."""
    excess = max(samples / MANY_SAMPLES, samples * features / MANY_ENTRIES, 1)
    return max(subsamples >> ceil(log2(excess)), FEWEST_SUBSAMPLES)


@dataclass(frozen=True)
class FitSettings:
    """The settings that fits depend on."""

    seed: int
    calibrated: bool  # the default preset, rather than NETAM as published
    alpha: float | None  # None to choose it by cross-validation
    subsamples: int
    permutations: int  # null copies in each pool
    null_subsamples: int  # for each copy: the target's own half-samples, or fewer and others

    @classmethod
    def of(cls, config: dict[str, Any], automatic: int = FEWEST_SUBSAMPLES) -> FitSettings:
        """`automatic` is the number of half-samples that `subsamples: auto` stands for."""
        network, permutations = config["network"], Cutoff.permutations_of(config)
        alpha = None if network["alpha"] == "cv" else float(network["alpha"])
        if network["subsamples"] != "auto":
            subsamples = for_nulls = network["subsamples"]
        elif permutations:
            each = NULL_FITS // min(permutations, NULL_COPIES)
            subsamples, for_nulls = automatic, min(each, FEWEST_SUBSAMPLES // 2)
        else:
            subsamples = for_nulls = PUBLISHED_SUBSAMPLES
        return cls(config["seed"], permutations > 0, alpha, subsamples, permutations, for_nulls)

    def fits(self, targets: int, nulls: int) -> int:
        """The number of fits for so many targets and null copies in all."""
        return targets * self.subsamples + nulls * self.null_subsamples


@dataclass(frozen=True)
class Cutoff:
    """Keep q-values up to `fdr` or, where that is None, scores from `threshold` as published."""

    fdr: float | None
    threshold: float
    permutations: int

    @classmethod
    def of(cls, config: dict[str, Any]) -> Cutoff:
        if permutations := cls.permutations_of(config):
            return cls(config["network"]["fdr"], 0, permutations)
        return cls(None, config["network"]["threshold"], 0)

    @staticmethod
    def permutations_of(config: dict[str, Any]) -> int:
        """NETAM as published has no null copies."""
        network = config["network"]
        if network["preset"] != "default":
            return 0
        if network["permutations"] != "auto":
            return network["permutations"]
        return NULL_COPIES if network["subsamples"] == "auto" else PLAIN_NULL_COPIES

    def keeps(self, scores: np.ndarray, q_values: np.ndarray) -> np.ndarray:
        return (
            scores >= self.threshold - 1e-12 if self.fdr is None else q_values <= self.fdr + 1e-12
        )
