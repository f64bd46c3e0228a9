"""All that decides a run's jobs, fixed once when it starts.

Each step has a *key*: a digest of its code, its options, the content of the files that those name,
and the keys of the steps before it. Work files lie in a folder of that name, and a step that writes
results leaves its key as a stamp. So neither dates nor Snakemake's records say what is up to date.
"""

import base64
import hashlib
import json
import uuid
import zlib
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from genopath import sources
from genopath.checksums import checksum
from genopath.config import Config, input_files
from genopath.files import split_sheet
from genopath.locations import WORKFLOW
from genopath.simulate.design import SAMPLES, SNPS, Design
from genopath.workflow import formulas
from genopath.workflow.catalog import Step, steps_of
from genopath.workflow.cleanup import KEY_DIGITS
from genopath.workflow.inputs import analyses, files_of, require
from genopath.workflow.job import STAMPS
from genopath.workflow.sizes import Sizes, measure

EXAMPLE_COHORT = (WORKFLOW / "results").resolve() / "example-cohort"
EXAMPLE_SIZES = Sizes(
    SAMPLES,
    SNPS,
    layers={"expression": Design.genes},
    assayed={"expression": SAMPLES},
    phenotypes=len(Design().phenotypes),
    null_sets=len(Design().phenotypes),
    rois=Design.rois,
)


@dataclass(frozen=True)
class Plan:
    """Cluster jobs get this from the run that submits them, and never from the config file."""

    config: Config
    sizes: Sizes
    checksums: dict[str, str]  # of the input files. There are none where a rule makes them.
    run_id: str
    keys: dict[str, str] = field(default_factory=dict)  # by step

    @classmethod
    def of(cls, config: Config) -> Self:
        files = sorted({path for name in analyses(config) for path in files_of(config, name)})
        files += input_files(config).get("gwas", [])
        if _is_example(files):
            plan = cls(config, EXAMPLE_SIZES, {}, uuid.uuid4().hex)
        else:
            require(files)
            checksums = {str(path): checksum(path) for path in files}
            plan = cls(config, measure(config), checksums, uuid.uuid4().hex)
        for name, step in plan.steps.items():
            plan.keys[name] = plan._key(step)
        return plan

    @property
    def results(self) -> Path:
        return Path(self.config["results"])

    @cached_property
    def steps(self) -> dict[str, Step]:
        steps = {step.name: step for step in steps_of(self.config, self.sizes)}
        files = {
            name: list(map(str, files_of(self.config, name))) for name in analyses(self.config)
        }
        for analysis, paths in files.items():
            step = steps[f"prepare/{analysis}"]
            checksums = [[path, self.checksums[path]] for path in paths if self.checksums]
            options, after = (
                step.options | {"checksums": checksums},
                [] if checksums else ["example"],
            )
            steps[step.name] = replace(step, after=after, options=options)
        gwas = {
            str(path): self.checksums[str(path)]
            for path in input_files(self.config).get("gwas", [])
        }
        for step in [step for step in steps.values() if step.rule == "gwas"]:
            file = str(split_sheet(Path(step.options["entry"]["file"]))[0])
            steps[step.name] = replace(step, options=step.options | {"checksum": gwas[file]})
        steps["provenance"].options["gwas"] = list(map(list, gwas.items()))
        if self.checksums:
            return steps
        made = sorted(set().union(*files.values()))
        example = Step("example", [], {"out": str(EXAMPLE_COHORT)}, formulas.EXAMPLE, results=made)
        return {"example": example, **steps}

    def outdated(self) -> list[str]:
        """The results whose step's stamp is not its key."""
        stamps = {path.name: path.read_text() for path in (self.results / STAMPS).glob("[!.]*")}
        steps = [step for name, step in self.steps.items() if stamps.get(name) != self.keys[name]]
        return [name.rstrip("/") for step in steps for name in step.results]

    def encode(self) -> str:
        return base64.urlsafe_b64encode(zlib.compress(json.dumps(asdict(self)).encode())).decode()

    @classmethod
    def decode(cls, text: str) -> Self:
        parts = json.loads(zlib.decompress(base64.urlsafe_b64decode(text)))
        return cls(**parts | {"sizes": Sizes(**parts["sizes"])})

    def _key(self, step: Step) -> str:
        """A file counts by its name, which can say what it holds, and not by its folder."""

        def portable(value: object) -> object:
            if isinstance(value, dict):
                return {key: portable(part) for key, part in value.items() if part is not None}
            if isinstance(value, list):
                return list(map(portable, value))
            is_path = isinstance(value, str) and Path(value).is_absolute()
            return Path(str(value)).name if is_path else value

        code = sources.digest(f"genopath.steps.{step.rule}")
        parts = code, portable(step.options), [self.keys[name] for name in step.after]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:KEY_DIGITS]


def _is_example(files: list[Path]) -> bool:
    """Whether the rule `example` makes these files. Once edited, they are like any cohort's."""
    if any(path.parent != EXAMPLE_COHORT for path in files):
        return False
    record = EXAMPLE_COHORT / ".checksums.json"
    made = json.loads(record.read_bytes()) if record.exists() else None
    if made is None:
        return not all(path.exists() for path in files)
    return all(made.get(path.name) == checksum(path) for path in files if path.exists())
