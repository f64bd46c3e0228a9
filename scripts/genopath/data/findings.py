"""What was found while reading a cohort: its files, what was left out, and what is wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from genopath.errors import UserError


@dataclass(frozen=True)
class InputFile:
    """`role` is the config's key. `variables` counts its variants, genes, columns or pairs."""

    role: str
    path: Path
    read_as: str
    variables: int
    samples: int | None = None


@dataclass(frozen=True)
class Dropped:
    what: str
    reason: str
    count: int
    examples: list[str]


@dataclass(frozen=True)
class Findings:
    files: list[InputFile] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    layer: str = ""

    def about(self, layer: str) -> "Findings":
        """A view that adds the name of a middle layer to what it drops."""
        return replace(self, layer="" if layer == "expression" else f" ({layer})")

    def drop(self, what: str, reason: str, names: Iterable[str]) -> None:
        if ordered := sorted(names):
            self.dropped.append(Dropped(what, reason + self.layer, len(ordered), ordered[:5]))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Record a problem and go on, so that the user learns of all of them at once."""
        try:
            yield
        except UserError as error:
            self.problems.append(str(error))


def stop_on(problems: Iterable[str]) -> None:
    distinct = list(dict.fromkeys(problems))
    if len(distinct) > 1:
        distinct.insert(0, f"The inputs have {len(distinct)} problems.")
    if distinct:
        raise UserError("\n\n".join(distinct))
