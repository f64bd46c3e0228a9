"""A file's rough shape from its first bytes, for sizing jobs. The workflow needs no library for it.

Nothing here judges a file: one that makes no sense gets some shape, and its reader refuses it.
"""

import re
import struct
import zlib
from contextlib import suppress
from pathlib import Path

from genopath.formats.control import CONTROL_FILES, read_control

_SAMPLED_BYTES = 1 << 22
_BYTES_PER_CELL = 4  # where there are no lines to count, as in a spreadsheet


def shape(path: Path) -> tuple[int, int]:
    """Rows and columns. For genotypes other than tables, these are variants and samples."""
    with suppress(OSError, struct.error, zlib.error):
        return _SHAPES.get(path.suffix.lower(), _text)(path)
    return 0, 0


def first_rows(path: Path) -> list[list[str]]:
    """The cells of a text table's first rows. There are none for any other file."""
    with suppress(OSError, zlib.error):
        return list(map(_cells, _lines(path)[0]))
    return []


def _bed(path: Path) -> tuple[int, int]:
    if not path.with_suffix(".fam").exists():  # Expression comes in BED files too.
        return _text(path)
    samples = max(path.with_suffix(".fam").read_bytes().count(b"\n"), 1)
    return path.stat().st_size // -(-samples // 4), samples


def _pgen(path: Path) -> tuple[int, int]:
    with path.open("rb") as stream:
        mode, variants, samples = struct.unpack("<2xBII", stream.read(11))
    return _bed(path) if mode == 1 else (variants, samples)  # Mode 1 is a .bed by another name.


def _bgen(path: Path) -> tuple[int, int]:
    with path.open("rb") as stream:
        variants, samples = struct.unpack("<8xII", stream.read(16))
    return variants, samples


def _bcf(path: Path) -> tuple[int, int]:
    start, total = _start(path)
    header = 9 + struct.unpack_from("<I", start, 5)[0]
    samples = start[:header].rpartition(b"#CHROM")[2].count(b"\t") - 8
    record = 8 + sum(struct.unpack_from("<II", start, header))
    return (total - header) // record, samples


def _ped(path: Path) -> tuple[int, int]:
    samples, cells = _text(path)
    return cells // 2, samples


def _control(path: Path) -> tuple[int, int]:
    control = read_control(path)
    shapes = [_text(file)[:: 1 if control.transposed else -1] for file in control.files("geno")]
    return sum(markers for markers, _ in shapes), shapes[0][1]


def _text(path: Path) -> tuple[int, int]:
    lines, total = _lines(path)
    if not lines:
        side = int((total / _BYTES_PER_CELL) ** 0.5)
        return side, side
    fields = len(_cells(lines[len(lines) // 2]))
    return total * len(lines) // sum(len(line) + 1 for line in lines), max(fields - 1, 1)


def _lines(path: Path) -> tuple[list[bytes], int]:
    """The first lines of a text table, and an estimate of the number of all its bytes."""
    start, total = _start(path)
    lines = [] if b"\0" in start else start.splitlines()[:-1]
    return [line for line in lines if line and not line.startswith((b"#", b"!"))], total


def _cells(line: bytes) -> list[str]:
    text = line.decode(errors="replace").replace('"', "")
    return text.split("\t") if "\t" in text else re.split(r" *[,;] *| +", text)


def _start(path: Path) -> tuple[bytes, int]:
    """The first bytes, unzipped, and an estimate of the number of them all."""
    size = path.stat().st_size
    with path.open("rb") as stream:
        raw = rest = stream.read(_SAMPLED_BYTES)
    if not raw.startswith(b"\x1f\x8b"):
        return raw, size
    start = bytearray()
    while rest and len(start) < 4 * _SAMPLED_BYTES:  # bgzip writes many gzip members in a row.
        member = zlib.decompressobj(wbits=31)
        start += member.decompress(rest, 4 * _SAMPLED_BYTES)
        rest = member.unused_data or member.unconsumed_tail
    return bytes(start), size * len(start) // (len(raw) - len(rest))


_SHAPES = {".bed": _bed, ".pgen": _pgen, ".bgen": _bgen, ".bcf": _bcf, ".ped": _ped}
_SHAPES |= dict.fromkeys(CONTROL_FILES, _control)
