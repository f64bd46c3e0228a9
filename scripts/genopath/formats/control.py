"""R/qtl2's control file: https://kbroman.org/qtl2/assets/vignettes/input_files.html

The workflow imports this, so it needs no library but YAML's.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from genopath.errors import UserError

CONTROL_FILES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Control:
    """`entries` has every value as text, since genotype codes such as N or 1 are labels."""

    path: Path
    entries: dict[str, Any]

    def listed(self, key: str) -> list[str]:
        value = self.entries.get(key) or []
        return [str(item) for item in (value if isinstance(value, list) else [value])]

    def section(self, key: str) -> dict[str, str]:
        value = self.entries.get(key)
        return {k: str(v) for k, v in value.items()} if isinstance(value, dict) else {}

    def files(self, key: str) -> list[Path]:
        return [self.path.parent / name for name in self.listed(key)]

    @property
    def transposed(self) -> bool:
        """Whether the genotype files have markers in rows."""
        return str(self.entries.get("geno_transposed")).lower() in ("true", "yes")

    @property
    def map_key(self) -> str:
        return "pmap" if self.listed("pmap") else "gmap"


def read_control(path: Path) -> Control:
    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".json":  # YAML refuses JSON that is indented with tabs.
            entries = json.loads(content, parse_int=str)
        else:
            entries = yaml.load(content, yaml.BaseLoader)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.\nCorrect the path in the config.") from None
    except (ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}\nCorrect it, or write it again.") from None
    if not (isinstance(entries, dict) and entries.get("geno") and entries.get("crosstype")):
        raise UserError(
            f"{path} is not an R/qtl2 control file: it needs `crosstype` and `geno`.\n"
            "Write one with qtl2's write_control_file(), or give the file of genotypes."
        )
    return Control(path, entries)


def settings_from_control(path: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the control file at `path` supplies where the config has `given` none.

    The covariates are sex and, with an X chromosome, the direction of the cross: the two that
    R/qtl2 adjusts for on X. A config that names the control file itself has given none.
    """
    control = read_control(path)

    def is_open(key: str) -> bool:
        return key not in given or Path(str(given[key])).name == path.name

    def one_file(key: str, setting: str) -> str:
        if len(files := control.files(key)) > 1:
            raise UserError(f"{path} has {len(files)} `{key}` files.\nName one under `{setting}`.")
        return str(files[0])

    settings: dict[str, Any] = {}
    wanted = "phenotypes" in given or not (given.get("rois") or given.get("gwas"))
    if control.files("pheno") and is_open("phenotypes") and wanted:
        settings["phenotypes"] = one_file("pheno", "phenotypes")
    keys = ["sex", "cross_info"] if control.listed("x_chr") else ["sex"]
    usual = [name for key in keys if (name := control.section(key).get("covar"))]
    columns = given.get("covariate_columns") or list(dict.fromkeys(usual))
    if control.files("covar") and is_open("covariates") and columns:
        settings |= {"covariates": one_file("covar", "covariates"), "covariate_columns": columns}
    missing = [*(given.get("missing_values") or []), *(control.listed("na.strings") or ["-"])]
    return settings | {"missing_values": list(dict.fromkeys(missing))}
