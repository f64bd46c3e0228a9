import numpy as np
import pandas as pd
import pytest

import genopath
from benchmarks import scenarios
from genopath.network.adjust import covering_groups
from genopath.stats.confounders import find_confounders


def test_groups_overlap_and_leave_no_feature_out():
    features, names = pd.Series([0, 1, 1, 1, 2, None, 0, 1]), pd.Series(list("aaabbbcc"))
    assert [g.tolist() for g in covering_groups(features, names, 4)] == [[0, 1], [1, 2], [3]]


@pytest.mark.parametrize("given_as", [None, "Sex", "group"])
def test_sex_is_inferred_unless_a_covariate_gives_it(given_as):
    simulation = scenarios.sex_linked(1)
    genotypes, male = simulation.genotypes, scenarios.generator(1, "sex_linked").random(400) < 0.5
    given = pd.DataFrame({given_as: np.where(male, "a", "b")}, genotypes.samples)
    cohort = genopath.Cohort(
        genotypes=pd.DataFrame(genotypes.dosages.T, genotypes.samples, genotypes.variants["snp"]),
        markers=genotypes.variants.set_index("snp")[["chrom", "pos"]],
        phenotypes=simulation.phenotypes,
        **({"covariates": given} if given_as else {}),
    )
    found = find_confounders(cohort.store, infer=True)
    (covariate,) = found.covariates
    assert found.sex_is_inferred == (given_as is None)
    assert abs(np.corrcoef(covariate, male)[0, 1]) > 0.98
    assert np.array_equal(found.sex[0], covariate)
