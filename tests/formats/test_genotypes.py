"""What each reader assumes of its library, on calls whose right dosages are written out."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bgen import BgenWriter

from genopath.errors import UserError
from genopath.formats.genotypes import open_genotypes
from tests.formats.vcf_text import vcf

nan = np.nan
SAMPLES = list("abcd")


def dosages(genotypes):
    return np.concatenate(list(genotypes.blocks()))


def open_text(tmp_path, name, text, **options):
    (tmp_path / name).write_text(text)
    return open_genotypes([tmp_path / name], **options)


@pytest.fixture
def bed(tmp_path):
    """By the format's definition: 00 is two copies of A1, 10 one, 11 none and 01 missing."""
    (tmp_path / "g.fam").write_text("".join(f"0 {name} 0 0 0 -9\n" for name in SAMPLES))
    (tmp_path / "g.bim").write_text("23\trs1\t0\t5\tA\tG\n0\t.\t0\t0\t0\tT\n")
    (tmp_path / "g.bed").write_bytes(bytes([0x6C, 0x1B, 1, 0b01_11_10_00, 0xFF]))
    return tmp_path / "g.bed"


def test_bed_counts_a1_and_zero_means_unknown(bed):
    genotypes = open_genotypes([bed])
    np.testing.assert_array_equal(dosages(genotypes), [[2, 1, 0, nan], [0, 0, 0, 0]])
    assert genotypes.variants.iloc[0].tolist() == ["rs1", "X", 5, "A", "G"]
    assert genotypes.variants.iloc[1].isna().tolist() == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("suffix", "damage", "words"),
    [
        (".bed", lambda data: data[:-1], "has 4 bytes, but the 2 variants of g.bim"),
        (".bim", lambda data: data * 2, "has 5 bytes, but the 4 variants of g.bim"),
        (".fam", lambda data: data + b"0 e 0 0 0 -9\n", "5 samples of g.fam"),
        (".bim", lambda data: data[:-4], "g.bim, line 2"),
        (".bed", lambda data: b"abc" + data[3:], "g.bed cannot be read"),
    ],
)
def test_plink_files_that_do_not_fit_each_other_are_refused(bed, suffix, damage, words):
    bed.with_suffix(suffix).write_bytes(damage(bed.with_suffix(suffix).read_bytes()))
    with pytest.raises(UserError, match=words):
        dosages(open_genotypes([bed]))


def test_a_bim_may_lack_its_column_of_centimorgans(bed):
    bed.with_suffix(".bim").write_text("1 rs1 5 A G\n2 rs2 7 C T\n")
    assert open_genotypes([bed]).variants.iloc[1].tolist() == ["rs2", "2", 7, "C", "T"]


def test_the_wrong_one_of_plinks_files_is_named(bed):
    with pytest.raises(UserError, match="Give the .bed file"):
        open_genotypes([bed.with_suffix(".bim")])
    with pytest.raises(UserError, match="is compressed"):
        open_genotypes([shutil.copy(bed, bed.with_suffix(".bed.gz"))])
    bed.with_suffix(".fam").unlink()
    with pytest.raises(UserError, match="no g.fam beside it"):
        open_genotypes([bed])


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ("1 5 x A G GT 0/0 1|0 1/1 ./.", [[0, 1, 2, nan]]),
        ("1 5 x A G GT ./1 0|. .|. .", [[nan] * 4]),
        ("X 5 x A G GT 0 1 0/1 .", [[0, 2, 1, nan]]),
        ("X 5 x A G GT 0 1 1 .", [[0, 2, 2, nan]]),
        ("1 5 x A G GT 0/0/0/1 0/1 1 0/./0/1", [[0.5, 1, 2, nan]]),
        ("1 5 x A . GT 0/0 0/0 0/0 ./.", [[0, 0, 0, nan]]),
        ("X 5 x A C,G GT 0/2 1/2 2 ./1", [[0, 1, 0, nan], [1, 1, 2, nan]]),
        ("1 5 x A G DS 0.25 2 . -1", [[0.25, 2, nan, nan]]),
        ("1 5 x A G GT:DS 0/0:0.25 ./.:0.5 1/1:. 0/1", [[0.25, 0.5, 2, 1]]),
        ("1 5 x A C,G GT:DS 0/2:0,0.75 1/2:. 1/1:2,0 ./.", [[0, 1, 2, nan], [0.75, 1, 0, nan]]),
        ("X 5 x A G GT:DS 0:0.25 1:1 0/1:1 .:0.5", [[0.5, 2, 1, 0.5]]),  # d is never haploid
        ("X 5 x A G GT:DS 0:0.25 1:2 0/1:1 .:.", [[0.25, 2, 1, nan]]),
    ],
)
def test_vcf_calls_and_dosages(tmp_path, record, expected):
    genotypes = open_text(tmp_path, "g.vcf", vcf(SAMPLES, record) + "\n")
    np.testing.assert_array_equal(dosages(genotypes), expected)
    assert len(genotypes.variants) == len(expected)


def test_a_lone_dot_is_haploid_only_in_a_haploid_sample_outside_the_pseudoautosomal_region(
    tmp_path,
):
    records = {
        "1 5 v A G GT:DS .:0.5 0/0:0 .:0.5 0/1:1": [0.5, 0, 0.5, 1],
        "X 1 w A G GT:DS .:0.5 0/1:1 .:0.5 0/1:1": [0.5, 1, 0.5, 1],
        "X 5 x A G GT:DS .:0.5 .:0.25 .:0.5 ./.:0.5": [1, 0.5, 0.5, 0.5],
        "X 6 y A G GT:DS 1:1 0:0 0/1:1 1/1:2": [2, 0, 1, 2],
    }
    genotypes = open_text(tmp_path, "g.vcf", vcf(SAMPLES, *records))
    assert dosages(genotypes).tolist() == list(records.values())


def test_haploid_dosages_that_a_tool_has_doubled_are_not_doubled_again_at_a_rare_site(tmp_path):
    records = ["X 5 x A G GT:DS 0:0.5 0:0 0/0:0 0/1:1", "X 6 y A G GT:DS 1:2 0:0 0/0:0 0/1:1"]
    genotypes = open_text(tmp_path, "g.vcf", vcf(SAMPLES, *records))
    assert dosages(genotypes).tolist() == [[0.5, 0, 0, 1], [2, 0, 0, 1]]


@pytest.mark.parametrize("kind", ["String", "Integer"])
def test_dosages_are_read_whichever_type_the_header_declares(tmp_path, kind):
    records = ["1 5 x A G DS 0 2 . 1", "1 6 y A C,G GT:DS 0/0:1,1 ./.:. 1/1 0/2:0,1"]
    text = vcf(SAMPLES, *records).replace("Float", kind)
    expected = [[0, 2, nan, 1], [1, nan, 2, 0], [1, nan, 0, 1]]
    np.testing.assert_array_equal(dosages(open_text(tmp_path, "g.vcf", text)), expected)


def test_calls_of_vcf_4_4_may_start_with_their_phase(tmp_path):
    records = ["1 5 x A G GT |0|1 /1/1 0/0 /./.", "X 5 y A G GT:DS |1:0.75 |0:0 /0|1:1 .:."]
    text = vcf(["/bams/a", *"bcd"], *records).replace("v4.2", "v4.4")
    genotypes = open_text(tmp_path, "g.vcf", text)
    np.testing.assert_array_equal(dosages(genotypes), [[1, 2, 0, nan], [1.5, 0, 1, nan]])
    assert genotypes.samples[0] == "/bams/a"


@pytest.mark.parametrize(
    ("record", "words"),
    [("1 5 x A G DS 0 1 2 3", "1:5: DS is 3"), ("1 5 x A G PL 0 1 2 3", "neither GT nor a DS")],
)
def test_a_vcf_without_usable_genotypes_is_refused(tmp_path, record, words):
    with pytest.raises(UserError, match=words):
        dosages(open_text(tmp_path, "g.vcf", vcf(SAMPLES, record)))


def test_a_vcf_cut_anywhere_in_its_last_record_is_refused(tmp_path):
    text = vcf(SAMPLES, "1 5 x A G GT 0/0 0/1 1/1 0/1", "1 6 y A G GT 0/0 0/1 1/1 0/1")
    assert len(dosages(open_text(tmp_path, "g.vcf", text[:-1]))) == 2
    for cut in range(text.rindex("1\t6") + 1, len(text) - 1):
        with pytest.raises(UserError, match="g.vcf"):
            dosages(open_text(tmp_path, "g.vcf", text[:cut]))


def test_every_variant_gets_a_name_of_its_own(tmp_path):
    sites = ["1 1 . T C", "1 2 rs1 A G", "2 2 rs1 A G", "1 3 rs2 A G,C", "1 4 rs3 A G", "1 1 . C T"]
    text = vcf(SAMPLES, *(f"{site} GT 0/0 0/0 0/1 1/1" for site in sites))
    assert open_text(tmp_path, "g.vcf", text).variants["snp"].tolist() == [
        *["1:1:C:T", "rs1:1:2:A:G", "rs1:2:2:A:G", "rs2:1:3:A:G", "rs2:1:3:A:C", "rs3", "1:1:C:T#2"]
    ]


@pytest.mark.parametrize(
    ("alleles", "options", "probabilities", "expected"),
    [
        ("AG", {}, [[1, 0, 0], [0, 0.8, 0.2], [0, 0, 1], [nan] * 3], [[0, 1.2, 2, nan]]),
        (
            "AG",
            {"phased": True},
            [[1, 0, 1, 0], [0.8, 0.2, 0, 1], [0, 1, 0, 1], [nan] * 4],
            [[0, 1.2, 2, nan]],
        ),
        (
            "AG",
            {"ploidy": np.uint8([1, 1, 2, 2])},
            [[1, 0, nan], [0.2, 0.8, nan], [0, 1, 0], [nan] * 3],
            [[0, 1.6, 1, nan]],
        ),
        ("ACG", {}, np.eye(6)[2:], [[2, 0, 1, 0], [0, 1, 1, 2]]),
    ],
)
def test_bgen_probabilities(tmp_path, alleles, options, probabilities, expected):
    with BgenWriter(tmp_path / "g.bgen", 4, samples=SAMPLES) as bgen:
        values = np.array(probabilities, float)
        bgen.add_variant("v", "rs1", "01", 5, list(alleles), values, **options)
    genotypes = open_genotypes([tmp_path / "g.bgen"])
    np.testing.assert_allclose(dosages(genotypes), expected, atol=1e-6)
    assert genotypes.samples == SAMPLES
    assert genotypes.variants["effect_allele"].tolist() == list(alleles[1:])


def test_bgen_1_1_marks_a_missing_call_by_probabilities_of_zero(tmp_path):
    probabilities = np.tile([[1, 0, 0], [0, 0, 0], [0, 0.25, 0.25], [0, 0, 1]], (10, 1))
    samples = [f"s{i}" for i in range(40)]
    with BgenWriter(tmp_path / "g.bgen", 40, samples, "zlib", layout=1) as bgen:
        bgen.add_variant("v", "rs1", "0X", 5, ["A", "G"], probabilities)
    genotypes = open_genotypes([tmp_path / "g.bgen"])
    np.testing.assert_array_equal(dosages(genotypes), [[0, nan, 1.5, 2] * 10])
    assert genotypes.variants["chrom"].tolist() == ["X"]


def test_a_bgen_needs_names_for_its_samples(tmp_path):
    with BgenWriter(tmp_path / "g.bgen", 2) as bgen:
        bgen.add_variant("v", "rs1", "1", 5, ["A", "G"], np.eye(3)[:2])
    with pytest.raises(UserError, match="Put g.sample beside it"):
        open_genotypes([tmp_path / "g.bgen"])
    (tmp_path / "g.sample").write_text("ID_1 ID_2 missing\n0 0 0\n0 a 0\n")
    with pytest.raises(UserError, match="lists 1 samples, but g.bgen has 2"):
        open_genotypes([tmp_path / "g.bgen"])


def test_raw_counts_the_allele_in_each_columns_name(tmp_path):
    text = "FID IID PAT MAT SEX PHENOTYPE rs_1_A rs_1_HET rs2_C(/T)\n0 a 0 0 1 -9 2 0 NA\n"
    genotypes = open_text(tmp_path, "g.raw", text + "0 b 0 0 1 -9 1 1 0.5\n")
    np.testing.assert_array_equal(dosages(genotypes), [[2, 1], [nan, 0.5]])
    alleles = genotypes.variants[["snp", "effect_allele", "other_allele"]].fillna("")
    assert alleles.to_numpy().tolist() == [["rs_1", "A", ""], ["rs2", "C", "T"]]


def test_markers_name_the_counted_allele_only_if_they_say_so(tmp_path):
    text = "id\ta\tb\nrs1\t0\t2\nrs2\t1\t2\n"
    for names, expected in [("effect_allele\tother_allele", ["A", "G"]), ("a1\ta2", ["", ""])]:
        (tmp_path / "m.tsv").write_text(f"snp\tchrom\tpos\t{names}\nrs1\t1\t5\tA\tG\n")
        genotypes = open_text(tmp_path, "g.tsv", text, markers=tmp_path / "m.tsv")
        assert genotypes.samples == ["a", "b"]
        assert genotypes.variants.iloc[0, 3:].fillna("").tolist() == expected


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ({"23": 5, "24": 5, "25": 2_000_000, "26": 5}, ["X", "Y", "XY", "MT"]),
        ({"23": 5, "25": 92_000_000}, ["X", "XY"]),
        ({"0X": 5, "0Y": 5, "chr01": 5}, ["X", "Y", "1"]),
        ({"23": 5, "25": 30_000_000}, ["23", "25"]),
        ({"23": 5, "X": 5}, ["23", "X"]),
        ({"23": 5, "38": 5}, ["23", "38"]),
    ],
)
def test_23_is_x_unless_the_species_has_more_autosomes(tmp_path, places, expected):
    table = pd.DataFrame({"snp": list(places), "chr": list(places), "pos": places.values()})
    genotypes = open_text(tmp_path, "g.csv", table.assign(A1=0, A2=2).to_csv(index=False))
    assert genotypes.variants["chrom"].tolist() == expected
    assert genotypes.samples == ["A1", "A2"]


def test_several_files_may_order_their_samples_differently_but_must_share_them(tmp_path):
    paths = [tmp_path / "1.vcf", tmp_path / "2.vcf"]
    paths[0].write_text(vcf(list("abc"), "1 5 x A G GT 0/0 0/1 1/1"))
    paths[1].write_text(vcf(list("cab"), "2 5 y A G GT 1/1 0/0 0/1"))
    assert dosages(open_genotypes(paths)).tolist() == [[0, 1, 2]] * 2
    paths[1].write_text(vcf(list("abz"), "2 5 y A G GT 1/1 0/0 0/1"))
    with pytest.raises(UserError, match='do not have the same samples.*"c", "z"'):
        open_genotypes(paths)
