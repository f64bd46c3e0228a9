"""Long tables, with a row for each sample and feature, such as Olink's NPX exports."""

import numpy as np
import pandas as pd
import pyarrow as pa

from genopath.formats.grids import Declared, Grid, features_by_samples, visit_column
from genopath.formats.names import find_columns
from genopath.formats.tables import Table

_MOST_COLUMNS = 60  # A table with more is a matrix, whatever its columns are called.


def read_long_table(table: Table) -> Grid | None:
    """None unless `table` has columns named for the sample, the feature and the value."""
    header = table.header
    found = find_columns(header, "sample", "feature", "value", "assay_id", "assay_type")
    if len(header) > _MOST_COLUMNS or not {"sample", "feature", "value"} <= found.keys():
        return None
    if _has_decimals(table, found["feature"]):  # A measurement that is called "protein".
        return None
    # Other columns without decimals may describe the samples.
    others = {
        f"={name}": i
        for i, name in enumerate(header)
        if name and i not in found.values() and not _has_decimals(table, i)
    }
    value = np.array([found.pop("value")])
    batches, numbers = [], []
    for block in table.blocks("variants"):
        labels = block.labels(found | others)
        coded = [column.dictionary_encode() for column in labels.columns[1:]]
        batches.append(pa.record_batch([labels[0], *coded], labels.column_names))
        numbers.append(block.numbers(value, np.float32)[:, 0])
    rows = table.frame(batches).assign(value=np.concatenate(numbers))
    controls = rows["assay_type"].str.endswith("ctrl") if "assay_type" in rows else np.False_
    dropped = {"a control assay": list(set(rows["feature"][controls]))} if controls.any() else {}
    return _pivot(table, rows[~controls] if dropped else rows, list(others), dropped)


def _has_decimals(table: Table, column: int) -> bool:
    numbers = table.notation.numbers(pa.array([row[column] for row in table.preview], pa.string()))
    return bool((numbers > np.floor(numbers)).any())


def _pivot(
    table: Table, rows: pd.DataFrame, others: list[str], dropped: dict[str, list[str]]
) -> Grid:
    """A sample that was measured twice gets two columns, as it would in a matrix."""
    # Olink measures some proteins on several panels, each time under another OlinkID.
    feature = _numbered(rows, [name for name in ("feature", "assay_id") if name in rows])
    keys = ["sample"]
    if pd.Index(cell := _numbered(rows.assign(at=feature), ["sample", "at"])).has_duplicates:
        visit = visit_column(cell, {name: rows[name].cat.codes.to_numpy() for name in others})
        repeat = rows[visit].cat.codes if visit else rows.groupby(cell).cumcount()
        repeated = rows["sample"].isin(rows["sample"][pd.Index(cell).duplicated()])
        rows = rows.assign(repeat=repeat.where(repeated, -1))
        keys.append("repeat")
    sample = _numbered(rows, keys)
    values = np.full((feature.max(initial=-1) + 1, sample.max(initial=-1) + 1), np.nan, np.float32)
    values[feature, sample] = rows["value"]
    features, samples = (rows.iloc[np.unique(i, return_index=True)[1]] for i in (feature, sample))
    details = {
        name[1:]: samples[name].to_numpy(object)
        for name in others
        if (rows[name].cat.codes.to_numpy() == samples[name].cat.codes.to_numpy()[sample]).all()
    }
    return features_by_samples(
        table.path,
        f"long {table.form}",
        pd.DataFrame({"id": features["feature"].tolist()}, dtype="str"),
        samples["sample"].tolist(),
        values,
        Declared(dropped=dropped),
        details,
    )


def _numbered(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    return rows.groupby(columns, observed=True, sort=False).ngroup().to_numpy()
