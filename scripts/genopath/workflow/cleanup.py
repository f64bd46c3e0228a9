"""Remove partial and outdated outputs from the results folder."""

import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

KEY_DIGITS = 12


def remove_partial_files(results: Path) -> None:
    """Call it only while no job is alive."""
    for pattern in (".*.partial-*", "*/.*.partial-*", "work/**/.*.partial-*"):
        _remove(list(results.glob(pattern)))


def unlock_snakemake(results: Path) -> None:
    """Clear what a killed Snakemake left. No output is incomplete, as each is named once whole."""
    if results == Path():  # A parent workflow's .snakemake is not ours to change.
        _remove([*results.glob(".snakemake/locks/*"), *results.glob(".snakemake/incomplete/*")])


def remove_outdated_work(results: Path, keys: Collection[str]) -> None:
    """Delete the work files, logs and benchmarks that are named for none of `keys`."""
    key = "[0-9a-f]" * KEY_DIGITS
    for folder in ("work", "logs", "benchmarks"):
        named = [
            path for depth in ("*", "*/*") for path in results.glob(f"{folder}/{depth}/{key}*")
        ]
        _remove(path for path in named if len(path.stem) == KEY_DIGITS and path.stem not in keys)
    _remove([results / "work/network", results / "work/roi"])  # of version 0.1.0


def set_aside(results: Path, names: Iterable[str]) -> None:
    """Move outdated results to work/previous, where none can pass for a failed run's."""
    for name in names:
        if (results / name).exists():
            previous = results / "work/previous" / name
            _remove([previous])
            previous.parent.mkdir(parents=True, exist_ok=True)
            (results / name).replace(previous)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
