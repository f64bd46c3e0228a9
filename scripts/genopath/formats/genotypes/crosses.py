"""Genotypes of crosses, as R/qtl, R/qtl2 and GeneNetwork write them.

On X, males are written as homozygotes and so count 0 or 2, as in every other format.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats import grids
from genopath.formats.control import Control, read_control
from genopath.formats.genotypes.calls import read_calls, read_text, with_coding
from genopath.formats.genotypes.letters import Coding, cross_coding
from genopath.formats.genotypes.maps import map_columns, with_positions
from genopath.formats.genotypes.source import Source
from genopath.formats.grids import ColumnRoles
from genopath.formats.names import examples
from genopath.formats.rqtl import CrossTable
from genopath.formats.tables import open_table
from genopath.formats.text import lines, open_text

# In R/qtl2, 1, 2 and 3 are AA, AB and BB, except that in these crosses 2 is BB.
_INBRED = {"riself", "risib", "dh", "haploid"}
_TWO_PARENTS = {*_INBRED, "bc", "f2", "ail"}
_RQTL2_CODES = {"A": "1", "H": "2", "B": "3"}
_MAPS = ("cM_", "Mb_")


def open_rqtl(cross: CrossTable) -> Source:
    calls = read_calls(cross.table, cross.genotypes, True)
    source = calls.source("R/qtl csv", with_positions(cross.markers, cross.table), True)
    return replace(source, names_x=True)


def open_rqtl2(path: Path, missing_values: tuple[str, ...]) -> list[Source]:
    """The genotype files that a control file names, with its physical or else its genetic map."""
    control = read_control(path)
    coding, markers = _rqtl2_coding(control), _rqtl2_map(control)
    in_rows = not control.transposed
    absent = {*missing_values, *control.listed("na.strings"), "-"}
    sources = []
    for file in control.files("geno"):
        table = open_table(file)
        calls = read_text(table, ColumnRoles({"id": 0}, np.arange(1, len(table.header))), in_rows)
        snps = calls.axes.columns if in_rows else calls.axes.ids
        variants = markers.reindex(snps).rename_axis("snp").reset_index()
        if len(markers) and variants["chrom"].isna().all():
            raise UserError(
                f"{file} has the markers {examples(snps)}, and its map has "
                f"{examples(markers.index)}.\nUse the same names in both, and check "
                f"geno_transposed in {path.name}."
            )
        form = f"R/qtl2 {control.entries['crosstype']} in {file.name}"
        source = with_coding(calls, coding, absent).source(form, variants, in_rows)
        sources.append(replace(source, path=path, names_x=True))
    return sources


def _rqtl2_coding(control: Control) -> Coding:
    codes = control.section("genotypes") or _RQTL2_CODES
    kind, alleles = control.listed("crosstype")[0], control.listed("alleles")
    if kind not in _TWO_PARENTS:  # `alleles` names the founders, so use the homozygotes' codes.
        alleles = [next((call for call in codes if codes[call] == n), n) for n in "13"]
    one, two = alleles if len(alleles) == 2 else "AB"
    if kind in _INBRED:
        pairs = {"1": (one, one), "2": (two, two)}
    else:
        pairs = cross_coding(("1", "3"), "2", (one, two))
    return {call: pairs[code] for call, code in codes.items() if code in pairs}


def _rqtl2_map(control: Control) -> pd.DataFrame:
    """Indexed by marker. The columns go by their order, whatever they are named."""
    parts = []
    for file in control.files(control.map_key):
        if len((table := open_table(file)).header) < 3:
            raise UserError(f"{file} is not a map.\nGive it the columns marker, chr and pos.")
        unit = "mb" if control.map_key == "pmap" else "cm"
        parts.append(with_positions(table.read(snp=0, chrom=1, **{unit: 2}), table))
    markers = pd.concat(parts or [pd.DataFrame(columns=["snp", "chrom"])]).drop_duplicates()
    if (twice := markers["snp"].duplicated()).any():
        raise UserError(
            f"The map of {control.path} gives {examples(markers['snp'][twice])} more than one "
            "position.\nKeep one row for each marker."
        )
    markers["chrom"] = markers["chrom"].mask(markers["chrom"].isin(control.listed("x_chr")), "X")
    return markers.set_index("snp")


def open_genenetwork(path: Path) -> Source:
    """A .geno file: lines such as `@mat:B` declare the calls, above a table of markers."""
    declared, skip = {"het": "H", "unk": "U"}, 0
    with open_text(path) as stream:
        for line in lines(stream, path):
            if (text := line.strip(' \t\n",;')) and not text.startswith(("#", "@")):
                break
            key, _, value = text.partition(":")
            declared |= {key[1:].strip(): value.strip()} if key.startswith("@") else {}
            skip += 1
    if not {"mat", "pat"} <= declared.keys():
        raise UserError(
            f"{path} is not GeneNetwork's .geno, which starts with the lines @mat: and @pat:.\n"
            "Add them. If the file is EIGENSTRAT's, convert it to PLINK's format."
        )
    table = open_table(path, skip=skip)
    labels = map_columns(table.header[:10])
    if not {"snp", "chrom"} <= labels.keys():
        raise UserError(f"{path} has no header.\nStart its table with Chr, Locus and cM.")
    labels["id"] = labels.pop("snp")
    # Some files have further maps, such as Mb_mm9, which are no strains.
    strains = [i for i in grids.other_columns(table, labels) if table.header[i][:3] not in _MAPS]
    calls = read_text(table, ColumnRoles(labels, np.array(strains, dtype=int)), False)
    parents = declared["mat"], declared["pat"]
    calls = with_coding(calls, cross_coding(parents, declared["het"], parents), {declared["unk"]})
    variants = with_positions(calls.axes.rows.rename(columns={"id": "snp"}), table)
    return replace(calls.source("GeneNetwork .geno", variants, False), names_x=True)
