"""Gather a shard's parts into one file, so that they can be cleared."""

from pathlib import Path

from genopath.records import load, save
from genopath.stats.stability.selections import Selections
from genopath.steps.runner import run


def main(fits: list[Path], out: Path) -> None:
    save(out, Selections.merged([load(path, Selections) for path in fits]))


if __name__ == "__main__":
    run(main)
