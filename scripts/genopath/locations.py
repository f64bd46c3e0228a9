"""Where the package, the workflow's files and the user's cache are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# A wheel carries the Snakefile, rules, envs and profiles inside the package.
WORKFLOW = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def cache_folder() -> Path:
    """What all of a user's cohorts share. Anything in it can be made again."""
    if chosen := os.environ.get("GENOPATH_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "genopath"


def library_caches() -> dict[str, str]:
    """Environment variables that move other programs' caches into GENOPATH_CACHE, if that is set.

    Snakemake, pip, Matplotlib and conda would otherwise each write to the home folder.
    """
    if not os.environ.get("GENOPATH_CACHE"):
        return {}
    folder = cache_folder()
    defaults = {
        "MPLCONFIGDIR": str(folder / "matplotlib"),
        "CONDA_PKGS_DIRS": str(folder / "conda-packages"),
        "CONDA_REGISTER_ENVS": "false",
    }
    chosen = {name: os.environ.get(name, value) for name, value in defaults.items()}
    return chosen | {"GENOPATH_CACHE": str(folder), "XDG_CACHE_HOME": str(folder / "libraries")}
