"""Opening a file as text, and turning a library's complaint about it into a message."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import ftfy
import pyarrow as pa
from python_calamine import CalamineError

from genopath.errors import UserError
from genopath.files import WORKBOOKS, split_sheet
from genopath.formats.limits import LIMITS, check_limit
from genopath.formats.workbooks import open_sheet

PARQUET = (".parquet", ".pq")
_HEAD_BYTES = 1 << 20
_CODECS = {".gz": "gzip", ".bgz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def extension(path: Path) -> str:
    """The suffix that names the format: `.vcf` for `chr1.VCF.gz`."""
    path, _ = split_sheet(path)
    return (path.with_suffix("") if path.suffix.lower() in _CODECS else path).suffix.lower()


def require_file(path: Path) -> None:
    path, _ = split_sheet(path)
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise UserError(f"{path} {cause}.\nCorrect the path in the config.")


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Report `errors`, by which a library says that it cannot read `path`, as the file's fault."""
    require_file(path)
    try:
        yield
    except UserError:
        raise
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not UTF-8 text (it has the byte {error.object[error.start]:#04x}).\n"
            "Save it as UTF-8."
        ) from None
    except errors as error:
        # pgenlib gives its messages as bytes.
        cause = next((arg.decode() for arg in error.args if isinstance(arg, bytes)), str(error))
        raise UserError(
            f"{path} cannot be read: {cause.strip().rstrip('.')}.\n"
            "If it is truncated or damaged, copy or export it again."
        ) from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a text file, compressed or not, or a workbook's sheet as tab-separated text."""
    with reading(path, OSError, CalamineError, csv.Error):
        if extension(path) in WORKBOOKS:
            yield open_sheet(path)
            return
        codec = _CODECS.get(path.suffix.lower())
        with io.BufferedReader(pa.input_stream(path, compression=codec)) as stream:
            head, encoding = ftfy.guess_bytes(
                stream.read(_HEAD_BYTES) + stream.readline(_HEAD_BYTES)
            )
        if "\0" in head:
            raise UserError(
                f"{path} is not text.\nExport it as a table. If it is compressed, end its name in "
                ".gz, .bz2 or .zst."
            )
        with io.TextIOWrapper(pa.input_stream(path, compression=codec), encoding) as text:
            yield text


def read_line(stream: TextIO, path: Path) -> str:
    """The rest of the current line, without ever holding more than the limit."""
    line = stream.readline(LIMITS["characters in a line"] + 1)
    check_limit(path, len(line), "characters in a line")
    return composed(line)


def composed(text: str) -> str:
    """Without a byte order mark, and with é as one character, though macOS writes two."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def lines(stream: TextIO, path: Path) -> Iterator[str]:
    while line := read_line(stream, path):
        yield line


def first_line(path: Path) -> str:
    """The first line, by which some formats are known. Parquet has none."""
    if extension(path) in PARQUET:
        return ""
    with open_text(path) as stream:
        return read_line(stream, path)


def marked_header(path: Path, marks: tuple[str, ...]) -> tuple[int, str] | None:
    """The number and text of the line that starts with one of `marks`, among the top # lines."""
    with open_text(path) as stream:
        for number, line in enumerate(lines(stream, path), 1):
            if line.startswith(marks):
                return number, line
            if line.strip() and not line.startswith("#"):
                break
    return None
