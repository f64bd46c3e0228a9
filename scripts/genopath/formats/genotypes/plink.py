"""PLINK's .bed, .pgen and .ped: https://www.cog-genomics.org/plink/2.0/formats"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from bed_reader import open_bed
from pgenlib import PgenReader

from genopath.errors import UserError
from genopath.formats.cells import flat
from genopath.formats.chromosomes import read_positions
from genopath.formats.companions import companions
from genopath.formats.genotypes.calls import read_text, with_coding
from genopath.formats.genotypes.maps import plink_header, read_plink_map
from genopath.formats.genotypes.source import VARIANT_TYPES, Source, block_ranges
from genopath.formats.grids import ColumnRoles
from genopath.formats.limits import check_limit
from genopath.formats.pedigrees import read_pedigree, read_sexes
from genopath.formats.tables import Block, open_table
from genopath.formats.text import first_line, marked_header, reading

_PED_COLUMNS = ["FID", "IID", "PAT", "MAT", "SEX", "PHENO1"]
_NO_ALLELE = {"0", ".", "N", ""}
_PVAR_COLUMNS = {
    "snp": "ID",
    "chrom": "CHROM",
    "pos": "POS",
    "effect_allele": "ALT",
    "other_allele": "REF",
}


def open_bed_file(path: Path) -> Source:
    """A .bed file, counting A1, the first allele in the .bim."""
    bim, fam = _companions(path)
    samples, families = read_pedigree(fam)
    bytes_per_variant = (len(samples) + 3) // 4
    check_limit(path, path.stat().st_size // bytes_per_variant, "variants")
    variants = read_bim(bim)
    if (size := path.stat().st_size) != (expected := 3 + len(variants) * bytes_per_variant):
        raise UserError(
            f"{path} has {size:,} bytes, but the {len(variants):,} variants of {bim.name} and "
            f"the {len(samples):,} samples of {fam.name} need {expected:,}.\n"
            "One of the three is truncated, or from another set. Copy all three again."
        )

    def blocks() -> Iterator[np.ndarray]:
        with (
            reading(path, ValueError, OSError),
            open_bed(path, len(samples), len(variants), count_A1=True, num_threads=1) as bed,
        ):
            for start, stop in block_ranges(len(variants), len(samples)):
                yield bed.read(np.s_[:, start:stop], dtype="float32", order="F").T

    return Source(path, "PLINK 1 bed", samples, families, variants, blocks, sexes=read_sexes(fam))


def read_bim(path: Path) -> pd.DataFrame:
    """The variants of a .bim file."""
    header = plink_header(path, "effect_allele", "other_allele")
    table = open_table(path, header=header, separator=" ")
    variants = table.read(**{name: header.index(name) for name in VARIANT_TYPES})
    variants["pos"] = read_positions(variants["pos"], path, table.notation)
    return variants.reset_index(drop=True)


def open_pgen(path: Path) -> Source:
    """A .pgen file, counting each ALT allele. pgenlib gives -9 for a missing call."""
    pvar, psam = _companions(path)
    samples, families = read_pedigree(psam)
    variants, offsets = read_pvar(pvar)

    def blocks() -> Iterator[np.ndarray]:
        with (
            reading(path, RuntimeError),
            PgenReader(
                os.fsencode(path), len(samples), len(offsets) - 1, allele_idx_offsets=offsets
            ) as pgen,
        ):
            for start, stop in block_ranges(len(offsets) - 1, len(samples)):
                yield _read_pgen_block(pgen, start, np.diff(offsets[start : stop + 1]) - 1)

    return Source(path, "PLINK 2 pgen", samples, families, variants, blocks, sexes=read_sexes(psam))


def read_pvar(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """A row per ALT allele, and where each site's alleles start among all alleles."""
    found = marked_header(path, ("#CHROM",))
    if found is None:
        sites = read_bim(path)  # A .pvar without a header is laid out as a .bim.
    else:
        number, line = found
        header = line[1:].split()
        table = open_table(
            path, skip=number, header=header, separator="\t" if "\t" in line else " "
        )
        if absent := [name for name in _PVAR_COLUMNS.values() if name not in header]:
            raise UserError(f"{path} has no {absent[0]} column.\nWrite it again with plink2.")
        sites = table.read(**{key: header.index(name) for key, name in _PVAR_COLUMNS.items()})
        sites["pos"] = read_positions(sites["pos"], path, table.notation)
    alts = pc.split_pattern(flat(sites["effect_allele"]), ",")
    counts = np.diff(alts.offsets)
    if counts.max() > 1:
        sites = sites.iloc[np.repeat(np.arange(len(sites)), counts)]
        sites = sites.assign(effect_allele=pd.array(alts.flatten(), dtype="str"))
    return sites.reset_index(drop=True), np.cumsum(np.r_[0, counts + 1], dtype=np.uintp)


def _read_pgen_block(pgen: PgenReader, start: int, alt_counts: np.ndarray) -> np.ndarray:
    block = np.empty((int(alt_counts.sum()), pgen.get_raw_sample_ct()), np.float32)
    if len(block) == len(alt_counts):
        pgen.read_dosages_range(start, start + len(block), block, allele_idx=1)
    else:
        rows = iter(block)
        for site, count in enumerate(alt_counts.tolist(), start):
            for allele in range(1, count + 1):
                pgen.read_dosages(site, next(rows), allele_idx=allele)
    return block


def open_ped(path: Path) -> Source:
    """A .ped file, with two cells for each genotype or, as compound genotypes, one."""
    (map_file,) = _companions(path)
    variants = read_plink_map(map_file)
    cells, snps = len(first_line(path).split()) - len(_PED_COLUMNS), variants["snp"].tolist()
    if cells not in (len(snps), 2 * len(snps)):
        raise UserError(
            f"{path} has {cells:,} alleles on its first line, but {map_file.name} has "
            f"{len(snps):,} variants.\nUse the .map file that was written with it."
        )
    step = cells // len(snps)
    table = open_table(path, header=_PED_COLUMNS + np.repeat(snps, step).tolist(), separator=" ")
    first = np.arange(len(_PED_COLUMNS), len(table.header), step)

    def text(block: Block) -> pa.Array:
        if step == 1:
            return pc.replace_substring_regex(block.text(first), "^(.)", r"\1 ")
        return pc.binary_join_element_wise(block.text(first), block.text(first + 1), " ")

    calls = read_text(table, ColumnRoles({"family": 0, "id": 1, "sex": 4}, first), True, text)
    pairs = {call: call.partition(" ")[::2] for call in calls.written}
    coding = {call: pair for call, pair in pairs.items() if _NO_ALLELE.isdisjoint(pair)}
    return with_coding(calls, coding, {"0 0"}).source("PLINK .ped", variants, True)


def _companions(path: Path) -> list[Path]:
    files = companions(path)
    if absent := [file.name for file in files if not file.is_file()]:
        raise UserError(f"{path} has no {' or '.join(absent)} beside it.\nPut them in one folder.")
    return files
