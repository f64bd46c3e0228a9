"""Which analyses a config asks for, and the files that each one reads."""

from pathlib import Path

from genopath.config import Config, input_files
from genopath.config_tables import input_settings
from genopath.errors import UserError
from genopath.formats.companions import companions


def analyses(config: Config) -> list[str]:
    asked = {"network": config["phenotypes"] or config["gwas"], "roi": config["rois"]}
    return [name for name in asked if asked[name]]


def files_of(config: Config, analysis: str) -> list[Path]:
    """Every file that the store of `analysis` is made from."""
    named = input_files(input_settings(config, analysis))
    files = [path for paths in named.values() for path in paths]
    genotypes = named["genotypes"] + named.get("ld_reference", [])
    return files + [other for path in genotypes for other in companions(path)]


def require(files: list[Path]) -> None:
    if missing := [f"{path}: there is no such file." for path in files if not path.is_file()]:
        advice = "Check the config. Its relative paths start from the folder that it is in."
        raise UserError("\n".join([*missing, advice]))
