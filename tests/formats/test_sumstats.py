import numpy as np
import pandas as pd
import pytest
from scipy.special import log_ndtr

from genopath.errors import UserError
from genopath.formats.sumstats import open_sumstats
from tests.real_data import DATA, needs_data

SHARED = DATA / "sumstats-formats"
# Each file's first row: the effect allele, the other, z by hand, and the sample size.
FIRST_ROWS = {
    "bolt_lmm.txt": ("G", "C", 0.159343**0.5, None),
    "daner_ldsc_test.txt": ("T", "C", 1.498, 6702),
    "finngen_R9_AB1_ACTINOMYCOSIS.tsv": ("A", "G", -0.379548 / 1.78372, None),
    "firth_Y1.regenie": ("1", "2", 0.0775674 / 0.230001, 494),
    "gwas_catalog_old_GCST006090.h.tsv": ("A", "G", -0.06619 / 0.04952, None),
    "gwas_ssf_GCST90293086.h.tsv": ("G", "A", 0.0337379 / 0.00989031, 16378),
    "gwas_ssf_spec_example.tsv": ("A", "G", -1.645, None),
    "gwasvcf_als.vcf": ("A", "G", 0.0312 / 0.0393, 80610),
    "gwasvcf_ieu-a-2.vcf": ("C", "G", -0.0067 / 0.0145, 109823),
    "ldsc.sumstats": ("A", "G", 0.70376, 6702),
    "metal_samplesize.tbl": ("T", "C", 1.121, 6806),
    "metal_stderr.tbl": ("T", "C", 0.0122 / 0.0140, None),
    "pgc_scz2.txt": ("A", "C", np.log(0.98768) / 0.0112, None),
    "plink1.assoc": ("G", "A", 4.805**0.5, None),
    "plink1.assoc.logistic": ("A", "", -0.4324, 4211),
    "plink2.glm.linear": ("A", "G", -0.464967, 282),
    "saige.txt": ("C", "A", -0.0665671 / 0.792437, 1000),
    "saige_old.txt": ("C", "A", -0.038883 / 0.805205, 1000),
    "ssgac_education.txt": ("A", "C", 10.17, None),
    "twosamplemr_exposure.txt": ("G", "A", 0.0588174 / 0.355607, 6601),
    "ukb_height.fastGWA": ("A", "G", -0.0027253 / 0.00337976, 450331),
    "ukb_height_converted.ma": ("A", "G", -0.0027253 / 0.00337976, 450331),
}


def read(path, **columns):
    return pd.concat(open_sumstats(path, columns).blocks(lambda rows: np.ones(len(rows), bool)))


@pytest.fixture
def written(tmp_path):
    def write(*lines):
        (tmp_path / "gwas.txt").write_text("\n".join(lines) + "\n")
        return tmp_path / "gwas.txt"

    return write


@needs_data
@pytest.mark.parametrize("name", FIRST_ROWS)
def test_each_tool_s_file_is_read_as_it_is(name):
    effect_allele, other, z, samples = FIRST_ROWS[name]
    rows = read(SHARED / name)
    first = rows.fillna({"other_allele": ""}).iloc[0]
    assert (first["effect_allele"], first["other_allele"]) == (effect_allele, other)
    assert first["z"] == pytest.approx(z, abs=0.01)
    np.testing.assert_equal(first["samples"], samples or np.nan)
    assert rows["z"].notna().mean() > 0.8


def test_p_values_too_small_for_a_float_keep_their_size(written):
    tiny = read(written("SNP A1 A2 OR P", "a A G 0.5 2e-400", "b A G 2 1E-12345", "c A G 2 0"))
    logs = read(written("SNP A1 A2 BETA LOG10P", "a A G -1 399.69897", "b A G 1 12345"))
    for z in (tiny["z"].to_numpy()[:2], logs["z"].to_numpy()):
        assert np.sign(z).tolist() == [-1, 1]
        np.testing.assert_allclose(
            (log_ndtr(-abs(z)) + np.log(2)) / np.log(10), [-399.69897, -12345]
        )
    assert np.isnan(tiny["z"].iloc[2])


def test_beta_over_se_stands_in_for_a_p_value_of_zero(written):
    assert read(written("SNP A1 A2 BETA SE P", "a A G -5 0.1 0"))["z"].tolist() == [-50]


def test_plink_2_s_a1_may_be_either_allele_and_covariates_are_left_out(written):
    header = "#CHROM POS ID REF ALT A1 TEST BETA SE"
    rows = read(
        written(header, "1 5 a A G A ADD 1 1", "1 5 a A G A age 9 1", "1 6 b A G G ADD 2 1")
    )
    assert rows[["effect_allele", "other_allele", "z"]].values.tolist() == [
        ["A", "G", 1],
        ["G", "A", 2],
    ]


def test_an_id_gives_the_position_where_no_column_does(written):
    rows = read(written("MarkerName EA NEA Z", "chr2:123:A:G A G 1", "X_45 A G 1", "rs6 A G 1"))
    assert rows[["chrom", "pos"]].dropna().values.tolist() == [["2", 123], ["X", 45]]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("SNP CHR BP BETA SE", "a 1 1 1 1", "effect allele"),
        ("SNP Allele1 Allele2 BETA SE", "a A G 1 1", "effect allele"),
        ("SNP A1 A2 CHISQ P", "a A G 1 0.3", "direction"),
        ("SNP A1 A2 N BETA", "a A G 9 1", "strength"),
        ("SNP A1 A2 BETA P", "a A G 1 7.3", 'line 2, column "P": "7.3"'),
        ("SNP A1 A2 OR P", "a A G -0.1 0.3", "no valid odds_ratio"),
    ],
)
def test_a_file_in_doubt_stops_and_names_what_is_missing(written, header, row, message):
    with pytest.raises(UserError, match=message):
        read(written(header, row))


def test_columns_name_what_the_header_does_not_settle(written):
    path = written("SNP A1 A2 slope P", "a A G -1 2")
    row = read(path, effect_allele="A2", other_allele="A1", beta="slope", minus_log10_p="P").iloc[0]
    assert (row["effect_allele"], row["z"]) == ("G", pytest.approx(-2.5758, abs=1e-4))
    with pytest.raises(UserError, match='no column "Slope"'):
        read(path, beta="Slope")
