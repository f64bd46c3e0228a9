"""Illumina arrays with a detection p-value for each value, from GenomeStudio or from GEO."""

import re

import numpy as np

from genopath.errors import UserError
from genopath.formats.chromosomes import read_positions, tidy_chromosomes
from genopath.formats.grids import ColumnRoles, Declared, Grid, features_by_samples, read_numbers
from genopath.formats.names import find_columns, plain
from genopath.formats.tables import Table

MAX_DETECTION_P = 0.01
_DETECTION = re.compile(r"detection[ ._-]?p", re.I)
_SUFFIXES = (r"[ ._]AVG_Beta$", r"[ ._]AVG_Signal$")


def read_illumina(table: Table) -> Grid | None:
    """None for any other table. Methylation that was not detected is missing."""
    header = table.header
    tests = np.flatnonzero([bool(_DETECTION.search(name)) for name in header])
    for suffix in _SUFFIXES:
        if len(values := np.flatnonzero([bool(re.search(suffix, name, re.I)) for name in header])):
            break
    else:
        if len(tests) < 2:
            return None
        values = tests - 1  # GEO's layout: each sample's values, then their p-values.
        if (np.diff(tests) != 2).any():
            raise UserError(
                f'{table.path} has several columns for each sample, such as "{header[values[0]]}", '
                "and none is AVG_Beta.\nGive beta values, each followed by its detection p-value."
            )
    written = [header[i] for i in values]
    samples = [re.sub(suffix, "", name, flags=re.I) for name in written]
    by_sample = {plain(_DETECTION.split(header[i])[0]): i for i in tests}
    if all(plain(name) in by_sample for name in samples):
        tests = np.array([by_sample[plain(name)] for name in samples])
    elif len(tests) not in (0, len(values)):
        raise UserError(
            f"{table.path} has {len(values):,} samples, but {len(tests):,} columns of detection "
            "p-values.\nExport it again with one for each sample."
        )
    aliases = ["pos" if plain(name) in ("mapinfo", "cpgcoordinate") else name for name in header]
    labels = find_columns(aliases, "symbol", "chrom", "pos") | {"id": 0}
    grid = read_numbers(table, ColumnRoles(labels, np.r_[values, tests]), np.float32, None, False)
    levels, p_values = np.split(grid.values, [len(values)], axis=1)
    form = "Illumina array"
    # In an expression array, a probe that is not detected has a low value, not a wrong one.
    if len(tests) and not ((levels < 0) | (levels > 1)).any():
        levels[p_values > MAX_DETECTION_P] = np.nan
        form = f"methylation array (missing where detection p > {MAX_DETECTION_P})"
    probes = grid.axes.rows.filter(["id", "symbol"])
    if {"chrom", "pos"} <= labels.keys():
        pos = read_positions(grid.axes.rows["pos"], table.path, table.notation)
        probes = probes.assign(chrom=tidy_chromosomes(grid.axes.rows["chrom"]), start=pos, end=pos)
    declared = Declared(counts=False, headings=written)
    return features_by_samples(table.path, form, probes, samples, levels.copy(), declared)
