"""What rules are written in terms of: each step's command, resources and files.

A step's name may hold wildcards, as in "fit/{link}".
"""

import inspect
import json
import re
import shlex
import sys
from collections.abc import Callable, Container
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from snakemake.io import directory, report

from genopath.locations import WORKFLOW
from genopath.workflow.catalog import Step
from genopath.workflow.job import NO_STAMP
from genopath.workflow.plan import Plan

Wildcards = Any


@dataclass(frozen=True)
class Steps:
    plan: Plan
    root: Path  # the results folder, as Snakemake names it
    conda: bool

    def folder(self, name: str) -> Path:
        """Where a step's work files are. Where `name` has wildcards, the key is one too."""
        return self.root / "work" / name / ("{key}" if "{" in name else self.plan.keys[name])

    def results(self, name: str, **shown: str) -> list[Any]:
        """A step's results, as outputs. `shown` gives Snakemake's report a file for a category."""
        categories = {file: category for category, files in shown.items() for file in files.split()}
        outputs = []
        for file in self.plan.steps[name].results:
            output = directory(self.root / file) if file.endswith("/") else self.root / file
            outputs.append(
                report(output, category=categories[file]) if file in categories else output
            )
        return outputs

    def results_before(self, name: str) -> list[Path]:
        """The results of all steps that come before `name`."""
        steps = list(self.plan.steps.values())[: list(self.plan.steps).index(name)]
        return [
            self.root / file for step in steps if step.name != "example" for file in step.results
        ]

    def command(self, name: str) -> Callable[..., str]:
        """The start of the step's command line, with its options."""
        commands = {each: self._command(step) for each, step in self._matching(name).items()}

        # Snakemake does not rerun a job for a change in a param that takes `output`. This one
        # changes with each run's ID, and the step's key has all that matters in it.
        def command(wildcards: Wildcards, output: Any) -> str:
            return commands[_filled(name, wildcards)]

        return _per_job(command)

    def resources(self, name: str) -> dict[str, Callable[..., int]]:
        def mem_mb(wildcards: Wildcards, attempt: int) -> int:
            return self._step(name, wildcards).cost.mem_mb(attempt)

        def runtime(wildcards: Wildcards, attempt: int) -> int:
            return self._step(name, wildcards).cost.runtime(attempt)

        return {"mem_mb": _per_job(mem_mb), "runtime": _per_job(runtime)}

    def threads(self, name: str) -> Callable[[Wildcards], int]:
        return _per_job(lambda wildcards: self._step(name, wildcards).cost.threads)

    def is_short(self, name: str) -> bool:
        return all(step.cost.is_short for step in self._matching(name).values())

    def is_tiny(self, name: str) -> bool:
        return all(step.cost.is_tiny for step in self._matching(name).values())

    def shards(self, rule: str, names: Container[str] | None = None) -> list[str]:
        """Every shard's file from `score`, `causes` or `gwas`: of its steps `names`, or of all."""
        return [
            f"{self.folder(name)}/{shard}.{'npz' if rule == 'score' else 'json'}"
            for name, step in self._matching(rule).items()
            if names is None or name in names
            for shard in range(step.jobs)
        ]

    def gwas_tests(self) -> list[Path]:
        return [self.folder(name) / "tests.npy" for name in self._matching("gwas")]

    def downstream(self, name: str) -> Callable[[Wildcards], list[str]]:
        """The scores and causes that decide the targets, where that falls to the step `name`."""
        found = {
            each: sum((self.shards(rule, step.after) for rule in ("score", "causes", "gwas")), [])
            for each, step in self._matching(name).items()
        }
        return _per_job(lambda wildcards: found[_filled(name, wildcards)])

    def tuned(self, wildcards: Wildcards) -> list[str]:
        name = f"tune/{wildcards.link}"
        return [f"{self.folder(name)}/{wildcards.shard}.npz"] if name in self.plan.keys else []

    def parts(self, wildcards: Wildcards) -> list[str]:
        name = f"fit/{wildcards.link}"
        shard, parts = self.folder(name) / wildcards.shard, self.plan.steps[name].options["parts"]
        return [f"{shard}.part-{part}.npz" for part in range(parts)]

    def software(self, wildcards: Wildcards, output: Any) -> str:
        """The versions that steps run with: the envs' pins under conda, else what is installed."""
        pins: dict[str, str] = {}
        for env in sorted((WORKFLOW / "envs").glob("*.yaml")):
            pins |= dict(re.findall(r"- ([\w-]+)==(\S+)", env.read_text()))
        versions = {"snakemake": _installed("snakemake")}
        versions |= pins if self.conda else {name: _installed(name) for name in pins}
        return json.dumps({"conda": self.conda, "libraries": versions}, sort_keys=True)

    def _step(self, name: str, wildcards: Wildcards) -> Step:
        return self.plan.steps[_filled(name, wildcards)]

    def _matching(self, name: str) -> dict[str, Step]:
        rule = name.partition("/")[0]
        return {each: step for each, step in self.plan.steps.items() if step.rule == rule}

    def _command(self, step: Step) -> str:
        words = ["python", "-s", "-E"] if self.conda else [sys.executable]
        stamp = self.plan.keys[step.name] if step.results else NO_STAMP
        words += [str(self.root / "work/code"), self.plan.run_id, step.rule, stamp]
        for option, value in step.options.items():
            words.append(f"--{option}={value if isinstance(value, str) else json.dumps(value)}")
        return shlex.join(words)


def _filled(name: str, wildcards: Wildcards) -> str:
    return name.format_map(wildcards) if "{" in name else name


def _per_job(function: Any) -> Any:
    """Snakemake inspects a rule's functions anew for each job, which a stored signature spares."""
    function.__signature__ = inspect.signature(function)
    return function


def _installed(library: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=library)), None)
