import numpy as np
import pandas as pd
import pytest

from genopath.data.sex import infer_sex
from genopath.data.store import ALLELE
from genopath.formats.writers import write_plink
from genopath.stats.confounders import find_confounders

SAMPLES, SNPS = 200, 60
CHROM = pd.Series(["1"] * SNPS + ["X"] * SNPS)
MALE = np.arange(SAMPLES) % 2 == 0


def outbred(rng):
    """Two haplotypes by SNPs by samples."""
    return rng.random((2, 2 * SNPS, SAMPLES)) < rng.uniform(0.1, 0.9, (2 * SNPS, 1))


def recombinant(rng):
    switch = np.where(np.arange(2 * SNPS) % SNPS, 0.8 / SNPS, 0.5)[:, None]
    return (rng.random((2, 2 * SNPS, SAMPLES)) < switch).cumsum(axis=1) % 2 == 1


def intercross(rng):
    """A female's paternal X is whole, and from the same line in all."""
    haplotypes = recombinant(rng)
    haplotypes[1, SNPS:] = False
    return haplotypes


def encoded(dosages):
    minor = np.where(dosages.mean(axis=1, keepdims=True) > 1, 2 - dosages, dosages)
    return (minor * ALLELE).astype(np.uint8)


def codes_of(haplotypes, male, male_code=2):
    dosages = haplotypes.sum(axis=0)
    dosages[SNPS:, male] = male_code * haplotypes[0, SNPS:][:, male]
    return encoded(dosages)


@pytest.mark.parametrize("male_code", [1, 2])
def test_sex_is_found_whether_a_males_allele_counts_once_or_twice(male_code):
    rng = np.random.default_rng(0)
    codes = codes_of(outbred(rng), MALE, male_code)
    codes[rng.random(codes.shape) < 0.02] = 63
    sex = infer_sex(codes, CHROM)
    assert np.mean(sex == MALE) > 0.97
    assert not np.any(sex == ~MALE)


@pytest.mark.parametrize("majority", [True, False])
def test_one_sample_of_the_other_sex_stands_out(majority):
    male = (np.arange(SAMPLES) > 0) == majority
    sex = infer_sex(codes_of(outbred(np.random.default_rng(1)), male), CHROM)
    assert sex[0] == male[0]
    assert not np.any(sex == ~male)


@pytest.mark.parametrize("male", [MALE, np.zeros(SAMPLES, bool)])
def test_a_female_of_a_cross_with_a_homozygous_x_is_not_called_male(male):
    sex = infer_sex(codes_of(intercross(np.random.default_rng(2)), male), CHROM)
    assert not np.any(sex == ~male)
    assert np.mean(sex[~male] == 0) > 0.55


def test_inbred_lines_and_haploids_have_no_sex():
    lines = recombinant(np.random.default_rng(3))[0].astype(int)
    assert np.isnan(infer_sex(encoded(2 * lines), CHROM)).all()
    assert np.isnan(infer_sex(encoded(lines), CHROM.replace("1", "IX"))).all()


@pytest.mark.parametrize("is_phenotype", [False, True])
def test_a_sex_that_only_the_fam_file_records_is_a_covariate(example, is_phenotype):
    bed, male = example.folder / "autosomes.bed", np.arange(40) % 4 == 1
    variants = example.markers[:9].reset_index().assign(effect_allele="A", other_allele="G")
    write_plink(
        bed, example.genotypes.index[::-1], variants, [example.genotypes.values[::-1].T[:9]]
    )
    recorded = pd.Series(np.where(male, 1, 2), example.genotypes.index)
    recorded.iloc[0] = 0
    rows = (f"0 {sample} 0 0 {sex} -9\n" for sample, sex in recorded[::-1].items())
    example.write("autosomes.fam", "".join(rows))
    phenotypes = example.phenotypes.assign(**{"sex": male} if is_phenotype else {})
    store = example.prepare(genotypes=bed, markers=None, covariates=None, phenotypes=phenotypes)
    found = find_confounders(store, infer=True)
    assert len(found.sex) == len(found.covariates) == (not is_phenotype)
    assert not len(find_confounders(store, infer=False).covariates)
    if not is_phenotype:
        assert found.sex[0] == pytest.approx(np.r_[0, male[1:] - male[1:].mean()])
