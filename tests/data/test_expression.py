import csv

import numpy as np
import pandas as pd
import pytest

from tests.data.example import GENES, SAMPLES, contents, dropped, row


def with_leading(table, index_name, **columns):
    leading = pd.DataFrame(columns, table.index)
    return pd.concat([leading, table], axis=1).rename_axis(index_name)


def bed(example, **more):
    genes = example.genes
    place = {"#chr": "chr" + genes.chrom, "start": genes.start - 1, "end": genes.end}
    table = with_leading(example.expression, None, **place, pid=genes.index, **more)
    return table.to_csv(sep="\t", index=False)


def gct_12(example):
    table = with_leading(example.expression, "Name", Description=example.genes.symbol)
    return "#1.2\n6\t40\n" + table.to_csv(sep="\t")


def gct_13(example):
    table = with_leading(example.expression, "id", pr_gene_symbol=example.genes.symbol, entrez=7)
    header, rows = table.to_csv(sep="\t").split("\n", 1)
    metadata = "dose\tna\tna" + "\t10" * 40 + "\ncell\tna\tna" + "\tA375" * 40
    return f"#1.3\n6\t40\t2\t2\n{header}\n{metadata}\n{rows}"


def geo(example):
    table = example.expression.rename_axis("ID_REF").to_csv(sep="\t", quoting=csv.QUOTE_NONNUMERIC)
    metadata = '!Series_title\t"A study"\n\n' + ("!Sample_age" + '\t"50"' * 40 + "\n") * 200
    return f"{metadata}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def annotated(example):
    columns = example.genes.assign(length=900, biotype="protein_coding")
    return with_leading(example.expression, "gene", **columns).to_csv()


PLACE = ["chrom", "start", "end"]
FORMATS = {
    "tensorQTL BED": (bed, PLACE),
    "QTLtools BED": (lambda example: bed(example, gid=1, strand="+"), PLACE),
    "GCT 1.2": (gct_12, ["symbol"]),
    "GCT 1.3": (gct_13, ["symbol"]),
    "GEO series matrix": (geo, []),
    "table separated by commas": (annotated, ["symbol", *PLACE]),
}


@pytest.fixture
def counts():
    """The same proportions in every sample but for noise, at depths that differ tenfold."""
    rng = np.random.default_rng(2)
    means = np.outer(rng.uniform(200, 2000, 30), np.geomspace(1, 10, 40))
    return pd.DataFrame(rng.poisson(means), pd.Index([f"g{i:02d}" for i in range(30)]), SAMPLES)


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_same_values_and_its_own_annotation(example, clean, form):
    write, known = FORMATS[form]
    cohort = example.prepare(expression=example.write("expression.txt", write(example)))
    assert contents(cohort, "genes").items() <= clean.items()
    assert cohort.genes[known].to_dict("list") == example.genes[known].to_dict("list")
    (file,) = (file for file in cohort.summary["files"] if file["role"] == "expression")
    assert file["read_as"].startswith(form)
    assert (file["variables"], file["samples"]) == (6, 40)


@pytest.mark.parametrize(("write", "n_lines"), [(gct_12, 1), (gct_13, 1), (geo, 2)])
def test_a_format_that_shows_its_end_stops_when_whole_lines_are_cut_off(example, write, n_lines):
    text = "".join(write(example).splitlines(keepends=True)[:-n_lines])
    example.stops("cut.txt", "truncated", expression=example.write("cut.txt", text))


def test_a_header_that_starts_with_a_comment_mark_survives_trailing_separators(example, clean):
    path = example.write("expression.bed", bed(example).replace("\n", "\t\n"))
    assert contents(example.prepare(expression=path), "genes").items() <= clean.items()


def test_featurecounts_gives_the_same_as_its_counts_and_spans_the_exons(example, counts):
    exons = {"Chr": "chr1;chr1", "Start": "300;100", "End": "450;200", "Strand": "-;-"}
    table = with_leading(counts, "Geneid", **exons, Length=252).to_csv(sep="\t")
    text = '# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "a.gtf"\n' + table
    cohort = example.prepare(expression=example.write("counts.txt", text))
    assert contents(cohort, "genes") == contents(example.prepare(expression=counts), "genes")
    assert cohort.genes.loc[0, PLACE].tolist() == ["1", 100, 450]


def test_raw_counts_are_normalised_for_depth_and_logged(example, counts):
    cohort = example.prepare(expression=counts)
    ratios = counts / np.exp(np.log(counts).mean(axis=1)).to_numpy()[:, None]
    depths = np.exp(np.log(ratios).median())
    expected = np.log2(1 + counts / depths * np.exp(np.log(depths).mean()))
    np.testing.assert_allclose(cohort.layers["expression"].values, expected, rtol=1e-5)
    assert (
        cohort.layers["expression"].values.std(axis=1).max()
        < 0.1
        < np.log2(counts).std(axis=1).min()
    )
    assert "raw counts" in cohort.summary["notes"][0]


def test_estimated_counts_are_recognised_and_the_config_can_overrule(example, counts):
    estimated = counts.astype(float)
    estimated[:8] += 0.37
    assert example.prepare(expression=estimated).layers["expression"].values.max() < 20
    as_is = example.prepare(expression=counts, expression_scale="as_is")
    assert np.array_equal(as_is.layers["expression"].values, counts)
    assert example.prepare(expression=counts + 0.5, expression_scale="counts").summary["notes"]
    example.stops("expression.tsv", "as_is", expression_scale="counts")


def test_tallies_and_rarely_counted_genes_are_dropped(example, counts):
    counts.loc["__no_feature"] = counts.sum()
    counts.loc["rare"] = [1] + [0] * 39
    cohort = example.prepare(expression=counts)
    assert len(cohort.layers["expression"].names) == 30
    assert dropped(cohort, "genes") == {"counted in under 10% of samples": ["rare"]}


def test_a_gene_named_twice_is_kept_apart_the_same_way_in_any_order(example):
    table = example.expression.set_axis(
        pd.Index(["1-Mar", "1-Mar", "A", "A", "A#1", "B"], name="gene")
    )
    cohort = example.prepare(expression=table)
    assert cohort.layers["expression"].names == ["1-Mar#1", "1-Mar#2", "A#1", "A#2", "A#3", "B"]
    assert np.array_equal(
        row(cohort.layers["expression"], "A#1"), table.loc["A#1"].astype("float32")
    )
    dates, repeats = cohort.summary["notes"]
    assert 'dates: "1-Mar"' in dates
    assert '"1-Mar", "A" more than once' in repeats
    assert contents(example.prepare(expression=table[::-1])) == contents(cohort)


def test_missing_values_are_imputed_up_to_a_fifth_and_other_genes_dropped(example):
    table = example.expression
    table.iloc[0, :8], table.iloc[1, 10:19], table.iloc[2] = np.nan, np.nan, 1.5
    cohort = example.prepare()
    assert dropped(cohort, "genes") == {
        "missing in over 20% of samples": [GENES[1]],
        "the same value in every sample": [GENES[2]],
    }
    expected = table.iloc[0].fillna(table.iloc[0].mean())
    np.testing.assert_allclose(row(cohort.layers["expression"], GENES[0]), expected, rtol=1e-6)
    assert cohort.summary["notes"][0].startswith("8 missing values")


def test_samples_without_most_genes_have_none_and_cost_no_gene(example):
    example.expression.iloc[:, :10] = np.nan
    example.expression.iloc[:4, 10] = np.nan
    cohort = example.prepare()
    assert cohort.layers["expression"].names == GENES
    assert np.isnan(cohort.layers["expression"].values).sum(axis=0).tolist() == [6] * 11 + [0] * 29


@pytest.mark.parametrize("cell", ["<0.1", "Inf", "1e99", "low"])
def test_a_value_that_is_no_number_stops_with_its_place(example, cell):
    table = example.expression.astype(str)
    table.iloc[2, 5] = cell
    example.stops(f'expression.tsv, line 4, column "S05": "{cell}"', expression=table)
    assert (
        example.prepare(expression=table, missing_values=[cell]).layers["expression"].names == GENES
    )
