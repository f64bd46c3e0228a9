"""Derive a study from a store: scaled values, confounders, groups and cis windows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath import mapped
from genopath.data.store import Store
from genopath.errors import UserError
from genopath.files import atomic, save_json
from genopath.minimums import MIN_SAMPLES
from genopath.network.links import PHENOTYPE, SNP
from genopath.network.study import Study
from genopath.solvers.lasso.features import Groups
from genopath.stats.confounders import Confounders, find_confounders
from genopath.stats.hidden_factors import BACKGROUND_GENES, principal_components
from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.transform import scaled

DENSE_SHARE = 0.5  # of the samples


def write_study(store: Store, network: dict[str, Any], out: Path) -> Study:
    """Write the study into the folder `out`. `network` is that section of the config."""
    calibrated = network["preset"] == "default"
    arrays = _groups(store, network["penalty"]) | _windows(store, network["cis_window"])
    found = find_confounders(store, infer=calibrated)
    covariates = found.covariates if calibrated else None  # Without them, nothing is transformed.
    arrays |= {
        "covariates": found.covariates,
        "sex": found.sex,
        "relatives": found.relatives,
        "chromosomes": store.chromosomes,
        f"{SNP}/measured": found.genotyped,
        f"{PHENOTYPE}/values": _scaled_phenotypes(store, covariates),
    }
    for name, layer in store.layers.items():
        values = scaled(layer.values, covariates)
        arrays[f"{name}/measured"] = measured = ~np.isnan(values[:1]).all(axis=0)
        values[:, ~measured] = 0
        arrays[f"{name}/values"] = values
        arrays[f"{name}/proxies"] = found.proxies(values, measured)
        if calibrated and store.layer_genes(name)["start"].notna().any():
            rows = np.flatnonzero(measured & found.genotyped)
            arrays[f"{name}/factors"] = _factors(values, found.covariates, rows)
    summary = {
        "calibrated": calibrated,
        "covariates": store.covariates.names + ["sex (from the genotypes)"] * found.sex_is_inferred,
        "ancestry_axes": len(found.axes),
        "related_pairs": len(found.relatives),
        "notes": _notes(found),
    }
    with atomic(out) as folder:
        save_json(summary, folder / "summary.json")
        for name, array in arrays.items():
            (folder / name).parent.mkdir(exist_ok=True)
            np.save(folder / f"{name}.npy", array)
        for name in store.layers:
            _save_dense(store, name, arrays[f"{name}/values"], arrays[f"{name}/measured"], folder)
    return Study(store, out)


def _save_dense(
    store: Store, layer: str, values: np.ndarray, measured: np.ndarray, folder: Path
) -> None:
    """Copy a layer that few samples have, and their genotypes, so that fits read no others."""
    samples = np.flatnonzero(measured)
    genotyped = samples[samples < store.codes.shape[1]]
    for source, matrix, own in (layer, values, samples), (SNP, store.codes, genotyped):
        if 0 < len(own) <= DENSE_SHARE * matrix.shape[1]:
            mapped.save_columns(matrix, own, folder / layer / f"dense_{source}.npy")


def _scaled_phenotypes(store: Store, covariates: np.ndarray | None) -> np.ndarray:
    """Quantities scaled, and classes as they are."""
    values = np.array(store.phenotypes.values, float)
    for row, name in enumerate(store.phenotypes.names):
        if name not in store.classes and name not in store.gwas:
            values[row] = scaled(values[row : row + 1], covariates)
    return values


def _factors(genes: np.ndarray, covariates: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A layer's hidden factors by the samples `rows`, for the tests of local eQTL."""
    if len(rows) < MIN_SAMPLES:
        return np.empty((0, len(rows)))
    chosen = np.arange(0, len(genes), len(genes) // BACKGROUND_GENES + 1)
    background, model = np.empty((len(chosen), len(rows))), NullModel(covariates[:, rows])
    for some, block in mapped.blocks(genes, chosen, rows):
        background[some] = unit_rows(model.adjusted(block.astype(float)))
    return principal_components(background)[1]


def _notes(found: Confounders) -> list[str]:
    notes = []
    if found.sex_is_inferred:
        notes.append(
            "No covariate gives sex, so it was taken from the genotype file's record of it, or "
            "else inferred from X and Y."
        )
    if len(found.inferred) and (others := np.count_nonzero(~found.genotyped)):
        notes.append(
            f"{others} samples have no genotypes. What the genotypes show of sex and ancestry "
            "was predicted for them from their genes, as far as those show it."
        )
    return notes


def _groups(store: Store, penalty: str) -> dict[str, np.ndarray]:
    """Each source assay's groups, as the solver's `Groups` holds them."""
    sizes = {SNP: len(store.codes)} | {name: len(a.names) for name, a in store.layers.items()}
    groups = {assay: Groups.singletons(size) for assay, size in sizes.items()}
    if penalty == "group_lasso":
        if store.snp_groups.empty and store.gene_groups.empty:
            raise UserError(
                "network.penalty is group_lasso, but no SNP or gene is in a group. "
                "Give genes, snp_groups or gene_groups in the config, or use lasso."
            )
        for assay, size in sizes.items():
            if assay == SNP:
                listed = store.snp_groups
                numbers = listed["snp"].map(store.markers.set_index("snp")["column"])
            else:
                listed = store.gene_groups
                numbers = listed["gene"].map(pd.Series(range(size), store.layers[assay].names))
            groups[assay] = Groups.of(covering_groups(numbers, listed["group"], size))
    return {
        f"{assay}/{part}": array
        for assay in groups
        for part, array in groups[assay]._asdict().items()
    }


def covering_groups(features: pd.Series, groups: pd.Series, size: int) -> list[np.ndarray]:
    """The distinct groups of the numbered `features`, and a group of one for each left out."""
    known = features.notna()
    members = features[known].astype(int).groupby(groups[known]).unique()
    named = {tuple(np.sort(group)) for group in members}
    alone = np.setdiff1d(np.arange(size), features[known])
    return [np.array(group) for group in sorted(named | {(feature,) for feature in alone})]


def _windows(store: Store, bases: int | None) -> dict[str, np.ndarray]:
    if bases is None or not store.layers:
        return {f"{layer}/windows": np.empty((0, 2), np.int64) for layer in store.layers}
    windows = {
        f"{layer}/windows": gene_windows(store.layer_genes(layer), store.markers, bases)
        for layer in store.layers
    }
    if not any(np.ptp(each, axis=1).any() for each in windows.values()):
        raise UserError(
            f"network.cis_window is {bases}, but no SNP is known to lie that near a measured gene. "
            "Give their positions with genes and markers in the config, or remove cis_window."
        )
    return windows | {"marker_snps": store.markers["column"].to_numpy(np.int64)}


def gene_windows(genes: pd.DataFrame, markers: pd.DataFrame, bases: int) -> np.ndarray:
    """For each of `genes`, the range of rows of `markers` that lie within `bases` of it."""
    windows = np.zeros((len(genes), 2), np.int64)
    placed = genes.dropna(subset=["chrom", "start", "end"])
    for chrom, some in markers.dropna(subset=["chrom", "pos"]).groupby("chrom"):
        here, positions = placed[placed["chrom"] == chrom], some["pos"].to_numpy(float)
        first = np.searchsorted(positions, here["start"].to_numpy(float) - bases)
        last = np.searchsorted(positions, here["end"].to_numpy(float) + bases, side="right")
        windows[here.index] = some.index[0] + np.c_[first, last]
    return windows
