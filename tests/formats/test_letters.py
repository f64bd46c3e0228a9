"""Genotypes in letters, and the text formats of crosses, plant panels and PLINK."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

from genopath import Cohort, config, find_paths
from genopath.errors import UserError
from genopath.formats.companions import companions
from genopath.formats.genotypes import open_genotypes
from genopath.formats.pedigrees import read_pedigree
from genopath.formats.shapes import shape
from genopath.formats.traits import read_traits
from tests.formats.test_genotypes import dosages, open_text

nan = np.nan


def variants(genotypes, *columns):
    return genotypes.variants[list(columns)].astype(object).fillna("").to_numpy().tolist()


def alleles(genotypes):
    return ["".join(pair) for pair in variants(genotypes, "effect_allele", "other_allele")]


@pytest.mark.parametrize("samples_in_rows", [True, False])
@pytest.mark.parametrize(
    ("calls", "expected", "named"),
    [
        ("A H B - C D", [[0, 1, 2, nan, nan, nan]], ["BA"]),
        ("a h h a u NA", [[0, 1, 1, 0, nan, nan]], ["BA"]),
        ("B H D U D B", [[0, 1, 2, nan, 2, 0]], ["DB"]),
        ("AA AB BA BB NC --", [[0, 1, 1, 2, nan, nan]], ["BA"]),
        ("TT CT C/T C|C NN T-", [[2, 1, 1, 0, nan, nan]], ["TC"]),
        ("A R G N G AG", [[0, 1, 2, nan, 2, 1]], ["GA"]),
        ("0/0 0|1 1/1 ./. ./1 1/0", [[0, 1, 2, nan, nan, 1]], ["1"]),
        ("GG GG GT AG AT GG", [[0, 0, 0, 1, 1, 0], [0, 0, 1, 0, 1, 0]], ["AG", "TG"]),
        ("GG GG GG GG NN GG", [[0, 0, 0, 0, nan, 0]], ["G"]),
    ],
)
def test_letters_in_any_table(tmp_path, samples_in_rows, calls, expected, named):
    table = pd.DataFrame({"m1": calls.split()}, list("uvwxyz"))
    table = table.rename_axis("sample") if samples_in_rows else table.T.rename_axis("snp")
    genotypes = open_text(tmp_path, "g.csv", table.to_csv())
    np.testing.assert_array_equal(dosages(genotypes), expected)
    assert alleles(genotypes) == named
    assert genotypes.samples == list("uvwxyz")


def test_letters_are_counted_across_blocks_and_beside_other_columns(tmp_path):
    rng = np.random.default_rng(0)
    counts = rng.permuted(np.tile([0, 1, 2, 2], (10_500, 1)), axis=1)
    codes = np.array([["AA", "GA", "GG"], ["CC", "CT", "TT"]])
    table = pd.DataFrame(codes[np.arange(len(counts))[:, None] % 2, counts].T).add_prefix("m")
    table.iloc[:, 5] = "NN"
    table = table.assign(sex=list("FMFM"), weight=2.0, cage="north").rename_axis("sample")
    expected = np.where(np.arange(len(counts))[:, None] == 5, nan, counts)
    np.testing.assert_array_equal(dosages(open_text(tmp_path, "g.csv", table.to_csv())), expected)


def test_ids_may_follow_the_letters(tmp_path):
    assert open_text(tmp_path, "g.csv", "m1,m2,id\nAA,AB,1\nBB,AB,2\n").samples == ["1", "2"]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ("B,H,N,N", "fit no one coding"),  # N is a parent or a missing call.
        ("AA,AB,AY,BY", "fit no one coding"),
        ("A,H,B,X", "fit no one coding"),
        ("AA,AB,2,BB", 'line 2, column "c": "2" is not a genotype in letters'),
    ],
)
def test_letters_that_could_mean_two_things_stop(tmp_path, calls, words):
    with pytest.raises(UserError, match=words):
        open_text(tmp_path, "g.csv", f"snp,a,b,c,d\nm1,{calls}\nm2,{calls}\n")


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("Mb", ["3.385827", "20"], {"pos": [3385827, 20000000]}),
        ("Position (cM)", ["0", "12.5"], {"cm": [0, 12.5]}),
        ("Mb", ["3385827", "5"], {"pos": [3385827, 5]}),
    ],
)
def test_a_map_has_the_unit_that_its_column_is_named_for(tmp_path, column, cells, expected):
    markers = pd.DataFrame({"marker": ["m1", "m2"], "chr": 1, column: cells})
    markers.to_csv(tmp_path / "map.csv", index=False)
    apart = open_text(tmp_path, "g.csv", "id,m1,m2\na,0,1\nb,2,1\n", markers=tmp_path / "map.csv")
    within = open_text(tmp_path, "h.csv", markers.assign(a=0, b=2).to_csv(index=False))
    for genotypes in (apart, within):
        assert genotypes.variants.filter(["pos", "cm"]).dropna(axis=1).to_dict("list") == expected


RQTL = """weight,ID,sex,m1,m2,m3,m4
,,,23,23,X,X
,,,0,12.5,3,9
21.5,a,f,A,H,H,A
-,b,m,B,-,B,B
20,c,m,C,A,A,A
"""


def test_rqtl_csv(tmp_path):
    genotypes = open_text(tmp_path, "g.csv", RQTL)
    expected = [[0, 2, nan], [1, nan, 0], [1, 2, 0], [0, 2, 0]]
    np.testing.assert_array_equal(dosages(genotypes), expected)
    assert genotypes.samples == list("abc")
    assert variants(genotypes, "chrom", "pos", "cm")[1:3] == [["23", "", 12.5], ["X", "", 3]]


def test_rqtl_csv_needs_neither_ids_nor_positions_and_bases_replace_its_map(tmp_path):
    text = RQTL.replace(",,,0,12.5,3,9\n", "").replace("ID", "cage")
    genotypes = open_text(tmp_path, "g.csv", text)
    assert genotypes.samples == ["unnamed_1", "unnamed_2", "unnamed_3"]
    assert dosages(genotypes)[3].tolist() == [0, 2, 0]
    (tmp_path / "map.csv").write_text("snp,chr,pos\nm1,23,500\n")
    placed = open_text(tmp_path, "g.csv", RQTL, markers=tmp_path / "map.csv")
    assert "cm" not in placed.variants
    assert variants(placed, "chrom", "pos")[:2] == [["23", 500], ["23", ""]]


@pytest.fixture
def control(tmp_path):
    files = {
        "g1.csv": "# nrow 3\nid,m1,m2\n1,NN,NB\n2,BB,-\n3,NB,H\n",
        "gX.csv": "id,m3\n3,NB\n1,NN\n2,BB\n",
        "gmap.csv": "marker,chr,pos\nm3,20,7.5\nm1,1,0\nm2,1,2.5\n",
        "pmap.csv": "any,old,names\nm3,20,15\nm1,1,3.1\nm2,1,5\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return {
        **{"crosstype": "f2", "geno": ["g1.csv", "gX.csv"], "gmap": "gmap.csv", "x_chr": 20},
        **{"alleles": ["N", "B"], "genotypes": {"NN": 1, "NB": 2, "BB": 3}},
        **{"pheno": "pheno.csv", "covar": "covar.csv"},
        **{"sex": {"covar": "Sex", "f": "female"}, "cross_info": {"covar": "pgm", 0: 0}},
    }


def test_rqtl2_control_file(tmp_path, control):
    genotypes = open_text(tmp_path, "c.yaml", yaml.safe_dump(control))
    np.testing.assert_array_equal(dosages(genotypes), [[2, 0, 1], [1, nan, nan], [2, 0, 1]])
    assert variants(genotypes, "chrom", "cm", "effect_allele")[1:] == [
        *[["1", 2.5, "N"], ["X", 7.5, "N"]]
    ]
    assert '"H" taken as missing' in genotypes.sources[0].form
    assert [file.name for file in companions(tmp_path / "c.yaml")] == [*control["geno"], "gmap.csv"]
    physical = open_text(
        tmp_path, "c.json", json.dumps(control | {"pmap": "pmap.csv"}, indent="\t")
    )
    assert physical.variants["pos"].tolist() == [3_100_000, 5_000_000, 15_000_000]
    assert shape(tmp_path / "c.json")[0] == 3


def test_in_inbred_lines_rqtl2s_second_code_is_a_homozygote(tmp_path, control):
    (tmp_path / "t.csv").write_text("marker,r1,r2\nm1,1,2\n")
    control |= {"crosstype": "risib", "geno": "t.csv", "geno_transposed": True}
    control |= {"alleles": ["B", "D"], "genotypes": {1: 1, 2: 2}}
    genotypes = open_text(tmp_path, "c.yaml", yaml.safe_dump(control))
    assert (dosages(genotypes).tolist(), alleles(genotypes)) == ([[0, 2]], ["DB"])
    with pytest.raises(UserError, match="check geno_transposed"):
        open_text(tmp_path, "c.yaml", yaml.safe_dump(control | {"geno_transposed": False}))


def test_a_control_file_supplies_what_the_config_leaves_out(tmp_path, control):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(control))

    def resolved(**given):
        given = {"results": "out", "genotypes": "c.yaml"} | given
        return config.resolve(given, dict.fromkeys(given, tmp_path), "cohort.yaml")

    settings = resolved()
    assert settings["phenotypes"] == str(tmp_path / "pheno.csv")
    assert settings["covariates"] == str(tmp_path / "covar.csv")
    assert (settings["covariate_columns"], settings["missing_values"]) == (["Sex", "pgm"], ["-"])
    assert resolved(phenotypes="c.yaml") == settings == resolved(**settings)
    own = resolved(phenotypes="own.tsv", covariates=None)
    assert (own["phenotypes"], own["covariates"]) == (str(tmp_path / "own.tsv"), None)
    assert resolved(covariate_columns=["batch"])["covariate_columns"] == ["batch"]
    assert resolved(rois="brain.tsv")["phenotypes"] is None
    (tmp_path / "c.yaml").write_text("results: out")
    with pytest.raises(UserError, match="not an R/qtl2 control file"):
        resolved()


def test_genenetwork(tmp_path):
    text = "# BXN\n@type:riset\n@mat:B\n@pat:N\nChr\tLocus\tcM\tMb\tr1\tr2\tr3\tr4\n"
    genotypes = open_text(tmp_path, "g.geno", text + "23\tm1\t1.5\t3.01\tB\tN\tH\tU\n")
    np.testing.assert_array_equal(dosages(genotypes), [[0, 2, 1, nan]])
    assert genotypes.variants.to_numpy().tolist() == [["m1", "23", 3_010_000, "N", "B"]]
    with pytest.raises(UserError, match="EIGENSTRAT"):
        open_text(tmp_path, "g.geno", "0120\n1190\n")


def test_hapmap(tmp_path):
    header = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode"
    text = f"{header} a b c d\nm1 T/C 2 50 + v1 x NA NA p NA T Y C N\n".replace(" ", "\t")
    genotypes = open_text(tmp_path, "g.hmp.txt", text)
    np.testing.assert_array_equal(dosages(genotypes), [[2, 1, 0, nan]])
    assert genotypes.variants.to_numpy().tolist() == [["m1", "2", 50, "T", "C"]]


def test_bimbam_counts_its_first_allele(tmp_path):
    (tmp_path / "anno.txt").write_text("rs1, 1200000, 1\nrs2, 30, X\nrs3, NA, NA\n")
    text = "rs1, A, T, 0.02, 0.8, 1.5, 2\nrs2, G, C, 1, NA, 0, 0\n"
    genotypes = open_text(tmp_path, "g.txt", text, markers=tmp_path / "anno.txt")
    np.testing.assert_allclose(dosages(genotypes), [[0.02, 0.8, 1.5, 2], [1, nan, 0, 0]], 1e-6)
    assert genotypes.variants.iloc[0].tolist() == ["rs1", "1", 1_200_000, "A", "T"]
    assert genotypes.samples[3] == "unnamed_4"


@pytest.mark.parametrize("calls", [("A G 1 1", "G G 0 0", "A A 2 1"), ("AG 11", "GG 00", "AA 21")])
def test_ped_with_two_cells_to_a_genotype_or_one(tmp_path, calls):
    (tmp_path / "g.map").write_text("23\trs1\t0.5\t100\n1\trs2\t0\t200\n")
    text = "".join(f"f {name} 0 0 1 -9 {row}\n" for name, row in zip("abc", calls, strict=True))
    genotypes = open_text(tmp_path, "g.ped", text)
    np.testing.assert_array_equal(dosages(genotypes), [[1, 2, 0], [0, nan, 1]])
    assert genotypes.variants.iloc[0].tolist() == ["rs1", "X", 100, "G", "A"]
    (tmp_path / "g.map").write_text("1 rs1 100\n1 rs2 200\n1 rs3 300\n")
    with pytest.raises(UserError, match="g.map has 3 variants"):
        open_genotypes([tmp_path / "g.ped"])


def test_sid_tells_the_samples_of_one_person_apart(tmp_path):
    (tmp_path / "g.psam").write_text("#IID\tSID\tSEX\na\tblood\t1\na\tskin\t1\nb\tblood\t2\n")
    assert read_pedigree(tmp_path / "g.psam")[0] == ["a_blood", "a_skin", "b"]


def test_rqtl_csv_holds_the_phenotypes_too(tmp_path):
    (tmp_path / "g.csv").write_text(RQTL)
    grid = read_traits(tmp_path / "g.csv")
    assert (grid.axes.ids, grid.axes.columns) == (list("abc"), ["weight", "sex"])
    assert grid.values[1, 0] in grid.notation.missing_values


def test_bimbam_phenotypes_are_joined_by_order_if_none_is_lost(tmp_path):
    rng = np.random.default_rng(0)
    calls = pd.DataFrame(rng.integers(3, size=(3, 30)), ["rs1,A,T", "rs2,A,T", "rs3,A,T"])
    (tmp_path / "g.txt").write_text(calls.to_csv(header=False).replace('"', ""))
    lines = ["NA", *map(str, np.arange(1, 30) + 0.5)]
    (tmp_path / "p.txt").write_text("\n".join(lines))
    cohort = Cohort(genotypes=tmp_path / "g.txt", phenotypes=tmp_path / "p.txt")
    assert cohort.store.phenotypes.values[0, cohort.store.samples.index("unnamed_12")] == 11.5
    (tmp_path / "p.txt").write_text("\n".join(["1.5", "", *lines[2:]]))
    with pytest.raises(UserError, match="g.txt has 30 and .*p.txt has 29"):
        Cohort(genotypes=tmp_path / "g.txt", phenotypes=tmp_path / "p.txt").describe()


def test_results_give_centimorgans_and_no_gene_is_near_by_them():
    rng = np.random.default_rng(0)
    snps = pd.DataFrame(rng.integers(3, size=(100, 30))).add_prefix("m").rename("s{}".format)
    genes = pd.DataFrame(rng.normal(size=(100, 10)), snps.index).add_prefix("g")
    genes["g0"] += 2 * snps["m5"]
    cohort = Cohort(
        genotypes=snps,
        markers=pd.DataFrame({"snp": snps.columns, "chr": 1, "cM": 2.5 * np.arange(30)}),
        expression=genes,
        genes=pd.DataFrame({"gene": genes.columns, "chrom": 1, "start": 10, "end": 500}),
        phenotypes=(genes["g0"] + rng.normal(size=100)).rename("weight"),
    )
    network = find_paths(cohort, threads=1, subsamples=20, permutations=20)
    assert network.paths.loc[0, ["snp", "pos"]].tolist() == ["m5", 12.5]
    assert network.edges["snp_gene"].loc[0, "pos"] == 12.5
    assert network.paths["nearby_genes"].isna().all()
    assert network.edges["snp_gene"]["local"].isna().all()
    assert "The map is in cM" in cohort.describe()
