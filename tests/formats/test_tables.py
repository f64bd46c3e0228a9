"""The table reader against the csv module, which writes its input, and against `float`."""

import contextlib
import csv
import io
import math

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from genopath.errors import UserError
from genopath.formats import limits, tables
from genopath.formats.annotation import read_genes
from genopath.formats.cells import MISSING, Notation
from genopath.formats.expression import read_expression
from genopath.formats.genotypes import open_genotypes
from genopath.formats.genotypes.variants import read_markers
from genopath.formats.pairs import read_groups, read_sample_map
from genopath.formats.pedigrees import read_pedigree
from genopath.formats.scanning import split_regular
from genopath.formats.tables import open_table
from genopath.formats.traits import read_rois, read_traits

quick = settings(derandomize=True, max_examples=200, deadline=None)

NAMES = st.text('abXé0.,; \t"\n#/<-', min_size=1, max_size=6).map("v{}z".format)
NUMBERS = st.floats(-1e30, 1e30) | st.integers(-9, 9).map(float) | st.just(math.nan)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@quick
@given(st.floats(-1e99, 1e99), st.sampled_from("efg"), st.integers(0, 20))
@example(0.000123456789012345, "f", 18)
@example(1e22, "e", 3)
def test_numbers_parse_as_float_does(number, style, digits):
    text = f"{number:.{digits}{style}}"
    assert Notation().numbers(pa.array([text]))[0] == float(text)
    if 1e-30 < abs(number) < 1e30:
        single = Notation().numbers(pa.array([text]), dtype=np.float32)[0]
        assert single == np.float32(float(text))


@quick
@given(st.lists(st.text("0123456789.-+eE ", max_size=7), min_size=1, max_size=30))
@example(
    [
        "-",
        "1.2.3",
        "1e",
        "e+05",
        "1e+0a",
        "1e005",
        "9e307",
        "--1",
        "1-",
        "-.",
        "5.",
        ".5e-01",
        "1 2",
    ]
)
def test_anything_that_float_refuses_is_missing_or_flagged(cells):
    def expected(cell):
        with contextlib.suppress(ValueError):
            return float(cell) if abs(float(cell)) <= 1e100 else math.inf
        return math.nan if cell.strip() in MISSING else math.inf

    np.testing.assert_array_equal(Notation().numbers(pa.array(cells)), list(map(expected, cells)))


@quick
@given(st.text("aé\t ,\n", min_size=1, max_size=14), st.sampled_from("\t, "), st.integers(1, 3))
@example("a,b,c\nd\n", ",", 2)
@example("a\nb c d\n", " ", 2)
def test_the_fast_splitter_agrees_with_split_or_declines(text, separator, width):
    cells = split_regular(text, separator, width)
    if cells is not None:
        rows = [line.split(separator.strip(" ") or None) for line in text.splitlines()]
        assert {len(row) for row in rows} == {width}
        assert cells.to_pylist()[::2] == [cell for row in rows for cell in row]


@quick
@given(
    st.lists(NAMES, min_size=1, max_size=4),
    st.lists(st.tuples(NAMES, st.lists(NUMBERS, min_size=4, max_size=4)), min_size=2, max_size=6),
    st.sampled_from("\t,; "),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([1, 30, 1000]),
)
def test_a_table_is_read_as_written_or_refused(folder, names, rows, sep, quoting, end, block):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=sep, quoting=quoting, lineterminator=end)
    writer.writerows([["id", *names], *([name, *values[: len(names)]] for name, values in rows)])
    (folder / "table.txt").write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "_BLOCK_CHARACTERS", block)
        try:
            grid = read_rois(folder / "table.txt")
        except UserError:
            # Only a name that holds another separator can make a table ambiguous.
            assert set("".join([*names, *dict(rows)])) & (set("\t,; ") - {sep})
            return
    assert grid.axes.columns == names
    assert grid.axes.ids == [name for name, _ in rows]
    np.testing.assert_array_equal(grid.values, [values[: len(names)] for _, values in rows])


PIECES = [
    *'\t\t\t,, \n\n\n"#!;=',
    *["0", "1", "-1", "2.5", "1,5", "NA", "a", "é", "\0", "sample", "gene", "snp", "chrom", "pos"],
    *["#chr\tstart\tend\tid\t", "FID IID PAT MAT SEX PHENOTYPE ", "#IID\t", "#1.2\n", "#1.3\n"],
    *["1\t1\n", "1\t1\t0\t0\n", "!series_matrix_table_begin\n", "\n!series_matrix_table_end\n"],
    *[
        "1\tx\tgene\t1\t2\t.\t+\t.\t",
        "ID=",
        'gene_id "',
        "id\ta\tb\n",
        "s\t1\t2\n",
        "1\t1\t2\tg\t3\n",
    ],
    *[
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\t",
        "#CHROM\tPOS\tID\tREF\tALT\n",
        "1\t5\tr\tA\tC\n",
    ],
]
READERS = [
    ("txt", read_expression),
    ("txt", read_traits),
    ("txt", read_rois),
    ("txt", read_sample_map),
    ("txt", lambda path: list(open_genotypes([path]).blocks())),
    *((suffix, lambda path: read_groups(path, lambda x: x == "a")) for suffix in ("txt", "gmt")),
    *((suffix, read_genes) for suffix in ("txt", "gtf", "bed")),
    *((suffix, read_markers) for suffix in ("txt", "bim", "pvar")),
    *((suffix, read_pedigree) for suffix in ("fam", "psam", "sample")),
    ("sample", read_traits),
]


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@example("1\t1\n,#")
def test_no_text_makes_a_reader_fail_without_naming_the_file(folder, text):
    for suffix, read in READERS:
        path = folder / f"any.{suffix}"
        path.write_bytes(text.encode())
        try:
            read(path)
        except UserError as error:
            assert str(path) in str(error)


def test_line_numbers_hold_across_blocks_and_quoted_line_breaks(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_CHARACTERS", 8)
    (tmp_path / "t.csv").write_text('# top\nid,x\na,1\n\n"b\nb",2\nc,3\nd,4\ne,5\nf,oops\n')
    with pytest.raises(UserError, match='line 10, column "x": "oops"'):
        read_rois(tmp_path / "t.csv")


def test_an_unclosed_quote_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text('id,x\na,1\nb,2\nc,"3\nd,4\n')
    with pytest.raises(UserError, match="after line 3: a quoted cell"):
        open_table(tmp_path / "t.csv").read(id=0)


def test_accents_are_the_same_however_they_are_encoded(tmp_path):
    (tmp_path / "t.csv").write_bytes("id,x\nZoe\u0301,1\nZo\u00e9,2\n".encode())
    assert open_table(tmp_path / "t.csv").read(id=0)["id"].tolist() == ["Zoé", "Zoé"]


@pytest.mark.parametrize(
    ("what", "read"),
    [
        ("samples", read_traits),
        ("genes", read_expression),
        ("variants", lambda path: open_genotypes([path])),
        ("characters in a line", open_table),
    ],
)
def test_a_file_past_a_limit_is_refused_before_its_end(tmp_path, monkeypatch, what, read):
    monkeypatch.setitem(limits.LIMITS, what, 3)
    monkeypatch.setattr(tables, "_BLOCK_CHARACTERS", 8)
    (tmp_path / "t.csv").write_text("id,x\n" + "a,1\n" * 200 + "never,reached,at,all\n")
    with pytest.raises(UserError, match=f"t.csv has more than 3 {what}"):
        read(tmp_path / "t.csv")
