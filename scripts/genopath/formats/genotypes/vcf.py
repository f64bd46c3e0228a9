"""VCF and BCF: https://samtools.github.io/hts-specs/VCFv4.4.pdf"""

import gzip
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from genopath.errors import UserError
from genopath.formats.cells import Notation
from genopath.formats.genotypes.source import SLACK, Source, stack, variant_frame
from genopath.formats.limits import check_limit
from genopath.formats.text import extension, lines, open_text, reading

with np.errstate():  # Importing cyvcf2 turns off NumPy's warning of invalid values.
    from cyvcf2 import VCF, Variant
    from cyvcf2.cyvcf2 import set_htslib_log_level

# cyvcf2's gt_types under gts012: no, one or only ALT alleles, and unknown.
_DOSAGE_OF_TYPE = np.array([0, 1, 2, np.nan], np.float32)
# In cyvcf2's arrays of alleles: a "." and the padding of a call with fewer alleles than others.
_UNKNOWN, _PADDING = -1, -2
_LOWEST_INTEGER = -(2**31) + 8  # BCF keeps the values below it for "missing" and the like.
_HTSLIB_ERRORS_ONLY = 1

# A bgzip file ends with this empty block. Without it, one cut between blocks would look whole.
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


@dataclass(frozen=True)
class _Haploids:
    """What a file's records with DS show of its haploid calls."""

    samples: dict[str, np.ndarray]  # by chromosome, whether a sample has any
    doubled: bool  # whether their DS already runs from 0 to 2, as some tools write it


def open_vcf(path: Path) -> Source:
    """A VCF or BCF file, counting each ALT allele: by DS where a sample has it, else by GT."""
    _check_whole(path)
    with _reader(path) as vcf:
        samples = [name.strip() for name in vcf.samples]
        header = vcf.raw_header
    if not samples:
        raise UserError(f"{path} lists sites but no samples.\nGive a file with genotypes.")
    check_limit(path, len(samples), "samples")
    variants = variant_frame(_sites(path))

    def rows() -> Iterator[np.ndarray]:
        with _without_leading_phase(path, header) as readable:

            def records() -> Iterator[Variant]:
                with _reader(readable) as vcf:
                    yield from _records(vcf, path)

            haploids = cache(lambda: _find_haploids(records(), path))
            for record in records():
                yield from _dosages(record, path, haploids)

    has_dosages = "##FORMAT=<ID=DS," in header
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


@contextmanager
def _without_leading_phase(path: Path, header: str) -> Iterator[Path]:
    """The file, or a copy without the leading phase of VCF 4.4 (|0|1), which cyvcf2 refuses."""

    def pairs() -> Iterator[tuple[str, str]]:
        with open_text(path) as stream:
            for line in lines(stream, path):
                plain = line.replace("\t|", "\t").replace("\t/", "\t")
                yield line, line if line.startswith("#") else plain

    older = extension(path) == ".bcf" or re.match(r"##fileformat=VCFv(3|4\.[0-3])", header)
    if older or all(line == plain for line, plain in pairs()):
        yield path
        return
    with tempfile.NamedTemporaryFile(suffix=".vcf.gz") as copy:
        with gzip.open(copy.name, "wt", compresslevel=1, encoding="utf-8") as out:
            out.writelines(plain for _, plain in pairs())
        yield Path(copy.name)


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


def _dosages(
    record: Variant, path: Path, haploids: Callable[[], _Haploids]
) -> list[np.ndarray] | np.ndarray:
    """A row per ALT allele. A haploid call counts as 0 or 2, as in PLINK."""
    fields, n_alts = record.FORMAT, len(record.ALT) or 1
    if (dosages := _given_dosages(record, path)) is not None:
        return _completed(dosages, record, haploids) if "GT" in fields else dosages
    if "GT" not in fields:
        raise UserError(
            f"{path}, {record.CHROM}:{record.POS} has neither GT nor a DS for each ALT allele, "
            f"only {':'.join(fields)}.\nExport the file with calls or dosages."
        )
    if n_alts == 1 and record.ploidy <= 2:
        return [_DOSAGE_OF_TYPE.take(record.gt_types)]
    return _count_alleles(record, n_alts)


def _given_dosages(record: Variant, path: Path) -> np.ndarray | None:
    """DS as ALT alleles by samples, whichever type the header declares. None if it has none."""
    given = record.format("DS") if "DS" in record.FORMAT else None
    if given is None:
        return None
    if given.dtype.kind == "U":
        parts = [cell.split(",") for cell in given.tolist()]
        width = max(map(len, parts))
        cells = pa.array([cell for row in parts for cell in row + ["."] * (width - len(row))])
        given = Notation().numbers(cells).reshape(len(parts), width)
    elif given.dtype.kind == "i":
        given = np.where(given < _LOWEST_INTEGER, np.nan, given)
    if given.shape[1] != (len(record.ALT) or 1):
        return None
    dosages = given.T.astype(np.float32)
    dosages[np.isnan(dosages)] = np.nan  # BCF's own NaNs signal, and NumPy would warn of them.
    if (outside := np.abs(dosages - 1) > 1 + SLACK).any():
        if len(wrong := np.setdiff1d(dosages[outside], [-1, -9])):
            value = "text" if np.isinf(wrong[0]) else f"{wrong[0]:g}"
            raise UserError(
                f"{path}, {record.CHROM}:{record.POS}: DS is {value}, not a dosage from 0 "
                'to 2.\nWrite "." for a missing dosage.'
            )
        dosages[outside] = np.nan
    return dosages


def _completed(
    dosages: np.ndarray, record: Variant, haploids: Callable[[], _Haploids]
) -> np.ndarray:
    """Put haploid samples' DS on the scale of 0 to 2, and fill its gaps from GT."""
    single, called = _ploidy(record)
    if (single & ~np.isnan(dosages[0])).any() and not haploids().doubled:
        # A lone "." is also how a diploid call is left out. It is haploid in a sample with haploid
        # calls on this chromosome, unless such samples are diploid here, as in PAR1.
        males = haploids().samples.get(record.CHROM, np.zeros_like(single))
        dosages[:, single & (called | males & ~(males & called & ~single).any())] *= 2
    if (absent := np.isnan(dosages)).any():
        dosages[absent] = _count_alleles(record, len(dosages))[absent]
    return dosages


def _find_haploids(records: Iterable[Variant], path: Path) -> _Haploids:
    samples: dict[str, np.ndarray] = {}
    for record in records:
        if "GT" in record.FORMAT and (dosages := _given_dosages(record, path)) is not None:
            haploid = np.logical_and(*_ploidy(record))
            if (dosages[:, haploid] > 1 + SLACK).any():
                return _Haploids({}, doubled=True)
            samples[record.CHROM] = samples.get(record.CHROM, False) | haploid
    return _Haploids(samples, doubled=False)


def _ploidy(record: Variant) -> tuple[np.ndarray, np.ndarray]:
    """Per sample, whether its GT has a single allele, and whether the first is known."""
    calls = record.genotype.array()[:, :-1]
    return (calls[:, 1:] == _PADDING).all(axis=1), calls[:, 0] >= 0


def _count_alleles(record: Variant, n_alts: int) -> np.ndarray:
    calls = record.genotype.array()[:, :-1]
    ploidy = np.maximum((calls != _PADDING).sum(axis=1), 1)
    copies = (calls == np.arange(1, n_alts + 1)[:, None, None]).sum(axis=2)
    unknown = (calls == _UNKNOWN).any(axis=1) | (calls[:, 0] == _PADDING)
    return np.where(unknown, np.nan, 2 * copies / ploidy)
