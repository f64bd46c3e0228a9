"""SNPs, genes and one phenotype side by side, in the samples that have all three."""

from dataclasses import asdict, fields

import numpy as np
import pandas as pd

from genopath.minimums import MIN_SAMPLES
from genopath.network.direction import Directions, Triples, directions
from genopath.network.families import null_model
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.network.study import Study

DIRECTION_COLUMNS = [field.name for field in fields(Directions)]


class Complete:
    """One phenotype's complete samples. Two classes are taken as a quantity of 0 or 1."""

    def __init__(self, study: Study, layer: str, phenotype: int) -> None:
        rows = study.rows(Link(SNP, PHENOTYPE), phenotype)
        self._study, self._layer, self._rows = study, layer, rows[study.measured(layer)[rows]]
        enough = len(self._rows) >= MIN_SAMPLES + len(study.covariates_for(layer))
        self.testable = enough and study.classes(PHENOTYPE, phenotype) <= 2
        if self.testable:
            values = study.values(PHENOTYPE)[phenotype, self._rows]
            self._model = null_model(study, self._rows, layer).fitted(values)
            self._phenotype = self._unit(study.values(PHENOTYPE)[[phenotype]])[0]

    def triples(self, snps: np.ndarray, genes: np.ndarray) -> Triples:
        """Each gene with its one of `snps`, or with the only one."""
        x, y = (
            self._unit(self._study.values(SNP)[snps]),
            self._unit(self._study.values(self._layer)[genes]),
        )
        return Triples(
            np.einsum("...i,...i", x, y),
            y @ self._phenotype,
            np.broadcast_to(x @ self._phenotype, len(y)),
            self._model.freedom,
        )

    def directions(self, snps: np.ndarray, genes: np.ndarray) -> pd.DataFrame:
        if not self.testable:
            calls = pd.DataFrame({"direction": ["undetermined"] * len(genes)})
            return calls.reindex(columns=DIRECTION_COLUMNS)
        study = self._study
        windows = study.array(f"{self._layer}/windows")
        tried = np.ptp(windows, axis=1).max() if len(windows) else len(study.values(SNP))
        tests = directions(self.triples(snps, genes), tried, len(study.values(self._layer)))
        return pd.DataFrame(asdict(tests))

    def _unit(self, values: np.ndarray) -> np.ndarray:
        """Rows whitened by the phenotype's null model, so that products are correlations."""
        white = self._model.whiten(self._model.standardised(values[:, self._rows].astype(float)))
        return white / np.maximum(np.linalg.norm(white, axis=1, keepdims=True), 1e-100)
