"""Expression made ready to fit: named once each, normalised if it is counts, and complete."""

import re

import numpy as np
import pandas as pd

from genopath.data.assay import Assay
from genopath.data.findings import Findings
from genopath.data.inputs import positions
from genopath.errors import UserError
from genopath.formats.grids import Panel
from genopath.formats.names import examples

MAX_MISSING_PER_GENE = 0.2
MAX_MISSING_PER_SAMPLE = 0.5
MIN_DETECTED = 0.1

# What HTSeq, STAR and spreadsheets add above or below the genes.
_TALLIES = "__[a-z_Q]+|N_(unmapped|multimapping|noFeature|ambiguous)|(?i:(grand )?totals?)"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d.*|\d+/\d+/\d+", re.I)


def prepare_expression(
    panel: Panel, samples: list[str], scale: str, findings: Findings
) -> tuple[Assay, pd.DataFrame]:
    """The usable genes by `samples`, and the file's own annotation of them (gene, ...)."""
    columns = positions(panel.samples, samples)
    measured = _measured_samples(panel, columns, findings)
    values = panel.values.take(columns[measured], axis=1)
    genes = panel.variables.assign(id=_unique_names(panel, values, findings)).sort_values("id")
    is_tally = genes["id"].str.fullmatch(_TALLIES)
    findings.drop("rows of expression", "a total, not a gene", genes["id"][is_tally])
    genes = genes[~is_tally]
    values = values[genes.index]
    _check_sentinel(values, panel)
    unusable = {
        f"missing in over {MAX_MISSING_PER_GENE:.0%} of samples": (
            np.isnan(values).mean(axis=1) > MAX_MISSING_PER_GENE
        ),
        "the same value in every sample": np.fmin.reduce(values, 1) == np.fmax.reduce(values, 1),
    }
    if scale == "counts" or scale == "auto" and _are_counts(values, panel.declared.counts):
        detected = (values > 0).mean(axis=1)
        unusable[f"counted in under {MIN_DETECTED:.0%} of samples"] = detected < MIN_DETECTED
        _normalise(values, panel, [samples[i] for i in measured], findings)
    keep = np.ones(len(genes), bool)
    for reason, fails in unusable.items():
        findings.drop("genes", reason, genes["id"][keep & fails])
        keep &= ~fails
    if not keep.any():
        raise UserError(
            f"{panel.path} has no usable gene: each is constant or mostly missing.\n"
            "Check that it is the right file."
        )
    values = _impute(values[keep], panel, findings)
    stored = np.full((len(values), len(samples)), np.nan, np.float32)
    stored[:, measured] = values
    genes = genes[keep].rename(columns={"id": "gene"}).reset_index(drop=True)
    return Assay(genes["gene"].tolist(), stored), genes


def _measured_samples(panel: Panel, columns: np.ndarray, findings: Findings) -> np.ndarray:
    """Where `columns` has a sample with most of the genes that most samples have."""
    listed = np.flatnonzero(columns >= 0)
    missing = np.isnan(panel.values).take(columns[listed], axis=1)
    blank = missing.all(axis=0)
    common = missing[2 * missing[:, ~blank].sum(axis=1) <= (~blank).sum()]
    sparse = blank | (common.sum(axis=0) > MAX_MISSING_PER_SAMPLE * len(common))
    names = [panel.samples[i] for i in columns[listed[sparse]]]
    findings.drop("samples' expression", f"over {MAX_MISSING_PER_SAMPLE:.0%} missing", names)
    if sparse.all():
        raise UserError(
            f"{panel.path} has no values for the samples that the other tables have.\n"
            "Check that it is the right file, and that these samples have complete covariates."
        )
    return listed[~sparse]


def _check_sentinel(values: np.ndarray, panel: Panel) -> None:
    """A code such as -999 would be the lowest value of the whole matrix, and far below the rest."""
    lowest = np.fmin.reduce(values, axis=None, initial=0)
    if re.fullmatch("-9+", f"{lowest:.7g}") and not (values[values < lowest / 2] > lowest).any():
        raise UserError(
            f"{panel.path} has {lowest:.7g}, far below its other values, which may be a code for "
            "no value.\nIf so, list it under missing_values in the config. If it is a floor, write "
            f"{lowest + 0.01:.7g}."
        )


def _unique_names(panel: Panel, values: np.ndarray, findings: Findings) -> list[str]:
    """Number the rows that share a name in the order of their values, which no shuffle changes."""
    names = list(panel.names)
    if dates := [name for name in names if _DATE.fullmatch(name)]:
        findings.notes.append(
            f"A spreadsheet seems to have turned gene names in {panel.path.name} into dates: "
            f"{examples(dates)}. They are kept as written."
        )
    repeated = np.flatnonzero(pd.Index(names).duplicated(keep=False))
    if len(repeated):
        findings.notes.append(
            f"{panel.path.name} has {examples(names[i] for i in repeated)} more than once. "
            "The rows are kept apart as NAME#1, NAME#2 and so on."
        )
    taken, last = set(names), dict.fromkeys(names, 0)
    for i in sorted(repeated, key=lambda i: (names[i], values[i].tobytes())):
        name = names[i]
        while names[i] in taken:
            last[name] += 1
            names[i] = f"{name}#{last[name]}"
        taken.add(names[i])
    return names


def _are_counts(values: np.ndarray, declared: bool | None) -> bool:
    """Counts are never negative, and mostly whole even where RSEM or Salmon estimated them."""
    if declared is not None:
        return declared
    if (values < 0).any() or not (values > 20).any():
        return False
    positive = values > 0
    return bool(2 * (positive & (values == np.floor(values))).sum() > positive.sum())


def _normalise(counts: np.ndarray, panel: Panel, samples: list[str], findings: Findings) -> None:
    """Replace counts by log2(1 + count / depth), with depths by the median of ratios (DESeq)."""
    if (counts < 0).any():
        raise UserError(
            f"{panel.path} is read as counts, but holds {np.nanmin(counts):g}.\n"
            "Set expression_scale to as_is in the config."
        )
    depths = np.nansum(counts, axis=0, dtype=float)
    if (depths == 0).any():
        empty = examples(np.array(samples)[depths == 0].tolist())
        raise UserError(f"{panel.path} has no reads at all for {empty}.\nRemove those samples.")
    everywhere = (counts > 0).all(axis=1)
    by_ratios = everywhere.sum() >= 10
    if by_ratios:
        logs = np.log(counts[everywhere])
        logs -= logs.mean(axis=1, keepdims=True, dtype=float)
        depths = np.exp(np.median(logs, axis=0, overwrite_input=True), dtype=float)
    counts /= depths / np.exp(np.log(depths).mean())
    np.log2(counts + 1, out=counts)
    findings.notes.append(
        f"{panel.path.name} holds raw counts. They are normalised for depth (by "
        f"{'the median of ratios' if by_ratios else 'total counts'}) and transformed to "
        "log2(1 + count). If they are not counts, set expression_scale to as_is."
    )


def _impute(values: np.ndarray, panel: Panel, findings: Findings) -> np.ndarray:
    missing = np.isnan(values)
    for gene in np.flatnonzero(missing.any(axis=1)):
        values[gene, missing[gene]] = values[gene, ~missing[gene]].mean(dtype=float)
    if missing.any():
        findings.notes.append(
            f"{missing.sum():,} missing values ({missing.mean():.2%}) in {panel.path.name} are "
            "set to their gene's mean."
        )
    return values
