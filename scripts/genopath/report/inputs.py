"""What was read and dropped, less anything that could name a sample."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from genopath.report.words import count, listing, span

# Examples are shown only of what cannot be a sample, or a sample's value.
NAMEABLE = {"SNPs", "genes", "phenotypes", "ROIs"}


@dataclass(frozen=True)
class FileSummary:
    role: str
    name: str
    read_as: str
    variables: int
    samples: str


@dataclass(frozen=True)
class Omission:
    what: str
    reason: str
    count: int
    examples: list[str]


@dataclass(frozen=True)
class InputSummary:
    sources: list[FileSummary]
    omissions: list[Omission]
    notes: list[str]

    @classmethod
    def of(cls, summary: dict[str, Any]) -> "InputSummary":
        """From a store's summary."""
        alike: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for file in summary["files"]:
            alike.setdefault((file["role"], file["read_as"]), []).append(file)
        omissions = [
            Omission(d["what"], d["reason"], d["count"], d["examples"] * (d["what"] in NAMEABLE))
            for d in summary["dropped"]
        ]
        return cls(
            [_source(*key, files) for key, files in alike.items()], omissions, summary["notes"]
        )


def stratum(keep_samples: Any) -> str:
    """The config's keep_samples in words, or nothing if every sample is kept.

    A value is shown only if it alone is kept, for then all the samples share it.
    """
    if not keep_samples:
        return ""
    rules = keep_samples if isinstance(keep_samples, dict) else {"sample": {}}
    return listing(_rule(column, wanted) for column, wanted in rules.items())


def _rule(column: str, wanted: Any) -> str:
    values = wanted if isinstance(wanted, list) else [wanted]
    if column == "sample" or len(values) > 1 or isinstance(wanted, dict):
        return f"chosen by {'ID' if column == 'sample' else column}"
    return f"with {column} = {values[0]}"


def _source(role: str, read_as: str, files: list[dict[str, Any]]) -> FileSummary:
    """Folders are left out, and several files are counted: either may be named after a person."""
    samples = [file["samples"] for file in files if file["samples"] is not None]
    named = len(files) == 1 and samples != [1]
    name = PurePath(files[0]["path"]).name if named else count(len(files), "file")
    variables = sum(file["variables"] for file in files)
    return FileSummary(role, name, read_as, variables, span(samples) if samples else "")
