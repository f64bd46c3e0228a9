import tracemalloc

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from genopath.data import encode
from genopath.data.findings import Findings
from genopath.data.genotypes import store_genotypes
from genopath.data.store import ALLELE
from genopath.formats.genotypes import open_genotypes
from tests.data.example import SAMPLES, SNPS, contents, dropped
from tests.formats.vcf_text import vcf, vcf_of_calls

KEYS = encode.fingerprint_keys(9)
DOSAGES = arrays(
    float,
    (5, 9),
    elements=st.sampled_from([0, 1, 2, 0.5, 1.5, np.nan])
    | st.integers(0, 2000).map(lambda i: i / 1000),
)


def encoded(dosages):
    return encode.encode_block(dosages.astype(np.float32), np.arange(9, dtype=np.uint32), KEYS)


def file_dosages(cohort):
    """The stored codes as samples by SNPs, turned back to the allele that the table counts."""
    markers = cohort.markers
    minor = cohort.codes[markers["column"]].T / ALLELE
    return pd.DataFrame(np.where(markers["sign"] == 1, minor, 2 - minor), SAMPLES, markers["snp"])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(DOSAGES)
def test_codes_are_the_minor_alleles_dosages_and_odd_where_imputed(dosages):
    codes, tallies, _ = encoded(dosages)
    for given_row, row, tally in zip(dosages, codes / ALLELE, tallies, strict=True):
        minor, seen = (2 - given_row if tally[encode.FLIPPED] else given_row), ~np.isnan(given_row)
        assert np.array_equal(np.rint(row * ALLELE) % 2 == 0, seen)
        assert tally[encode.OBSERVED] == seen.sum()
        assert tally[encode.VARIES] == (len(set(row[seen])) > 1)
        if seen.any():
            assert row[seen].mean() <= 1 + 1e-9
            expected = np.where(seen, minor, row[seen].mean())
            assert np.abs(row - expected).max() <= 1 / ALLELE + 1e-6


@settings(derandomize=True, max_examples=100, deadline=None)
@given(DOSAGES)
def test_codes_do_not_depend_on_the_allele_counted_or_the_code_for_missing(dosages):
    codes, _, fingerprints = encoded(dosages)
    mirrored, _, same = encoded(np.nan_to_num(2 - dosages, nan=-9))
    assert np.array_equal(mirrored, codes)
    assert np.array_equal(same, fingerprints)
    assert len(np.unique(fingerprints, axis=0)) == len(np.unique(codes, axis=0))


def test_sign_leads_back_to_the_tables_own_counts(example):
    cohort = example.prepare()
    assert file_dosages(cohort).equals(example.genotypes.astype(float))
    assert set(cohort.markers["sign"]) == {-1, 1}


def test_swapping_ref_and_alt_changes_no_byte_even_where_they_are_equally_common(example):
    example.genotypes["rs0"] = [1, 0, 2, 1] * 10
    swapped = vcf_of_calls(2 - example.genotypes, example.markers).replace("\tA\tG\t", "\tG\tA\t")
    usual = example.write("a.vcf", vcf_of_calls(example.genotypes, example.markers))
    cohort = example.prepare(genotypes=usual)
    assert contents(example.prepare(genotypes=example.write("b.vcf", swapped))) == contents(cohort)
    copies_of_g = np.where(
        cohort.markers.effect_allele == "G", cohort.codes.T, 252 - cohort.codes.T
    )
    assert np.array_equal(copies_of_g, example.genotypes * ALLELE)


@pytest.mark.parametrize("code", ["NA", "", "./.", "-1", "-9"])
def test_a_missing_call_is_imputed_and_marked(example, code):
    table = example.genotypes.astype(str)
    table.iloc[3, 0] = code
    cohort = example.prepare(genotypes=table)
    assert np.argwhere(cohort.codes & 1).tolist() == [[0, 3]]
    mean = example.genotypes["rs0"].drop("S03").mean()
    assert file_dosages(cohort).iloc[3, 0] == pytest.approx(mean, abs=1 / ALLELE)


def test_codings_that_are_not_dosages_stop(example):
    table = example.genotypes
    example.stops("genotypes.tsv", "-1, 0, 1", genotypes=table - 1)
    example.stops("genotypes.tsv, line 2", '"3" is not a dosage', genotypes=table + 1)
    example.stops(
        "genotypes.tsv", "only text", genotypes=table.map(["nil", "one", "two"].__getitem__)
    )


def test_other_columns_of_a_genotype_table_are_not_snps(example, clean):
    example.genotypes.insert(0, "sex", [1, 2] * 20)
    cohort = example.prepare(genotypes=example.genotypes.assign(cage="north"))
    assert contents(cohort) == clean
    assert 'without the columns "cage", "sex"' in cohort.summary["files"][0]["read_as"]


def test_identical_snps_share_a_row_whichever_allele_they_count(example):
    table = example.genotypes
    table["rs7"], table["rs10"] = table["rs2"], 2 - table["rs2"]
    cohort = example.prepare()
    assert cohort.markers["column"].tolist() == [0, 1, 2, 3, 4, 5, 6, 2, 7, 8, 2, 9]
    assert file_dosages(cohort).equals(table.astype(float))


def test_filters_apply_to_the_cohorts_own_samples(example):
    table = example.genotypes.astype(float)
    table["rs0"], table["rs1"], table["rs2"] = 0, 1, [1] + [2] * 39
    table["rs3"] = [1, 1] + [0] * 38
    table.iloc[:5, 4], table.iloc[:4, 5], table["rs6"] = np.nan, np.nan, np.nan
    table.loc["outsider"] = 2
    cohort = example.prepare(genotypes=table, filters={"min_maf": 0.025})
    assert dropped(cohort, "SNPs") == {
        "missing in over 10% of samples": ["rs4", "rs6"],
        "the same genotype in every sample": ["rs0", "rs1"],
        "minor allele frequency under 0.025": ["rs2"],
    }
    assert cohort.markers["snp"].tolist() == ["rs3", "rs5", *SNPS[7:]]


def test_one_variant_is_enough_and_none_stops(example):
    assert example.prepare(genotypes=example.genotypes[["rs4"]]).codes.shape == (1, 40)
    example.stops("genotypes.tsv: no SNP passes", "filters", genotypes=example.genotypes * 0)


@pytest.mark.parametrize("names", [["chr1", "Chr2", "chrX"], ["01", "2.0", "23"]])
def test_the_spelling_of_chromosomes_changes_no_byte(example, clean, names):
    markers = example.markers.replace({"chrom": dict(zip("12X", names, strict=True))})
    assert contents(example.prepare(markers=markers.astype({"pos": float}))) == clean


def test_snps_are_in_genome_order_and_those_without_a_place_come_last(example):
    example.markers["chrom"] = ["0", "X", "10", "2", "2", "2", "2", *["1"] * 5]
    example.markers["pos"] = [5, 5, 5, 0, 9, 7, 7, 1, 2, 3, 4, 5]
    markers = example.prepare(
        markers=example.markers[:-1], genotypes=example.genotypes.iloc[:, ::-1]
    ).markers
    assert markers["snp"].tolist() == [f"rs{i}" for i in (7, 8, 9, 10, 5, 6, 4, 3, 2, 1, 0, 11)]
    assert markers["snp"][markers["pos"].isna()].tolist() == ["rs3", "rs0", "rs11"]


def test_markers_that_cannot_place_the_snps_stop(example):
    markers = example.markers
    example.stops("markers.tsv", '"AX-rs0"', '"rs0"', markers=markers.rename(index="AX-{}".format))
    example.stops(
        "markers.tsv, line 2", '"0.001"', "Mb", markers=markers.assign(pos=markers.pos / 1e6)
    )
    example.stops("markers.tsv", '"rs0"', markers=pd.concat([markers, markers[:1].assign(pos=5)]))


def test_a_group_reaches_every_allele_of_a_site(example):
    calls = " ".join(["0/0", "0/1", "0/2", "1/2", "0/0"] * 8)
    path = example.write("sites.vcf", vcf(SAMPLES, f"1 5 rs1 A C,G GT {calls}"))
    groups = example.write("groups.tsv", "snp\tgroup\nrs1\tg\n")
    cohort = example.prepare(genotypes=path, markers=None, snp_groups=groups)
    assert cohort.snp_groups["snp"].tolist() == ["rs1:1:5:A:C", "rs1:1:5:A:G"]


def test_a_shuffled_file_of_many_blocks_is_stored_in_order_in_constant_memory(tmp_path):
    peaks, rng, n_variants = [], np.random.default_rng(0), 12_000
    for n_samples in (300, 1200):
        calls = rng.choice(np.int8([0, 0, 0, 1, 2]), (n_samples, n_variants))
        order = np.r_[rng.permutation(2000), 2000:n_variants]
        places = {"chromosome": ["1"] * n_variants, "bp_position": order + 1}
        to_bed(tmp_path / "g.bed", calls[:, order], properties=places)
        genotypes, out = open_genotypes([tmp_path / "g.bed"]), tmp_path / "codes.npy"
        filters = {"min_maf": 0, "max_missing": 0}
        tracemalloc.start()
        store_genotypes(genotypes, np.arange(n_samples), filters, out, Findings())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert np.array_equal(np.load(out), calls.T.astype(np.uint8) * ALLELE)
    assert peaks[1] < 1.2 * peaks[0]
