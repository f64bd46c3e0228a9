import numpy as np
import pandas as pd
import pytest

from genopath import config
from tests.data.example import GENES, SAMPLES, contents, row


def layer(example, name, table, **more):
    return {"name": name, "file": example.write(f"{name}.tsv", table).name, **more}


def test_expression_is_one_layer_of_that_name(example, clean):
    layers = [layer(example, "expression", example.expression)]
    assert contents(example.prepare(expression=None, layers=layers)) == clean


def test_each_layer_has_its_own_samples_positions_and_scale(example):
    rng = np.random.default_rng(1)
    cpgs = example.expression[:2].set_axis(pd.Index(["cg1", "cg2"], name="probe")).iloc[:, 10:]
    bed = example.write("cpg.bed", "chr1\t9\t10\tcg1\nchr2\t19\t20\tcg2\n")
    head = rng.normal(15e5, 1e5, 40).round()
    brain = pd.DataFrame(
        {"hippocampus": (head / 400 + rng.normal(0, 50, 40)).round(), "ICV": head},
        pd.Index(SAMPLES, name="subject"),
    ).assign(cuneus_thickness=head / 5e5)
    layers = [
        layer(example, "cpg", cpgs, positions=bed.name),
        [
            layer(example, "liver", example.expression),
            layer(example, "fat", example.expression[3:]),
        ],
        layer(example, "brain", brain),
    ]
    cohort = example.prepare(expression=None, layers=layers, genes=example.genes)
    assert list(cohort.layers) == ["cpg", "liver", "fat", "brain"]
    assert cohort.summary["layers"]["cpg_phenotype"] == 30
    assert cohort.layer_genes("cpg")["start"].tolist() == [10, 20]
    assert cohort.layer_genes("fat")["symbol"].tolist() == ["Ttr", "Alb", "Xist"]
    assert cohort.genes["gene"].tolist() == GENES
    regions = cohort.layers["brain"]
    assert regions.names == ["cuneus_thickness", "hippocampus"]
    slope, _ = np.polyfit(head, brain["hippocampus"], 1)
    expected = brain["hippocampus"] - slope * (head - head.mean())
    np.testing.assert_allclose(row(regions, "hippocampus"), expected, rtol=1e-5)
    np.testing.assert_allclose(row(regions, "cuneus_thickness"), head / 5e5, rtol=1e-6)
    files = config.input_files(config.load(example.folder / "cohort.yaml"))
    assert [path.stem for path in files["layers"] + files["positions"]] == [*cohort.layers, "cpg"]


@pytest.mark.parametrize("file", ["expression", "expression.tsv"])
def test_a_sample_map_can_mend_a_swap_in_one_file(example, clean, file):
    swapped = example.expression.rename(columns={"S01": "S02", "S02": "S01", "S03": "s.3"})
    pairs = example.write("map.csv", f"from,to,file\nS01,S02,{file}\nS02,S01,{file}\ns.3,S03,\n")
    assert contents(example.prepare(expression=swapped, sample_map=pairs)) == clean


def test_a_sample_map_for_an_unknown_file_stops(example):
    pairs = example.write("map.csv", "from,to,file\nS01,S02,rna\nS02,S01,rna\n")
    example.stops("map.csv", '"rna"', '"expression.tsv"', sample_map=pairs)
