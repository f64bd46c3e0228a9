"""ROI tables joined into one, with head size and FreeSurfer's global measures set apart."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from genopath.data.assay import Assay
from genopath.data.findings import Findings
from genopath.data.inputs import aligned
from genopath.data.missing_codes import is_score, missing_codes, stop_on_codes
from genopath.data.selection import column_conditions
from genopath.data.traits import Trait
from genopath.errors import UserError
from genopath.formats.grids import Panel
from genopath.formats.names import examples, names_ids, plain
from genopath.formats.traits import FREESURFER
from genopath.minimums import MIN_SAMPLES

HEAD_SIZE = "head_size"
_HEAD_SIZE = re.compile(
    r"(volumeof|estimated|segmentationbased|total|e|s|sb)*(intracranial|icv|tiv|headsize)"
    r"(vol|volume|cavity|wholebrain|mm3|cm3|ml|bl)*"
)
_ADULT_HEAD = 1.35e6, 2e6  # mm³. No part of the brain has a median volume in this range.
_NOT_A_REGION = re.compile(r"(brainsegvol|maskvol).*|[lr]?h?surfaceholes")
_NOT_A_VOLUME = re.compile(r"thick|curv|foldind|Measure:(mean|std)", re.I)
_A_VOLUME = re.compile(r"vol|area", re.I)
# In the same unit, a small nucleus is 3e-5 of the head, and a thickness or a ratio under 3e-6.
_SMALLEST_VOLUME = 1e-5


def choose_rois(
    panels: list[Panel], covariates: set[str], settings: dict[str, Any], findings: Findings
) -> list[Panel]:
    """The tables with only their regions and head size, which is named HEAD_SIZE."""
    patterns, kinds = settings.get("roi_columns"), settings.get("column_kinds") or {}
    left_out = {*column_conditions(settings), *(n for n in kinds if kinds[n] == "ignore")}
    names = {name for panel in panels for name in panel.names}
    chosen = {p: {n for n in names if n == p or fnmatchcase(n, p)} for p in patterns or ["*"]}
    if unknown := [pattern for pattern in chosen if not chosen[pattern]]:
        raise UserError(
            f"{panels[0].path} has no column {examples(unknown)}.\n"
            f"Under roi_columns in the config, choose from {examples(names, 30)}."
        )
    left_out |= names.difference(*chosen.values())
    regions = [_regions(panel, left_out, kinds, findings) for panel in panels]
    for panel in [] if patterns else regions:
        _check_only_regions(panel, covariates, left_out | set(kinds))
    return regions


def is_roi_table(panel: Panel, kinds: dict[str, str]) -> bool:
    """Whether a middle layer is a table of brain regions."""
    if panel.form.startswith(FREESURFER):
        return True
    return len(panel.names) < 10_000 and any(_is_head_size(name, kinds) for name in panel.names)


def roi_layer(
    panel: Panel, samples: list[str], settings: dict[str, Any], findings: Findings
) -> Panel:
    """An ROI table as a middle layer: its regions by `samples`, with volumes adjusted.

    Head size cannot be a covariate of the network, in which some samples have no scan. Each volume
    is replaced by its residual from head size, plus its mean.
    """
    panel = _regions(panel, set(), settings.get("column_kinds") or {}, findings)
    values, size = aligned(panel, samples), _sizes([panel], samples)
    for name, row in zip(panel.names, values, strict=True):
        if size is not None and name != HEAD_SIZE and _is_volume(panel, name, size):
            both = ~np.isnan(row + size)
            if both.any() and np.ptp(size[both]) > 0:
                centred = size - size[both].mean()
                row -= centred * (centred[both] @ row[both]) / (centred[both] @ centred[both])
    if size is not None:
        findings.notes.append(f"The volumes in {panel.path.name} are adjusted for head size.")
    panel = replace(panel, samples=samples, values=values, details={})
    panel = replace(panel, declared=replace(panel.declared, counts=False))
    return panel.only([name != HEAD_SIZE for name in panel.names])


def head_size(panels: list[Panel], samples: list[str], findings: Findings) -> list[Trait]:
    """The covariate that volumes need, if the tables have both. Its values are by `samples`."""
    size = _sizes(panels, samples)
    if size is None or not volumes(panels):
        return []
    findings.notes.append("Head size is a covariate for the ROIs that are volumes or areas.")
    path = next(panel.path for panel in panels if HEAD_SIZE in panel.names)
    return [Trait(path, HEAD_SIZE, size, kind="quantity")]


def volumes(panels: list[Panel]) -> set[str]:
    """The regions to adjust for head size: none if no table gives it."""
    size = _sizes(panels, sorted({name for panel in panels for name in panel.samples}))
    if size is None:
        return set()
    return {n for p in panels for n in p.names if n != HEAD_SIZE and _is_volume(p, n, size)}


def prepare_rois(panels: list[Panel], samples: list[str], findings: Findings) -> Assay:
    """The usable regions by `samples`, NaN where a sample lacks one."""
    regions = _join(panels, samples)
    reasons = {name: _why_unusable(values) for name, values in regions.items()}
    for reason in sorted(set(filter(None, reasons.values()))):
        findings.drop("ROIs", reason, [name for name in reasons if reasons[name] == reason])
    names = sorted(name for name in regions if reasons[name] is None)
    if not names:
        raise UserError(
            f"{panels[0].path} has no ROI that varies among {MIN_SAMPLES} or more genotyped "
            "samples.\nCheck that it is the right file, and that its IDs match the genotypes'."
        )
    return Assay(names, np.array([regions[name] for name in names]))


def _is_head_size(name: str, kinds: dict[str, str]) -> bool:
    return kinds.get(name) == HEAD_SIZE or _HEAD_SIZE.fullmatch(plain(name)) is not None


def _regions(panel: Panel, left_out: set[str], kinds: dict[str, str], findings: Findings) -> Panel:
    """Rename head size, and drop what is no region. A zero far from all other values is missing."""
    whole = {name for name in panel.names if _NOT_A_REGION.fullmatch(plain(name))}
    sizes = {name for name in panel.names if _is_head_size(name, kinds)}
    findings.drop("ROIs", "a measure of the whole head or of the scan's quality", whole | sizes)
    panel = panel.only([name in sizes or name not in whole | left_out for name in panel.names])
    zeros = []
    for name, row in zip(panel.names, panel.values, strict=True):
        if not sizes and name not in kinds and _ADULT_HEAD[0] < _median(row) < _ADULT_HEAD[1]:
            raise UserError(
                f'{panel.path}, column "{name}" is as large as a human head in mm³.\nIf it is head '
                f'size, add to the config: column_kinds: {{"{name}": head_size}}. If not, write '
                "quantity."
            )
        codes = [] if kinds.get(name) == "quantity" else missing_codes(row)
        if codes == [0]:
            row[row == 0] = np.nan
            zeros.append(name)
        else:
            stop_on_codes(f'{panel.path}, column "{name}"', name, codes)
    if zeros:
        findings.notes.append(f"In {examples(zeros)}, 0 is missing: the region was not found.")
    renamed = panel.variables["id"].mask(panel.variables["id"].isin(sizes), HEAD_SIZE)
    return replace(panel, variables=panel.variables.assign(id=renamed))


def _check_only_regions(panel: Panel, covariates: set[str], settled: set[str]) -> None:
    """A table with any clinical column may have more, which no rule could tell from regions."""
    regions = {n: row for n, row in zip(panel.names, panel.values, strict=True) if n != HEAD_SIZE}
    scores = [name for name, row in regions.items() if is_score(row)]
    if len(scores) == len(regions) or panel.form.startswith(FREESURFER):
        scores = []
    named = [name for name in regions if name in covariates or plain(name) in ("age", "sex")]
    text = [name for name in panel.details if not names_ids(name)]
    if others := {*scores, *named, *text} - settled:
        raise UserError(
            f"{panel.path} has columns that are not brain regions, such as {examples(others, 8)}, "
            "so it is not clear which are.\nList the regions under roi_columns in the config. "
            'A * stands for any text, as in roi_columns: ["*_volume"].'
        )


def _median(row: np.ndarray) -> float:
    present = row[~np.isnan(row)]
    return float(np.median(present)) if len(present) else np.nan


def _sizes(panels: list[Panel], samples: list[str]) -> np.ndarray | None:
    tables = [panel.only([name == HEAD_SIZE for name in panel.names]) for panel in panels]
    if not (rows := [row for table in tables for row in aligned(table, samples)]):
        return None
    # Tables repeat it with different rounding. The largest does not depend on their order.
    size = np.fmax.reduce(rows)
    return np.where(size > 0, size, np.nan)


def _is_volume(panel: Panel, name: str, size: np.ndarray) -> bool:
    """By its name or its table's, and failing that by its size beside the head's."""
    if _NOT_A_VOLUME.search(f"{panel.form} {name}"):
        return False
    row = panel.values[panel.names.index(name)]
    is_named = _A_VOLUME.search(f"{panel.form} {name}") is not None
    return is_named or _median(row) > _SMALLEST_VOLUME * _median(size)


def _join(panels: list[Panel], samples: list[str]) -> dict[str, np.ndarray]:
    """Tables may add regions, samples or both, but may not disagree."""
    regions: dict[str, np.ndarray] = {}
    origin: dict[str, Path] = {}
    for panel in panels:
        for name, values in zip(panel.names, aligned(panel, samples), strict=True):
            if name == HEAD_SIZE:
                continue
            earlier = regions.get(name, values)
            if (differs := np.abs(earlier - values) > 0).any():
                i = differs.argmax()
                raise UserError(
                    f'{panel.path}, column "{name}", sample {samples[i]}: {values[i]:g}, but '
                    f"{origin[name]} has {earlier[i]:g} under that name.\nRename or remove one."
                )
            regions[name], origin[name] = np.fmax(earlier, values), panel.path
    return regions


def _why_unusable(values: np.ndarray) -> str | None:
    present = values[~np.isnan(values)]
    if len(present) < MIN_SAMPLES:
        return f"fewer than {MIN_SAMPLES} samples with a value"
    if not present.any():
        return "zero in every sample"
    return "the same value in every sample" if np.ptp(present) == 0 else None
