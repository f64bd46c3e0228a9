"""Whole files: their checksums, and writing so that a killed job leaves none half done."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, and move it to `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.partial-", dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        yield partial
        if partial.is_dir() and path.is_dir():
            shutil.rmtree(path)
        partial.replace(path)


def save_json(value: object, path: Path) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(value, indent=1) + "\n")


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """`traits.xlsx#Final` as the workbook and its sheet. Any other path has no sheet."""
    for suffix in WORKBOOKS:
        if named := re.fullmatch(rf"(.*?\{suffix})#(.+)", path.name, re.I):
            return path.with_name(named[1]), named[2]
    return path, None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
