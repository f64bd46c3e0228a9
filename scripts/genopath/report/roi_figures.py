"""The loci, and the three-stage paper's figures. A function with nothing to draw gives None."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list

from genopath.report import charts
from genopath.report.results import RoiResults
from genopath.report.words import METHODS, short_names

METRICS = {
    "r2": "R² (higher is better)",
    "mae": "Mean absolute error",
    "rmse": "Root mean squared error",
    "meae": "Median absolute error",
    "mape": "Mean absolute error, %",
    "rmspe": "Root mean squared relative error",
}
DRAWN_ROIS = 60
DRAWN_SNPS = 40
DRAWN_LOCI = 30
NAMED_LEAVES = 70
# Least squares overfits so badly that on its scale the other methods would look alike.
OUTLIER = "multivariate"


def loci_figure(roi: RoiResults) -> Figure | None:
    """Each locus's z-score for each ROI, with a dot on the associations that pass the FDR."""
    loci = roi.loci["snp"].head(DRAWN_LOCI)
    if loci.empty:
        return None
    pairs = roi.associations.assign(z=lambda table: table["effect"] / table["effect_se"])
    z, q = (pairs.pivot(index="snp", columns="roi", values=v).loc[loci] for v in ("z", "q_value"))
    shown = z.columns.isin(z.abs().max().nlargest(DRAWN_ROIS).index)
    z, q = z.loc[:, shown], q.loc[:, shown]
    rois = short_names(z.columns, 36)
    figure, (axes,) = charts.panels(1, 1, max(0.28 * len(z), 1), 0.4 + 0.07 * max(map(len, rois)))
    limit = min(z.abs().max().max(), 8)  # One very strong effect must not bleach the rest.
    _heat_map(axes, z, limit, rois, short_names(z.index, 24), "z-score")
    rows, columns = np.nonzero((q <= roi.summary["fdr"]).to_numpy())
    axes.scatter(columns + 0.5, rows + 0.5, 16, "white", edgecolors=charts.INK, linewidths=0.6)
    return figure


def _heat_map(
    axes: Axes, table: pd.DataFrame, limit: float, columns: list[str], rows: list[str], title: str
) -> None:
    mesh = axes.pcolormesh(table, cmap="PuOr_r", vmin=-limit, vmax=limit, edgecolor="white", lw=0.4)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90, fontsize=9)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, fontsize=9)
    axes.invert_yaxis()
    axes.figure.colorbar(mesh, label=title, pad=0.02, aspect=8 + 0.75 * len(rows))


def metrics_figure(roi: RoiResults) -> Figure:
    """Each measure against the number of SNPs, for each method."""
    overall = roi.metrics[roi.metrics["roi"] == "all"]
    baseline, models = overall[overall["n_snps"] == 0].iloc[0], overall[overall["n_snps"] > 0]
    sizes = np.unique(models["n_snps"])
    metrics = [metric for metric in METRICS if overall[metric].notna().any()]
    figure, panels = charts.panels(len(metrics), 2 if len(metrics) == 4 else 3, 2.8, 0.5)
    for axes, metric in zip(panels, metrics, strict=True):
        axes.axhline(baseline[metric], color=charts.GREY, linestyle="--", label=METHODS["mean"])
        looks = zip(list(METHODS)[:0:-1], charts.COLOURS, charts.MARKERS, strict=True)
        for order, (method, colour, marker) in enumerate(looks):
            if len(rows := models[models["method"] == method]):
                look: dict[str, Any] = {
                    "color": colour,
                    "marker": marker,
                    "markersize": 4.5,
                    "zorder": 10 - order,
                }
                x = np.searchsorted(sizes, rows["n_snps"])
                axes.plot(x, rows[metric], linewidth=1.2, label=METHODS[method], **look)
        low, high = overall.loc[overall["method"] != OUTLIER, metric].agg(["min", "max"])
        if high > low:
            axes.set_ylim(low - 0.12 * (high - low), high + 0.12 * (high - low))
        axes.set_xticks(range(len(sizes)), map(str, sizes))
        axes.set(title=METRICS[metric], xlabel="SNPs in the model, at most")
    charts.legend_above(figure, panels[0])
    return figure


def accuracy_figure(roi: RoiResults) -> Figure | None:
    """Each ROI's R² under the final model, beside the other methods at its number of SNPs."""
    final, metrics = roi.summary["final"], roi.metrics.dropna(subset="r2")
    models = metrics[(metrics["roi"] != "all") & (metrics["n_snps"] == final["n_snps"])]
    is_final = models["method"] == final["method"]
    best = models[is_final].sort_values("r2", ascending=False, kind="stable").head(DRAWN_ROIS)
    if best.empty:
        return None
    rows = {name: row for row, name in enumerate(best["roi"])}
    others = models[~is_final & (models["method"] != OUTLIER) & models["roi"].isin(rows)]
    figure, (axes,) = charts.panels(1, 1, 0.22 * len(best), 1.2)
    axes.axvline(0, color=charts.GREY, linestyle="--")
    series = [
        ("Other methods", others, {"marker": "|", "color": charts.GREY}),
        ("Final model: beats the mean", best[best["beats_mean"]], {"marker": "o"}),
        ("Final model: within chance", best[~best["beats_mean"]], {"marker": "o", "mfc": "white"}),
    ]
    for label, table, look in series:
        if len(table):
            (line,) = axes.plot(table["r2"], table["roi"].map(rows), linestyle="", label=label)
            line.update({"color": charts.BLUE} | look)
    axes.set_yticks(range(len(rows)), short_names(rows, 36), fontsize=9)
    axes.set(xlabel="R² in held-out samples", ylim=(len(rows) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="y", color=charts.PALE)
    charts.legend_above(figure, axes)
    return figure


def weights_figure(roi: RoiResults) -> Figure | None:
    """The final model's leading SNPs by the ROIs that they weigh most on."""
    weights = roi.of_final(roi.weights)
    if weights.empty:
        return None
    table = weights.pivot(index="roi", columns=["rank", "snp"], values="weight")
    table = table.sort_index(axis=1).iloc[:, :DRAWN_SNPS]
    table = table[table.index.isin((table**2).sum(axis=1).nlargest(DRAWN_ROIS).index)]
    figure, (axes,) = charts.panels(1, 1, max(0.2 * len(table), 1.4), 1.4)
    snps, rois = short_names((snp for _, snp in table.columns), 18), short_names(table.index, 36)
    _heat_map(axes, table, table.abs().max().max(), snps, rois, "Weight")
    return figure


def dendrogram_figure(roi: RoiResults) -> Figure | None:
    """Drawn in one pass over the merges, since SciPy's recursion overflows on a chained tree."""
    tree, leaves = roi.dendrogram, len(roi.dendrogram) + 1
    if tree.empty:
        return None
    order = leaves_list(tree[["left", "right", "height", "size"]].to_numpy(float))
    x, y, links = list(np.argsort(order)), [0.0] * leaves, []
    for left, right, height in tree[["left", "right", "height"]].itertuples(index=False):
        corners = (x[left], y[left]), (x[left], height), (x[right], height), (x[right], y[right])
        links.append(corners)
        x.append((x[left] + x[right]) / 2)
        y.append(height)
    figure, (axes,) = charts.panels(1, 1, 3.4)
    colours = np.where(tree["merged"], charts.BLUE, "#b8c0c8")
    axes.add_collection(
        LineCollection(links, colors=colours, linewidths=min(1, 250 / leaves + 0.2))
    )
    axes.autoscale()
    axes.set(xlim=(-1, leaves), ylim=(0, None), xticks=[], xlabel=f"{leaves:,} SNPs")
    axes.set_ylabel("Distance")
    if leaves <= NAMED_LEAVES:
        names = dict(zip(tree["left"], tree["left_snp"], strict=True))
        names |= dict(zip(tree["right"], tree["right_snp"], strict=True))
        labels = short_names((names[leaf] for leaf in order), 18)
        axes.set_xticks(range(leaves), labels, rotation=90, fontsize=7)
    return figure
