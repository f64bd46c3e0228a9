"""Record what made the results. It is written last, so it also says that they are complete."""

import json
import os
from pathlib import Path

from genopath import __version__
from genopath.files import save_json, sha256
from genopath.steps.runner import Pairs, Settings, run

# Raised whenever a result file or column is removed or renamed, or changes its meaning.
RESULT_FORMAT = 2


def main(
    stores: list[Path],
    files: list[Path],
    settings: Settings,
    software: Settings,
    out: Path,
    gwas: Pairs = (),
) -> None:
    summaries = [json.loads((store / "summary.json").read_bytes()) for store in stores]
    files = [each for path in files for each in (path.glob("[!.]*") if path.is_dir() else [path])]
    record = {
        "result_format": RESULT_FORMAT,
        "genopath": __version__,
        **software,
        "settings": settings,
        "inputs": {path: sha for each in summaries for path, sha in each["checksums"].items()}
        | {pair[0]: pair[1] for pair in gwas},
        "results": {os.path.relpath(file, out.parent): sha256(file) for file in sorted(files)},
    }
    save_json(record, out)


if __name__ == "__main__":
    run(main)
