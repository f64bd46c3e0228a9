"""Draw the figures and fill in the page's templates."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from genopath import __version__
from genopath.network.verdicts import UNLIKELY
from genopath.report import charts, findings, network_figures, overview, roi_figures, words
from genopath.report.drawings import MAX_ROWS, drawings
from genopath.report.groups import MIN_GROUP
from genopath.report.inputs import InputSummary, stratum
from genopath.report.results import NetworkResults, RoiResults
from genopath.stats.causes import MIN_PROBABILITY

SCRIPTS = "page", "plots", "network", "evidence", "signals", "paths"

NETWORK_FIGURES = {
    "network": network_figures.network_figure,
    "genome": network_figures.genome_figure,
    "chance": network_figures.chance_figure,
    "qq": network_figures.qq_figure,
}
ROI_FIGURES = {
    "roi_loci": roi_figures.loci_figure,
    "roi_metrics": roi_figures.metrics_figure,
    "roi_accuracy": roi_figures.accuracy_figure,
    "roi_weights": roi_figures.weights_figure,
    "roi_dendrogram": roi_figures.dendrogram_figure,
}


def draw_figures(
    network: NetworkResults | None, roi: RoiResults | None, folder: Path
) -> dict[str, str]:
    """Save the figures in `folder`, and return them by name as data URLs."""
    with charts.house_style():
        figures: dict[str, Figure | None] = {}
        if network:
            figures |= {name: draw(network) for name, draw in NETWORK_FIGURES.items()}
        if roi:
            figures |= {name: draw(roi) for name, draw in ROI_FIGURES.items()}
        return {
            name: charts.publish(figure, folder, name) for name, figure in figures.items() if figure
        }


def render(
    network: NetworkResults | None,
    roi: RoiResults | None,
    settings: dict[str, Any],
    figures: dict[str, str],
    title: str,
) -> str:
    """The page, with the `figures` that `draw_figures` gave."""
    script = "".join(_asset(f"{name}.js") for name in SCRIPTS) + "start();\n"
    by_phenotype = findings.by_phenotype(network) if network else []
    analyses = {"Network": network, "Brain regions": roi}
    return (
        _environment(in_cm=any("cm" in a.cohort.markers for a in analyses.values() if a))
        .get_template("page.html")
        .render(
            network=network,
            roi=roi,
            settings=settings,
            calibrated=bool(network) and settings["network"]["preset"] == "default",
            title=title,
            stratum=stratum(settings["keep_samples"]),
            by_phenotype=by_phenotype,
            drawings=drawings(network, by_phenotype) if network else {"paths": [], "scans": []},
            figures=figures,
            inputs={name: InputSummary.of(a.cohort.summary) for name, a in analyses.items() if a},
            style=Markup(_asset("page.css")),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _environment(in_cm: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    for name in (
        "number",
        "percent",
        "probability",
        "certainty",
        "estimate",
        "share",
        "count",
        "span",
        "listing",
        "columns",
    ):
        environment.filters[name] = getattr(words, name)
    environment.filters["place"] = partial(words.place, in_cm=in_cm)
    environment.filters["interval"] = partial(words.interval, in_cm=in_cm)
    environment.filters["or_blank"] = lambda value: "" if pd.isna(value) else value
    environment.filters["method"] = words.METHODS.get
    environment.tests["known"] = pd.notna
    environment.globals.update(
        version=__version__,
        findings=findings,
        overview=overview,
        network_figures=network_figures,
        roi_figures=roi_figures,
        METHODS=words.METHODS,
        DIRECTIONS=words.DIRECTIONS,
        EVIDENCE=words.EVIDENCE,
        MIN_PROBABILITY=MIN_PROBABILITY,
        UNLIKELY=UNLIKELY,
        MIN_GROUP=MIN_GROUP,
        MAX_ROWS=MAX_ROWS,
    )
    return environment
