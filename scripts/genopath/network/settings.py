"""The settings that the network is fitted and cut by. The workflow reads them without NumPy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

# The pool of all genes gets this many times the null copies, as those on paths will leave it.
SPARE = 2


@dataclass(frozen=True)
class Recipe:
    """The settings that fits depend on."""

    seed: int
    calibrated: bool  # the default preset, rather than NETAM as published
    alpha: float | None  # None to choose it by cross-validation
    subsamples: int
    permutations: int

    @classmethod
    def of(cls, config: dict[str, Any]) -> Recipe:
        network = config["network"]
        alpha = None if network["alpha"] == "cv" else float(network["alpha"])
        calibrated = network["preset"] == "default"
        permutations = network["permutations"] if calibrated else 0
        return cls(config["seed"], calibrated, alpha, network["subsamples"], permutations)


@dataclass(frozen=True)
class Cut:
    """What is kept: q-values up to `fdr` or, as published, scores from `threshold`."""

    fdr: float | None
    threshold: float

    @classmethod
    def of(cls, config: dict[str, Any]) -> Cut:
        network = config["network"]
        if network["preset"] == "default":
            return cls(network["fdr"], 0)
        return cls(None, network["threshold"])

    def keeps(self, scores: np.ndarray, q_values: np.ndarray) -> np.ndarray:
        return (
            scores >= self.threshold - 1e-12 if self.fdr is None else q_values <= self.fdr + 1e-12
        )
