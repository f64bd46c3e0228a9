"""What loci are selected for: each ROI alone, and all ROIs jointly, with their null copies."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from genopath import mapped
from genopath.roi.data import ALL, RoiData, ld_samples, missing_patterns
from genopath.roi.split import Split
from genopath.seeds import generator
from genopath.stats.common_snps import thinned
from genopath.stats.loci import unit_rows
from genopath.stats.null_copies import Quantity
from genopath.stats.null_model import NullModel
from genopath.stats.transform import scaled

TYPICAL_SNPS = 500
TYPICAL_SNPS_IF_LARGE = 32  # In a large cohort, their scores have nearly the same variance.
CONTROL_SNPS = 10_000  # from which inflation is estimated
MIN_CONTROL_SNPS = 2000  # Fewer may be a panel of candidates, most of which have an effect.


@dataclass(frozen=True)
class Copies:
    """Copies of a response, adjusted for the covariates. A null SNP's mean χ² is 1 per task."""

    rows: np.ndarray  # the samples
    covariates: np.ndarray  # variables by rows
    values: np.ndarray  # copies by tasks by rows, as float32


@dataclass(frozen=True)
class Response:
    """The targets of one regression: an ROI, or the whitened components of all ROIs."""

    name: str
    observed: Copies  # one
    nulls: Copies


def responses(data: RoiData, split: Split, nulls: int, seed: int) -> list[list[Response]]:
    """The single ROIs and, if there are several, a second list with the joint response."""

    def response(name: str, rows: np.ndarray, model: NullModel, tasks: np.ndarray) -> Response:
        rng = generator(seed, "roi", "nulls", name)
        if data.is_large:
            observed = Copies(rows, model.covariates, _calibrated(data, rows, model, tasks))
            noise = rng.standard_normal((nulls, len(tasks), len(few)), np.float32)
            noise[:] = among_few.adjusted(noise) * tasks.any(axis=1, keepdims=True)
            return Response(name, observed, Copies(few, among_few.covariates, noise))
        values = _with_permutations(tasks, model, nulls, rng)
        values /= np.sqrt(_mean_chi2(data, rows, model, values[1:]))[:, None]
        return Response(name, *(Copies(rows, model.covariates, v) for v in np.split(values, [1])))

    few, every_roi = ld_samples(data.measured), np.arange(len(data.rois))
    among_few = split.null_model(data, few, every_roi)
    singles, residuals = [], np.full(data.values.shape, np.nan)
    for rows, rois in data.alike(data.measured):
        model = split.null_model(data, rows, rois)
        values = scaled(data.values[np.ix_(rows, rois)].T, model.covariates).astype(float)
        residuals[np.ix_(rows, rois)] = model.standardised(values).T
        singles += [response(data.rois[r], rows, model, values[[i]]) for i, r in enumerate(rois)]
    rows, joint = data.measured, singles[0]
    if len(singles) > 1:
        components, weights = whitened_components(imputed(residuals[rows]))
        joint = response(ALL, rows, split.null_model(data, rows, every_roi), components)
    if split.ancestry_axes and len(data.genotypes) >= MIN_CONTROL_SNPS:
        _control_inflation(data, singles, joint, split.ancestry_axes)
    if len(singles) == 1:
        return [singles]
    for copies in (joint.observed, joint.nulls):
        copies.values[:] *= weights[:, None]
    return [singles, [joint]]


def _control_inflation(data: RoiData, singles: list[Response], joint: Response, axes: int) -> None:
    """Genomic control of the observed values, in place, in as many directions as ancestry has axes.

    Axes are estimates, so they leave a little ancestry in the ROIs. The ROIs share it, and so it
    inflates all SNPs' scores in a few directions among the joint response's tasks. Each ROI is
    inflated as far as it is correlated with those.
    """
    rows, tasks = joint.observed.rows, joint.observed.values[0]
    inflations, directions = np.linalg.eigh(_score_covariance(data, joint.observed))
    inflations, directions = np.maximum(inflations[-axes:], 1), directions[:, -axes:]
    inflated = directions.T @ tasks
    if joint is not singles[0]:
        tasks -= directions * (1 - inflations**-0.5) @ inflated
    for own in (single.observed for single in singles):
        r = unit_rows(inflated[:, np.isin(rows, own.rows)]) @ unit_rows(own.values[0, 0])
        own.values[:] /= np.sqrt(1 + (inflations - 1) @ r**2 * len(own.rows) / len(rows))


def _score_covariance(data: RoiData, observed: Copies) -> np.ndarray:
    """Tasks by tasks, of z-scores across SNPs. Outliers, such as true loci, are winsorised."""
    snps, model = (
        thinned(np.arange(len(data.genotypes)), CONTROL_SNPS),
        NullModel(observed.covariates),
    )
    tasks, scores = observed.values[0].T / np.sqrt(len(observed.rows)), []
    for _, codes in mapped.blocks(data.genotypes, snps, observed.rows):
        scores.append(model.standardised(codes / 1.0) @ tasks)
    z = np.vstack(scores)
    chi2 = np.vecdot(z, z)
    limit = np.median(chi2) * chdtri(z.shape[1], 1e-4) / chdtri(z.shape[1], 0.5)
    z *= np.sqrt(limit / np.maximum(chi2, limit + 1e-300))[:, None]
    return z.T @ z / len(z)


def imputed(residuals: np.ndarray) -> np.ndarray:
    """Samples by ROIs, with each NaN replaced by its regression on the sample's other ROIs."""
    filled = np.nan_to_num(residuals)
    if not np.isnan(residuals).any():
        return filled
    shares = (~np.isnan(residuals)).mean(axis=0)
    precision = np.linalg.inv(shrunk_covariance(filled / np.sqrt(shares)))
    for known, samples in missing_patterns(residuals.T):
        own = precision[~known]
        filled[np.ix_(samples, ~known)] = -np.linalg.solve(
            own[:, ~known], own @ filled[samples].T
        ).T
    return filled


def whitened_components(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ROIs' principal components by samples, and their deviations once they are whitened.

    Whitening is by a shrunk covariance, which damps the components that few samples estimate
    badly. Each component gets a heritability of its own, since ROIs share theirs unevenly.
    """
    variances, axes = np.linalg.eigh(shrunk_covariance(residuals))
    components = (residuals @ axes).T
    return components, components.std(axis=1) / np.sqrt(variances)


def shrunk_covariance(residuals: np.ndarray) -> np.ndarray:
    """Oracle approximating shrinkage (Chen et al. 2010), positive definite at any shape."""
    (n, p), covariance = residuals.shape, residuals.T @ residuals / len(residuals)
    level, squares = covariance.trace() / p, np.mean(covariance**2)
    spread = (n + 1) * (squares - level**2 / p)
    share = min((squares + level**2) / spread, 1) if spread > 0 else 1
    return (1 - share) * covariance + (share * level + 1e-9) * np.eye(p)


def _calibrated(data: RoiData, rows: np.ndarray, model: NullModel, tasks: np.ndarray) -> np.ndarray:
    """One copy of `tasks` as DPy, divided by the standard deviation of a typical SNP's score."""
    x = _typical_snps(data, rows, model, TYPICAL_SNPS_IF_LARGE)
    values = np.zeros((1, *tasks.shape), np.float32)
    for row, task in zip(values[0], model.standardised(tasks), strict=True):
        fitted = model.fitted(task)
        white = fitted.whiten(task)
        variance = white.var() * np.nansum(fitted.information(x * fitted.deviations))
        if variance > 0:
            scale = np.sqrt(np.vdot(x, x) / variance)
            row[:] = scale * model.adjusted(fitted.weighted(white) * fitted.deviations)
    return values


def _typical_snps(data: RoiData, rows: np.ndarray, model: NullModel, count: int) -> np.ndarray:
    snps = thinned(np.arange(len(data.genotypes)), count)
    return model.standardised(mapped.take(data.genotypes, snps, rows) / 1.0)


def _with_permutations(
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
    x = _typical_snps(data, rows, model, TYPICAL_SNPS).astype(np.float32)
    squares = np.square(nulls.reshape(-1, len(rows)) @ x.T).sum(axis=1, dtype=float)
    chi2 = squares.reshape(len(nulls), -1).mean(axis=0) / (np.vdot(x, x) or 1)
    return np.where(chi2 > 0, chi2, 1)
