"""ROI tables joined into one, with FreeSurfer's global measures set apart."""

import re
from pathlib import Path

import numpy as np

from genopath.data.assay import Assay
from genopath.data.findings import Findings
from genopath.data.inputs import aligned
from genopath.data.traits import Trait
from genopath.errors import UserError
from genopath.formats.grids import Panel
from genopath.formats.names import plain
from genopath.minimums import MIN_SAMPLES

_HEAD_SIZE = re.compile(r"etiv|icv|(estimatedtotal)?intracranialvol(ume)?")
_NOT_A_REGION = re.compile(r"(brainsegvol|maskvol).*|[lr]?h?surfaceholes")
_NOT_A_VOLUME = re.compile(r"thickness|curv|foldind|Measure:(mean|std)", re.I)


def head_size(panels: list[Panel], samples: list[str], findings: Findings) -> list[Trait]:
    """The covariate that volumes need, if the tables have both. Its values are by `samples`."""
    sizes = [
        (panel.path, row)
        for panel in panels
        for name, row in zip(panel.names, aligned(panel, samples), strict=True)
        if _HEAD_SIZE.fullmatch(plain(name))
    ]
    has_volumes = any(
        _is_region(name) and not _NOT_A_VOLUME.search(f"{panel.form} {name}")
        for panel in panels
        for name in panel.names
    )
    if not (sizes and has_volumes):
        return []
    findings.notes.append("Head size is a covariate, since the ROIs include volumes.")
    # Tables repeat it with different rounding. The largest does not depend on their order.
    size = np.fmax.reduce([row for _, row in sizes])
    return [Trait(sizes[0][0], "head_size", np.where(size > 0, size, np.nan))]


def prepare_rois(panels: list[Panel], samples: list[str], findings: Findings) -> Assay:
    """The usable regions by `samples`, NaN where a sample lacks one."""
    regions = _join(panels, samples)
    global_measures = {name for panel in panels for name in panel.names if not _is_region(name)}
    findings.drop("ROIs", "a measure of the whole head or of the scan's quality", global_measures)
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


def _is_region(name: str) -> bool:
    return not (_HEAD_SIZE.fullmatch(plain(name)) or _NOT_A_REGION.fullmatch(plain(name)))


def _join(panels: list[Panel], samples: list[str]) -> dict[str, np.ndarray]:
    """Tables may add regions, samples or both, but may not disagree."""
    regions: dict[str, np.ndarray] = {}
    origin: dict[str, Path] = {}
    for panel in panels:
        for name, values in zip(panel.names, aligned(panel, samples), strict=True):
            if not _is_region(name):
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
