"""q-values against the true rate, with enough false edges to tell it from twice as much.

Nothing is associated, so the true rate is 1 at every cut, and q-values have no slack. All targets
share one pool, so two null copies of each suffice. benchmarks/calibration.py measures whole runs.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genopath
from benchmarks.calibration import measure
from benchmarks.scenarios import SCENARIOS, SPARSE
from genopath.network.adjust import write_study
from genopath.network.analysis import select
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.simulate.cohort import write_cohort
from genopath.stats.stability.pools import pool
from genopath.stats.stability.settings import Cutoff
from tests.network.cohorts import QUICK

TARGETS, COPIES = 80, 2
# At one edge for each target, log q has a standard error of 0.14. Half of it would be near 0.5.
LEAST_Q = 0.7
TRAITS = tuple(f"trait{number}" for number in range(TARGETS))
NOTHING = replace(SPARSE, genes=200, quantitative=TRAITS, chains=0, direct=0, eqtls=0)
SNPS, GENES = Link(SNP, PHENOTYPE), Link("expression", PHENOTYPE)
CONFOUNDED = "populations candidate_panel sex_linked covariates siblings sibling_cases"

# Fixed alphas save the time of tuning. Each is small enough to give an edge for every target.
ALPHAS = {
    "null": {Link(SNP, "expression"): "cv", GENES: "cv"},
    "imbalanced": {SNPS: 0.055, GENES: 0.055},
    "skewed_covariate": {SNPS: 0.16, GENES: 0.045},
    "unequal_variances": {SNPS: 0.16, GENES: 0.12},
    **{name: {SNPS: 0.16, GENES: 0.15} for name in CONFOUNDED.split()},
}


@pytest.mark.parametrize("scenario", ALPHAS)
def test_q_values_are_not_below_the_true_rate(scenario, tmp_path):
    cohort = genopath.Cohort.from_config(write_cohort(SCENARIOS[scenario](1, NOTHING), tmp_path))
    study = write_study(cohort.store, cohort.config(1, {})["network"], tmp_path / "study")
    nulls = dict.fromkeys(range(TARGETS), COPIES)
    for link, alpha in ALPHAS[scenario].items():
        settings = {"subsamples": 16, "permutations": COPIES * TARGETS, "alpha": alpha}
        config = cohort.config(1, settings)
        scores = select(study, link, nulls, config, threads=1)
        q_values = pool(scores, list(nulls), Cutoff(1, 0, COPIES * TARGETS)).q_values
        assert np.sort(q_values)[TARGETS] > LEAST_Q, link.name


@pytest.mark.parametrize("scenario", ["sparse", "candidate_panel", "siblings"])
def test_no_fewer_loci_are_found_than_by_single_snp_tests(scenario):
    (run,) = measure(scenario, "default", 1, QUICK)
    assert run["loci_found"] >= max(run["loci_significant"], 8)


def test_genes_that_only_cancel_a_batch_effect_in_a_cause_get_no_edge():
    rng, people = np.random.default_rng(0), pd.Index(range(1500)).map("s{}".format)
    levels = rng.normal(size=(1500, 80))
    measured = levels + rng.normal(size=(1500, 8)) @ rng.normal(0, 0.3, (8, 80))
    cohort = genopath.Cohort(
        genotypes=pd.DataFrame(rng.binomial(2, 0.3, (1500, 20)), people).add_prefix("rs"),
        expression=pd.DataFrame(measured, people).add_prefix("gene"),
        phenotypes=pd.DataFrame({"y": levels[:, :3].sum(axis=1) + rng.normal(size=1500)}, people),
    )
    edges = genopath.find_paths(cohort, threads=1, **QUICK).edges["gene_phenotype"]
    assert set(edges["source"]) >= {"gene0", "gene1", "gene2"} and len(edges) <= 4
