"""Partial correlations among nodes, in the samples that have them all."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import stdtr

from genopath import mapped
from genopath.minimums import MIN_SAMPLES
from genopath.network.families import null_model
from genopath.network.links import Node
from genopath.network.study import Study
from genopath.stats.loci import unit_rows


class CompleteCases:
    """The samples that have `target` and each of `assays`, under the target's null model.

    Its covariates are those of fits on the last of `assays`. Two classes count as 0 and 1. With
    more classes, or too few samples, nothing is `testable`.
    """

    def __init__(self, study: Study, target: Node, assays: Sequence[str]) -> None:
        present = [study.measured(*target), *map(study.measured, assays)]
        self._study, self._rows = study, np.flatnonzero(np.all(present, axis=0))
        enough = len(self._rows) >= MIN_SAMPLES + len(study.covariates_for(assays[-1]))
        self.testable = enough and study.classes(*target) <= 2
        if self.testable:
            values = study.values(target[0])[target[1], self._rows].astype(float)
            self._model = null_model(study, self._rows, assays[-1]).fitted(values)

    def whitened(self, assay: str, features: np.ndarray | list[int]) -> np.ndarray:
        """Features by samples, of length one, so that their products are correlations."""
        values = mapped.take(self._study.values(assay), np.asarray(features), self._rows)
        white = self._model.whiten(unit_rows(values))
        return white / np.maximum(np.linalg.norm(white, axis=1, keepdims=True), 1e-6)

    def correlation(self, one: Node, other: Node, given: Iterable[Node] = ()) -> float:
        if not self.testable:
            return np.nan
        rows = np.vstack([self.whitened(assay, [row]) for assay, row in (one, other, *given)])
        precision = np.linalg.inv(rows @ rows.T + 1e-10 * np.eye(len(rows)))
        return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])

    def p_value(self, correlation: np.ndarray | float, given: int) -> np.ndarray | float:
        """Two-sided, for a correlation that is partial on `given` nodes."""
        if not self.testable:
            return np.nan
        freedom, r2 = self._model.freedom - 1 - given, np.minimum(np.square(correlation), 1 - 1e-12)
        return 2 * stdtr(freedom, -np.sqrt(freedom * r2 / (1 - r2)))
