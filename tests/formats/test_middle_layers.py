"""Small tables in the layouts of proteomics, methylation and plant-breeding tools."""

import numpy as np
import pandas as pd
import pytest

from genopath.errors import UserError
from genopath.formats.expression import read_expression
from genopath.formats.traits import read_traits

NA = np.nan


def panel(folder, text, name="table.txt"):
    (folder / name).write_text(text.replace("|", "\t"))
    return read_expression(folder / name).panel(False)


def assert_holds(found, names, samples, values):
    assert (found.names, found.samples) == (names, samples)
    np.testing.assert_array_equal(found.values, np.array(values, np.float32))


def test_a_long_table_keeps_panels_and_visits_apart(tmp_path):
    found = panel(
        tmp_path,
        "SampleID|Time|OlinkID|Assay|AssayType|LOD|NPX\n"
        "a|bl|O1|IL6|assay|0.5|1\na|w6|O1|IL6|assay|0.5|2\nb|bl|O2|IL6|assay|0.1|3\n"
        "a|w6|O2|IL6|assay|0.1|4\nb|bl|O9|Extension|ext_ctrl|0.1|5\n",
    )
    assert_holds(found, ["IL6", "IL6"], ["a", "a", "b"], [[1, 2, NA], [NA, 4, 3]])
    assert found.details["Time"].tolist() == ["bl", "w6", "bl"]


def test_maxquant_gives_lfq_intensities_of_true_proteins(tmp_path):
    found = panel(
        tmp_path,
        "Protein IDs|Gene names|Intensity a|LFQ intensity a|LFQ intensity b|Reverse|id\n"
        "P1;P2|GCK;GCK2|9|100|0||0\nREV__P3||9|1|1|+|1\nP4||9|5|6||2\n",
    )
    assert_holds(found, ["P1;P2", "P4"], ["a", "b"], [[100, NA], [5, 6]])
    assert (found.variables["symbol"][0], found.declared.counts) == ("GCK", False)


def test_an_adat_gives_its_proteins_and_describes_its_samples(tmp_path):
    found = panel(
        tmp_path,
        "^HEADER\n!Version|1.2\n^TABLE_BEGIN\n||SeqId|100-1|200-2\n||Type|Protein|Spuriomer\n"
        "||EntrezGeneSymbol|RAF1|\nPlateId|SampleId|||\nP 1|7||1.5|9\nP 2|8||2.5|9\n",
        "plate.adat",
    )
    assert_holds(found, ["seq.100.1"], ["7", "8"], [[1.5, 2.5]])
    assert (found.variables["symbol"][0], found.details["PlateId"][1]) == ("RAF1", "P 2")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("ID_REF|a|Detection Pval|b|Detection Pval", "0.2|0|0.9|0.3"),
        ("TargetID|a.AVG_Beta|b.AVG_Beta|b.Detection Pval|a.Detection Pval|a.N", "0.2|0.9|0.3|0|7"),
    ],
)
def test_methylation_that_was_not_detected_is_missing(tmp_path, header, row):
    assert_holds(panel(tmp_path, f"{header}\ncg1|{row}\n"), ["cg1"], ["a", "b"], [[0.2, NA]])


def test_raw_signals_are_not_taken_for_methylation(tmp_path):
    header = "".join(f"|{s} Unmethylated|{s} Methylated|{s} Detection Pval" for s in "ab")
    with pytest.raises(UserError, match="beta values"):
        panel(tmp_path, f"ID_REF{header}\ncg1|1|2|0|3|4|0\n")


def test_anndata_gives_its_matrix_sparse_or_not(tmp_path):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    def labels(*names, **columns):
        return pd.DataFrame(columns, pd.Index(names, dtype=object), dtype=object)

    obs, var = labels("a", "b", visit=["bl", "w6"]), labels("g", "h", gene_name=["Gck", "Lpl"])
    with pd.option_context("future.infer_string", False):
        anndata.AnnData(csr_matrix([[1.0, 0], [2, 3]]), obs, var).write_h5ad(tmp_path / "x.h5ad")
    found = read_expression(tmp_path / "x.h5ad").panel(False)
    assert_holds(found, ["g", "h"], ["a", "b"], [[1, 2], [0, 3]])
    assert (found.variables["symbol"][1], found.details["visit"][1]) == ("Lpl", "w6")


@pytest.mark.parametrize(
    ("top", "names", "covariates"),
    [
        ("<Trait>|x|y|", ["x", "y"], []),
        ("<Covariate>\n<Trait>|x|y", ["x", "y"], []),
        ("<Trait>|x|x\n<Header name=env>|NY|IA", ["x_NY", "x_IA"], []),
        ("<Phenotype>\ntaxa|data|factor\nTaxa|x|y", ["x", "y"], ["y"]),
    ],
)
def test_tassels_tags_name_the_columns(tmp_path, top, names, covariates):
    (tmp_path / "t.txt").write_text(f"{top}\n811|1|-999\n33-16|2|3\n".replace("|", "\t"))
    grid = read_traits(tmp_path / "t.txt")
    assert (grid.axes.ids, grid.axes.columns) == (["811", "33-16"], names)
    assert (grid.declared.covariates, grid.notation.missing_values) == (covariates, ("-999",))
