"""What rules are written in terms of: commands, resources and the names of shards' files."""

import inspect
import json
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from genopath import sources
from genopath.config import Config, layer_stages
from genopath.config_tables import input_settings
from genopath.locations import WORKFLOW
from genopath.network.links import Link, downstream, links_of
from genopath.workflow import costs
from genopath.workflow.plan import Plan, analyses, files_of

Wildcards = Any


class Command(str):
    """The start of a step's command line.

    Snakemake reruns a job when the repr of a param changes. This one's holds what the result
    depends on, the code and the settings, and not the interpreter's path or the run's ID.
    """

    signature: str

    def __new__(cls, text: str, signature: str) -> Self:
        command = super().__new__(cls, text)
        command.signature = signature
        return command

    def __repr__(self) -> str:
        return self.signature


@dataclass(frozen=True)
class Steps:
    plan: Plan
    work: Path
    conda: bool

    def command(self, step: str, *keys: str, code: str = "") -> Callable[[Wildcards], Command]:
        """Run `step` with the settings `keys`, and again when they or its code change."""
        command = self._command(step, _pick(self.plan.config, keys) if keys else None, code or step)
        return _per_job(lambda wildcards: command)  # Snakemake would expand a string's braces.

    def prepare(self, wildcards: Wildcards) -> Command:
        settings = input_settings(self.plan.config, wildcards.analysis)
        command = self._command("prepare", settings, "prepare")
        return Command(command, f"{command!r} {self.plan.fingerprints[wildcards.analysis]}")

    def software(self, wildcards: Wildcards) -> str:
        """The versions that steps run with: the envs' pins under conda, else what is installed."""
        pins: dict[str, str] = {}
        for env in sorted((WORKFLOW / "envs").glob("*.yaml")):
            pins |= dict(re.findall(r"- ([\w-]+)==(\S+)", env.read_text()))
        versions = {"snakemake": _installed("snakemake")}
        versions |= pins if self.conda else {name: _installed(name) for name in pins}
        return json.dumps({"conda": self.conda, "libraries": versions}, sort_keys=True)

    def inputs(self, wildcards: Wildcards) -> list[Path]:
        """Snakemake takes braces for wildcards, so such a file is watched by fingerprint alone."""
        files = files_of(self.plan.config, wildcards.analysis)
        return [file for file in files if "{" not in str(file)]

    def example_files(self) -> list[Path]:
        config = self.plan.config
        return sorted({path for name in analyses(config) for path in files_of(config, name)})

    def resources(self, step: str) -> dict[str, Callable[..., int]]:
        def mem_mb(wildcards: Wildcards, attempt: int) -> int:
            return self.cost(step, wildcards).mem_mb(attempt)

        def runtime(wildcards: Wildcards, attempt: int) -> int:
            return self.cost(step, wildcards).runtime(attempt)

        return {"mem_mb": _per_job(mem_mb), "runtime": _per_job(runtime)}

    def threads(self, step: str) -> Callable[[Wildcards], int]:
        return _per_job(lambda wildcards: self.cost(step, wildcards).threads)

    def is_tiny(self, step: str) -> bool:
        return all(table[step].is_tiny for table in self._costs.values() if step in table)

    def cost(self, step: str, wildcards: Wildcards) -> costs.Cost:
        return self._costs[wildcards.get("layer", "")][step]

    def path_genes(self, wildcards: Wildcards) -> list[Path]:
        (link,) = (link for link in self.links if link.name == wildcards.layer)
        return [self.work / f"network/{link.target}.genes.json"] if link.follows_paths else []

    def downstream_scores(self, wildcards: Wildcards) -> list[str]:
        return self.scores(*(link.name for link in downstream(self.links, wildcards.assay)))

    @cached_property
    def links(self) -> list[Link]:
        return links_of(layer_stages(self.plan.config), self.plan.config["network"]["scope"])

    def parts(self, wildcards: Wildcards) -> list[str]:
        parts = self.plan.layers[wildcards.layer].parts
        shard = f"{self.work}/network/{wildcards.layer}/{wildcards.shard}-of-{wildcards.shards}"
        return [f"{shard}.{self.plan.fit_code}.part-{part}-of-{parts}.npz" for part in range(parts)]

    def scores(self, *layers: str) -> list[str]:
        """Every shard's scores in `layers`, or in all layers."""
        return [
            f"{self.work}/network/{name}/{shard}-of-{layer.shards}.scores.npz"
            for name, layer in self.plan.layers.items()
            if name in layers or not layers
            for shard in range(layer.shards)
        ]

    def _command(self, step: str, settings: Config | None, code: str) -> Command:
        python = ["python", "-s", "-E"] if self.conda else [sys.executable]
        options = [] if settings is None else ["--settings", json.dumps(settings, sort_keys=True)]
        text = shlex.join([*python, str(self.work / "code"), self.plan.run_id, step, *options])
        return Command(text, " ".join([sources.digest(f"genopath.steps.{code}"), *options[1:]]))

    @cached_property
    def _costs(self) -> dict[str, dict[str, costs.Cost]]:
        """By layer, then by step."""
        plan = self.plan
        by_layer = {name: costs.of_layer(layer, plan.sizes) for name, layer in plan.layers.items()}
        return {"": costs.of_cohort(plan.config, plan.sizes), **by_layer}


def _per_job(function: Any) -> Any:
    """Snakemake inspects a rule's functions anew for each job, which a stored signature spares."""
    function.__signature__ = inspect.signature(function)
    return function


def _installed(library: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=library)), None)


def _pick(config: Config, keys: list[str] | tuple[str, ...]) -> Config:
    """The part of `config` that `keys` such as "seed" and "network.fdr" name."""
    picked: Config = {}
    for key in keys:
        section, _, name = key.partition(".")
        if name:
            picked.setdefault(section, {})[name] = config[section][name]
        else:
            picked[section] = config[section]
    return picked
