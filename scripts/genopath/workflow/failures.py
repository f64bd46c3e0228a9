"""Say why a run failed, from its jobs' logs."""

import re
import shutil
from pathlib import Path

_FULL_BYTES = 1 << 20


def causes(results: Path, since: float) -> str:
    """The errors in the logs that were written after the time `since`, and what to do."""
    found: dict[str, Path] = {}
    for log in sorted((results / "logs").rglob("*.log")):
        if log.stat().st_mtime >= since - 1:
            found.setdefault(_cause(log.read_text(errors="replace")), log.resolve())
    lines = [f"\n{cause}\n(from {log})" for cause, log in found.items() if cause][:5]
    if shutil.disk_usage(results).free < _FULL_BYTES:
        lines.append(f"\nNo space left on the disk of {results.resolve()}.")
    return "\n".join([*lines, "\nPut that right and run again. Finished jobs are not repeated."])


def _cause(log: str) -> str:
    lines = log.splitlines()
    if lines and lines[-1].startswith("Done in "):
        return ""
    if error := re.search(r"^Error: .*", log, re.MULTILINE | re.DOTALL):
        return error.group().strip()
    if "Traceback (most recent call last):" in log:
        return f"Error: {lines[-1]}"
    return "Error: a job was killed: cancelled, or out of memory, time or disk space."
