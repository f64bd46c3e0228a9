"""The final model, and its file: versioned JSON, so that loading it runs no code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from genopath.errors import UserError
from genopath.files import atomic
from genopath.roi.kernels import KERNELS, LINEAR, KernelRegression, RoiRegressions

FORMAT = "genopath-roi-model"
VERSION = 1


@dataclass(frozen=True)
class ModelVariant:
    snp: str
    chrom: str | None
    pos: int | None
    effect_allele: str | None
    other_allele: str | None
    sign: int  # -1 if the model counts an unnamed allele: the one that the input did not count
    mean: float
    deviation: float
    importance: float


@dataclass(frozen=True)
class ModelRoi:
    name: str
    mean: float
    scale: float
    held_out_r2: float | None


@dataclass(frozen=True)
class RoiModel:
    method: str
    beats_mean: bool
    variants: list[ModelVariant]
    rois: list[ModelRoi]
    regressions: RoiRegressions

    def predict(self, dosages: np.ndarray) -> np.ndarray:
        """Samples by ROIs at the cohort's mean covariates, from samples by variants (or NaN)."""
        means, deviations = np.array([(each.mean, each.deviation) for each in self.variants]).T
        features = np.nan_to_num((dosages - means) / deviations) * np.sqrt(self._importances)
        targets = self.regressions.predict(features)
        means, scales = np.array([(roi.mean, roi.scale) for roi in self.rois]).T
        return means + scales * targets

    def coverage(self, present: np.ndarray) -> np.ndarray:
        """The share of the variants flagged along the last axis, or of their importance if less."""
        lost = (~present @ self._importances) / (self._importances.sum() or 1)
        return np.minimum(present.mean(axis=-1), 1 - lost)

    @property
    def _importances(self) -> np.ndarray:
        return np.array([variant.importance for variant in self.variants])


def write_model(model: RoiModel, path: Path) -> None:
    document = {"format": FORMAT, "version": VERSION, **asdict(model)}
    with atomic(path) as partial:
        partial.write_text(json.dumps(document, allow_nan=False, default=np.ndarray.tolist) + "\n")


def read_model(path: Path) -> RoiModel:
    fix = "Give the roi/model.json that a run wrote."
    try:
        document = json.loads(path.read_bytes())
    except ValueError:
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UserError(f"{path} is not a whole genopath ROI model. {fix}")
    if document.get("version") != VERSION:
        raise UserError(
            f"{path} has format version {document.get('version')}, and this genopath reads "
            f"version {VERSION}. Use the genopath that wrote it, or fit the model again."
        )
    try:
        return _parse(document)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged ({type(error).__name__}: {error}). {fix}") from None


def _parse(document: dict[str, Any]) -> RoiModel:
    variants = [ModelVariant(**fields) for fields in document["variants"]]
    rois = [ModelRoi(**fields) for fields in document["rois"]]
    support = np.array(document["regressions"]["support"], float).reshape(-1, len(variants))
    regressions = [
        KernelRegression(**{**fields, "coefficients": np.array(fields["coefficients"], float)})
        for fields in document["regressions"]["rois"]
    ]
    for roi, regression in zip(rois, regressions, strict=True):
        expected = len(variants) if regression.kernel == LINEAR else len(support)
        if regression.kernel not in KERNELS or regression.coefficients.shape != (expected,):
            raise ValueError(f"the kernel and coefficients of {roi.name} do not fit")
    model = RoiModel(
        document["method"],
        document["beats_mean"],
        variants,
        rois,
        RoiRegressions(support, regressions),
    )
    if not all(v.deviation > 0 and v.importance >= 0 and v.sign in (1, -1) for v in variants):
        raise ValueError("a variant's deviation, importance or sign is out of range")
    if not np.isfinite(model.predict(np.zeros((1, len(variants))))).all():
        raise ValueError("a number is not finite")
    return model
