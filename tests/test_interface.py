import doctest
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import genopath
from genopath import config
from genopath.simulate.cohort import write_cohort
from tests.network.cohorts import QUICK, simulate
from tests.pipeline import run_network


def tables(network):
    found = {name: table for name, table in vars(network).items() if hasattr(table, "columns")}
    return {name: table.to_csv() for name, table in (found | network.edges).items()}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """A simulation, its config, and what the workflow's steps make of it."""
    simulation = simulate()
    path = write_cohort(simulation, tmp_path_factory.mktemp("cohort"), {"network": QUICK})
    return simulation, path, genopath.read_results(run_network(config.load(path), shards=2))


def test_the_library_gives_the_tables_of_the_workflow(cohort):
    _, path, expected = cohort
    network = genopath.find_paths(genopath.Cohort.from_config(path))
    assert len(network.paths) >= 6
    assert tables(network) == tables(expected)
    assert network.graph.number_of_edges() == sum(map(len, network.edges.values()))


def test_dataframes_give_the_tables_of_files(cohort):
    simulation, path, expected = cohort

    def read(name, **options):
        return pd.read_csv(path.parent / f"{name}.tsv", sep="\t", **options)

    frames = genopath.Cohort(
        genotypes=path.parent / "genotypes.bed",
        expression=read("expression", index_col=0).T.sample(frac=1, random_state=0),
        phenotypes=read("phenotypes"),
        covariates=read("covariates", index_col=0),
        genes=simulation.genes,
    )
    network = genopath.find_paths(frames, seed=np.int64(1), threads=1, **QUICK)
    assert tables(network) == tables(expected)


def test_errors_name_the_argument_and_the_value():
    snps = pd.DataFrame(np.random.default_rng(0).integers(3, size=(30, 4))).add_prefix("rs")
    cohort = genopath.Cohort(genotypes=snps, phenotypes=pd.DataFrame({"age": ["90+"] + ["5"] * 29}))
    with pytest.raises(genopath.UserError, match=r"DataFrame `phenotypes`.*90\+"):
        cohort.describe()
    with pytest.raises(genopath.UserError, match="Did you mean `network.fdr`"):
        genopath.find_paths(cohort, fdrr=0.1)


@pytest.mark.parametrize("name", ["Cohort", "find_paths", "StabilitySelection", "GSMuRFS"])
def test_the_examples_in_docstrings_run(name):
    module = sys.modules[getattr(genopath, name).__module__]
    failed, attempted = doctest.testmod(module, extraglobs={"Cohort": genopath.Cohort})
    assert attempted and not failed


@pytest.mark.filterwarnings("ignore:No features were selected")
def test_stability_selection_is_a_scikit_learn_estimator():
    check_estimator(genopath.StabilitySelection(subsamples=4, permutations=4), on_skip=None)


def test_stability_selection_fits_classes_given_covariates():
    rng = np.random.default_rng(0)
    x, age = rng.normal(size=(400, 60)), rng.normal(size=(400, 1))
    x[:, :10] += age
    y = np.where(x[:, 30] + age[:, 0] + rng.normal(size=400) > 0, "case", "control")
    selector = genopath.StabilitySelection(0.05, **QUICK)
    assert selector.fit(x, y, age).get_support(indices=True).tolist() == [30]
    assert selector.fit(x, y).get_support()[:10].any()
