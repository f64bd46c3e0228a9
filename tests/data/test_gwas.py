import numpy as np
import pandas as pd
import pytest

from genopath.data.gwas import read_gwas
from genopath.errors import UserError

HEADER = ["SNP", "CHR", "POS", "A1", "A2", "EAF", "Z"]


def markers(*alleles, frequency=0.2):
    rows = [(f"rs{i}", "1", 100 * (i + 1), *pair.split("/")) for i, pair in enumerate(alleles)]
    table = pd.DataFrame(rows, columns=["snp", "chrom", "pos", "effect_allele", "other_allele"])
    return table.astype({"pos": "Int64"}).assign(sign=1, frequency=frequency, column=table.index)


@pytest.fixture
def read(tmp_path):
    def read(cohort, rows, **entry):
        pd.DataFrame(rows, columns=HEADER).to_csv(tmp_path / "g.tsv", sep="\t", index=False)
        gwas, account = read_gwas({"name": "g", "file": tmp_path / "g.tsv", **entry}, cohort)
        return gwas.z, "\n".join(account)

    return read


@pytest.mark.parametrize(
    ("ours", "theirs", "frequency", "z", "outcome"),
    [
        ("A/G", "a/g", 0.2, 2, "matched as written"),
        ("A/G", "G/A", 0.8, -2, "alleles swapped"),
        ("A/G", "T/C", 0.2, 2, "other strand"),
        ("A/G", "C/T", None, -2, "other strand"),
        ("AT/A", "A/AT", 0.8, -2, "alleles swapped"),
        ("AT/A", "ATT/AT", 0.2, 2, "matched as written"),
        ("AT/A", "D/I", 0.8, -2, "alleles swapped"),
        ("A/T", "A/T", 0.25, 2, "by frequency"),
        ("A/T", "A/T", 0.75, -2, "by frequency"),
        ("A/T", "T/A", 0.25, 2, "by frequency"),
        ("A/T", "A/T", 0.45, np.nan, "no frequency tells which"),
        ("C/G", "C/G", None, np.nan, "no frequency tells which"),
        ("A/G", "A/C", 0.2, np.nan, "other alleles"),
        ("A/AT", "AT/A", 0.3, np.nan, "another frequency"),
    ],
)
def test_each_way_to_write_a_variant_is_matched_and_counted(
    read, ours, theirs, frequency, z, outcome
):
    others = [(f"x{i}", "chr1", 200 + 100 * i, "C", "A", 0.8, 1) for i in range(12)]
    row = ("x", "chr1", 100, *theirs.split("/"), frequency, 2)
    found, account = read(markers(ours, *["A/C"] * 12), [row, *others])
    np.testing.assert_equal(found, [z] + [-1] * 12)
    assert f"{outcome}: {13 if outcome == 'alleles swapped' else 1}" in account


def test_a_repeated_variant_counts_only_if_its_tests_agree(read):
    rows = [(".", 1, pos, "A", "G", 0.2, z) for pos, z in [(100, 1), (100, 1), (200, 1), (200, -3)]]
    z, account = read(markers("A/G", "A/G"), rows)
    np.testing.assert_equal(z, [1, np.nan])
    assert "listed twice, with different tests: 1" in account


def test_another_build_stops_unless_ids_match(read):
    cohort = markers(*["A/G"] * 40)
    with pytest.raises(UserError, match="(?s)0 share an ID or a position.*x0 at 1:107.*build"):
        read(cohort, [(f"x{i}", 1, 100 * i + 107, "A", "G", 0.2, i - 9) for i in range(40)])
    # Each lies where the cohort has the next SNP.
    z, _ = read(cohort, [(f"rs{i}", 1, 100 * i + 200, "A", "G", 0.2, i - 9) for i in range(39)])
    np.testing.assert_equal(z, [*range(-9, 30), np.nan])


def test_frequencies_of_the_other_allele_put_the_direction_in_doubt(read):
    cohort, rows = (
        markers(*["A/G"] * 20),
        [(f"rs{i}", 1, None, "A", "G", 0.8, 1) for i in range(20)],
    )
    with pytest.raises(UserError, match="20 of 20 SNPs"):
        read(cohort, rows)
    assert (read(cohort, rows, columns={"frequency": None})[0] == 1).all()


def test_minor_allele_frequencies_orient_nothing(read):
    rows = [(f"rs{i}", 1, None, *"AGA"[i % 2 :][:2], 0.2, 1) for i in range(20)]
    z, _ = read(markers(*["A/G"] * 20, "A/T"), [*rows, ("rs20", 1, None, "T", "A", 0.2, 1)])
    np.testing.assert_equal(z, [1, -1] * 10 + [np.nan])


def test_scores_without_signs_stop_until_they_are_confirmed(read):
    cohort, rows = (
        markers(*["A/G"] * 60),
        [(f"rs{i}", 1, None, "A", "G", 0.2, 1) for i in range(60)],
    )
    with pytest.raises(UserError, match='no effect in the column "Z" is negative'):
        read(cohort, rows)
    assert (read(cohort, rows, columns={"z": "Z"})[0] == 1).all()
