"""BGEN: https://www.chg.ox.ac.uk/~gav/bgen_format/spec/latest.html"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from bgen import BgenReader
from bgen.reader import BgenVar

from genopath.errors import UserError
from genopath.formats.companions import companions
from genopath.formats.genotypes.source import Source, stack, variant_frame
from genopath.formats.limits import check_limit
from genopath.formats.pedigrees import read_pedigree, read_sexes
from genopath.formats.text import reading

_ERRORS = (ValueError, RuntimeError, IndexError, OSError, MemoryError)


def open_bgen(path: Path) -> Source:
    """A BGEN file, counting each allele after the first."""
    with reading(path, *_ERRORS), BgenReader(path.absolute(), delay_parsing=True) as bgen:
        check_limit(path, bgen.header.nsamples, "samples")
        check_limit(path, bgen.header.nvariants, "variants")
        samples, families = _samples(bgen, path)
        variants = variant_frame(row for variant in bgen for row in _alleles(variant))

    def rows() -> Iterator[np.ndarray]:
        with reading(path, *_ERRORS), BgenReader(path.absolute(), delay_parsing=True) as bgen:
            for variant in bgen:
                yield from _dosages(variant) if bgen.header.layout > 1 else [_dosage_v11(variant)]

    blocks = partial(stack, rows, len(samples))
    sexes = next(map(read_sexes, companions(path)), None)
    return Source(path, "BGEN", samples, families, variants, blocks, joins_family=True, sexes=sexes)


def _samples(bgen: BgenReader, path: Path) -> tuple[list[str], list[str] | None]:
    """The .sample file comes first: where there is one, the IDs inside are often placeholders."""
    for sample_file in companions(path):
        samples, families = read_pedigree(sample_file)
        if len(samples) != bgen.header.nsamples:
            raise UserError(
                f"{sample_file} lists {len(samples):,} samples, but {path.name} has "
                f"{bgen.header.nsamples:,}.\nUse the .sample file that was written with it."
            )
        return samples, families
    if not bgen.header.has_sample_ids:
        raise UserError(
            f"{path} does not name its samples.\nPut {path.with_suffix('.sample').name} beside it."
        )
    return bgen.samples, None


def _alleles(variant: BgenVar) -> list[tuple[str, str, int, str, str]]:
    first, *others = variant.alleles
    snp = variant.rsid if variant.rsid not in ("", ".") else variant.varid
    return [(snp, variant.chrom, variant.pos, allele, first) for allele in others]


def _dosage_v11(variant: BgenVar) -> np.ndarray:
    """BGEN 1.1 stores all three probabilities. They may sum to under 1, and to 0 if missing."""
    probabilities = variant.probabilities
    with np.errstate(invalid="ignore"):
        return probabilities @ np.arange(3) / probabilities.sum(axis=1)


def _dosages(variant: BgenVar) -> list[np.ndarray] | np.ndarray:
    """A row per allele after the first. A haploid sample counts as 0 to 2, as in PLINK."""
    n_alleles, ploidy = len(variant.alleles), variant.ploidy
    if n_alleles == 2 and not variant.is_phased and not ploidy.tobytes().strip(b"\2"):
        return [variant.alt_dosage]
    probabilities = variant.probabilities
    dosages = np.full((n_alleles - 1, len(ploidy)), np.nan, np.float32)
    for copies in np.unique(ploidy[ploidy > 0]).tolist():
        counts = _allele_counts(n_alleles, copies, variant.is_phased)
        expected = probabilities[ploidy == copies, : len(counts)] @ counts[:, 1:]
        dosages[:, ploidy == copies] = expected.T * 2 / copies
    return dosages


@cache
def _allele_counts(n_alleles: int, ploidy: int, phased: bool) -> np.ndarray:
    """For each of a sample's probabilities, the copies of each allele that it stands for."""
    if phased:
        return np.tile(np.eye(n_alleles), (ploidy, 1))
    # Unphased genotypes come in colex order: 11, 12, 22, 13, 23, 33.
    genotypes = combinations_with_replacement(range(n_alleles), ploidy)
    ordered = sorted(genotypes, key=lambda genotype: genotype[::-1])
    return np.array([np.bincount(genotype, minlength=n_alleles) for genotype in ordered])
