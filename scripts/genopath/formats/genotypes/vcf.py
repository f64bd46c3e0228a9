"""VCF and BCF: https://samtools.github.io/hts-specs/VCFv4.3.pdf"""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from genopath.errors import UserError
from genopath.formats.genotypes.source import SLACK, Source, stack, variant_frame
from genopath.formats.limits import check_limit
from genopath.formats.text import extension, reading

with np.errstate():  # Importing cyvcf2 turns off NumPy's warning of invalid values.
    from cyvcf2 import VCF, Variant
    from cyvcf2.cyvcf2 import set_htslib_log_level

# cyvcf2's gt_types under gts012: no, one or only ALT alleles, and unknown.
_DOSAGE_OF_TYPE = np.array([0, 1, 2, np.nan], np.float32)
# In cyvcf2's arrays of alleles: a "." and the padding of a call with fewer alleles than others.
_UNKNOWN, _PADDING = -1, -2
_HTSLIB_ERRORS_ONLY = 1

# A bgzip file ends with this empty block. Without it, one cut between blocks would look whole.
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def open_vcf(path: Path) -> Source:
    """A VCF or BCF file, counting each ALT allele: by DS where a sample has it, else by GT."""
    _check_whole(path)
    with _reader(path) as vcf:
        samples = [name.strip() for name in vcf.samples]
        has_dosages = "##FORMAT=<ID=DS," in vcf.raw_header
    if not samples:
        raise UserError(f"{path} lists sites but no samples.\nGive a file with genotypes.")
    check_limit(path, len(samples), "samples")
    variants = variant_frame(_sites(path))

    def rows() -> Iterator[np.ndarray]:
        with _reader(path) as vcf:
            for record in _records(vcf, path):
                yield from _dosages(record, path)

    form = ("BCF" if extension(path) == ".bcf" else "VCF") + " with dosages" * has_dosages
    blocks = partial(stack, rows, len(samples))
    return Source(path, form, samples, None, variants, blocks, joins_family=True)


@contextmanager
def _reader(path: Path, **options: Any) -> Iterator[VCF]:
    set_htslib_log_level(_HTSLIB_ERRORS_ONLY)
    # cyvcf2 reports a record that it cannot parse as a bare Exception.
    with (
        reading(path, Exception),
        closing(VCF(str(path.absolute()), gts012=True, strict_gt=True, **options)) as vcf,
    ):
        yield vcf


def _records(vcf: VCF, path: Path) -> Iterator[Variant]:
    count = 0
    try:
        for record in vcf:
            # htslib takes an empty line for a record, and crashes if asked for its alleles.
            if record.CHROM:
                count += 1
                check_limit(path, count, "variants")
                yield record
    except UserError:
        raise
    except Exception:
        raise UserError(
            f"{path}: record {count + 1:,} is not valid VCF, or is cut short.\n"
            "Copy or export the file again; `bcftools view` says more about the fault."
        ) from None


def _check_whole(path: Path) -> None:
    """Catch the truncations that htslib would read as a shorter file, or as a haploid call."""
    with reading(path, OSError), path.open("rb") as file:
        start = file.read(14)
        file.seek(max(path.stat().st_size - 4096, 0))
        end = file.read()
    if start[:4] == _BGZF_END[:4] and start[12:] == b"BC":
        whole = end.endswith(_BGZF_END)
    elif start.startswith(b"##") and not end.endswith(b"\n"):
        shapes = [re.sub(rb"[\d.]+", b"0", cell) for cell in end.replace(b"|", b"/").split()[-2:]]
        whole = shapes[0] == shapes[-1]
    else:
        whole = True
    if not whole:
        raise UserError(f"{path} is truncated: its end is missing.\nCopy or export it again.")


def _sites(path: Path) -> Iterator[tuple[str | None, str, int, str | None, str]]:
    with _reader(path, lazy=True, samples=[]) as vcf:
        for record in _records(vcf, path):
            for alt in record.ALT or [None]:
                yield record.ID, record.CHROM, record.POS, alt, record.REF


def _dosages(record: Variant, path: Path) -> list[np.ndarray] | np.ndarray:
    """A row per ALT allele. A haploid call counts as 0 or 2, as in PLINK."""
    fields, n_alts = record.FORMAT, len(record.ALT) or 1
    given = record.format("DS") if "DS" in fields else None
    if given is not None and given.shape[1] == n_alts:
        return _given_dosages(record, given.T.copy(), path)
    if "GT" not in fields:
        raise UserError(
            f"{path}, {record.CHROM}:{record.POS} has neither GT nor a DS for each ALT allele, "
            f"only {':'.join(fields)}.\nExport the file with calls or dosages."
        )
    if n_alts == 1 and record.ploidy <= 2:
        return [_DOSAGE_OF_TYPE.take(record.gt_types)]
    return _count_alleles(record, n_alts)


def _given_dosages(record: Variant, dosages: np.ndarray, path: Path) -> np.ndarray:
    if dosages.dtype.kind != "f":
        raise UserError(
            f"{path} does not declare DS as a Float.\n"
            "Add ##FORMAT=<ID=DS,Number=A,Type=Float,Description=Dosage> to its header."
        )
    if (outside := np.abs(dosages - 1) > 1 + SLACK).any():
        if len(wrong := np.setdiff1d(dosages[outside], [-1, -9])):
            raise UserError(
                f"{path}, {record.CHROM}:{record.POS}: DS is {wrong[0]:g}, not a dosage from 0 "
                'to 2.\nWrite "." for a missing dosage.'
            )
        dosages[outside] = np.nan
    if "GT" not in record.FORMAT:
        return dosages
    calls = record.genotype.array()[:, :-1]
    haploid = calls[:, 1] == _PADDING if calls.shape[1] > 1 else np.ones(len(calls), bool)
    # A lone "." is also how a diploid call is left out. Some tools double haploid DS themselves.
    haploid &= calls[:, 0] != _UNKNOWN
    if haploid.any() and not (dosages[:, haploid] > 1).any():
        dosages[:, haploid] *= 2
    if (absent := np.isnan(dosages)).any():
        dosages[absent] = _count_alleles(record, len(dosages))[absent]
    return dosages


def _count_alleles(record: Variant, n_alts: int) -> np.ndarray:
    calls = record.genotype.array()[:, :-1]
    ploidy = np.maximum((calls != _PADDING).sum(axis=1), 1)
    copies = (calls == np.arange(1, n_alts + 1)[:, None, None]).sum(axis=2)
    unknown = (calls == _UNKNOWN).any(axis=1) | (calls[:, 0] == _PADDING)
    return np.where(unknown, np.nan, 2 * copies / ploidy)
