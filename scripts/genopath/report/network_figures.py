"""Figures of the network as a whole. Each function gives None if it has nothing to draw."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genopath.network.links import Node
from genopath.report import charts
from genopath.report.results import DRAWN_SCORES, NetworkResults
from genopath.report.scans import GenomeAxis
from genopath.report.words import short, short_names

DRAWN_PATHS = 40
GENOME_LANES = 40
QQ_PANELS = 12
QQ_POINTS = 400
OTHER_GENES = "SNP → other genes"
KINDS = {
    charts.BLUE: "Mediated",
    charts.GREY: "Other paths through a gene",
    charts.ORANGE: "Direct",
}


def network_figure(network: NetworkResults) -> Figure | None:
    """The best paths, in columns from the SNPs through each gene of a chain to the phenotypes."""
    # Direct paths have one score, not a product of two, and would crowd the others out.
    favoured = network.chains.head(DRAWN_PATHS * 3 // 4)
    paths = pd.concat([favoured, network.paths]).drop_duplicates("rank").head(DRAWN_PATHS)
    if paths.empty:
        return None
    # Paths that end alike lie together, so that few edges cross.
    first_seen: dict[tuple[Node, ...], int] = {}
    ranked = list(paths.sort_values("rank").itertuples())
    order = [
        [first_seen.setdefault(path.route[start:], n) for start in range(len(path.route))[::-1]]
        for n, path in enumerate(ranked)
    ]
    drawn = [path for _, path in sorted(zip(order, ranked, strict=True), key=lambda pair: pair[0])]
    stops = _stops([path.route for path in drawn])
    columns = [list(dict.fromkeys(column)) for column in zip(*stops, strict=True)]
    heights = [{stop: (n + 0.5) / len(own) for n, stop in enumerate(own)} for own in columns]

    figure, (axes,) = charts.panels(1, 1, 0.26 * max(map(len, columns)), 1)
    for colour, kind in KINDS.items():
        own = [(p, route) for p, route in zip(drawn, stops, strict=True) if _colour(p) == colour]
        if own:
            axes.plot([], [], color=colour, linewidth=2.5, label=kind)
        for path, route in own:
            for x, (start, end) in enumerate(pairwise(route)):
                source = path.route[path.route.index(end.node) - 1]
                score = network.edge(source, end.node).score
                _curve(axes, x, heights[x][start], heights[x + 1][end], score, colour)
    for x, column in enumerate(heights):
        _draw_nodes(axes, network, x, len(heights) - 1, column)
    charts.legend_above(figure, axes)
    axes.set(xlim=np.array([-0.3, 1.35]) * (len(columns) - 1), ylim=(1, 0))
    axes.set_axis_off()
    return figure


class _Stop(NamedTuple):
    """A place in a column: `node` itself, or a slot through which edges pass on their way to it."""

    node: Node
    passing: bool
    direct: bool  # Direct paths pass through slots of their own.


def _stops(routes: list[tuple[Node, ...]]) -> list[list[_Stop]]:
    """Each route's stop in every column. A gene stands left of all that it leads to."""
    depths: dict[Node, int] = {}
    for _ in range(3):  # Routes are placed anew, once the later ones have pushed genes left.
        placed = []
        for route in routes:
            own, depth = {0: route[-1]}, 0
            for gene in route[-2:0:-1]:
                depths[gene] = depth = max(depth + 1, depths.get(gene, 0))
                own[depth] = gene
            placed.append(own)
    columns = sorted({depth for own in placed for depth in own}, reverse=True)
    stops = []
    for route, own in zip(routes, placed, strict=True):
        stops.append([_Stop(route[0], False, False)])
        for depth in columns:
            node, passing = own[max(d for d in own if d <= depth)], depth not in own
            stops[-1].append(_Stop(node, passing, passing and len(route) == 2))
    return stops


def _colour(path: Any) -> str:
    mediated = path.genes and path.direction == "mediated"
    return charts.BLUE if mediated else charts.GREY if path.genes else charts.ORANGE


def _curve(axes: Axes, x: float, start: float, end: float, score: float, colour: str) -> None:
    t = np.linspace(0, 1, 30)
    y, order = start + (end - start) * t**2 * (3 - 2 * t), 2 if colour == charts.BLUE else 1
    axes.plot(x + t, y, color=colour, linewidth=0.3 + 2.7 * score**2, zorder=order)


def _draw_nodes(
    axes: Axes, network: NetworkResults, x: int, last: int, heights: dict[_Stop, float]
) -> None:
    """Column `x`. The first has the SNPs, and the `last` the phenotypes."""
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": charts.INK}
    stops, is_middle = [stop for stop in heights if not stop.passing], 0 < x < last
    names = short_names(
        (network.names[stop.node] for stop in stops), 72 // last if is_middle else 22
    )
    for name, stop in zip(names, stops, strict=True):
        if is_middle:
            axes.text(x, heights[stop], name, ha="center", va="center", bbox=box, size=9)
        else:
            size, offset, side = (13, 0.03, "left") if x else (5, -0.02, "right")
            axes.plot(x, heights[stop], "o", color=charts.INK, markersize=size)
            axes.text(x + offset * last, heights[stop], name, ha=side, va="center")


def genome_figure(network: NetworkResults) -> Figure | None:
    """A lane per phenotype, in which each locus stands as high as its score."""
    paths, scan = network.paths, network.scores
    strongest = scan.sort_values("score", ascending=False, kind="stable")["phenotype"]
    names = list(dict.fromkeys([*paths["phenotype"], *strongest]))[:GENOME_LANES]
    if not names:
        return None
    figure, (axes,) = charts.panels(1, 1, max(2.2, 0.42 * len(names)), 0.9)
    places = _draw_chromosomes(axes, network.cohort.markers)
    floors = pd.Series(1.25 * np.arange(len(names))[::-1], names)
    series = [
        ("SNP → phenotype, any score", scan, charts.GREY, "."),
        ("Direct path", paths[paths["gene"].isna()], charts.ORANGE, "D"),
        ("Path through a gene", network.chains, charts.BLUE, "o"),
    ]
    for label, table, colour, marker in series:
        shown = table[table["phenotype"].isin(names)]
        shown = shown.sort_values("score").drop_duplicates(["phenotype", "snp"], keep="last")
        shown = shown.tail(DRAWN_SCORES)
        if len(shown):
            x, floor = shown["snp"].map(places), shown["phenotype"].map(floors)
            axes.vlines(x, floor, floor + shown["score"], colour, linewidth=0.7, alpha=0.6)
            axes.plot(x, floor + shown["score"], marker, color=colour, markersize=4.5, label=label)
    axes.hlines(floors, 0, 1, charts.GREY, linewidth=0.6, transform=axes.get_yaxis_transform())
    axes.set_yticks(floors + 0.5, short_names(names))
    axes.tick_params(length=0)
    axes.set_ylim(0, floors.iloc[0] + 1.1)
    scale = axes.secondary_yaxis("right")
    scale.set_yticks(floors.iloc[0] + np.array([0, 1]), ["0", "1"], fontsize=8)
    scale.set_ylabel("Score", loc="top")
    charts.legend_above(figure, axes)
    return figure


def _draw_chromosomes(axes: Axes, markers: pd.DataFrame) -> pd.Series:
    """Lay the chromosomes end to end, and return each SNP's place."""
    axis = GenomeAxis.of(markers)
    starts, lengths = axis.chromosomes["start"], axis.chromosomes["length"]
    for name in starts.index[1::2]:
        axes.axvspan(starts[name], starts[name] + lengths[name], color=charts.PALE, linewidth=0)
    labels = [short(name, 8) for name in starts.index]
    crowded = len(labels) * max(map(len, labels), default=0) > 90
    axes.set_xticks(starts + lengths / 2, labels, fontsize=8, rotation=90 * crowded)
    axes.set(xlim=(0, 1), xlabel=axis.title)
    return pd.Series(axis.places, markers["snp"])


def chance_figure(network: NetworkResults) -> Figure | None:
    """How many edges reach each score, and how many do when the outputs are permuted."""
    counts = network.score_counts
    if counts.empty:
        return None
    titles = counts["layer"].map(network.link_titles).mask(counts["phenotype"].isna(), OTHER_GENES)
    present = [
        title for title in [*network.link_titles.values(), OTHER_GENES] if title in set(titles)
    ]
    figure, panels = charts.panels(len(present), min(max(len(present), 2), 3), 3, 0.3)
    for axes, title in zip(panels, present, strict=True):
        by_score = counts[titles == title].groupby("score")[["edges", "permuted"]].sum(min_count=1)
        tail = by_score[::-1].cumsum()[::-1]
        axes.step(tail.index, tail["edges"], color=charts.BLUE, label="Observed")
        if tail["permuted"].notna().any():
            axes.step(tail.index, tail["permuted"], "--", color=charts.ORANGE, label="Permuted")
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set(title=title, xlabel="Score", xlim=(0, 1.02), ylim=(0, 2 * tail.max().max() + 2))
    panels[0].set_ylabel("Edges with at least this score")
    charts.legend_above(figure, panels[0])
    return figure


def qq_figure(network: NetworkResults) -> Figure | None:
    """NETAM's Figure 4, for the phenotypes with the best paths."""
    qq = network.qq
    tested = set(qq["phenotype"])
    names = [name for name in network.chains["phenotype"].unique() if name in tested][:QQ_PANELS]
    if not names:
        return None
    figure, panels = charts.panels(len(names), 3 if len(names) < 4 else 4, 2.5)
    for axes, name, title in zip(panels, names, short_names(names, 22), strict=True):
        columns = ["snp_phenotype_p", "expected", "lower", "upper"]
        table = -np.log10(qq.loc[qq["phenotype"] == name, columns].clip(lower=1e-300))
        if len(table) > QQ_POINTS:  # Thin them where they overlap, towards the origin.
            table = table.iloc[np.unique(np.geomspace(1, len(table), QQ_POINTS).astype(int)) - 1]
        x, band = table["expected"], (table["lower"], table["upper"])
        axes.fill_between(x, *band, color="#d9dee3", linewidth=6)
        axes.axline((0, 0), slope=1, color=charts.GREY, linewidth=0.8)
        axes.plot(x, table["snp_phenotype_p"], "o", color=charts.BLUE, markersize=4)
        axes.set(title=title, xlabel="Expected −log₁₀ p", ylabel="Observed −log₁₀ p")
        axes.set(xlim=(0, 1.15 * x.max()), ylim=(0, None))
    return figure
