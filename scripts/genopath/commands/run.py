"""Run the workflow on a cohort."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from genopath import config
from genopath.locations import WORKFLOW, library_caches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="the cohort's config file")
    parser.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        help="for Snakemake, such as -n, --cores 4 (default: all), --profile slurm or --sdm conda",
    )


def main(args: argparse.Namespace) -> None:
    config.read(args.config)  # Snakemake would answer a missing or broken file with a traceback.
    command = [sys.executable, "-P", "-m", "snakemake", "--configfile", str(args.config.absolute())]
    command += [*_default_cores(args.options), "--snakefile", str(WORKFLOW / "Snakefile")]
    os.environ.update(library_caches())  # Snakemake makes its own before it reads the Snakefile.
    os.execv(sys.executable, [*command, *_with_shipped_profile(args.options)])


def _default_cores(options: list[str]) -> list[str]:
    """All of this machine's, unless an option decides: on a cluster they would cap each job."""
    deciding = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor", "-e")
    decided = any(option.startswith(deciding) for option in options)
    return [] if decided or "SNAKEMAKE_PROFILE" in os.environ else ["--cores", "all"]


def _with_shipped_profile(options: list[str]) -> Iterator[str]:
    for previous, option in zip(["", *options], options, strict=False):
        is_slurm = option == "--profile=slurm" or (previous, option) == ("--profile", "slurm")
        yield option.replace("slurm", _slurm_profile()) if is_slurm else option


def _slurm_profile() -> str:
    """The user's own profile of that name, or else ours."""
    from snakemake.cli import get_profile_dir

    return "slurm" if get_profile_dir("slurm") else str(WORKFLOW / "profiles/slurm")
