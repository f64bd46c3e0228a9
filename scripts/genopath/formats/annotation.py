"""Where genes lie and what they are called: GTF, GFF3, BED or a table."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

from genopath.errors import UserError
from genopath.formats.cells import MISSING, Notation
from genopath.formats.chromosomes import read_positions, tidy_chromosomes
from genopath.formats.limits import check_limit
from genopath.formats.names import examples, find_columns
from genopath.formats.tables import open_table
from genopath.formats.text import extension, lines, open_text

GENE_TYPES = {"gene": "str", "symbol": "str", "chrom": "str", "start": "Int64", "end": "Int64"}

_LONGEST_INTRON = 1_500_000  # bases; those of mammals reach a little over a million
_GTF_ATTRIBUTE = re.compile(r'(\w+) +"?([^";]*)')
_GFF_ATTRIBUTE = re.compile(r"([^=;\s]+)=([^;]*)")
_Feature = tuple[int, str, str | None, str, str, str]


def read_genes(path: Path, measured: Collection[str] = ()) -> tuple[pd.DataFrame, str]:
    """A row per gene (GENE_TYPES; 1-based and inclusive), and what the file was read as.

    A table may list probes or proteins, and then their genes. The `measured` names say which of
    the two are wanted.
    """
    notation = Notation()
    if extension(path) in (".gtf", ".gff", ".gff3"):
        genes, form = _read_features(path)
    elif extension(path) == ".bed":
        genes, form = _read_bed(path), "BED"
    else:
        table = open_table(path)
        columns = _gene_columns(table.header, path)
        genes = table.read(**columns, first=0)
        if genes["first"].isin(measured).sum() > genes["gene"].isin(measured).sum():
            genes["gene"] = genes["gene"] if 0 in columns.values() else genes["first"]
        form, notation = table.form, table.notation
    for column in {"start", "end"} & set(genes):
        genes[column] = read_positions(genes[column], path, notation)
    if form == "BED":
        # BED counts from 0, and leaves out its end.
        ends = genes[["start", "end"]]
        genes = genes.assign(start=ends.min(axis=1) + 1, end=ends.max(axis=1))
    genes = merge_genes(genes[genes["gene"] != ""])
    check_limit(path, len(genes), "genes")
    return genes, form


def unversioned(genes: pd.Series) -> pd.Series:
    """Ensembl's IDs without their version or _PAR_Y. Other names can have dots of their own."""
    return genes.str.replace(r"^(ENS[A-Z]*\d+)(\.\d+(_\d+)?)?(_PAR_Y)?$", r"\1", regex=True)


def merge_genes(rows: pd.DataFrame) -> pd.DataFrame:
    """One span per gene, from the rows of its transcripts or exons.

    Rows of one name that lie far apart are different genes, named NAME@chrom:start. Copies on Y
    or on a patch, such as GENCODE has, yield to one on another chromosome.
    """
    rows = rows.reindex(columns=list(GENE_TYPES)).astype(GENE_TYPES).reset_index(drop=True)
    ends = rows[["start", "end"]]
    rows = rows.assign(
        gene=unversioned(rows["gene"]),
        symbol=rows["symbol"].mask(rows["symbol"].isin(MISSING)),
        chrom=tidy_chromosomes(rows["chrom"]),
        start=ends.min(axis=1),
        end=ends.max(axis=1),
    )
    # 0 for a chromosome, 1 for Y, 2 for a patch or an unplaced scaffold, 3 for no place.
    rank = rows["chrom"].isin(["Y", "XY"]) + 2 * rows["chrom"].str.contains(r"[_.]")
    rank = rank.where(rows["chrom"].notna(), 3)
    rows = rows[rank == rank.groupby(rows["gene"]).transform("min")]
    rows = rows.sort_values(["gene", "chrom", "start"])
    by_name = rows.groupby(["gene", "chrom"], dropna=False)
    reach = by_name["end"].cummax().shift()
    apart = (rows["start"] - reach > _LONGEST_INTRON).fillna(False)
    locus = (apart | (by_name.cumcount() == 0)).cumsum()
    spans = {"gene": "first", "symbol": "first", "chrom": "first", "start": "min", "end": "max"}
    genes = rows.sort_values("symbol").groupby(locus).agg(spans).astype(GENE_TYPES)
    placed = genes["gene"] + "@" + genes["chrom"] + ":" + genes["start"].astype("str")
    genes["gene"] = placed.where(genes["gene"].duplicated(keep=False)).fillna(genes["gene"])
    return genes.reset_index(drop=True)


def _gene_columns(header: list[str], path: Path) -> dict[str, int]:
    matrix_eqtl = {"s1": "start", "s2": "end"}
    columns = find_columns([matrix_eqtl.get(name, name) for name in header], *GENE_TYPES, "pos")
    if "pos" in columns:
        position = columns.pop("pos")
        columns = {"start": position, "end": position} | columns
    if "gene" not in columns:
        columns["gene"] = columns.get("symbol", 0) if 0 in columns.values() else 0
    place = {"chrom", "start", "end"} & columns.keys()
    is_unnamed = any(columns["gene"] == columns[name] for name in place)
    if is_unnamed or len(place) < 3 and (place or "symbol" not in columns):
        raise UserError(
            f"{path} has the columns {examples(header, 6)}.\n"
            "Name four of them gene, chrom, start and end, or give a .gtf, .gff3 or .bed file."
        )
    return columns


def _read_bed(path: Path) -> pd.DataFrame:
    with open_text(path) as stream:
        rows = {
            number: line.rstrip("\n").split("\t" if "\t" in line else None, 4)[:4]
            for number, line in enumerate(lines(stream, path), 1)
            if line.strip() and not line.startswith(("#", "track", "browser"))
        }
    if short := [number for number, row in rows.items() if len(row) < 4] or not rows and [1]:
        raise UserError(
            f"{path}, line {short[0]} has fewer than four columns.\n"
            "Give each gene's chromosome, start, end and name."
        )
    first = next(iter(rows))
    if len(rows) > 1 and len(find_columns(rows[first], "start", "end")) == 2:
        del rows[first]
    genes = pd.DataFrame.from_dict(rows, "index", "str", ["chrom", "start", "end", "gene"])
    return genes.apply(lambda column: column.str.strip())


def _read_features(path: Path) -> tuple[pd.DataFrame, str]:
    """Take the gene records, or in a GTF that has none, the span of each gene's parts."""
    for genes_only in (True, False):
        features = pd.DataFrame(_features(path, genes_only), columns=["line", *GENE_TYPES])
        if len(features):
            form = "GTF" if extension(path) == ".gtf" else "GFF3"
            return features.set_index("line").astype("str"), form
    raise UserError(
        f"{path} has no gene records, and no others with a gene_id.\n"
        "Give an annotation of genes, such as GENCODE's or Ensembl's."
    )


def _features(path: Path, genes_only: bool) -> Iterator[_Feature]:
    with open_text(path) as stream:
        for number, line in enumerate(lines(stream, path), 1):
            if line.startswith("##FASTA"):
                return
            if line.startswith(("#", "track", "browser")) or not line.strip():
                continue
            fields = line.split("\t")
            if len(fields) < 9:
                raise UserError(
                    f"{path}, line {number} has {len(fields)} tab-separated fields, not 9.\n"
                    "If it is truncated, copy it again."
                )
            if genes_only and not fields[2].endswith("gene"):
                continue
            attributes = _attributes(fields[8].strip())
            own_id = attributes.get("ID", "").removeprefix("gene:") if genes_only else ""
            if gene := attributes.get("gene_id") or own_id:
                symbol = next(
                    filter(None, map(attributes.get, ("gene_name", "gene", "Name"))), None
                )
                yield number, gene, symbol, fields[0], fields[3], fields[4]


def _attributes(text: str) -> dict[str, str]:
    if _GFF_ATTRIBUTE.match(text):
        return {key: unquote(value) for key, value in _GFF_ATTRIBUTE.findall(text)}
    return dict(_GTF_ATTRIBUTE.findall(text))
