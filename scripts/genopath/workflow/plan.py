"""All that decides a run's jobs, fixed once when it starts."""

import base64
import json
import uuid
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from genopath import sources
from genopath.config import Config, input_files
from genopath.config_tables import input_settings
from genopath.errors import UserError
from genopath.formats.companions import companions
from genopath.locations import WORKFLOW
from genopath.simulate.design import SAMPLES, SNPS, Design
from genopath.workflow import fanout
from genopath.workflow.sizes import Sizes, fingerprint, measure

EXAMPLE_COHORT = (WORKFLOW / "results").resolve() / "example-cohort"
EXAMPLE_SIZES = Sizes(SAMPLES, SNPS, Design.genes, len(Design().phenotypes), Design.rois)


@dataclass(frozen=True)
class Plan:
    """Cluster jobs get this from the run that submits them, and never from the config file."""

    config: Config
    sizes: Sizes
    layers: dict[str, fanout.Layer]
    fingerprints: dict[str, list[str]]  # of each analysis's input files
    fit_code: str
    is_example: bool
    run_id: str

    @classmethod
    def of(cls, config: Config) -> Self:
        files = {analysis: files_of(config, analysis) for analysis in analyses(config)}
        is_example = all(p.parent == EXAMPLE_COHORT for paths in files.values() for p in paths)
        if is_example:  # A rule makes its files.
            files = dict.fromkeys(files, [])
        _require(sorted({path for paths in files.values() for path in paths}))
        sizes = EXAMPLE_SIZES if is_example else measure(config)
        return cls(
            config,
            sizes,
            fanout.layers(config, sizes),
            {analysis: list(map(fingerprint, paths)) for analysis, paths in files.items()},
            sources.digest("genopath.steps.fit")[:8],
            is_example,
            uuid.uuid4().hex[:8],
        )

    def encode(self) -> str:
        return base64.urlsafe_b64encode(zlib.compress(json.dumps(asdict(self)).encode())).decode()

    @classmethod
    def decode(cls, text: str) -> Self:
        parts = json.loads(zlib.decompress(base64.urlsafe_b64decode(text)))
        layers = {name: fanout.Layer(**layer) for name, layer in parts["layers"].items()}
        return cls(**parts | {"sizes": Sizes(**parts["sizes"]), "layers": layers})


def analyses(config: Config) -> list[str]:
    return [name for name, key in (("network", "phenotypes"), ("roi", "rois")) if config[key]]


def files_of(config: Config, analysis: str) -> list[Path]:
    """Every file that `analysis` reads."""
    named = input_files(input_settings(config, analysis))
    files = [path for paths in named.values() for path in paths]
    return files + [other for path in named["genotypes"] for other in companions(path)]


def _require(files: list[Path]) -> None:
    if missing := [f"{path}: there is no such file." for path in files if not path.is_file()]:
        advice = "Check the config. Its relative paths start from the folder that it is in."
        raise UserError("\n".join([*missing, advice]))
