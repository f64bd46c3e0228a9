import numpy as np

from genopath.data.store import Store
from genopath.network.study import Study
from genopath.report import charts
from genopath.report.evidence import path_figure
from genopath.report.groups import MAX_BINS
from genopath.report.results import NetworkResults


def test_a_paths_panels_hold_a_few_means_that_slope_as_its_effects_do(run):
    work = run.results / "work/network"
    study = Study(Store(work / "cohort"), work / "adjusted")
    network = NetworkResults.read(run.results, study, [], run.config["network"])
    mediated = network.chains.query("causal_probability > 0.5")
    assert len(mediated)
    for path in mediated.itertuples():
        with charts.house_style():
            means = [axes.lines[-1].get_ydata() for axes in path_figure(network, path).axes]
        effects = path.snp_gene_effect, path.gene_phenotype_effect, path.snp_phenotype_effect
        assert max(map(len, means)) <= MAX_BINS
        assert [np.sign(y[-1] - y[0]) for y in means] == np.sign(effects).tolist()
