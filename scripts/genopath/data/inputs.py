"""Reading all of a cohort's files, each the right way round and with its samples matched."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath.data.findings import Findings, InputFile
from genopath.data.samples import Roster, match_samples
from genopath.formats.annotation import read_genes
from genopath.formats.chromosomes import has_many_autosomes
from genopath.formats.expression import read_expression
from genopath.formats.genotypes import Genotypes, open_genotypes
from genopath.formats.grids import Grid, Panel
from genopath.formats.pairs import read_sample_map
from genopath.formats.traits import read_rois, read_traits

# The tables of samples that each analysis reads beside the genotypes, by their config keys.
TABLES = {"network": ("expression", "phenotypes", "covariates"), "roi": ("rois", "covariates")}

_READERS: dict[str, Callable[[Path, tuple[str, ...]], Grid]] = {
    "expression": read_expression,
    "phenotypes": read_traits,
    "covariates": read_traits,
    "rois": read_rois,
}


@dataclass
class Inputs:
    """What could be read. `rosters` has the matched IDs of each file that has samples."""

    genotypes: Genotypes | None = None
    genes: pd.DataFrame | None = None
    panels: dict[str, list[Panel]] = field(default_factory=dict)
    rosters: list[Roster] = field(default_factory=list)

    def panel(self, role: str) -> Panel | None:
        return next(iter(self.panels.get(role, [])), None)

    def samples(self, role: str) -> set[str]:
        return {name for roster in self.rosters if roster.role == role for name in roster.ids}


def paths(settings: dict[str, Any], key: str) -> list[Path]:
    """The files under a config key, which may name none, one or several."""
    value = settings.get(key) or []
    return [Path(path) for path in (value if isinstance(value, list) else [value])]


def read_inputs(settings: dict[str, Any], analysis: str, findings: Findings) -> Inputs:
    missing = tuple(str(value).strip() for value in settings.get("missing_values") or ())
    inputs, sample_map = Inputs(), {}
    for path in paths(settings, "sample_map"):
        with findings.attempt():
            sample_map = read_sample_map(path)
            findings.files.append(InputFile("sample_map", path, "pairs of IDs", len(sample_map)))
    for path in paths(settings, "genes"):
        with findings.attempt():
            inputs.genes, form = read_genes(path)
            findings.files.append(InputFile("genes", path, form, len(inputs.genes)))
    grids = []
    for role in TABLES[analysis]:
        for path in paths(settings, role):
            with findings.attempt():
                grids.append((role, _READERS[role](path, missing)))
    with findings.attempt():
        known = {name for _, grid in grids for name in grid.axes.possible_samples}
        _add_genotypes(inputs, settings, known | _aliases(known, sample_map), missing, findings)
    for i, (role, grid) in enumerate(grids):
        with findings.attempt():
            unturned = [other for other_role, other in grids[i + 1 :] if other_role != role]
            _add_panel(
                inputs, role, _turn(grid, role, inputs.rosters, unturned, sample_map), findings
            )
    _match(inputs, sample_map, findings)
    return inputs


def _aliases(samples: set[str], sample_map: dict[str, str]) -> set[str]:
    """The other IDs that stand for the same people as `samples`."""
    people = {sample_map.get(name, name) for name in samples}
    return people | {old for old, new in sample_map.items() if new in people}


def _add_genotypes(
    inputs: Inputs,
    settings: dict[str, Any],
    known: set[str],
    missing: tuple[str, ...],
    findings: Findings,
) -> None:
    genes = inputs.genes
    inputs.genotypes = genotypes = open_genotypes(
        paths(settings, "genotypes"),
        settings.get("markers"),
        known_samples=known,
        missing_values=missing,
        many_autosomes=genes is not None and has_many_autosomes(genes["chrom"], genes["start"]),
    )
    for source in genotypes.sources:
        sizes = len(source.variants), len(source.samples)
        findings.files.append(InputFile("genotypes", source.path, source.form, *sizes))
    for path in paths(settings, "markers"):
        placed = int(genotypes.variants["pos"].notna().sum())
        findings.files.append(InputFile("markers", path, "positions of SNPs", placed))
    first = genotypes.sources[0]
    inputs.rosters.append(
        Roster("genotypes", first.path, first.samples, first.families, first.joins_family)
    )


def _turn(
    grid: Grid, role: str, rosters: list[Roster], unturned: list[Grid], sample_map: dict[str, str]
) -> Panel:
    """Go by the files whose samples are known, or if none of them is here, by all labels."""
    known = {name for roster in rosters for name in roster.ids}
    known |= _aliases(known, sample_map)
    if known.isdisjoint(grid.axes.possible_samples):
        known |= {name for other in unturned for name in other.axes.possible_samples}
        known |= _aliases(known, sample_map)
    return grid.panel(grid.axes.has_samples_in_rows(known, default=role != "expression"))


def _add_panel(inputs: Inputs, role: str, panel: Panel, findings: Findings) -> None:
    inputs.panels.setdefault(role, []).append(panel)
    inputs.rosters.append(Roster(role, panel.path, panel.samples, panel.families))
    findings.files.append(InputFile(role, panel.path, panel.form, *panel.values.shape))
    findings.drop(f"columns of {panel.path.name}", "text, not measurements", panel.ignored)


def _match(inputs: Inputs, sample_map: dict[str, str], findings: Findings) -> None:
    inputs.rosters = match_samples(inputs.rosters, sample_map, findings)
    for role, panels in inputs.panels.items():
        rosters = [roster for roster in inputs.rosters if roster.role == role]
        panels[:] = [replace(p, samples=r.ids) for p, r in zip(panels, rosters, strict=True)]


def aligned(panel: Panel, samples: list[str], absent: object = np.nan) -> np.ndarray:
    """The panel's variables by `samples`, with `absent` for those that it lacks."""
    columns = positions(panel.samples, samples)
    values = panel.values.take(columns, axis=1)
    values[:, columns < 0] = absent
    return values


def positions(ids: list[str], samples: list[str]) -> np.ndarray:
    """Where each of `samples` is among `ids`, or -1."""
    index = {name: i for i, name in enumerate(ids)}
    return np.array([index.get(name, -1) for name in samples], dtype=np.intp)
