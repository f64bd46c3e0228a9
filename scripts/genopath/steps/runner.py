"""Turn a step's `main` function into a command."""

import argparse
import inspect
import json
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from genopath.errors import UserError

# The part of the config that a step depends on, in the config's own shape.
Settings = dict[str, Any]
Pairs = Sequence[Sequence[str]]

_OPTIONS: dict[Any, dict[str, Any]] = {
    Settings: {"type": json.loads},
    Pairs: {"type": json.loads},
    Sequence[str]: {"type": json.loads},
    list[Path]: {"type": Path, "nargs": "*"},
    Path | None: {"type": Path, "nargs": "?"},
}


def progress_log(total: int, unit: str) -> Callable[[int], int]:
    """A function to call with each amount done. It logs each tenth, and returns the sum."""
    done = 0

    def advance(amount: int) -> int:
        nonlocal done
        before, done = done, done + amount
        if amount and 10 * done // total > 10 * before // total:
            logging.getLogger("genopath").info("%d of %d %s", done, total, unit)
        return done

    return advance


def run(main: Callable[..., None]) -> None:
    """Call `main` with one command-line option per parameter."""
    parser = argparse.ArgumentParser(description=main.__doc__)
    for name, parameter in inspect.signature(main).parameters.items():
        parser.add_argument(
            "--" + name.replace("_", "-"),
            required=parameter.default is parameter.empty,
            default=parameter.default,
            **_OPTIONS.get(parameter.annotation, {"type": parameter.annotation}),
        )
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("genopath").setLevel(logging.INFO)
    try:
        main(**vars(parser.parse_args()))
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
