"""Dual polytope projection (DPP): the NETAM paper's exact screening rules, equations 5 and 6.

They apply to min ‖y − Xβ‖²/2 + λ Σ_g √|g| ‖β_g‖. Fits use the spheres of
`solvers/lasso/shortlists.py`, which discard more for the same pass over X; the solver benchmark
measures both.
"""

import numpy as np

from genopath.solvers.lasso.features import Groups


def discarded(x: np.ndarray, y: np.ndarray, groups: Groups, penalty: float) -> np.ndarray:
    """Which groups are certainly zero at λ = `penalty`. `x` has a row per feature."""

    def per_group(squares: np.ndarray) -> np.ndarray:
        totals = np.add.reduceat(squares[groups.members], groups.starts[:-1])
        return np.sqrt(totals / np.diff(groups.starts))

    gradients = per_group((x @ y) ** 2)
    largest = gradients.max()
    if penalty > largest:
        return np.ones(len(gradients), bool)
    radius = np.linalg.norm(y) * (1 / penalty - 1 / largest)
    return gradients / largest < 1 - per_group(np.einsum("ji,ji->j", x, x)) * radius
