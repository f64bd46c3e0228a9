"""Covariates as a numeric matrix of full rank."""

import re
from typing import Any

import numpy as np

from genopath.data.assay import Assay
from genopath.data.findings import Findings
from genopath.data.missing_codes import are_whole
from genopath.data.traits import Trait, as_classes, chosen_columns, read_trait
from genopath.errors import UserError
from genopath.formats.grids import Panel

# A covariate adds nothing if the earlier ones leave less than this share of its spread. Tables
# are rounded, so proportions that sum to 1 are collinear only to about their last digit.
_COLLINEAR = 1e-4
_GROUPING = re.compile(
    r"(.*[\W_])?(site|cent(re|er)|batch|plate|scanner|chip|array|lane|cohort|cage|litter)"
    r"[\W_]*(id|no|num|number|code)?",
    re.I,
)


def read_covariates(panel: Panel, settings: dict[str, Any], findings: Findings) -> list[Trait]:
    kinds = settings.get("column_kinds") or {}
    covariates = []
    for name in chosen_columns(panel, settings, "covariate_columns", findings):
        with findings.attempt():
            covariates.append(read_trait(panel, name, kinds.get(name), findings))
    return covariates


def numbered_as_classes(trait: Trait) -> Trait:
    """Take whole numbers for classes if they are few, are long codes, or are named as groups.

    Indicators of each number also remove a linear effect. So where the numbers are a quantity
    after all, this costs a few degrees of freedom and biases nothing.
    """
    levels = np.unique(trait.values)
    if trait.labels or trait.kind or len(levels) < 3 or not are_whole(levels):
        return trait
    repeated = 10 * len(levels) <= len(trait.values)
    if (
        repeated
        and len(levels) <= (200 if levels[0] > 9999 else 10)
        or _GROUPING.fullmatch(trait.name)
    ):
        return as_classes(trait)
    return trait


def encode_covariates(covariates: list[Trait], n_samples: int, findings: Findings) -> Assay:
    """Turn classes into indicators, and keep each column that adds to those before it."""
    names, rows, redundant = [], [], []
    basis = np.full((1, n_samples), n_samples**-0.5)
    for name, row in (column for trait in covariates for column in _columns(trait)):
        rest = centred = row - row.mean()
        for _ in range(2):  # Once is not enough to stay orthogonal in floating point.
            rest = rest - basis.T @ (basis @ rest)
        if np.ptp(row) == 0 or np.linalg.norm(rest) < _COLLINEAR * np.linalg.norm(centred):
            redundant.append(name)
            continue
        basis = np.vstack([basis, rest / np.linalg.norm(rest)])
        names.append(name)
        rows.append(row)
    findings.drop("covariates", "constant, or a combination of the others", redundant)
    if names and len(names) + 2 >= n_samples // 2:
        raise UserError(
            f"{covariates[0].path} makes {len(names)} covariates, too many for half-samples of "
            f"{n_samples // 2}.\nChoose fewer under covariate_columns in the config."
        )
    return Assay(names, np.array(rows).reshape(len(rows), n_samples))


def _columns(trait: Trait) -> list[tuple[str, np.ndarray]]:
    if trait.labels is None or len(trait.labels) == 1:
        return [(trait.name, trait.values)]
    if len(trait.labels) > max(len(trait.values) // 2, 2):
        raise UserError(
            f"{trait.where} is classes with {len(trait.labels):,} different values, such as "
            f'"{trait.labels[0]}", for {len(trait.values):,} samples.\n'
            "Leave it out of covariate_columns in the config, or if it is a quantity, write it as "
            "numbers and say so under column_kinds."
        )
    return [
        (f"{trait.name}={label}", (trait.values == i).astype(float))
        for i, label in enumerate(trait.labels)
        if i > 0
    ]
