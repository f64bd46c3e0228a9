import numpy as np
import pandas as pd
import pytest

from genopath.data import alleles
from genopath.roi import matching
from genopath.roi.matching import match_variants, read_dosages
from genopath.roi.model import ModelVariant

CALLS = np.tile([0.0, 0, 0, 1, 0, 0, 0, 2], 10)
COLUMNS = ["snp", "chrom", "pos", "effect_allele", "other_allele"]


def variant(effect, other, sign=1, snp="rs1", pos=100):
    return ModelVariant(snp, "1", pos, effect, other, sign, CALLS.mean(), CALLS.std(), 1.0)


def read(variants, rows, calls):
    matches = match_variants(variants, pd.DataFrame(rows, columns=COLUMNS))
    return read_dosages(variants, matches, (row[None] for row in calls), len(CALLS))


@pytest.mark.parametrize(
    ("ours", "theirs", "calls"),
    [
        (variant("A", "G"), ("rs1", "1", 100, "A", "G"), CALLS),
        (variant("A", "G"), ("rs1", "1", 999, "g", "a"), 2 - CALLS),
        (variant("A", "G"), ("rs1", "1", 100, "T", "C"), CALLS),
        (variant("A", "G"), ("rs1", "1", 100, "C", "T"), 2 - CALLS),
        (variant("A", "T"), ("rs1", "1", 100, "T", "A"), 2 - CALLS),
        (variant("AT", "A"), ("rs1", "1", 100, "A", "AT"), 2 - CALLS),
        (variant("A", "G"), ("1:100", "1", 100, "G", "A"), 2 - CALLS),
        (variant("A", "G"), ("rs1", None, None, "G", None), 2 - CALLS),
        (variant("G", None, sign=-1), ("rs1", "1", 100, "A", "G"), CALLS),
        (variant("G", None, sign=-1), ("rs1", None, None, "G", None), 2 - CALLS),
        (variant(None, None), ("rs1", None, None, None, None), CALLS),
        (variant(None, None, sign=-1), ("rs1", None, None, None, None), 2 - CALLS),
    ],
)
def test_the_models_allele_is_counted_however_the_file_writes_it(ours, theirs, calls):
    dosages, faults = read([ours], [("rs0", "2", 100, "A", "G"), theirs], [CALLS * 0, calls])
    assert faults == [None]
    np.testing.assert_array_equal(dosages[:, 0], CALLS)


@pytest.mark.parametrize(
    ("ours", "theirs", "calls", "fault"),
    [
        (variant("A", "G"), ("rs2", "1", 101, "A", "G"), CALLS, alleles.ABSENT),
        (variant("A", "G"), ("rs2", "1", 100, "A", "C"), CALLS, alleles.ABSENT),
        (variant("A", "G"), ("rs1", "1", 100, "A", "C"), CALLS, alleles.OTHER_ALLELES),
        (variant("A", "G"), ("rs1", "1", 100, None, None), CALLS, alleles.UNNAMED),
        (variant("A", "G"), ("rs1", "1", 100, "A", "G"), CALLS * np.nan, matching.UNCALLED),
        (variant("A", "T"), ("rs1", "1", 100, "A", "T"), 2 - CALLS, matching.FREQUENCY),
        (variant(None, None), ("rs1", "1", 100, None, None), 2 - CALLS, matching.FREQUENCY),
    ],
)
def test_a_variant_in_doubt_is_left_out(ours, theirs, calls, fault):
    dosages, faults = read([ours], [theirs], [calls])
    assert faults == [fault]
    assert np.isnan(dosages).all()


def test_a_palindromic_snp_is_not_trusted_where_others_changed_strand():
    variants = [variant("A", "G"), variant("C", "G", snp="rs2", pos=200)]
    rows = [("rs1", "1", 100, "T", "C"), ("rs2", "1", 200, "C", "G")]
    assert read(variants, rows, [CALLS, CALLS])[1] == [None, matching.AMBIGUOUS]


def test_named_alleles_outweigh_a_different_frequency():
    assert read([variant("A", "G")], [("rs1", "1", 100, "A", "G")], [2 - CALLS])[1] == [None]
