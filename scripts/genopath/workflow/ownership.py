"""A run writes only to names in the results folder that this cohort's runs have claimed."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from genopath.errors import UserError
from genopath.files import save_json
from genopath.workflow.plan import Plan

RECORD = ".genopath.json"


def check(plan: Plan, source: Path) -> None:
    """Refuse a results folder that is another cohort's, or has a stranger's file in the way.

    `source` is the config file.
    """
    results, record = plan.results, _record(plan)
    if "owner" in record and not _is_same(record["owner"], _owner(plan, source)):
        raise UserError(
            f"{results} holds the results of another cohort, from {record['owner']['source']}.\n"
            f"Give this one its own `results` in {source}, or delete that folder."
        )
    paths = [results / name for name in _names(plan)]
    unclaimed = [results / name for name in _names(plan) if name not in record["names"]]
    in_the_way = [*filter(os.path.lexists, unclaimed), *_added_to_folders(plan)]
    in_the_way += [
        file for file in map(Path, plan.checksums) if any(map(file.is_relative_to, paths))
    ]
    if in_the_way:
        raise UserError(
            f"{in_the_way[0]} is in the way of the results, and genopath did not write it.\n"
            f"Move it, or choose other `results` in {source}."
        )


def claim(plan: Plan, source: Path) -> None:
    names = sorted([*_names(plan), *dropped(plan)])
    save_json({"owner": _owner(plan, source), "names": names}, plan.results / RECORD)


def dropped(plan: Plan) -> list[str]:
    """What earlier runs wrote, and this one does not."""
    earlier = set(_record(plan)["names"]) - set(_names(plan))
    return sorted(name for name in earlier if (plan.results / name).exists())


def _names(plan: Plan) -> list[str]:
    written = [name.rstrip("/") for step in plan.steps.values() for name in step.results]
    return [
        "work",
        "logs",
        "benchmarks",
        *(name for name in written if not Path(name).is_absolute()),
    ]


def _record(plan: Plan) -> dict[str, Any]:
    path = plan.results / RECORD
    return json.loads(path.read_bytes()) if path.exists() else {"names": []}


def _owner(plan: Plan, source: Path) -> dict[str, Any]:
    return {"source": str(source), "config": plan.config}


def _is_same(earlier: dict[str, Any], now: dict[str, Any]) -> bool:
    """The same config file while it keeps some input, or the same settings under another name."""

    def places(owner: dict[str, Any], paths: Iterable[str]) -> set[str]:
        """Each path as it is and relative to the results, so that a project can move as a whole."""
        results = owner["config"]["results"]
        return {name for path in paths for name in (path, os.path.relpath(path, results))}

    def inputs(owner: dict[str, Any]) -> set[str]:
        return places(owner, _paths(owner["config"] | {"results": None}))

    same_file = places(earlier, [earlier["source"]]) & places(now, [now["source"]])
    return bool(same_file and inputs(earlier) & inputs(now)) or earlier["config"] == now["config"]


def _paths(value: object) -> list[str]:
    """The paths in a loaded config of any version."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [path for part in parts for path in _paths(part)]
    return [value] if isinstance(value, str) and Path(value).is_absolute() else []


def _added_to_folders(plan: Plan) -> list[Path]:
    """Files that someone put into a folder, such as figures/, that a run replaces as a whole."""
    results = plan.results
    if not (results / "provenance.json").exists():
        return []
    written = json.loads((results / "provenance.json").read_bytes()).get("results", {})
    folders = [name for step in plan.steps.values() for name in step.results if name.endswith("/")]
    files = sorted(file for name in folders for file in (results / name).glob("[!.]*"))
    return [file for file in files if str(file.relative_to(results)) not in written]
