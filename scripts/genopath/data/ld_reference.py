"""A reference panel's genotypes at a cohort's SNPs, as the source of LD for GWAS."""

from pathlib import Path

import numpy as np
import pandas as pd

from genopath.data.findings import Findings, InputFile
from genopath.data.store import ALLELE
from genopath.data.variant_matching import MATCHED, Matcher
from genopath.formats.genotypes import open_genotypes

MAX_SAMPLES = 2000  # evenly spaced among the sorted IDs


def store_reference(
    paths: list[Path], markers: pd.DataFrame, out: Path | None, findings: Findings
) -> None:
    """Write codes to `out`, if given, with the rows of the cohort's. Absent SNPs are zero."""
    panel, matcher = open_genotypes(paths), Matcher(markers, paths[0])
    for source in panel.sources:
        sizes = len(source.variants), len(source.samples)
        findings.files.append(InputFile("ld_reference", source.path, source.form, *sizes))
    samples = np.argsort(panel.samples, kind="stable")
    samples = samples[np.linspace(0, len(samples) - 1, min(len(samples), MAX_SAMPLES)).astype(int)]
    variants = panel.variants.assign(snp=panel.given_names)
    means = np.concatenate([_means(block[:, samples]) for block in panel.blocks()])
    rows = np.flatnonzero(matcher.sift(variants))
    theirs = variants.assign(frequency=means / 2).iloc[rows]
    pairs = matcher.match(theirs, markers["frequency"].to_numpy())
    counts = "; ".join(f"{name}: {count:,}" for name, count in matcher.outcomes(pairs).items())
    findings.notes.append(f"The cohort's SNPs in ld_reference: {counts}.")
    if out is None:
        return
    pairs = pairs[pairs["outcome"].isin(MATCHED)]
    own = markers.iloc[pairs["ours"]]
    columns, first = np.unique(own["column"], return_index=True)
    turned = (pairs["swapped"].to_numpy() != (own["sign"].to_numpy() < 0))[first]
    rows = rows[pairs["theirs"].to_numpy()[first]]
    order, start = np.argsort(rows), 0
    in_order = rows[order]
    shape = int(markers["column"].max()) + 1, len(samples)
    codes = np.lib.format.open_memmap(out, "w+", np.uint8, shape)
    for block in panel.blocks():
        here = order[slice(*np.searchsorted(in_order, [start, start + len(block)]))]
        dosages = block[rows[here] - start][:, samples]
        dosages = np.where(np.isnan(dosages), np.nan_to_num(means[rows[here], None]), dosages)
        codes[columns[here]] = np.rint(ALLELE * np.where(turned[here, None], 2 - dosages, dosages))
        start += len(block)
    codes.flush()


def _means(dosages: np.ndarray) -> np.ndarray:
    called = np.count_nonzero(~np.isnan(dosages), axis=1)
    return np.nansum(dosages, axis=1) / np.where(called, called, np.nan)
