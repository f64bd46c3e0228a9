"""Write the report, and its figures as files."""

from pathlib import Path

import numpy as np

from genopath.data.assay import Gwas
from genopath.data.store import Store
from genopath.files import atomic
from genopath.network.study import Study
from genopath.report.page import draw_figures, render
from genopath.report.results import NetworkResults, RoiResults
from genopath.steps.runner import Settings, run


def main(
    results: Path,
    settings: Settings,
    out: Path,
    figures: Path,
    network_cohort: Path | None = None,
    adjusted: Path | None = None,
    scores: list[Path] = [],  # noqa: B006 (never changed)
    gwas: list[Path] = [],  # noqa: B006
    roi_cohort: Path | None = None,
) -> None:
    """Report on each analysis whose cohort is given. `scores` are the SNP → phenotype shards'.

    `gwas` has the tests of each of the store's, in its order.
    """
    network = roi = None
    if network_cohort and adjusted:
        store, tests = Store(network_cohort), [Gwas(*np.load(path)) for path in gwas]
        study = Study(store, adjusted, gwas=dict(zip(store.gwas, tests, strict=True)))
        network = NetworkResults.read(results, study, scores, settings["network"])
    if roi_cohort:
        roi = RoiResults.read(results / "roi", Store(roi_cohort))
    with atomic(figures) as folder:
        folder.mkdir()
        page = render(
            network, roi, settings, draw_figures(network, roi, folder), results.absolute().name
        )
    with atomic(out) as partial:
        partial.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    run(main)
