"""Tables that say what was fitted and how far to trust it."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from genopath.network.links import PHENOTYPE, Link
from genopath.network.reach import NO_PHENOTYPE, Pools
from genopath.network.study import Study
from genopath.stats.stability.error_rates import at_least, meinshausen_buhlmann, shah_samworth
from genopath.stats.stability.pools import Pool
from genopath.stats.stability.settings import Cutoff

BOUND_THRESHOLDS = 0.6, 0.7, 0.8, 0.9


def _fitted(study: Study, pools: Pools) -> list[tuple[str, str | None, Pool]]:
    """Each pool that has targets, with the names of its link and its phenotype."""
    names = dict(enumerate(study.assays[PHENOTYPE].names)) | {NO_PHENOTYPE: None}
    return [
        (Link(link.source, link.target).name, names[phenotype], pool)
        for link, by_phenotype in pools.items()
        for phenotype, pool in by_phenotype.items()
        if len(pool.targets)
    ]


def layers_table(study: Study, pools: Pools) -> pd.DataFrame:
    """A row per pool that was fitted, and one for whatever was skipped, with the reason."""
    rows: list[tuple] = [
        (
            layer,
            phenotype,
            len(pool.targets),
            *(np.median(pool.targets[name]) for name in ("samples", "features", "alpha")),
            pool.targets["selected"].mean(),
            len(pool.edges),
            min(pool.scores[~pool.edges["local"]], default=None),
            None,
        )
        for layer, phenotype, pool in _fitted(study, pools)
    ]
    skipped: Counter[tuple[str, str | None, str]] = Counter()
    for link in (link for link in pools if not link.every_target):
        for target, name in enumerate(study.assays[link.target].names):
            if reason := study.obstacle(link, target):
                skipped[link.name, name if link.target == PHENOTYPE else None, reason] += 1
    for (layer, phenotype, reason), targets in skipped.items():
        rows.append((layer, phenotype, targets, *[None] * 6, reason))
    columns = "layer phenotype targets samples features alpha selected edges lowest_score skipped"
    return pd.DataFrame(rows, columns=columns.split())


def bounds_table(study: Study, pools: Pools, cutoff: Cutoff) -> pd.DataFrame:
    """Three accounts of the false edges at or above a score: by permutation, and two bounds."""
    rows = []
    for layer, phenotype, pool in _fitted(study, pools):
        subsamples, sizes = len(pool.observed) - 1, pool.targets[["selected", "features"]].tolist()
        by_lasso = pool.scores[~pool.edges["local"]]
        lowest = cutoff.threshold or min(by_lasso, default=BOUND_THRESHOLDS[0])
        for threshold in sorted({lowest, *BOUND_THRESHOLDS}):
            votes = int(np.ceil(threshold * subsamples - 1e-9))
            counts = at_least(pool.observed)[votes], at_least(pool.expected)[votes]
            plain = sum(meinshausen_buhlmann(q, p, threshold) for q, p in sizes)
            paired = np.nan
            if cutoff.fdr is not None and subsamples >= 2:
                paired = sum(shah_samworth(q, p, threshold, subsamples // 2) for q, p in sizes)
            rows.append((layer, phenotype, threshold, *counts, plain, paired))
    columns = "layer phenotype score edges permuted meinshausen_buhlmann shah_samworth"
    return pd.DataFrame(rows, columns=columns.split())


def score_counts_table(study: Study, pools: Pools) -> pd.DataFrame:
    """How many edges have each score, and how many do per null copy of the pool.

    With over 100 half-samples, scores are rounded down to hundredths.
    """
    rows: list[tuple] = []
    for layer, phenotype, pool in _fitted(study, pools):
        subsamples = len(pool.observed) - 1
        steps = min(subsamples, 100)
        step_of = np.arange(subsamples + 1) * steps // subsamples
        edges, null = (np.bincount(step_of, counts) for counts in (pool.observed, pool.expected))
        rows += [(layer, phenotype, k / steps, int(edges[k]), null[k]) for k in range(1, steps + 1)]
    return pd.DataFrame(rows, columns=["layer", "phenotype", "score", "edges", "permuted"])


def qq_table(paths: pd.DataFrame) -> pd.DataFrame:
    """The paper's Q–Q data: SNP–phenotype p-values on paths through genes, against uniform ones."""
    columns = ["phenotype", "snp", "snp_phenotype_p"]
    table = paths.loc[paths["gene"].notna(), columns].dropna().drop_duplicates()
    table = table.sort_values(["phenotype", "snp_phenotype_p", "snp"])
    by_phenotype = table.groupby("phenotype")["snp"]
    rank, size = by_phenotype.cumcount() + 1.0, by_phenotype.transform("size")
    return table.assign(
        expected=rank / (size + 1),
        lower=betaincinv(rank, size + 1 - rank, 0.025),
        upper=betaincinv(rank, size + 1 - rank, 0.975),
    )
