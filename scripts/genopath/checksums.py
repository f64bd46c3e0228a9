"""Checksums of input files. A large file's is remembered, so that it is read once."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from genopath.files import atomic, sha256
from genopath.locations import cache_folder

REMEMBERED_BYTES = 10_000_000
SETTLED_SECONDS = 2  # Some file systems give two writes within this time the same date.


def checksum(path: Path) -> str:
    """The SHA-256 of a file's content."""
    status = path.stat()
    if status.st_size < REMEMBERED_BYTES or time.time() - status.st_ctime < SETTLED_SECONDS:
        return sha256(path)
    # Any write, copy or rename changes ctime, and no program can set it back as it can mtime.
    version = path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    record = cache_folder() / "checksums" / hashlib.sha256(repr(version).encode()).hexdigest()
    with suppress(OSError):
        return record.read_text()
    found = sha256(path)
    with suppress(OSError), atomic(record) as partial:
        partial.write_text(found)
    return found
