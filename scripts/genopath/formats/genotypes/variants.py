"""Variants' positions, alleles and unique names, the same from whichever format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.chromosomes import tidy_chromosomes
from genopath.formats.genotypes.maps import (
    is_bimbam_map,
    map_columns,
    read_plink_map,
    with_positions,
)
from genopath.formats.genotypes.plink import read_bim, read_pvar
from genopath.formats.genotypes.source import VARIANT_TYPES
from genopath.formats.names import examples, find_columns
from genopath.formats.tables import open_table
from genopath.formats.text import extension

_NO_ALLELE = ["", ".", "0", "NA"]
_UNKNOWN = {"snp": ["", "."], "effect_allele": _NO_ALLELE, "other_allele": _NO_ALLELE}


def tidy(variants: pd.DataFrame) -> pd.DataFrame:
    """Give a file's variants every column, and leave empty what the file marks as unknown."""
    types = VARIANT_TYPES | ({"cm": "float64"} if "cm" in variants else {})
    variants = variants.reindex(columns=list(types)).astype(types).reset_index(drop=True)
    chrom = tidy_chromosomes(variants["chrom"])
    variants["chrom"] = chrom
    variants["pos"] = variants["pos"].where(chrom.notna() & (variants["pos"] > 0).fillna(False))
    if "cm" in variants:
        variants["cm"] = variants["cm"].where(chrom.notna())
    for column, codes in _UNKNOWN.items():
        if (unknown := variants[column].isin(codes)).any():
            variants[column] = variants[column].mask(unknown)
    return variants


def read_markers(path: Path) -> pd.DataFrame:
    """A table of snp, chrom, pos and perhaps alleles, or a .bim, .pvar, .map or BIMBAM file."""
    if extension(path) == ".bim":
        return tidy(read_bim(path)).assign(counted=False)
    if extension(path) == ".pvar":
        return tidy(read_pvar(path)[0]).assign(counted=False)
    if extension(path) == ".map":
        return tidy(read_plink_map(path)).assign(counted=False)
    table = open_table(path)
    if is_bimbam_map(table):
        table = replace(
            table, header=["snp", "pos", "chrom", "cm"][: len(table.header)], top=table.top - 1
        )
    columns = map_columns(table.header) | find_columns(
        table.header, "effect_allele", "other_allele"
    )
    if 0 not in columns.values():
        columns.setdefault("snp", 0)
    if not {"snp", "chrom"} <= columns.keys() or columns.keys().isdisjoint(["pos", "mb", "cm"]):
        raise UserError(
            f"{path} has the columns {examples(table.header, 6)}.\n"
            "Name three of them snp, chrom and pos. In place of pos, in bases, it may be Mb or cM."
        )
    markers = with_positions(table.read(**columns), table)
    # Only a column that says so tells which allele a table of dosages counts.
    allele = table.header[columns["effect_allele"]].lower() if "effect_allele" in columns else ""
    return tidy(markers).assign(counted=allele.startswith(("effect", "counted")))


def add_markers(variants: pd.DataFrame, markers: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Fill in the positions and alleles that the genotype files lack."""
    used = markers[markers["snp"].isin(variants["snp"].dropna())].drop_duplicates()
    if used.empty:
        raise UserError(
            f"{path} names none of the genotyped SNPs: it has {examples(markers['snp'].dropna())}, "
            f"and they are {examples(variants['snp'].dropna())}.\nUse the same names in both."
        )
    places = used.filter(["snp", "chrom", "pos", "cm"]).drop_duplicates()
    if (twice := places["snp"].duplicated()).any():
        raise UserError(
            f"{path} gives {examples(places['snp'][twice])} more than one position.\n"
            "Keep one row for each SNP."
        )
    place = variants[["snp"]].merge(places, on="snp", how="left")
    known = variants[["snp"]].merge(used.drop_duplicates("snp", keep=False), on="snp", how="left")
    first, second = known["effect_allele"], known["other_allele"]
    effect = variants["effect_allele"].fillna(first.where(known["counted"].eq(True)))
    other = second.where(effect == first).fillna(first.where(effect == second))
    unplaced = variants["pos"].isna() & place["chrom"].notna()
    if "cm" in place:
        variants = variants.assign(cm=place["cm"].where(unplaced, variants.get("cm", np.nan)))
    return variants.assign(
        chrom=variants["chrom"].mask(unplaced, place["chrom"]),
        pos=variants["pos"].mask(unplaced, place["pos"]),
        effect_allele=effect,
        other_allele=variants["other_allele"].fillna(other),
    )


def unique_names(variants: pd.DataFrame) -> pd.Series:
    """Keep an ID that is unique, and add the position and alleles to any other.

    The alleles are in alphabetical order, so that a name is the same whichever a file counts.
    """
    names = variants["snp"].copy()
    unclear = names.isna() | names.duplicated(keep=False)
    if not unclear.any():
        return names
    parts = variants[unclear].astype("str").fillna("")
    one, two = parts["effect_allele"], parts["other_allele"]
    alleles = [one.where(one < two, two), two.where(one < two, one)]
    long = parts["snp"].str.cat([parts["chrom"], parts["pos"], *alleles], sep=":")
    names[unclear] = long.str.replace(":+", ":", regex=True).str.strip(":").replace("", "unnamed")
    while (again := names.duplicated()).any():
        copy = names.groupby(names).cumcount() + 1
        names[again] += "#" + copy[again].astype("str")
    return names
