"""A target is fitted once for its values, features and settings, and the tables do not show it."""

import pandas as pd
import pytest

from genopath import config as configs
from genopath.steps import kept_fits
from tests.pipeline import run_network
from tests.workflow.harness import edit, tables, tiny_cohort


@pytest.fixture
def config(tmp_path):
    return tiny_cohort(tmp_path, genes=12)


@pytest.fixture
def fitted(config, monkeypatch):
    """A function that runs the cohort again, and gives the (link, target, copy) that it fits."""
    found, fit = [], kept_fits.fit

    def recording(family, settings, tuned, subsamples, progress, needed):
        names = [*family.assay.names, "noise"]
        copies = zip(tuned.targets, tuned.nulls + 1, strict=True)
        outputs = [(family.name, names[t], copy) for t, count in copies for copy in range(count)]
        found.extend(output for output, yes in zip(outputs, needed, strict=True) if yes)
        return fit(family, settings, tuned, subsamples, progress, needed)

    def rerun(**split):
        fresh = configs.load(config) | {"results": config.parent / f"fresh{len(found)}"}
        expected, start = tables(run_network(fresh)), len(found)
        assert tables(run_network(configs.load(config), **split)) == expected
        return set(found[start:])

    monkeypatch.setattr(kept_fits, "fit", recording)
    return rerun


def rewrite(path, change):
    change(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


def test_one_more_phenotype_fits_only_itself_and_the_genes_that_it_reaches(config, fitted):
    before = fitted()
    genes = pd.read_csv(config.parent / "expression.tsv", sep="\t", index_col=0)
    genes = genes if genes.shape[1] == 12 else genes.T
    gene = genes[min(set(genes) - {target for _, target, _ in before})]
    rewrite(config.parent / "phenotypes.tsv", lambda table: table.assign(another=gene.round()))

    new = fitted(shards=2, parts=2)
    assert not new & before
    assert {target for link, target, _ in new if link != "snp_gene"} == {"another"}
    assert ("snp_gene", gene.name, 0) in new


def test_a_new_fdr_repeats_no_fit(config, fitted):
    seen = []
    for fdr in (0.9, 0.1, 0.9):
        edit(config, network=configs.read(config)["network"] | {"fdr": fdr})
        seen.append(fitted())

    assert not seen[1] & seen[0] and not seen[2]
    assert all(link == "snp_gene" and copy > 0 for link, _, copy in seen[1])


@pytest.mark.parametrize("file", ["phenotypes.tsv", "covariates.tsv", "genotypes.bed"])
def test_a_changed_value_refits_what_it_enters(config, fitted, file):
    before, path = fitted(), config.parent / file
    if file.endswith(".bed"):
        path.write_bytes(path.read_bytes()[:-10] + bytes(10))
    else:
        rewrite(path, lambda table: table.set_axis(table.index[[1, 0, *range(2, len(table))]]))

    entered = {each for each in before if each[0] == "snp_phenotype"}
    if file == "phenotypes.tsv":
        entered = {each for each in entered if each[1] != "noise"}
    assert entered and entered <= fitted()
