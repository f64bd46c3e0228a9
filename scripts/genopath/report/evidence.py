"""The data behind a path, as three panels of group means."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genopath.data.store import ALLELE, Store
from genopath.network.links import PHENOTYPE
from genopath.report import charts, groups
from genopath.report.groups import MIN_GROUP, Estimates, SampleGroups
from genopath.report.results import NetworkResults
from genopath.report.words import short


def path_figure(network: NetworkResults, path: Any) -> Figure:
    """For a row of paths.tsv. A direct path has only the panel of phenotype by genotype."""
    cohort, covariates = network.cohort, network.study.covariates
    dosages, coding = _dosages(cohort, path.snp)
    phenotype = np.array(
        network.study.values(PHENOTYPE)[cohort.phenotypes.names.index(path.phenotype)]
    )
    classes = cohort.classes.get(path.phenotype, [])
    if not classes:
        phenotype = _adjusted(phenotype, covariates)

    def phenotype_panel(axes: Axes, grouped: SampleGroups, title: str, label: str) -> None:
        if not _frame(axes, grouped, title, label):
            return
        if classes:
            _draw_classes(axes, grouped, phenotype, classes, path.phenotype)
        else:
            _draw_quantity(axes, grouped, phenotype, path.phenotype)

    through_gene = isinstance(path.gene, str)
    figure, panels = charts.panels(3 if through_gene else 1, 3, 2.7)
    if through_gene:
        row = network.study.values(path.layer)[cohort.layers[path.layer].names.index(path.gene)]
        expression = _adjusted(
            np.where(network.study.measured(path.layer), row, np.nan), covariates
        )
        genotypes = groups.by_genotype(_beside(dosages, expression))
        if _frame(panels[0], genotypes, "Expression by genotype", coding):
            _draw_quantity(panels[0], genotypes, expression, path.label)
        levels = groups.by_level(_beside(expression, phenotype))
        label = f"{short(path.label, 22)} expression"
        phenotype_panel(panels[1], levels, "Phenotype by expression", label)
    genotypes = groups.by_genotype(_beside(dosages, phenotype))
    phenotype_panel(panels[-1], genotypes, "Phenotype by genotype", coding)
    return figure


def _dosages(cohort: Store, snp: str) -> tuple[np.ndarray, str]:
    """Each sample's dosage of the allele that effects refer to, and what to call that."""
    marker = cohort.markers[cohort.markers["snp"] == snp].iloc[0]
    codes = cohort.codes[marker["column"]]
    dosages = np.full(len(cohort.samples), np.nan)
    dosages[: len(codes)] = np.where(codes & 1, np.nan, codes / ALLELE)
    allele = marker["effect_allele"]
    counted = f"Copies of {short(allele, 8)}" if isinstance(allele, str) else "Allele dosage"
    return dosages if marker["sign"] > 0 else 2 - dosages, f"{counted} at {short(snp, 18)}"


def _adjusted(values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values)
    terms = np.vstack([np.ones(len(values)), covariates]).T
    return values - terms @ np.linalg.lstsq(terms[present], values[present], rcond=None)[0]


def _beside(values: np.ndarray, other: np.ndarray) -> np.ndarray:
    """`values` in the samples that also have `other`."""
    return np.where(np.isnan(other), np.nan, values)


def _frame(axes: Axes, grouped: SampleGroups, title: str, label: str) -> bool:
    """Label a panel, and say whether it has groups to compare."""
    axes.set_title(title)
    if len(grouped.labels) < 2:
        axes.set_axis_off()
        reason = f"Not shown: it needs two groups\nof {MIN_GROUP} or more samples."
        axes.text(0, 0.5, reason, transform=axes.transAxes)
        return False
    ticks = [f"{name}\nn={n:,}" for name, n in zip(grouped.labels, grouped.sizes, strict=True)]
    axes.set_xticks(range(len(ticks)), ticks, fontsize=8)
    axes.set(xlabel=label, xlim=(-0.5, len(ticks) - 0.5))
    return True


def _draw_quantity(axes: Axes, grouped: SampleGroups, values: np.ndarray, name: str) -> None:
    axes.axhline(0, color=charts.PALE, zorder=0)
    _draw(axes, groups.means(grouped, values))
    axes.set_ylabel(f"{short(name, 20)} (SD)")


def _draw_classes(
    axes: Axes, grouped: SampleGroups, values: np.ndarray, classes: list[str], name: str
) -> None:
    if len(classes) == 2:
        _draw(axes, groups.percentages(grouped, values == 1))
        axes.set_ylabel(f"% with {short(name, 14)} = {short(classes[1], 10)}")
    else:
        lines = [
            _draw(axes, groups.percentages(grouped, values == k), k) for k in range(len(classes))
        ]
        axes.legend(lines, [short(label, 12) for label in classes], fontsize=8, ncols=3)
        axes.set_ylabel(f"% by {short(name, 20)}")
    axes.set_ylim(0, 100)


def _draw(axes: Axes, estimates: Estimates, series: int = 0) -> Any:
    x, style = np.arange(len(estimates.values)), series % len(charts.COLOURS)
    axes.vlines(x, estimates.lower, estimates.upper, charts.COLOURS[style])
    colour, marker = charts.COLOURS[style], charts.MARKERS[style]
    return axes.plot(x, estimates.values, clip_on=False, color=colour, marker=marker, lw=0.8)[0]
