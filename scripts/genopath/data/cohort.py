"""A cohort in Python: a config whose tables may be DataFrames."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from genopath import config as configs
from genopath.data.describe import describe_cohort
from genopath.data.gwas import describe_gwas
from genopath.data.store import Store
from genopath.data.write import write_store
from genopath.errors import UserError

_WITHOUT_SAMPLES = {
    "markers",
    "genes",
    "positions",
    "snp_groups",
    "gene_groups",
    "sample_map",
    "gwas",
}


class _Scratch:
    """A temporary folder, which goes when neither a cohort nor its store refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="genopath-")).resolve()
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class Cohort:
    """Genotypes, and what was measured on the same samples.

    The arguments are the keys of a config (docs/config.md). Where that takes a file, give a path
    or a DataFrame. DataFrames of measurements are samples × features, indexed by sample ID, with
    genotypes as dosages from 0 to 2. They go through the same checks as files.

    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> snps = pd.DataFrame(rng.binomial(2, 0.3, (50, 3)), columns=["rs1", "rs2", "rs3"])
    >>> traits = pd.DataFrame({"weight": rng.normal(size=50)})
    >>> "SNPs: 3" in Cohort(genotypes=snps, phenotypes=traits).describe()
    True
    """

    def __init__(self, **settings: Any) -> None:
        self._scratch = _Scratch()
        self._folder = self._scratch.path
        self._given = {"results": "results"} | self._as_config(settings, "")
        self._given = configs.resolve(self._given, {}, "Cohort")

    @classmethod
    def from_config(cls, path: Path | str) -> Self:
        """The cohort that a config file names, with that file's settings."""
        return cls(**configs.load(Path(path).expanduser()))

    def describe(self) -> str:
        """How each input was read and what was dropped, as `genopath check` prints it."""
        gwas = describe_gwas(self._given["gwas"] or [], self.store.markers)
        return self._without_folder(describe_cohort(self.store.summary) + gwas)

    def config(self, seed: int | None, network: Mapping[str, Any]) -> configs.Config:
        """The cohort's config, with `seed` and the keys of `network` in place of its own."""
        given = self._given | {"network": self._given["network"] | self._as_config(network, "")}
        given["seed"] = given["seed"] if seed is None else self._as_config(seed, "seed")
        return configs.resolve(given, {}, "find_paths")

    @cached_property
    def store(self) -> Store:
        """The network's inputs, read and matched once. They stay on disk while they are in use."""
        if not (self._given["phenotypes"] or self._given["gwas"]):
            raise UserError("The cohort has no `phenotypes` or `gwas`. The network needs one.")
        try:
            write_store(self._given, "network", self._folder / "store")
        except UserError as error:
            raise UserError(self._without_folder(str(error))) from None
        return Store(self._folder / "store", self._scratch)

    def _as_config(self, value: Any, key: str) -> Any:
        """`value` as YAML would give it. A DataFrame is saved, and its path takes its place."""
        if isinstance(value, Mapping):
            keys = {name: key if key == "gwas" else str(name) for name in value}
            return {name: self._as_config(part, keys[name]) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return [self._as_config(part, key) for part in value]
        if isinstance(value, pd.DataFrame | pd.Series):
            return self._save(pd.DataFrame(value), key)
        if hasattr(value, "tolist"):  # NumPy's numbers, or an Index of column names
            return value.tolist()
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def _save(self, frame: pd.DataFrame, key: str) -> str:
        if frame.columns.has_duplicates:
            twice = frame.columns[frame.columns.duplicated()][0]
            raise UserError(f'`{key}` has more than one column "{twice}". Rename or remove one.')
        if key not in _WITHOUT_SAMPLES and "sample" not in frame:
            frame = frame.set_axis(frame.index.astype("str").rename("sample"))
        earlier = len(list(self._folder.glob(f"{key}*")))
        path = self._folder / f"{key}{earlier + 1 if earlier else ''}.parquet"
        frame.rename(columns=str).to_parquet(path)
        return str(path)

    def _without_folder(self, text: str) -> str:
        saved = re.escape(f"{self._folder}{os.sep}") + r"(\w+)\.parquet"
        return re.sub(saved, r"DataFrame `\1`", text)
