"""Files as their tools wrote them. They are not the project's to distribute."""

import numpy as np
import pandas as pd
import pytest

from genopath.errors import UserError
from genopath.formats.annotation import read_genes
from genopath.formats.expression import read_expression
from genopath.formats.genotypes import open_genotypes
from genopath.formats.genotypes.variants import read_markers
from genopath.formats.pairs import read_groups
from genopath.formats.traits import read_rois, read_traits
from tests.real_data import DATA, needs_data

pytestmark = needs_data


def dosages(name):
    genotypes = open_genotypes([DATA / name])
    values = np.concatenate(list(genotypes.blocks()))
    index = pd.MultiIndex.from_frame(genotypes.variants[["snp", "effect_allele"]])
    return pd.DataFrame(values, index, genotypes.samples)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("bgsmtr-example/genotypes.tsv.gz", (486, 632)),
        ("mouse-bxd-brain/genotypes.tsv.gz", (7320, 91)),
        ("mouse-bxh-liver/genotypes.tsv.gz", (1346, 322)),
        ("yeast-byxrm/genotypes.tsv.gz", (3244, 112)),
        ("formats/chr21_phase3_start.pgen", (485 + 3, 2504)),  # Three sites have a second ALT.
        ("formats/chr21_plink19.raw", (28, 200)),
        ("formats/dosage.pgen", (199, 500)),
        ("formats/dosage.bgen", (199, 500)),
        ("formats/dosage_40snps.raw", (40, 500)),
        ("formats/example_3chr.bgen", (500, 500)),
        ("cross-formats/listeria.csv", (133, 120)),
        ("cross-formats/iron.yaml", (66, 284)),
        ("cross-formats/AXB.geno", (499, 20)),
        ("cross-formats/mdp_genotype.hmp.txt", (310, 281)),
        ("cross-formats/BXD_geno.txt.gz", (7320, 198)),
        ("cross-formats/sheep.ped", (600, 100)),
    ],
)
def test_genotypes_have_their_stated_size(name, shape):
    assert dosages(name).shape == shape


def test_a_control_file_gives_the_counts_and_bases_that_its_cross_was_converted_to():
    folder = DATA / "btbr-two-tissues"
    converted = pd.read_table(folder / "genotypes.tsv.gz", index_col=0).T
    read = dosages("btbr-two-tissues/b6btbr.json").xs("R", level="effect_allele")
    np.testing.assert_array_equal(read.loc[converted.index, converted.columns], converted)
    places = open_genotypes([folder / "b6btbr.json"]).variants.set_index("snp")["pos"]
    expected = pd.read_table(folder / "markers.tsv", index_col=0)["pos"]
    assert places[expected.index].tolist() == expected.tolist()


def test_the_same_dosages_agree_between_formats():
    pgen = dosages("formats/dosage.pgen")
    pd.testing.assert_frame_equal(dosages("formats/dosage.bgen"), pgen, atol=2 / 255)
    counting_ref = dosages("formats/dosage_40snps.raw")
    np.testing.assert_allclose(2 - counting_ref, pgen[:40], atol=1e-4)
    assert pgen.isna().any(axis=None)


def test_plink_1_raw_counts_the_allele_that_it_names():
    pgen = dosages("formats/chr21_phase3_start.pgen").iloc[:, :200].sort_index()
    for (snp, allele), row in dosages("formats/chr21_plink19.raw").iterrows():
        ((alt, counts),) = pgen.loc[snp].iterrows()
        assert row.tolist() == (counts if alt == allele else 2 - counts).tolist()


@pytest.mark.parametrize(
    ("read", "name", "shape"),
    [
        (read_expression, "mouse-bxh-liver/expression.tsv.gz", (3600, 258)),
        (read_expression, "yeast-byxrm/expression.tsv.gz", (6212, 112)),
        (read_expression, "formats/GSE19161_series_matrix.txt.gz", (658, 61)),
        (read_expression, "formats/featurecounts.txt", (1000, 9)),
        (read_expression, "formats/l1000_n5x10.gct", (10, 5)),
        (read_expression, "formats/leukemia_500.gct", (500, 48)),
        (read_expression, "cross-formats/olink_explore_long.csv", (20, 4)),
        (read_expression, "cross-formats/olink_npx_long_converted.csv", (8, 160)),
        (read_expression, "cross-formats/somascan.adat", (1000, 10)),
        (read_expression, "cross-formats/proteinGroups.txt", (90, 9)),
        (read_expression, "cross-formats/methylation_goldengate.txt", (240, 10)),
        (read_traits, "cross-formats/mdp_traits.txt", (301, 3)),
        (read_traits, "cross-formats/mdp_phenotype.txt", (563, 7)),
        (read_traits, "cross-formats/hapmap3_ceu.sample", (165, 2)),
        (read_traits, "formats/GEUVADIS.445_samples.covariates.txt", (26, 445)),
        (read_traits, "formats/chr21_phase3_start.psam", (2504, 3)),
        (read_traits, "formats/example_3chr.sample", (500, 2)),
        (read_traits, "mouse-bxd-brain/traits.tsv", (132, 3)),
        (read_traits, "mouse-bxh-liver/covariates.tsv", (361, 1)),
        (read_traits, "mouse-bxh-liver/phenotypes.tsv", (361, 26)),
        (read_traits, "mouse-bxh-liver/sample_info.tsv", (361, 10)),
        (read_traits, "yeast-byxrm/phenotypes.tsv", (112, 4)),
        (read_rois, "bgsmtr-example/roi.tsv", (632, 15)),
        (read_rois, "formats/aseg_table.tsv", (200, 55)),
        (read_rois, "formats/lh.aparc_table_thickness.tsv", (200, 35)),
        (read_rois, "formats/rh.aparc_table_thickness.tsv", (200, 35)),
        (read_rois, "mouse-bxd-brain/roi.tsv", (85, 11)),
        (read_rois, "mouse-bxd-brain/roi_all.tsv", (91, 132)),
    ],
)
def test_tables_have_their_stated_size(read, name, shape):
    assert read(DATA / name).values.shape == shape


def test_expression_has_the_values_that_pandas_reads():
    path = DATA / "mouse-bxh-liver/expression.tsv.gz"
    expected = pd.read_csv(path, sep="\t", index_col=0)
    np.testing.assert_array_equal(read_expression(path).values, expected.astype("float32"))


def test_a_geo_series_without_values_is_refused_with_its_cause():
    with pytest.raises(UserError, match="GEO series matrix with no values"):
        read_expression(DATA / "formats/GSE99709_series_matrix.txt.gz")


@pytest.mark.parametrize(
    ("name", "count", "known"),
    [
        ("formats/gencode_human.gtf.gz", 119, ["ENSG00000223972", "DDX11L1", "1", 11869, 14409]),
        # 119 `gene` records, and 10 of pseudogenes and RNA genes.
        ("formats/ensembl_yeast_chrI.gff3", 129, ["HRA1", "HRA1", "I", 99305, 99868]),
        ("yeast-byxrm/gene_positions.tsv", 6216, ["YAL068C", "1", 1807, 2169]),
        ("mouse-bxh-liver/probes.tsv", 3600, ["MMT00016157", "Gck"]),
    ],
)
def test_annotations_have_their_genes(name, count, known):
    genes, _ = read_genes(DATA / name)
    assert len(genes) == count
    assert genes[genes["gene"] == known[0]].iloc[0].dropna().tolist() == known


def test_markers_and_groups_are_read_whole():
    for cohort, count in {
        "mouse-bxd-brain": 7320,
        "mouse-bxh-liver": 1346,
        "yeast-byxrm": 3244,
    }.items():
        assert read_markers(DATA / cohort / "markers.tsv")["pos"].count() == count
    pairs, _ = read_groups(DATA / "bgsmtr-example/snp_groups.tsv", lambda x: x.str.match(r"rs\d"))
    assert (len(pairs), pairs["group"].nunique()) == (486, 33)
