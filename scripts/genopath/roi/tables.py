"""The result tables that describe SNPs and trees. `markers` has a row per distinct SNP."""

import numpy as np
import pandas as pd

from genopath.data.store import Store, map_positions
from genopath.roi.cluster import Clustering
from genopath.roi.data import ALL, snps_with_genes
from genopath.roi.folds import Fold
from genopath.roi.methods import METHODS
from genopath.roi.ranking import Ranking
from genopath.roi.trees import made_merges

Rankings = dict[str, Ranking]  # by method


def snp_tables(
    store: Store, everyone: Fold, clusterings: list[Clustering], rankings: list[Rankings]
) -> dict[str, pd.DataFrame]:
    """Every table by name. Each list has an entry per fold, and last the one for all samples."""
    markers, (*fold_trees, tree), (*folds, final) = snps_with_genes(store), clusterings, rankings
    return {
        "snps": snp_table(final, folds, markers),
        "weights": weight_table(final, everyone, markers),
        "tuning": tuning_table({str(k): each for k, each in enumerate(folds, 1)} | {ALL: final}),
        "cophenetic": cophenetic_table(tree, fold_trees),
        "dendrogram": dendrogram_table(tree, markers),
        "clusters": cluster_table(tree, markers, store.markers),
    }


def snp_table(final: Rankings, folds: list[Rankings], markers: pd.DataFrame) -> pd.DataFrame:
    tables = {}
    for method, ranking in final.items():
        snps = ranking.chosen
        table = markers.iloc[snps][["snp", "chrom", "effect_allele", "gene"]]
        table.insert(2, "pos", map_positions(markers).iloc[snps].array)
        table.insert(0, "rank", np.arange(1, len(snps) + 1))
        table.insert(2, "weight", np.linalg.norm(ranking.weights[: len(snps)], axis=1))
        table["fold_frequency"] = np.mean([np.isin(snps, f[method].chosen) for f in folds], axis=0)
        tables[method] = table
    return _by_method(tables)


def weight_table(final: Rankings, fold: Fold, markers: pd.DataFrame) -> pd.DataFrame:
    tables = {}
    for method, ranking in final.items():
        snps, weights = ranking.chosen, ranking.weights[: len(ranking.chosen)]
        per_allele = markers["sign"].to_numpy()[snps] / fold.dosages(snps).deviations
        signs = np.sign(per_allele)[:, None]
        tables[method] = pd.DataFrame(
            {
                "rank": np.arange(1, len(snps) + 1).repeat(len(fold.data.rois)),
                "snp": markers["snp"].to_numpy()[snps].repeat(len(fold.data.rois)),
                "roi": fold.data.rois * len(snps),
                "weight": (weights * signs).ravel(),
                "effect": (weights * per_allele[:, None] * fold.targets.scales).ravel(),
            }
        )
    return _by_method(tables)


def tuning_table(rankings: dict[str, Rankings]) -> pd.DataFrame:
    """The penalties and certificate of each fold's sparse fits."""
    return pd.DataFrame(
        [
            (method, name, fit.gamma1, fit.gamma2, fit.selected, _rounded_up(fit.gap))
            for method in METHODS
            for name, fold in rankings.items()
            if (fit := fold.get(method)) and not np.isnan(fit.gap)
        ],
        columns=["method", "fold", "gamma1", "gamma2", "selected", "gap"],
    )


def cophenetic_table(final: Clustering, folds: list[Clustering]) -> pd.DataFrame:
    chosen = np.arange(len(final.cophenetic)) == final.chosen
    votes = np.bincount([fold.chosen for fold in folds], minlength=len(chosen))
    table = pd.DataFrame(
        {
            "linkage": final.linkages,
            "distance": final.distances,
            "cophenetic": final.cophenetic,
            "chosen": chosen,
            "cut": np.where(chosen, final.cut, np.nan),
            "fold_frequency": votes / len(folds),
        }
    )
    return table.sort_values("cophenetic", ascending=False, kind="stable")


def dendrogram_table(clustering: Clustering, markers: pd.DataFrame) -> pd.DataFrame:
    """SciPy's linkage matrix, with the names of the leaves and the merges below the cut."""
    names = markers["snp"].iloc[clustering.leaves].reset_index(drop=True)
    table = pd.DataFrame(clustering.tree, columns=["left", "right", "height", "size"])
    table = table.astype({"left": int, "right": int, "size": int})
    return table.assign(
        left_snp=table["left"].map(names),
        right_snp=table["right"].map(names),
        merged=made_merges(clustering.tree, clustering.cut),
    )


def cluster_table(
    clustering: Clustering, markers: pd.DataFrame, every_marker: pd.DataFrame
) -> pd.DataFrame:
    """Every SNP's groups and the SNP that stands for it, identical SNPs included."""
    columns = every_marker["column"].to_numpy()
    table = every_marker[["snp", "chrom"]].assign(
        pos=map_positions(every_marker),
        cluster=clustering.clusters[columns] + 1,
        ld_block=clustering.ld_blocks[columns] + 1,
        gene=markers["gene"].to_numpy()[columns],
        kept_snp=markers["snp"].to_numpy()[clustering.representatives[columns]],
    )
    return table.assign(kept=table["snp"] == table["kept_snp"])


def _rounded_up(gap: float) -> float:
    """A gap is a difference of nearly equal sums, so its later digits are only their rounding."""
    return max(np.ceil(gap * 1e8), 1) / 1e8


def _by_method(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    ordered = {method: tables[method] for method in METHODS if method in tables}
    return pd.concat(ordered, names=["method"]).reset_index("method").reset_index(drop=True)
