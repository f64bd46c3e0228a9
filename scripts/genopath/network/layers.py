"""Each layer as regressions: which features, which samples and which loss each target has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from genopath.minimums import MIN_SAMPLES
from genopath.network.study import Study
from genopath.seeds import generator
from genopath.solvers.features import Features
from genopath.solvers.losses import Loss
from genopath.solvers.regression import Regression
from genopath.stats.null_model import Labels, NullModel, Quantity
from genopath.stats.relatives import Relatives

MIN_FREEDOM = 5  # samples in a half-sample beyond the number of covariates


class Layer(StrEnum):
    GENE_PHENOTYPE = "gene_phenotype"
    SNP_PHENOTYPE = "snp_phenotype"
    SNP_GENE = "snp_gene"  # for the genes that reach a phenotype
    EQTL = "eqtl"  # SNP → gene for every gene

    @property
    def from_snps(self) -> bool:
        return self != Layer.GENE_PHENOTYPE

    @property
    def to_genes(self) -> bool:
        return self in (Layer.SNP_GENE, Layer.EQTL)

    def features(self, study: Study) -> Features:
        return study.snps if self.from_snps else study.genes

    def target_names(self, study: Study) -> list[str]:
        return study.gene_names if self.to_genes else study.phenotype_names

    def rows(self, study: Study, target: int) -> np.ndarray:
        """The samples that have both the layer's features and `target`."""
        present = study.measured if self.to_genes else ~np.isnan(study.phenotypes[target])
        if self.from_snps:
            return np.flatnonzero(present[: study.snps.values.shape[1]])
        return np.flatnonzero(present & study.measured)


def obstacle(study: Study, layer: Layer, target: int) -> str:
    """Why `target` cannot be fitted in `layer`, or nothing if it can."""
    samples = len(layer.rows(study, target))
    needed = max(MIN_SAMPLES, 2 * (len(study.covariates) + MIN_FREEDOM))
    if samples < needed:
        return f"{samples} samples have both of its tables, and it needs {needed}"
    if layer.to_genes and len(study.windows) and np.ptp(study.windows[target]) == 0:
        return "no SNP is known to lie within cis_window of the gene"
    return ""


@dataclass(frozen=True)
class Family:
    """Targets that share their features, samples and loss, and so are fitted together."""

    study: Study
    layer: Layer
    targets: np.ndarray
    regression: Regression
    sources: np.ndarray  # the study's number for each of the regression's features

    @cached_property
    def background(self) -> NullModel:
        rows, pairs = self.regression.rows, self.study.relatives
        relatives = Relatives.of(pairs, rows) if len(pairs) else None
        return NullModel(self.study.covariates[:, rows], relatives)

    def values(self, target: int) -> np.ndarray:
        table = self.study.genes.values if self.layer.to_genes else self.study.phenotypes
        return table[target, self.regression.rows].astype(float)

    def outputs(self, target: int, seed: int, nulls: int, purpose: str = "null") -> np.ndarray:
        """The target as it is fitted, then `nulls` null copies, over the regression's samples."""
        regression, values = self.regression, self.values(target)
        output: Quantity | Labels
        if regression.loss == Loss.SQUARED:
            output = Quantity(values, self.background)
        else:
            output = Labels(values, self.background, regression.loss, regression.classes)
        names = purpose, self.layer, self.layer.target_names(self.study)[target]
        copies = [output.null(generator(seed, *names, copy)) for copy in range(nulls)]
        return np.array([output.observed, *copies])

    def spread(self, outputs: np.ndarray) -> np.ndarray:
        """Outputs over all the features' samples, as the solver takes them."""
        spread = np.zeros((len(outputs), self.regression.covariates.shape[1]))
        spread[:, self.regression.rows] = outputs
        return spread


def families(study: Study, layer: Layer, targets: np.ndarray, threads: int = 1) -> Iterator[Family]:
    """`targets`, in their order, as families."""
    features = layer.features(study)
    every, covariates = np.arange(len(features.values)), study.covariates[:, : features.samples]

    def regression(target: int) -> Regression:
        classes = 0 if layer.to_genes else study.classes[target]
        loss = {0: Loss.SQUARED, 2: Loss.LOGISTIC}.get(classes, Loss.MULTINOMIAL)
        rows = layer.rows(study, target)
        return Regression(features, rows, covariates, loss, classes if classes > 2 else 1, threads)

    if not layer.to_genes:
        for target in targets:
            yield Family(study, layer, np.array([target]), regression(target), every)
    elif len(study.windows):
        for target in targets:
            near = np.unique(study.window_snps[slice(*study.windows[target])])
            local = replace(regression(target), features=features.subset(near))
            yield Family(study, layer, np.array([target]), local, near)
    elif len(targets):
        yield Family(study, layer, targets, regression(targets[0]), every)
