from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genopath.simulate.chains import plant
from genopath.simulate.design import Design
from genopath.simulate.genotypes import DosageMatrix, MadeUpGenotypes


def adjusted_variables(simulation):
    """Every variable, by sample, with age and sex regressed out."""
    genotypes = simulation.genotypes
    table = pd.concat(
        [
            pd.DataFrame(
                np.vstack(list(genotypes.blocks())).T, genotypes.samples, genotypes.variants["snp"]
            ),
            pd.concat(simulation.expression()).T,
            simulation.phenotypes,
            simulation.rois,
        ],
        axis=1,
    )
    covariates = pd.get_dummies(simulation.covariates).to_numpy(float)
    return table - covariates @ np.linalg.lstsq(covariates, table.to_numpy())[0]


@pytest.fixture(scope="module")
def large():
    design = Design(genes=20, eqtls=3, binary=(), quantitative=("a", "b"), spread=0.2)
    simulation = plant(MadeUpGenotypes(10_000, 200, 4, seed=1, linkage=0), design, seed=1)
    return simulation, adjusted_variables(simulation)


def test_each_planted_effect_is_the_correlation_given_the_covariates(large):
    simulation, variables = large
    edges = simulation.edges
    assert edges["layer"].value_counts().to_dict() == {
        "snp_roi": 16,
        "snp_gene": 7,
        "gene_phenotype": 4,
        "snp_phenotype": 2,
    }
    measured = [variables[edge.source].corr(variables[edge.target]) for edge in edges.itertuples()]
    np.testing.assert_allclose(measured, edges["effect"], atol=0.04)


def test_nothing_off_the_planted_paths_is_associated_with_a_phenotype(large):
    simulation, variables = large
    for phenotype, paths in simulation.paths.groupby("phenotype"):
        r = variables.drop(columns=phenotype).corrwith(variables[phenotype])
        assert set(r.index[r.abs() > 0.05]) == {*paths["snp"], *paths["gene"].dropna()}


def test_a_chains_snp_acts_only_through_its_gene(large):
    simulation, variables = large
    for path in simulation.paths.dropna().itertuples():
        precision = np.linalg.inv(variables[[path.snp, path.phenotype, path.gene]].corr())
        assert abs(precision[0, 1]) / np.sqrt(precision[0, 0] * precision[1, 1]) < 0.04


def test_a_regulated_gene_spans_its_eqtl(large):
    simulation, _ = large
    eqtls = simulation.layer("snp_gene")
    snps = simulation.genotypes.variants.set_index("snp").loc[eqtls["source"]].reset_index()
    genes = simulation.genes.set_index("gene").loc[eqtls["target"]].reset_index()
    assert (snps["chrom"] == genes["chrom"]).all()
    assert snps["pos"].between(genes["start"], genes["end"]).all()


def test_cases_are_the_stated_share_and_lie_at_the_top_of_the_liability():
    simulation = plant(MadeUpGenotypes(1000, 200, 4, seed=1), Design(case_share=0.2), seed=1)
    is_case = simulation.phenotypes["disease"] == "case"
    expression = pd.concat(simulation.expression())
    edges = simulation.edges.query("layer == 'gene_phenotype' and target == 'disease'")
    assert is_case.sum() == 200
    assert (expression.loc[edges["source"]].T.corrwith(is_case) / edges["effect"].array > 0.3).all()


def test_genotypes_without_positions_get_no_gene_annotation():
    genotypes = DosageMatrix.named(np.random.default_rng(0).binomial(2, 0.3, (50, 40)), 1)
    unplaced = replace(genotypes, variants=genotypes.variants.assign(chrom=None, pos=None))
    simulation = plant(unplaced, Design(), seed=1)
    assert simulation.genes.empty
    assert len(simulation.paths) == 6


def test_a_chain_has_a_node_in_every_layer():
    simulation = plant(MadeUpGenotypes(2000, 200, 2, 1), Design(genes=20, layers=3), 1)
    layers = [*simulation.upstream.values(), simulation.expression]
    values = pd.concat(block for layer in layers for block in layer())
    chains = simulation.chains.dropna()["chain"].str.split(" > ")
    assert len(chains) == 4
    for _, first, second, last, _ in chains:
        r = np.abs(np.corrcoef(values.loc[[first, second, last]]))
        assert (first[:6], second[:6], last[:4]) == ("layer1", "layer2", "gene")
        assert [r[0, 1], r[1, 2]] == pytest.approx([0.55, 0.55], abs=0.15)
