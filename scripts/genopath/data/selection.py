"""The config's keep_samples: choosing samples, or one visit of each, by a column or by ID."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.cells import is_number
from genopath.formats.grids import Panel
from genopath.formats.names import examples
from genopath.formats.text import lines, open_text

BY_ID = "sample"


def column_conditions(settings: dict[str, Any]) -> dict[str, Any]:
    """What keep_samples asks of each column other than the IDs."""
    keep = settings.get("keep_samples")
    return {k: v for k, v in keep.items() if k != BY_ID} if isinstance(keep, dict) else {}


def keep_rows(
    panels: list[Panel], conditions: dict[str, Any]
) -> tuple[list[Panel], list[list[int]]]:
    """Each panel's rows that meet the conditions, and which panels say who is in the cohort.

    A column such as sex selects people: to be kept, one must remain in one of the panels that
    have it, whose positions are returned. A column such as a visit, in which one person has
    several values, only selects rows.
    """
    texts = [panel.text(conditions) for panel in panels]
    keep = [np.ones(len(panel.samples), bool) for panel in panels]
    deciding = []
    for name, condition in conditions.items():
        columns = {i: text[name] for i, text in enumerate(texts) if name in text}
        if not columns:
            raise UserError(
                f'keep_samples in the config names "{name}", which no table has as a column.\n'
                f'Choose "{BY_ID}" for IDs, or one of {examples(set().union(*texts), 30)}.'
            )
        held = {_key(cell): cell for cells in columns.values() for cell in set(cells)}
        _require(name, [v for v in _values(condition) if _key(v) not in held], held.values())
        for i, cells in columns.items():
            keep[i] &= matches(cells, _values(condition)) != isinstance(condition, dict)
        people = {i: panels[i].samples for i in columns}
        if all(_is_per_person(people[i], panels[i].families, columns[i]) for i in columns):
            deciding.append(list(columns))
    for panel, rows in zip(panels, keep, strict=True):
        if not rows.any():
            raise UserError(
                f"{panel.path} has no row that keep_samples keeps.\n"
                "Change it in the config, or write the column's values alike in all tables."
            )
    kept = [p if rows.all() else p.take(rows) for p, rows in zip(panels, keep, strict=True)]
    return kept, deciding


def keep_ids(settings: dict[str, Any], known: set[str], sample_map: dict[str, str]) -> set[str]:
    """Those of the `known` samples that keep_samples lists, or does not exclude."""
    keep = settings.get("keep_samples")
    if isinstance(keep, str):
        return _read_ids(Path(keep), known, sample_map)
    if not keep or BY_ID not in keep:
        return known
    listed = {sample_map.get(str(name), str(name)) for name in _values(keep[BY_ID])}
    _require(BY_ID, listed - known, known)
    return known - listed if isinstance(keep[BY_ID], dict) else listed


def matches(cells: np.ndarray, values: Sequence[Any]) -> np.ndarray:
    """Which cells are one of `values`, in any letter case. 2 and 2.0 are the same."""
    codes, distinct = pd.factorize(cells)
    wanted = set(map(_key, values))
    return np.array([_key(cell) in wanted for cell in distinct])[codes]


def _key(value: Any) -> str | float:
    return float(value) if is_number(str(value)) else str(value).casefold()


def _values(condition: Any) -> list[Any]:
    values = condition["not"] if isinstance(condition, dict) else condition
    return values if isinstance(values, list) else [values]


def _require(column: str, unknown: Collection[Any], held: Collection[str]) -> None:
    if unknown:
        raise UserError(
            f'keep_samples in the config lists {examples(map(str, unknown))} under "{column}", '
            f"which no sample has.\nChoose from {examples(held, 10)}."
        )


def _is_per_person(ids: list[str], families: list[str] | None, cells: np.ndarray) -> bool:
    people = list(zip(ids, families or ids, strict=True))
    return len(set(zip(people, cells, strict=True))) == len(set(people))


def _read_ids(path: Path, known: set[str], sample_map: dict[str, str]) -> set[str]:
    """A line has an ID, or FID and IID as for PLINK's --keep."""
    with open_text(path) as stream:
        whole = [line.strip().replace('"', "") for line in lines(stream, path)]
    rows = [re.split(r"[\s,;]+", line)[:2] for line in whole]
    readings = whole, map("_".join, rows), (row[-1] for row in rows), (row[0] for row in rows)
    kept = max(({sample_map.get(name, name) for name in ids} & known for ids in readings), key=len)
    if not kept:
        raise UserError(
            f"{path} lists no known sample: it has {examples(whole)}, and the cohort has "
            f"{examples(known)}.\nWrite an ID on each line."
        )
    return kept
