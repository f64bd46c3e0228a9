"""What loci are selected for: each ROI alone, and all ROIs jointly, with their null copies."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from genopath import mapped
from genopath.roi.data import ALL, RoiData, missing_patterns
from genopath.roi.split import Split
from genopath.seeds import generator
from genopath.stats.common_snps import thinned
from genopath.stats.null_copies import Quantity
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives
from genopath.stats.transform import scaled, unit_variance

TYPICAL_SNPS = 500


@dataclass(frozen=True)
class Response:
    """The targets of one regression: an ROI, or the whitened components of all ROIs."""

    name: str
    rows: np.ndarray  # the samples that have it
    null_model: NullModel
    values: np.ndarray  # copies by tasks by rows, as float32. Copy 0 is the observed one.


def null_model(data: RoiData, split: Split, rows: np.ndarray, rois: np.ndarray) -> NullModel:
    """Kinship among the samples `rows`, with the covariates that apply to all of `rois`."""
    terms = np.hstack([data.covariates_of(rois), split.inferred])[rows].T
    return NullModel(unit_variance(terms), Relatives.of(split.relatives, rows))


def responses(data: RoiData, split: Split, nulls: int, seed: int) -> list[list[Response]]:
    """The single ROIs and, if there are several, a second list with the joint response."""

    def response(name: str, rows: np.ndarray, model: NullModel, tasks: np.ndarray) -> Response:
        values = _with_null_copies(tasks, model, nulls, generator(seed, "roi", "nulls", name))
        values /= np.sqrt(_mean_chi2(data, rows, model, values[1:]))[:, None]
        return Response(name, rows, model, values)

    singles, residuals = [], np.full(data.values.shape, np.nan)
    for rows, rois in data.alike(data.measured):
        model = null_model(data, split, rows, rois)
        values = scaled(data.values[np.ix_(rows, rois)].T, model.covariates).astype(float)
        residuals[np.ix_(rows, rois)] = model.standardised(values).T
        singles += [response(data.rois[r], rows, model, values[[i]]) for i, r in enumerate(rois)]
    if len(singles) == 1:
        return [singles]
    rows = data.measured
    components, weights = whitened_components(imputed(residuals[rows]))
    joint = response(ALL, rows, null_model(data, split, rows, np.arange(len(singles))), components)
    joint.values[:] *= weights[:, None]
    return [singles, [joint]]


def imputed(residuals: np.ndarray) -> np.ndarray:
    """Samples by ROIs, with each NaN replaced by its regression on the sample's other ROIs."""
    filled = np.nan_to_num(residuals)
    if not np.isnan(residuals).any():
        return filled
    correlation = _shrunk_covariance(filled / np.sqrt((~np.isnan(residuals)).mean(axis=0)))
    for known, samples in missing_patterns(residuals.T):
        slopes = np.linalg.solve(correlation[np.ix_(known, known)], correlation[known][:, ~known])
        filled[np.ix_(samples, ~known)] = filled[np.ix_(samples, known)] @ slopes
    return filled


def whitened_components(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ROIs' principal components by samples, and their deviations once they are whitened.

    Whitening is by a shrunk covariance, which damps the components that few samples estimate
    badly. Each component gets a heritability of its own, since ROIs share theirs unevenly.
    """
    variances, axes = np.linalg.eigh(_shrunk_covariance(residuals))
    components = (residuals @ axes).T
    return components, components.std(axis=1) / np.sqrt(variances)


def _shrunk_covariance(residuals: np.ndarray) -> np.ndarray:
    """Oracle approximating shrinkage (Chen et al. 2010), positive definite at any shape."""
    from sklearn.covariance import oas  # It takes a second to import.

    return oas(residuals, assume_centered=True)[0] + 1e-9 * np.eye(residuals.shape[1])


def _with_null_copies(
    tasks: np.ndarray, model: NullModel, nulls: int, rng: np.random.Generator
) -> np.ndarray:
    """Every task draws the same permutations, so a null copy permutes whole samples."""
    values = np.empty((1 + nulls, *tasks.shape), np.float32)
    for task, row in enumerate(tasks):
        quantity, own = Quantity(row, model), deepcopy(rng)
        values[:, task] = [quantity.observed, *(quantity.null(own) for _ in range(nulls))]
    return values


def _mean_chi2(data: RoiData, rows: np.ndarray, model: NullModel, nulls: np.ndarray) -> np.ndarray:
    """Each task's mean χ² over its null copies and typical SNPs, by which it is then divided.

    Among relatives it is below 1, and the more so the more heritable the task. Such a task
    would otherwise lose out to the others.
    """
    snps = thinned(np.arange(len(data.genotypes)), TYPICAL_SNPS)
    x = model.standardised(mapped.take(data.genotypes, snps, rows) / 1.0).astype(np.float32)
    squares = np.square(nulls.reshape(-1, len(rows)) @ x.T).sum(axis=1, dtype=float)
    chi2 = squares.reshape(len(nulls), -1).mean(axis=0) / (np.vdot(x, x) or 1)
    return np.where(chi2 > 0, chi2, 1)
