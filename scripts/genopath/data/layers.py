"""Choosing the columns of a middle layer that are its features."""

import re
from collections import Counter
from typing import Any

import numpy as np

from genopath.data.findings import Findings
from genopath.data.missing_codes import is_score
from genopath.data.rois import is_roi_table, roi_layer
from genopath.data.selection import column_conditions
from genopath.errors import UserError
from genopath.formats.grids import Panel
from genopath.formats.names import examples, names_ids

_MOST_DESCRIPTIONS = 50  # More columns than this that stand out are a second kind of feature.


def choose_features(
    panel: Panel,
    samples: list[str],
    covariates: set[str],
    settings: dict[str, Any],
    findings: Findings,
) -> Panel:
    """Drop what describes the samples, such as a plate or an age, or stop where that is unclear."""
    kinds = settings.get("column_kinds") or {}
    left_out = {*column_conditions(settings), *(name for name in kinds if kinds[name] == "ignore")}
    if panel.corner is not None:  # With samples in columns, a covariate's namesake is a gene.
        left_out |= covariates - set(kinds)
    if described := left_out.intersection(panel.names):
        findings.drop(f"columns of {panel.path.name}", "about the samples", described)
        panel = panel.only([name not in described for name in panel.names])
    if is_roi_table(panel, kinds):
        panel = roi_layer(panel, samples, settings, findings)
    if panel.corner is not None and (odd := _odd_columns(panel) - set(kinds)):
        raise UserError(
            f"{panel.path} has columns unlike its others, which may describe the samples: "
            f"{examples(odd, _MOST_DESCRIPTIONS)}.\nUnder column_kinds in the config, set each "
            f'to ignore, or to quantity if it is a feature: {{"{min(odd)}": ignore}}'
        )
    return panel


def _odd_columns(panel: Panel) -> set[str]:
    """Small whole numbers among decimals, and beside text, names that break the others' pattern."""
    if panel.form.startswith(("FreeSurfer", "SomaScan")):
        return set()
    names, most = np.array(panel.names, object), min(_MOST_DESCRIPTIONS, len(panel.names) // 2)
    whole = np.array([not (row > np.floor(row)).any() for row in panel.values], bool)
    odd = {
        names[i] for i in np.flatnonzero(whole) if whole.sum() <= most and is_score(panel.values[i])
    }
    if any(not names_ids(name) for name in panel.details):
        patterns = np.array([re.sub(r"\d+", "0", name) for name in names], object)
        for usual, count in Counter(patterns).most_common(1):
            if "0" in usual and len(names) - count <= most:
                odd |= set(names[patterns != usual])
    return odd
