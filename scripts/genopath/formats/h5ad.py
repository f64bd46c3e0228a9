"""AnnData's .h5ad (https://anndata.readthedocs.io/en/latest/fileformat-prose.html)."""

from pathlib import Path

import numpy as np
import pandas as pd

from genopath.errors import UserError
from genopath.formats.cells import Notation
from genopath.formats.grids import Declared, Grid, features_by_samples
from genopath.formats.names import find_columns
from genopath.formats.text import reading


def read_h5ad(path: Path, missing_values: tuple[str, ...]) -> Grid:
    """The matrix `X`, with a sample in each row of `obs` and a feature in each row of `var`."""
    try:
        import anndata
    except ImportError:
        raise UserError(
            f"{path} needs the library anndata.\nInstall it: pip install 'genopath[anndata]'"
        ) from None
    with reading(path, OSError, KeyError, TypeError):
        data = anndata.read_h5ad(path)
    if data.X is None:
        raise UserError(f"{path} has no matrix X.\nSave the values to analyse as X.")
    values = Notation(missing_values).decode(data.to_df().to_numpy(float, copy=True).T, np.float32)
    if np.isinf(values).any():
        raise UserError(f"{path} has infinite values in X.\nReplace them, or write NaN.")
    features = pd.DataFrame({"id": list(data.var_names)}, dtype="str")
    for name, i in find_columns(list(data.var.columns), "symbol").items():
        features[name] = data.var.iloc[:, i].astype("str").to_numpy()
    details = {name: cells.astype("str").fillna("").to_numpy() for name, cells in data.obs.items()}
    samples = list(data.obs_names)
    return features_by_samples(path, "AnnData", features, samples, values, Declared(), details)
