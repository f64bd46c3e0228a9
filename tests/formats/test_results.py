import numpy as np
import pandas as pd

from genopath.formats.results import read_table, write_table


def test_cells_are_written_in_the_documented_form(tmp_path):
    frame = pd.DataFrame(
        {
            "gene": ["Gck", None],
            "pos": [123456789.0, np.nan],
            "effect": [-1 / 3, 1.23456789e-12],
            "local": [True, None],
        },
        index=[5, 5],
    )
    write_table(frame, tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text().splitlines() == [
        "gene\tpos\teffect\tlocal",
        "Gck\t123456789\t-0.333333\ttrue",
        "\t\t1.23457e-12\t",
    ]


def test_text_cannot_become_a_formula_and_is_read_back_as_it_was(tmp_path):
    names = ["=1+1", "-x", "@a", "'quoted", 'a"b', "tab\there", "NA", "007"]
    write_table(pd.DataFrame({"gene": names, "=roi": range(8)}), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text().splitlines()[:2] == ["gene\t'=roi", "'=1+1\t0"]
    assert read_table(tmp_path / "t.tsv").to_dict("list") == {"gene": names, "=roi": [*range(8)]}


def test_names_that_look_like_numbers_stay_text(tmp_path):
    frame = pd.DataFrame({"target": ["007"], "chrom": ["1"], "score": [0.5], "local": [False]})
    write_table(frame, tmp_path / "t.tsv")
    assert read_table(tmp_path / "t.tsv").iloc[0].tolist() == ["007", "1", 0.5, False]


def test_a_table_without_rows_keeps_its_header(tmp_path):
    write_table(pd.DataFrame(columns=["snp", "score"]), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "snp\tscore\n"
    assert list(read_table(tmp_path / "t.tsv").columns) == ["snp", "score"]


def test_numbers_of_any_size_are_written_as_printf_writes_them(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=5000) * 10 ** rng.uniform(-9, 9, 5000)
    values = np.r_[values, np.arange(1, 128) / 128, 0.00009999999, 999_999.7, 0.9999999, np.inf]
    write_table(pd.DataFrame({"x": values}), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text().split()[1:] == [f"{value:.6g}" for value in values]
