"""Reading all of a cohort's files, each the right way round and with its samples matched."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath.config_tables import layer_list, table_names
from genopath.data.findings import Findings, InputFile
from genopath.data.samples import Roster, SampleMap, check_id_column, match_samples
from genopath.data.selection import column_conditions, keep_ids, keep_rows, matches
from genopath.data.store import map_positions
from genopath.errors import UserError
from genopath.formats.annotation import read_genes
from genopath.formats.cells import is_number
from genopath.formats.chromosomes import has_many_autosomes
from genopath.formats.expression import read_expression
from genopath.formats.genotypes import Genotypes, open_genotypes
from genopath.formats.grids import Grid, Panel
from genopath.formats.names import examples
from genopath.formats.pairs import read_sample_map
from genopath.formats.traits import read_rois, read_traits

# The tables of samples beside the middle layers, by their config keys.
_READERS: dict[str, Callable[[Path, tuple[str, ...]], Grid]] = {
    "phenotypes": read_traits,
    "covariates": read_traits,
    "rois": read_rois,
}
_OTHER_ANALYSIS = {"network": "rois", "roi": "phenotypes"}


@dataclass
class Inputs:
    """What could be read.

    `panels` are by role: a config key, or `layer_role` of a middle layer. `annotations` are by
    file. `rosters` has the matched IDs of each file that has samples, and `kept` those of them
    that keep_samples allows.
    """

    genotypes: Genotypes | None = None
    annotations: dict[Path, pd.DataFrame] = field(default_factory=dict)
    panels: dict[str, list[Panel]] = field(default_factory=dict)
    rosters: list[Roster] = field(default_factory=list)
    kept: set[str] = field(default_factory=set)

    def panel(self, role: str) -> Panel | None:
        return next(iter(self.panels.get(role, [])), None)

    def samples(self, role: str) -> set[str]:
        return {name for roster in self.rosters if roster.role == role for name in roster.ids}


def layer_role(name: str) -> str:
    return name if name == "expression" else f"layer {name}"


def paths(settings: dict[str, Any], key: str) -> list[Path]:
    """The files under a config key, which may name none, one or several."""
    value = settings.get(key) or []
    return [Path(path) for path in (value if isinstance(value, list) else [value])]


def read_inputs(settings: dict[str, Any], analysis: str, findings: Findings) -> Inputs:
    """Read the files of the `network` or the `roi` analysis. Problems go to `findings`."""
    listed = settings.get("missing_values") or ()
    missing = tuple(str(value).strip() for value in listed if not isinstance(value, dict))
    layers = layer_list(settings) if analysis == "network" else []
    inputs, sample_map = Inputs(), SampleMap()
    with findings.attempt():
        sample_map = _read_map(settings, findings)
    other = _OTHER_ANALYSIS[analysis]
    files = [(layer_role(layer["name"]), Path(layer["file"])) for layer in layers]
    files += [(key, path) for key in _READERS if key != other for path in paths(settings, key)]
    grids = _read_grids(files, missing, findings)
    _add_annotations(inputs, settings, layers, grids, findings)
    with findings.attempt():
        known = {name for _, grid in grids for name in grid.axes.possible_samples}
        _add_genotypes(inputs, settings, sample_map.aliases(known), missing, findings)
    genotyped = inputs.samples("genotypes")
    tables = _turn_all(grids, genotyped, sample_map, findings)
    for role, panel in tables:
        _record(role, panel, findings)
        _erase_codes(panel, [entry for entry in listed if isinstance(entry, dict)])
    conditions = column_conditions(settings)
    if set(conditions).difference(*(panel.text(conditions) for _, panel in tables)):
        # The column that selects samples may be in a table that only the other analysis fits.
        grids = _read_grids([(other, path) for path in paths(settings, other)], missing, findings)
        tables += _turn_all(grids, genotyped, sample_map, findings)
    _match(inputs, tables, settings, sample_map, findings)
    inputs.panels.pop(other, None)
    inputs.rosters = [roster for roster in inputs.rosters if roster.role != other]
    return inputs


def _read_map(settings: dict[str, Any], findings: Findings) -> SampleMap:
    if not settings.get("sample_map"):
        return SampleMap()
    path = Path(settings["sample_map"])
    pairs = read_sample_map(path)
    findings.files.append(
        InputFile("sample_map", path, "pairs of IDs", sum(map(len, pairs.values())))
    )
    names = settings.get("table_names") or table_names(settings)
    if unknown := set(pairs) - {"", *names}:
        raise UserError(
            f"{path} has rows for {examples(unknown)}, which the config does not name.\n"
            f"In its column of files, choose from {examples(names, 30)}."
        )
    return SampleMap(pairs.pop("", {}), pairs)


def _read_grids(
    files: list[tuple[str, Path]], missing: tuple[str, ...], findings: Findings
) -> list[tuple[str, Grid]]:
    grids = []
    for role, path in files:
        with findings.attempt():
            grids.append((role, _READERS.get(role, read_expression)(path, missing)))
    return grids


def _add_annotations(
    inputs: Inputs,
    settings: dict[str, Any],
    layers: list[dict[str, Any]],
    grids: list[tuple[str, Grid]],
    findings: Findings,
) -> None:
    labels = (grid.axes.ids + grid.axes.columns for role, grid in grids if role not in _READERS)
    measured = set().union(*labels)
    positions = [Path(layer["positions"]) for layer in layers if layer["positions"]]
    for path in dict.fromkeys(paths(settings, "genes") + positions):
        with findings.attempt():
            inputs.annotations[path], form = read_genes(path, measured)
            findings.files.append(InputFile("genes", path, form, len(inputs.annotations[path])))


def _add_genotypes(
    inputs: Inputs,
    settings: dict[str, Any],
    known: set[str],
    missing: tuple[str, ...],
    findings: Findings,
) -> None:
    inputs.genotypes = genotypes = open_genotypes(
        paths(settings, "genotypes"),
        settings.get("markers"),
        known_samples=known,
        missing_values=missing,
        many_autosomes=any(
            has_many_autosomes(genes["chrom"], genes["start"])
            for genes in inputs.annotations.values()
        ),
    )
    for source in genotypes.sources:
        sizes = len(source.variants), len(source.samples)
        findings.files.append(InputFile("genotypes", source.path, source.form, *sizes))
    for path in paths(settings, "markers"):
        placed = int(map_positions(genotypes.variants).notna().sum())
        findings.files.append(InputFile("markers", path, "positions of SNPs", placed))
    first = genotypes.sources[0]
    inputs.rosters.append(
        Roster("genotypes", first.path, first.samples, first.families, first.joins_family)
    )


def _turn_all(
    grids: list[tuple[str, Grid]], genotyped: set[str], sample_map: SampleMap, findings: Findings
) -> list[tuple[str, Panel]]:
    """Find each table's samples by those of the files before it, or else by all other labels."""
    tables, settled = [], set(genotyped)
    for i, (role, grid) in enumerate(grids):
        known = sample_map.aliases(settled)
        if known.isdisjoint(grid.axes.possible_samples):
            later = (other.axes for other_role, other in grids[i + 1 :] if other_role != role)
            known = sample_map.aliases(known.union(*(axes.possible_samples for axes in later)))
        with findings.attempt():
            panel = grid.panel(grid.axes.has_samples_in_rows(known, default=role in _READERS))
            if headings := panel.declared.headings:  # sample_map may list a column's whole name.
                pairs = zip(headings, panel.samples, strict=True)
                panel = replace(
                    panel, samples=[h if h in sample_map.shared else s for h, s in pairs]
                )
            tables.append((role, panel))
            settled.update(panel.samples)
    return tables


def _record(role: str, panel: Panel, findings: Findings) -> None:
    findings.files.append(InputFile(role, panel.path, panel.form, *panel.values.shape))
    findings.drop(f"columns of {panel.path.name}", "not measurements", panel.ignored)
    for reason, names in panel.declared.dropped.items():
        findings.drop("genes", reason, names)


def _erase_codes(panel: Panel, entries: list[dict[str, list[Any]]]) -> None:
    """Apply, in place, the missing_values that are listed for single columns."""
    for name, codes in (pair for entry in entries for pair in entry.items()):
        for i in np.flatnonzero(panel.variables["id"] == name):
            row = panel.values[i]
            if row.dtype == object:
                row[matches(row, codes)] = ""
            else:
                numbers = [float(code) for code in codes if is_number(str(code))]
                row[np.isin(row, np.array(numbers, row.dtype))] = np.nan


def _match(
    inputs: Inputs,
    tables: list[tuple[str, Panel]],
    settings: dict[str, Any],
    sample_map: SampleMap,
    findings: Findings,
) -> None:
    """Choose the tables' rows, and give each sample one ID in all of them."""
    roles, panels = [role for role, _ in tables], [panel for _, panel in tables]
    deciding: list[list[int]] = []
    for panel in panels:
        with findings.attempt():
            check_id_column(panel, sample_map.aliases(inputs.samples("genotypes")))
    if conditions := column_conditions(settings):
        with findings.attempt():
            panels, deciding = keep_rows(panels, conditions)
    own = [
        Roster(r, p.path, p.samples, p.families, panel=p)
        for r, p in zip(roles, panels, strict=True)
    ]
    matched = match_samples(inputs.rosters + own, sample_map, findings)
    inputs.rosters = [replace(roster, panel=None) for roster in matched]
    own = inputs.rosters[len(matched) - len(own) :]
    for roster, panel in zip(own, panels, strict=True):
        inputs.panels.setdefault(roster.role, []).append(replace(panel, samples=roster.ids))
    with findings.attempt():
        everyone = {name for roster in matched for name in roster.ids}
        inputs.kept = keep_ids(settings, everyone, sample_map.shared)
    for some in deciding:
        inputs.kept &= {name for i in some for name in own[i].ids}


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
