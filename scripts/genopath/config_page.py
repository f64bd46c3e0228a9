"""docs/config.md, from the schema: `make docs` writes it."""

import json
from collections.abc import Iterator

from genopath.config import Schema, allowed, schema

_INTRODUCTION = """\
# Config

<!-- `make docs` writes this page from config/schema.yaml. -->

A cohort is one YAML file. `genopath init` writes one with every setting, and `genopath check`
tries it. It needs `results`, `genotypes`, and at least one of `phenotypes`, `gwas` and `rois`.

Relative paths start from the config's folder. An unknown key, a repeated key or a value out of
range stops the run before any job. [inputs.md](inputs.md) describes the files.

Snakemake's `--config` changes a setting for one run:

```
genopath run cohort.yaml --config 'network={fdr: 0.05}'
```
"""


def page() -> str:
    return "\n".join([_INTRODUCTION, "## Files and general settings", *_section(schema())]) + "\n"


def _section(section: Schema) -> Iterator[str]:
    entries = section["properties"]
    yield "\n| Key | Default | Takes | Meaning |\n|---|---|---|---|"
    for key, entry in entries.items():
        if "properties" not in entry:
            yield f"| `{key}` | {_default(entry)} | {allowed(entry)} | {entry['description']} |"
    for key, entry in entries.items():
        if "properties" in entry:
            yield f"\n## `{key}`\n\n{entry['description']}"
            yield from _section(entry)


def _default(entry: Schema) -> str:
    if "default" not in entry:
        return "required"
    if entry["default"] in (None, [], {}):
        return ""
    return "`" + json.dumps(entry["default"]).replace('"', "") + "`"


if __name__ == "__main__":
    print(page(), end="")
