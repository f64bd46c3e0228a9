"""What the simulation studies share: resumable replicates, and tables of their means."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, parallel_config

import genopath
from genopath.files import atomic
from genopath.network.adjust import write_study
from genopath.network.study import Study
from genopath.simulate.cohort import Simulation, write_cohort

FDR = 0.1  # asked for in every study

Record = dict[str, Any]


def command_parser(docstring: str | None) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(description=docstring, formatter_class=formatter)


def study_parser(docstring: str | None, name: str, replicates: int) -> argparse.ArgumentParser:
    parser = command_parser(docstring)
    parser.add_argument("--replicates", type=int, default=replicates, help="(default: %(default)s)")
    parser.add_argument("--processes", type=int, default=1, help="(default: %(default)s)")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("results/benchmarks") / name,
        help="keeps finished replicates; delete it after changing the code (default: %(default)s)",
    )
    parser.add_argument(
        "--saved-only", action="store_true", help="run nothing, and report what is finished"
    )
    return parser


def run_replicates(
    measure: Callable[..., list[Record]], tasks: Sequence[tuple], args: argparse.Namespace
) -> pd.DataFrame:
    """The records of `measure(*task)` for every task. Those saved earlier are not run again."""
    files = {task: args.out / "replicates" / f"{'-'.join(map(str, task))}.json" for task in tasks}
    pending = [task for task, file in files.items() if not file.exists()]
    print(f"{len(files) - len(pending)} of {len(files)} runs are in {args.out}", file=sys.stderr)
    if not args.saved_only:
        with parallel_config("loky", n_jobs=args.processes, inner_max_num_threads=1):
            Parallel(batch_size=1)(delayed(_save)(measure, task, files[task]) for task in pending)
    saved = [file for file in files.values() if file.exists()]
    if not saved:
        sys.exit("There is nothing to report.")
    return pd.DataFrame([record for file in saved for record in json.loads(file.read_bytes())])


def _save(measure: Callable[..., list[Record]], task: tuple, file: Path) -> None:
    records = measure(*task)
    with atomic(file) as partial:
        partial.write_text(json.dumps(records))
    print(f"Finished {file.stem}", file=sys.stderr)


def analyse(simulation: Simulation, seed: int, **network: Any) -> genopath.Network:
    with tempfile.TemporaryDirectory() as folder:
        cohort = genopath.Cohort.from_config(write_cohort(simulation, Path(folder)))
        return genopath.find_paths(cohort, seed=seed, threads=1, **network)


def study_of(cohort: genopath.Cohort) -> Study:
    """The cohort as the default preset adjusts it, in the cohort's temporary folder."""
    folder = cohort.store.folder.with_name("benchmark-study")
    return write_study(cohort.store, cohort.config(0, {})["network"], folder)


def mean_and_error(values: pd.Series, digits: int = 3) -> str:
    """The mean over replicates, and its standard error if there are several."""
    mean = f"{values.mean():.{digits}f}"
    return f"{mean} ± {values.sem():.{digits}f}" if len(values) > 1 else mean


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.astype(object).fillna("").to_numpy()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def publish(sections: dict[str, pd.DataFrame], path: Path) -> None:
    """Print tables under their captions, and save them."""
    text = "\n".join(f"{caption}\n\n{markdown(table)}" for caption, table in sections.items())
    path.write_text(text, encoding="utf-8")
    print(text, end="")
