"""Every table of a cohort, in the forms that people save them in."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest

from tests.data.example import SAMPLES, contents

KEYS = ("genotypes", "markers", "expression", "phenotypes", "covariates")


def tsv(table):
    return table.to_csv(sep="\t")


def r_style(table, separator):
    rows = table.to_csv(sep=separator, quoting=csv.QUOTE_NONNUMERIC)
    return rows.split(separator, 1)[1]


FORMS = {
    "commas": lambda table: table.to_csv(),
    "semicolons": lambda table: table.to_csv(sep=";"),
    "spaces": lambda table: table.to_csv(sep=" "),
    "aligned": lambda table: table.reset_index().to_string(index=False),
    "bom and crlf": lambda table: "\ufeff" + table.to_csv(lineterminator="\r\n"),
    "cr": lambda table: table.to_csv(lineterminator="\r"),
    "quotes": lambda table: table.to_csv(quoting=csv.QUOTE_ALL),
    "padded cells": lambda table: table.to_csv().replace(",", " , "),
    "no last newline": lambda table: tsv(table).rstrip(),
    "empty rows": lambda table: "\n" + table.to_csv().replace("\n", "\n\n,,\n", 3) + ",,,\n\n",
    "trailing separators": lambda table: table.to_csv().replace("\n", ",,\n"),
    "title": lambda table: "Liver study, wave 2\n\n" + table.to_csv(),
    "padded title": lambda table: "Study" + "\t" * table.shape[1] + "\n" + tsv(table),
    "comments": lambda table: "# made by lims\n#\tversion\t2\n" + tsv(table) + "# end\n",
    "commented header": lambda table: "##source=lims\n#" + tsv(table),
    "decimal commas": lambda table: table.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda table: table.to_csv(decimal=","),
    "short header": lambda table: r_style(table, "\t"),
    "short header and spaces": lambda table: r_style(table, " "),
    "empty first cell": lambda table: table.rename_axis(None).to_csv(),
    "row numbers": lambda table: table.reset_index().to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_tables_changes_no_byte(example, clean, form):
    files = {key: example.write(f"{key}.txt", FORMS[form](getattr(example, key))) for key in KEYS}
    assert contents(example.prepare(**files)) == clean


def test_compressed_tables_are_read_through_all_their_members(example, clean):
    files = {key: example.folder / f"{key}.tsv.gz" for key in KEYS}
    for key, path in files.items():
        text = tsv(getattr(example, key)).encode()
        path.write_bytes(gzip.compress(text[:100]) + gzip.compress(text[100:]))
    assert contents(example.prepare(**files)) == clean


@pytest.mark.parametrize("offset", [0, 2])
def test_workbooks_are_read(example, clean, offset):
    files = {key: example.folder / f"{key}.xlsx" for key in KEYS}
    for key, path in files.items():
        getattr(example, key).to_excel(path, startrow=offset, startcol=offset)
    assert contents(example.prepare(**files)) == clean


def test_a_workbook_of_several_tables_stops_until_a_sheet_is_named(example, clean):
    path = example.folder / "study.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"made": ["by us"]}).to_excel(book, sheet_name="Notes")
        example.phenotypes.to_excel(book, sheet_name="Traits v1.2")
        example.covariates.to_excel(book, sheet_name="Covariates")
    example.stops('"Covariates", "Traits v1.2"', "study.xlsx#Traits v1.2", phenotypes=path)
    sheets = {"phenotypes": f"{path}#Traits v1.2", "covariates": f"{path}#Covariates"}
    assert contents(example.prepare(**sheets)) == clean


@pytest.mark.parametrize("index", ["named", "unnamed", "column", "none"])
def test_parquet_is_read_with_the_index_as_its_first_column(example, clean, index):
    files = {key: example.folder / f"{key}.parquet" for key in KEYS}
    example.covariates["sex"] = example.covariates["sex"].astype("category")
    for key, path in files.items():
        table = getattr(example, key)
        if index in ("column", "none"):
            table = table.reset_index()
        elif index == "unnamed":
            table = table.rename_axis(None)
        table.to_parquet(path, index=False if index == "none" else None)
    assert contents(example.prepare(**files)) == clean


@pytest.mark.parametrize("corner", [None, "ID", "sample"])
@pytest.mark.parametrize(
    "keys", [["genotypes"], ["expression"], ["covariates"], ["phenotypes", *KEYS[::2]]]
)
def test_the_ids_say_which_way_round_a_table_is(example, clean, keys, corner):
    turned = {key: getattr(example, key).T.rename_axis(corner) for key in keys}
    assert contents(example.prepare(**turned)) == clean


def test_a_table_whose_rows_and_columns_both_match_needs_a_first_cell_that_tells(example):
    genes = example.expression.set_axis(SAMPLES[:6])
    example.stops("expression.tsv", "first cell", expression=genes)
    assert (
        example.prepare(expression=genes.rename_axis("gene")).layers["expression"].names
        == SAMPLES[:6]
    )


def test_a_table_without_a_header_stops_and_loses_no_sample(example):
    path = example.write("traits.tsv", example.phenotypes[["weight"]], header=False)
    example.stops("traits.tsv", '"S00"', "no header", phenotypes=path)


def test_a_comma_that_may_mark_thousands_stops(example):
    example.phenotypes["weight"] = [f"{1000 + 7 * i:,}" for i in range(40)]
    example.stops("phenotypes.tsv", '"1,000" is not a number', "decimal point")


def test_names_with_spaces_slashes_quotes_and_html_stay_as_they_are(example):
    names = ["Aortic lesions", "a/b\\c", 'the "x"', "<b>bold</b>", "=1+1", "Müller's, α"]
    values = np.random.default_rng(1).normal(size=(40, 6))
    cohort = example.prepare(
        phenotypes=pd.DataFrame(values, example.phenotypes.index, names),
        expression=example.expression.set_axis(pd.Index(names, name="gene")),
    )
    assert cohort.phenotypes.names == cohort.layers["expression"].names == sorted(names)


@pytest.mark.parametrize("key", KEYS)
def test_a_truncated_table_stops(example, key):
    text = tsv(getattr(example, key))
    path = example.write("cut.tsv", text[: text.rindex("\t")])
    example.stops("cut.tsv, line", "truncated", **{key: path})
    packed = example.folder / "cut.tsv.gz"
    packed.write_bytes(gzip.compress(text.encode())[:-20])
    example.stops("cut.tsv.gz", "truncated", **{key: packed})


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "does not exist"), (b"", "is empty"), (gzip.compress(b"id", mtime=0), "is not text")],
)
@pytest.mark.parametrize(
    "keys",
    [
        ["genotypes", "expression", "phenotypes", "covariates", "genes", "sample_map"],
        ["markers", "rois"],
        ["snp_groups", "gene_groups"],
    ],
)
def test_each_file_that_is_absent_empty_or_not_text_is_named(example, keys, content, words):
    files = {key: example.folder / f"{key}.txt" for key in keys}
    for path in [] if content is None else files.values():
        path.write_bytes(content)
    example.stops(*(f"{key}.txt {words}" for key in keys), **files)
