"""Genotypes in any format, as one file or several, streamed in blocks of variants."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.chromosomes import decode_plink_chromosomes, has_many_autosomes
from genopath.formats.control import CONTROL_FILES
from genopath.formats.genotypes.bgen import open_bgen
from genopath.formats.genotypes.crosses import open_genenetwork, open_rqtl2
from genopath.formats.genotypes.plink import open_bed_file, open_ped, open_pgen
from genopath.formats.genotypes.source import MISSING_CALL, Source
from genopath.formats.genotypes.table import open_genotype_table
from genopath.formats.genotypes.variants import add_markers, read_markers, tidy, unique_names
from genopath.formats.genotypes.vcf import open_vcf
from genopath.formats.limits import check_limit
from genopath.formats.names import examples
from genopath.formats.sample_ids import full_ids
from genopath.formats.text import extension, require_file

_READERS = {
    ".bed": open_bed_file,
    ".pgen": open_pgen,
    ".ped": open_ped,
    ".geno": open_genenetwork,
    ".vcf": open_vcf,
    ".bcf": open_vcf,
    ".bgen": open_bgen,
}
_OTHER_FILES = {
    ".bim": "Give the .bed file.",
    ".fam": "Give the .bed file.",
    ".pvar": "Give the .pgen file.",
    ".psam": "Give the .pgen file.",
    ".sample": "Give the .bgen file.",
    ".map": "Give the .ped file.",
    ".zip": "Unpack it. Of R/qtl2's files, give the control file.",
    ".tped": "Convert it with plink --make-bed.",
    ".gen": "Convert it with plink2 --make-pgen.",
}


@dataclass(frozen=True)
class Genotypes:
    """The files of one cohort.

    `variants` has snp (unique), chrom, pos, effect_allele (the one counted) and other_allele.
    `pos` is in bases. If the only map is in cM, `pos` is empty and a column `cm` holds the map.
    `given_names` are their IDs as the files have them, which may be absent or repeated.
    """

    sources: list[Source]
    variants: pd.DataFrame
    given_names: pd.Series

    @property
    def samples(self) -> list[str]:
        return self.sources[0].samples

    def blocks(self) -> Iterator[np.ndarray]:
        """Dosages as float32 variants by samples, NaN where missing, in the order of `variants`."""
        for block in self.raw_blocks():
            block[block == MISSING_CALL] = np.nan
            yield block

    def raw_blocks(self) -> Iterator[np.ndarray]:
        """As `blocks`, but a pass cheaper: a missing call may also be MISSING_CALL."""
        for source in self.sources:
            order = _sample_order(source, self.sources[0])
            for block in source.blocks():
                yield block if order is None else block.take(order, axis=1)


def open_genotypes(
    paths: Sequence[Path | str],
    markers: Path | str | None = None,
    *,
    known_samples: Collection[str] = (),
    missing_values: tuple[str, ...] = (),
    many_autosomes: bool = False,
) -> Genotypes:
    """Open files that have the same samples and different variants.

    `known_samples` say which way round a table is. `many_autosomes` says that chromosome 23 is
    not X, where the genotypes alone might not show it.
    """
    files = list(map(Path, paths))
    known = read_markers(Path(markers)) if markers else None
    snps = () if known is None else known["snp"]
    sources = [one for path in files for one in _open(path, known_samples, snps, missing_values)]
    for source in sources[1:]:
        _sample_order(source, sources[0])
    variants = tidy(pd.concat([source.variants for source in sources]))
    check_limit(files[-1], len(variants), "variants")
    if markers and known is not None:
        variants = add_markers(variants, known, Path(markers))
    # A cohort's map has one unit, and bases are preferred.
    if "cm" in variants and variants["pos"].notna().any():
        del variants["cm"]
    many_autosomes |= "cm" in variants or any(source.names_x for source in sources)
    if not (many_autosomes or has_many_autosomes(variants["chrom"], variants["pos"])):
        variants["chrom"] = decode_plink_chromosomes(variants["chrom"])
    return Genotypes(sources, variants.assign(snp=unique_names(variants)), variants["snp"])


def _open(
    path: Path, samples: Collection[str], snps: Collection[str], missing_values: tuple[str, ...]
) -> list[Source]:
    require_file(path)
    suffix = extension(path)
    if suffix in _OTHER_FILES:
        raise UserError(
            f"{path} is not a format that genotypes are read from.\n{_OTHER_FILES[suffix]}"
        )
    if suffix in (".bed", ".pgen", ".bgen", ".ped") and suffix != path.suffix.lower():
        raise UserError(f"{path} is compressed.\nUnpack it, and the files that go with it.")
    if suffix in CONTROL_FILES:
        sources = open_rqtl2(path, missing_values)
    elif suffix in _READERS:
        sources = [_READERS[suffix](path)]
    else:
        sources = [open_genotype_table(path, samples, snps, missing_values)]
    for source in sources:
        check_limit(path, len(source.samples), "samples")
        if source.variants.empty:
            raise UserError(f"{path} has no variants.\nCheck that it is the right file.")
    return sources


def _sample_order(source: Source, first: Source) -> np.ndarray | None:
    """Where each sample of `first` is in `source`, or None if their orders are the same."""
    own, wanted = source.samples, first.samples
    if source.families and first.families and len(set(wanted)) < len(wanted):
        own, wanted = full_ids(source.families, own), full_ids(first.families, wanted)
    if own == wanted:
        return None
    if sorted(own) != sorted(wanted) or len(set(own)) < len(own):
        odd = set(own) ^ set(wanted) or pd.Index(own + wanted).value_counts().index[:1]
        raise UserError(
            f"{source.path} and {first.path} do not have the same samples, once each: see "
            f"{examples(odd)}.\nGive files that split one cohort by variant, such as by chromosome."
        )
    return pd.Index(own).get_indexer(wanted)
