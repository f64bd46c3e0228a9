"""Scale the network's data, and find the ancestry, relatives, groups and windows that fits need."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.data.store import Store
from genopath.errors import UserError
from genopath.files import atomic, save_json
from genopath.solvers.features import Groups
from genopath.stats import adjust
from genopath.steps.runner import Settings, run

log = logging.getLogger("genopath.adjust")


def main(cohort: Path, settings: Settings, out: Path) -> None:
    store, network = Store(cohort), settings["network"]
    calibrated = network["preset"] == "default"
    snp_groups, gene_groups = _groups(store, network["penalty"])
    windows, window_snps = _windows(store, network["cis_window"])
    found = adjust.confounders(store, genetic=calibrated)
    expression = adjust.scaled(store.expression.values, robust=calibrated)
    arrays = {
        "measured": ~np.isnan(expression).all(axis=0),
        "expression": np.nan_to_num(expression, copy=False),
        "phenotypes": adjust.scaled_phenotypes(store, robust=calibrated),
        "chromosomes": store.chromosomes,
        "covariates": found.covariates,
        "relatives": found.relatives,
        "snp_starts": snp_groups.starts,
        "snp_members": snp_groups.members,
        "gene_starts": gene_groups.starts,
        "gene_members": gene_groups.members,
        "windows": windows,
        "window_snps": window_snps,
    }
    summary = {
        "covariates": store.covariates.names,
        "ancestry_axes": found.ancestry_axes,
        "related_pairs": len(found.relatives),
        "notes": found.notes,
    }
    log.info("Adjusting for %s", summary)
    with atomic(out) as folder:
        save_json(summary, folder / "summary.json")
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)


def _groups(store: Store, penalty: str) -> tuple[Groups, Groups]:
    snps, genes = len(store.codes), store.expression.names
    if penalty == "lasso":
        return Groups.singletons(snps), Groups.singletons(len(genes))
    if store.snp_groups.empty and store.gene_groups.empty:
        raise UserError(
            "network.penalty is group_lasso, but no SNP or gene is in a group. "
            "Give genes, snp_groups or gene_groups in the config, or use lasso."
        )
    columns = store.snp_groups["snp"].map(store.markers.set_index("snp")["column"])
    rows = store.gene_groups["gene"].map(pd.Series(range(len(genes)), genes))
    return (
        Groups.of(adjust.covering_groups(columns, store.snp_groups["group"], snps)),
        Groups.of(adjust.covering_groups(rows, store.gene_groups["group"], len(genes))),
    )


def _windows(store: Store, bases: int | None) -> tuple[np.ndarray, np.ndarray]:
    if bases is None or not store.expression.names:
        return np.empty((0, 2), np.int64), np.empty(0, np.int64)
    windows = adjust.gene_windows(store, bases)
    if not np.ptp(windows, axis=1).any():
        raise UserError(
            f"network.cis_window is {bases}, but no SNP is known to lie that near a measured gene. "
            "Give their positions with genes and markers in the config, or remove cis_window."
        )
    return windows, store.markers["column"].to_numpy(np.int64)


if __name__ == "__main__":
    run(main)
