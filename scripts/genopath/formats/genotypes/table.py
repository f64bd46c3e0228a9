"""Genotypes as one table, either way round: plain, .raw, .traw, HapMap, BIMBAM or R/qtl's."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats import grids
from genopath.formats.cells import MISSING, is_number
from genopath.formats.genotypes.calls import holds_letters, read_calls
from genopath.formats.genotypes.crosses import open_rqtl
from genopath.formats.genotypes.letters import NO_CALL, is_call
from genopath.formats.genotypes.maps import map_columns, with_positions
from genopath.formats.genotypes.source import SLACK, Source
from genopath.formats.grids import Axes, ColumnRoles
from genopath.formats.names import examples, find_columns, names_ids, plain
from genopath.formats.rqtl import as_cross
from genopath.formats.sample_ids import unnamed_samples
from genopath.formats.tables import Table, open_table

# Columns beside the genotypes that would pass for dosages or for letters.
_NOT_GENOTYPES = {"cm", "mb", "sex", "gender", "pheno", "phenotype", "status", "alleles", "strand"}
_RAW_COLUMNS = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_IDS = {"id", "family"}
_HAPMAP_COLUMNS = 11


def open_genotype_table(
    path: Path, samples: Collection[str], snps: Collection[str], missing_values: tuple[str, ...]
) -> Source:
    """Read a table. The `samples` or `snps` known from elsewhere say which way round it is."""
    # A sentinel that was listed for the phenotypes, such as 0, must not erase real genotypes.
    missing = (cell for cell in missing_values if not (is_number(cell) and -1 <= float(cell) <= 2))
    table = open_table(path, (*missing, "-"))
    if [name.upper() for name in table.header[1:6]] == _RAW_COLUMNS[1:]:
        calls = read_calls(table, _raw_columns(table), True)
        return calls.source("PLINK .raw", _raw_variants(calls.axes), True)
    if cross := as_cross(table):
        return open_rqtl(cross)
    form, table, columns = _hapmap(table) or _bimbam(table) or _plain(table)
    calls = read_calls(table, columns, False if columns.labels.keys() - _IDS else None)
    axes = calls.axes
    if _has_samples_in_rows(axes, samples, snps):
        return calls.source(f"{form}, samples in rows", pd.DataFrame({"snp": axes.columns}), True)
    variants = with_positions(axes.rows.rename(columns={"id": "snp"}), table)
    source = calls.source(f"{form}, samples in columns", variants, False)
    return replace(source, joins_family="COUNTED" in table.header[:5])


def _hapmap(table: Table) -> tuple[str, Table, ColumnRoles] | None:
    """https://bitbucket.org/tasseladmin/tassel-5-source/wiki/UserManual/Load/Load"""
    names = list(map(plain, table.header[:_HAPMAP_COLUMNS]))
    if names[1:5] != ["alleles", "chrom", "pos", "strand"] or names[-1] != "qccode":
        return None
    samples = np.arange(_HAPMAP_COLUMNS, len(table.header))
    return "HapMap", table, ColumnRoles({"id": 0, "chrom": 2, "pos": 3}, samples)


def _bimbam(table: Table) -> tuple[str, Table, ColumnRoles] | None:
    """Mean genotypes, which count the first allele: https://github.com/genetics-statistics/GEMMA"""
    if not _is_bimbam(table):
        return None
    header = ["snp", "minor", "major", *unnamed_samples(len(table.header) - 3)]
    columns = ColumnRoles(
        {"id": 0, "effect_allele": 1, "other_allele": 2}, np.arange(3, len(header))
    )
    return "BIMBAM", replace(table, header=header, top=table.top - 1), columns


def _plain(table: Table) -> tuple[str, Table, ColumnRoles]:
    columns = _table_columns(table)
    without = f", without the columns {examples(columns.ignored)}" if columns.ignored else ""
    return table.form + without, table, columns


def _has_samples_in_rows(axes: Axes, samples: Collection[str], snps: Collection[str]) -> bool:
    if axes.samples_in_rows is None and len(snps):
        in_rows, in_columns = (pd.Index(ids).isin(snps).mean() for ids in (axes.ids, axes.columns))
        if min(in_rows, in_columns) == 0 < max(in_rows, in_columns):
            return bool(in_columns)
    return axes.has_samples_in_rows(samples, default=True)


def _raw_columns(table: Table) -> ColumnRoles:
    """Leave out the dominance columns that `--recode AD` adds."""
    values = [i for i, name in enumerate(table.header) if i >= 6 and not name.endswith("_HET")]
    return ColumnRoles({"id": 1, "family": 0, "sex": 4}, np.array(values, dtype=int))


def _table_columns(table: Table) -> ColumnRoles:
    leading = table.header[:_HAPMAP_COLUMNS]
    labels = map_columns(leading)
    if {"snp", "chrom"} <= labels.keys():
        labels["id"] = labels.pop("snp")
        alleles = find_columns(leading, "effect_allele", "other_allele")
        # A1 and A2 could also be samples, named by their wells.
        labels |= {name: i for name, i in alleles.items() if _holds_alleles(table, i)}
    else:
        labels = grids.label_columns(table)
        if holds_letters(table, [labels["id"]]) and names_ids(table.header[-1]):
            labels = {"id": len(table.header) - 1}  # The first column's letters are no IDs.
    ends = {*range(len(leading)), *range(len(table.header))[-len(leading) :]} - {*labels.values()}
    others = {table.header[i]: i for i in ends if plain(table.header[i]) in _NOT_GENOTYPES}
    values = grids.other_columns(table, others | labels)
    if not holds_letters(table, values):
        columns = grids.numeric_columns(table, others | labels)
        return ColumnRoles(labels, columns.values, [*others, *columns.ignored])
    is_annotation = partial(_is_annotation, table)
    ignored = [*takewhile(is_annotation, values), *takewhile(is_annotation, reversed(values))]
    return ColumnRoles(
        labels, np.setdiff1d(values, ignored), [*others, *(table.header[i] for i in ignored)]
    )


def _holds_alleles(table: Table, column: int) -> bool:
    """Words, unless they are calls in letters like those of the columns after them."""
    cells = {row[column] for row in table.preview}
    later = {cell for row in table.preview for cell in row[column + 2 : column + 100]}
    is_sample = plain(table.header[column]) in ("a1", "a2") and cells <= later
    return grids.holds_words(table, column) and not is_sample


def _is_annotation(table: Table, column: int) -> bool:
    """Whether a column in a table of letters has values, but no call among them."""
    cells = {row[column] for row in table.preview} - {*MISSING, *NO_CALL}
    return bool(cells - set(table.notation.missing_values)) and not any(map(is_call, cells))


def _is_bimbam(table: Table) -> bool:
    """Whether the first line is already a SNP, two alleles and dosages."""
    alleles, dosages = table.header[1:3], [cell for cell in table.header[3:] if cell not in MISSING]
    are_dosages = all(is_number(cell) and abs(float(cell) - 1) <= 1 + SLACK for cell in dosages)
    is_text = bool(table.separator) and not any(map(is_number, alleles))
    return is_text and len(table.header) > 6 and are_dosages


def _raw_variants(axes: Axes) -> pd.DataFrame:
    """A column `rs1_A`, or `rs1_A(/G)`, counts A, whether that is PLINK 1's A1 or PLINK 2's REF."""
    pattern = r"^(?P<snp>.*)_(?P<effect_allele>[^_(]+)(?:\(/(?P<other_allele>[^)]*)\))?$"
    variants = pd.Series(axes.columns, dtype="str").str.extract(pattern)
    if (unnamed := variants["snp"].isna()).any():
        raise UserError(
            f'{axes.path}: the column "{axes.columns[unnamed.idxmax()]}" does not end in the '
            "allele that it counts, as in rs123_A.\nExport the file again with --export A."
        )
    return variants
