"""A cohort's config: checked against the schema, with its defaults and with absolute paths."""

import difflib
import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from genopath.config_tables import Config, as_list, layer_list
from genopath.config_tables import layer_stages as layer_stages
from genopath.errors import UserError
from genopath.files import split_sheet
from genopath.formats.control import CONTROL_FILES, settings_from_control
from genopath.locations import WORKFLOW

Schema = dict[str, Any]

_KINDS = {
    "boolean": "`true` or `false`",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "array": "a list",
    "object": "a section of settings",
}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}
_NEEDS = {
    "expression": ("phenotypes", "gwas"),
    "layers": ("phenotypes", "gwas"),
    "phenotype_columns": ("phenotypes",),
    "ld_reference": ("gwas",),
    "covariate_columns": ("covariates",),
    "roi_columns": ("rois",),
}
# The network's own names for its ends, its tables and its links.
_RESERVED = ("snp", "gene", "phenotype", "eqtl")


@cache
def schema() -> Schema:
    return yaml.safe_load((WORKFLOW / "config/schema.yaml").read_bytes())


def load(path: Path | str) -> Config:
    """The config in the file `path`. Whether its input files exist is for their readers to say."""
    path = Path(path).absolute()
    given = read(path)
    return resolve(given, dict.fromkeys(given, path.parent), str(path))


def read(path: Path) -> Config:
    """The file's settings as they are written."""
    try:
        with path.open("rb") as stream:
            given = yaml.load(stream, _NoRepeats)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. `genopath init` writes a config.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(given, dict):
        raise UserError(f"{path} holds no settings. `genopath init` writes a config.")
    return given


def resolve(given: Mapping[str, Any], folders: Mapping[str, Path], source: str) -> Config:
    """Check and complete `given`. Messages name `source`.

    A key's paths are relative to its entry in `folders`, or else to the working folder.
    """
    config = _complete(given, schema())
    errors = Draft202012Validator(schema()).iter_errors(config)
    if not (problems := [line for error in errors for line in _explain(error)]):
        first = Path(
            _absolute(as_list(config["genotypes"])[0], folders.get("genotypes", Path.cwd()))
        )
        if first.suffix.lower() in CONTROL_FILES:
            config |= settings_from_control(first, given)
        problems = list(_conflicts(config))
    if problems:
        raise UserError("\n".join(f"{source}: {line}" for line in dict.fromkeys(problems)))
    for key, entry in schema()["properties"].items():
        if entry.get("format") == "path":
            paths = [_absolute(name, folders.get(key, Path.cwd())) for name in as_list(config[key])]
            config[key] = paths if "items" in entry else next(iter(paths), None)
    for layer in (layer for stage in config["layers"] or [] for layer in as_list(stage)):
        for key in filter(layer.get, ("file", "positions")):
            layer[key] = _absolute(layer[key], folders.get("layers", Path.cwd()))
    for gwas in config["gwas"] or []:
        gwas["file"] = _absolute(gwas["file"], folders.get("gwas", Path.cwd()))
    if isinstance(keep := config["keep_samples"], str):
        config["keep_samples"] = _absolute(keep, folders.get("keep_samples", Path.cwd()))
    elif isinstance(keep, list):
        config["keep_samples"] = {"sample": keep}
    if config["fanout"]["gene_shards"] == "each":
        config["network"]["scope"] = "all"
    return config


def input_files(config: Config) -> dict[str, list[Path]]:
    """The files that `config`, or a part of one, names. All middle layers' are under `layers`."""
    properties = schema()["properties"]
    named = {
        key: as_list(config.get(key))
        for key in properties
        if properties[key].get("format") == "path" and key not in ("results", "expression")
    }
    for key, field in (("layers", "file"), ("positions", "positions")):
        named[key] = [layer[field] for layer in layer_list(config) if layer[field]]
    named["gwas"] = [gwas["file"] for gwas in config.get("gwas") or [] if "file" in gwas]
    if isinstance(config.get("keep_samples"), str):
        named["keep_samples"] = [config["keep_samples"]]
    return {key: [split_sheet(Path(n))[0] for n in names] for key, names in named.items() if names}


def allowed(entry: Schema) -> str:
    """What a schema entry accepts, in words."""
    if "takes" in entry:
        return entry["takes"]
    if "anyOf" in entry:
        return " or ".join(map(allowed, entry["anyOf"]))
    if "enum" in entry:
        return ", ".join(f"`{choice}`" for choice in entry["enum"])
    if entry.get("format") == "path":
        return "a path or a list of paths" if "items" in entry else "a path"
    if "items" in entry:
        return f"a list, each {allowed(entry['items'])}"
    if isinstance(entry.get("additionalProperties"), dict):
        return f"names, each with one of {allowed(entry['additionalProperties'])}"
    kinds = " or ".join(_KINDS[kind] for kind in as_list(entry["type"]) if kind != "null")
    bounds = " and ".join(f"{sign} {entry[key]}" for key, sign in _BOUNDS.items() if key in entry)
    return f"{kinds} {bounds}".strip()


class _NoRepeats(yaml.SafeLoader):
    """Refuses a key that is given twice, of which YAML loaders silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"`{key.value}` is given twice. Keep one."
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _complete(value: Any, entry: Schema) -> Any:
    """`value` with its defaults, and with numbers where YAML reads text, as it does for 5e-8."""
    if entry.get("type") == "object" and isinstance(value, Mapping | None):
        known = entry.get("properties", {})
        defaults = {key: part["default"] for key, part in known.items() if "default" in part}
        merged = defaults | dict(value or {})
        return {key: _complete(part, known.get(key, {})) for key, part in merged.items()}
    if isinstance(value, Mapping):
        return {key: _complete(part, {}) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_complete(item, entry.get("items", {})) for item in value]
    kinds = {kind for part in entry.get("anyOf", [entry]) for kind in as_list(part.get("type"))}
    if isinstance(value, str | float) and kinds & {"number", "integer"} and "string" not in kinds:
        with suppress(ValueError):
            number = float(value)
            if not math.isfinite(number):
                return str(value)  # NaN would pass every bound.
            return int(number) if number.is_integer() else number
    return value


def _explain(error: ValidationError) -> Iterator[str]:
    where = [str(part) for part in error.path if isinstance(part, str)]
    name = ".".join(where)
    entry: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        for key in value:
            if key not in entry["properties"]:
                hint = entry.get("hint") or _suggest(str(key))
                yield f"`{'.'.join([*where, str(key)])}` is not a setting. {hint}"
    elif error.validator == "required":
        absent = (".".join([*where, key]) for key in entry["required"] if key not in value)
        yield from (f"`{key}` is missing. Add it." for key in absent)
    elif error.validator == "uniqueItems":
        yield f"`{name}` lists a value twice. Keep one."
    elif error.validator == "minItems":
        yield f"`{name}` is an empty list. Give at least one value."
    else:
        shown = json.dumps(value, default=str, ensure_ascii=False)
        quote = (
            " Put it in quotes."
            if error.validator == "type" and entry["type"] == "string" and value
            else ""
        )
        yield f"`{name}` cannot be {shown}. It takes {allowed(entry)}.{quote}"


def _suggest(key: str) -> str:
    names = {name: name for name in schema()["properties"]}
    for section, entry in schema()["properties"].items():
        names = {name: f"{section}.{name}" for name in entry.get("properties", {})} | names
    if close := difflib.get_close_matches(key, names, n=1):
        return f"Did you mean `{names[close[0]]}`?"
    return "Remove it. `genopath init` writes a config with every setting."


def _conflicts(config: Config) -> Iterator[str]:
    if not (config["phenotypes"] or config["gwas"] or config["rois"]):
        yield "there is nothing to analyse. Add `phenotypes`, `gwas` or `rois`."
    for key, needed in _NEEDS.items():
        if config[key] and not any(config[other] for other in needed):
            either = "` or `".join(needed)
            yield f"`{key}` has no use without `{either}`. Add that, or remove `{key}`."
    names = [gwas["name"].lower() for gwas in config["gwas"] or []]
    if twice := [name for name in names if names.count(name) > 1]:
        yield f"`gwas` has the name `{twice[0]}` twice. Give each GWAS its own."
    if names and config["network"]["preset"] != "default":
        yield "NETAM as published cannot use `gwas`. Remove that, or `network.preset`."
    if config["expression"] and config["layers"]:
        yield "`expression` is short for one layer. Move its file into `layers`."
    yield from _name_conflicts([layer["name"] for layer in layer_list(config)])
    linkage, distance = config["roi"]["linkage"], config["roi"]["distance"]
    if linkage in ("centroid", "ward") and distance not in ("auto", "euclidean", 2):
        yield (
            f"`roi.linkage` is {linkage}, which is defined only for Euclidean distance, but "
            f"`roi.distance` is {distance}. Use `euclidean`, or another linkage."
        )
    parts, subsamples = config["fanout"]["subsample_shards"], config["network"]["subsamples"]
    if isinstance(parts, int) and subsamples != "auto" and parts > subsamples:
        yield f"`fanout.subsample_shards` is {parts}, for {subsamples} subsamples. Lower it."


def _name_conflicts(names: list[str]) -> Iterator[str]:
    """Layers, and pairs of them as SOURCE_TARGET, name files on disks that may ignore case."""
    taken = [*_RESERVED, *(name.lower() for name in names)]
    pairs = ["_".join(pair) for pair in product(set(taken), repeat=2)]
    if twice := [name for name in names if taken.count(name.lower()) > 1]:
        yield (
            f"the layer name `{twice[0]}` is taken. Give each layer its own, other than "
            f"{', '.join(_RESERVED)}."
        )
    elif twice := sorted(pair for pair in pairs if pairs.count(pair) > 1):
        yield f"`{twice[0]}` would name two pairs of layers. Write - for _ in the layers' names."


def _absolute(name: str, folder: Path) -> str:
    # The last part stays as it is written: a linked .bed has its .bim beside the link.
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path.expanduser raises on "~typo")
    return os.path.normpath(path.parent.resolve() / path.name)
