"""The settings of stability selection. The workflow reads them without importing NumPy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class FitSettings:
    """The settings that fits depend on."""

    seed: int
    calibrated: bool  # the default preset, rather than NETAM as published
    alpha: float | None  # None to choose it by cross-validation
    subsamples: int
    permutations: int  # null copies in each pool

    @classmethod
    def of(cls, config: dict[str, Any]) -> FitSettings:
        network = config["network"]
        alpha = None if network["alpha"] == "cv" else float(network["alpha"])
        permutations = Cutoff.permutations_of(config)
        return cls(config["seed"], permutations > 0, alpha, network["subsamples"], permutations)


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
        return network["permutations"] if network["preset"] == "default" else 0

    def keeps(self, scores: np.ndarray, q_values: np.ndarray) -> np.ndarray:
        return (
            scores >= self.threshold - 1e-12 if self.fdr is None else q_values <= self.fdr + 1e-12
        )
