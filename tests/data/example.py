"""A small cohort whose files a test rewrites, to see what `prepare` and `check` make of them."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from genopath import config
from genopath.commands import check
from genopath.data.store import Store
from genopath.errors import UserError
from genopath.steps import prepare

N_SAMPLES = 40
SAMPLES = [f"S{i:02d}" for i in range(N_SAMPLES)]
SNPS = [f"rs{i}" for i in range(12)]
GENES = [f"ENSG{i:011d}" for i in range(6)]


class Example:
    """The clean tables are attributes. `prepare` takes a table, a path or a setting per key."""

    def __init__(self, folder: Path):
        self.folder, self._count = folder, 0
        rng = np.random.default_rng(0)
        index = pd.Index(SAMPLES, name="sample")
        self.genotypes = pd.DataFrame(rng.integers(3, size=(N_SAMPLES, 12)), index, SNPS)
        self.markers = pd.DataFrame(
            {"chrom": ["1"] * 6 + ["2"] * 3 + ["X"] * 3, "pos": np.arange(1, 13) * 1000},
            pd.Index(SNPS, name="snp"),
        )
        values = rng.normal(size=(6, N_SAMPLES)).round(3)
        self.expression = pd.DataFrame(values, pd.Index(GENES, name="gene"), SAMPLES)
        self.genes = pd.DataFrame(
            {
                "symbol": ["Gck", "Lpl", "Apoe", "Ttr", "Alb", "Xist"],
                "chrom": ["1", "1", "1", "2", "2", "X"],
                "start": [1000, 1500, 5500, 6500, 20000, 10001],
                "end": [2000, 3000, 5900, 8000, 21000, 11000],
            },
            self.expression.index,
        )
        self.phenotypes = pd.DataFrame(
            {"status": ["control", "case"] * 20, "weight": rng.normal(30, 3, N_SAMPLES).round(2)},
            index,
        )
        self.covariates = pd.DataFrame(
            {"age": rng.integers(50, 90, N_SAMPLES), "sex": rng.choice(["F", "M"], N_SAMPLES)},
            index,
        )

    def write(self, name: str, content: pd.DataFrame | str, **options) -> Path:
        path = self.folder / name
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            content.to_csv(path, **{"sep": "\t", "na_rep": "NA", **options})
        return path

    def config(self, **changes) -> Path:
        self._count += 1
        keys = ["genotypes", "markers", "covariates"]
        keys += [] if "rois" in changes else ["expression", "phenotypes"]
        settings = {"results": f"results{self._count}"}
        for key, value in ({key: getattr(self, key) for key in keys} | changes).items():
            if isinstance(value, pd.DataFrame):
                value = self.write(f"{key}.tsv", value)
            if isinstance(value, list):
                value = [str(item) if isinstance(item, Path) else item for item in value]
            if value is not None:
                settings[key] = str(value) if isinstance(value, Path) else value
        return self.write("cohort.yaml", yaml.safe_dump(settings))

    def prepare(self, **changes) -> Store:
        settings = config.load(self.config(**changes))
        out = Path(settings["results"]) / "cohort"
        prepare.main("roi" if "rois" in changes else "network", settings, out)
        return Store(out)

    def check(self, **changes) -> None:
        check.main(argparse.Namespace(config=self.config(**changes)))

    def stops(self, *words: str, **changes) -> str:
        """Assert that both commands stop with all of `words` and a fix, and return the message."""
        for command in (self.prepare, self.check):
            with pytest.raises(UserError) as error:
                command(**changes)
            message = str(error.value)
            assert [word for word in words if word not in message] == [], message
            assert "\n" in message, "the line after the fault gives the fix"
        assert not list(self.folder.glob(f"results{self._count - 1}/*"))
        return message


def contents(cohort: Store, *except_for: str) -> dict[str, bytes]:
    """The bytes of a store's files, but for the summary and the sex that some formats record."""
    left_out = ("summary", "sex", *except_for)
    files = (path for path in cohort.folder.iterdir() if not path.name.startswith(left_out))
    return {path.name: path.read_bytes() for path in files}


def dropped(cohort: Store, what: str) -> dict[str, list[str]]:
    entries = cohort.summary["dropped"]
    return {entry["reason"]: entry["examples"] for entry in entries if entry["what"] == what}


def row(measurements, name: str) -> np.ndarray:
    return measurements.values[measurements.names.index(name)]
