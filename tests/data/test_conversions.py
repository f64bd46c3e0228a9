"""One cohort, converted by plink2 and bcftools into every format."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from genopath import config
from genopath.formats.results import read_table
from tests.data.example import SAMPLES, Example, contents
from tests.formats.vcf_text import vcf, vcf_of_calls
from tests.pipeline import run_network

pytestmark = pytest.mark.skipif(
    not (shutil.which("plink2") and shutil.which("bcftools")), reason="needs plink2 and bcftools"
)

PLINK = "plink2 --silent --vcf source.vcf dosage=DS --psam source.psam --out out"
CONVERSIONS = {
    "out.bed": f"{PLINK} --make-bed --output-chr 26",
    "out.pgen": f"{PLINK} --make-pgen vzs --output-chr chrM",
    "out.vcf.gz": f"{PLINK} --export vcf bgz vcf-dosage=DS id-paste=fid,iid",
    "out.bcf": "bcftools view -Ob -o out.bcf source.vcf",
    "out.bgen": f"{PLINK} --export bgen-1.2",
    "out.traw": f"{PLINK} --export A-transpose",
    "out.raw": f"{PLINK} --export A",
    "out.ped": f"{PLINK} --export ped",
}


def convert(example, name, source):
    """Settings for the converted file. A .raw file has no positions, so it gets the .pvar's."""
    example.write("source.vcf", source)
    sexes = "".join(f"0\t{sample}\t{i % 2 + 1}\n" for i, sample in enumerate(SAMPLES))
    example.write("source.psam", "#FID\tIID\tSEX\n" + sexes)
    commands = [CONVERSIONS[name]] + [f"{PLINK} --make-just-pvar"] * (name == "out.raw")
    for command in commands:
        subprocess.run(command.split(), cwd=example.folder, check=True)
    return {"genotypes": name, "markers": "out.pvar" if name == "out.raw" else None}


def calls(example):
    """With missing calls, equally common alleles, and men haploid on X."""
    table = example.genotypes.astype(float)
    table.iloc[[3, 8], 1], table["rs4"] = np.nan, [0, 2, 1, 1] * 10
    table.iloc[::2, 9:] = table.iloc[::2, 9:] // 2 * 2
    lines = [line.split("\t") for line in vcf_of_calls(table, example.markers).splitlines()]
    for cells in lines[-3:]:
        cells[9::2] = [call[0] for call in cells[9::2]]
    return "".join("\t".join(cells) + "\n" for cells in lines)


def dosage_calls(example):
    values = np.random.default_rng(0).integers(127, size=(9, 40)) / 63
    records = [
        f"1 {i + 1} rs{i} A G GT:DS " + " ".join(f"./.:{value:.4f}" for value in row)
        for i, row in enumerate(values)
    ]
    return vcf(SAMPLES, *records)


def direct(example, source):
    return example.prepare(genotypes=example.write("direct.vcf", source), markers=None)


@pytest.mark.parametrize("name", CONVERSIONS)
def test_calls_give_the_same_store_from_every_format(example, name):
    cohort = example.prepare(**convert(example, name, calls(example)))
    assert contents(cohort) == contents(direct(example, calls(example)))


@pytest.mark.parametrize(
    "name", [name for name in CONVERSIONS if name not in ("out.bed", "out.ped")]
)
def test_dosages_give_the_same_store_from_every_format_that_has_them(example, name):
    cohort = example.prepare(**convert(example, name, dosage_calls(example)))
    assert contents(cohort) == contents(direct(example, dosage_calls(example)))
    assert len(np.unique(cohort.codes)) > 100


@pytest.mark.parametrize("name", ["out.pgen", "out.bcf"])
def test_multiallelic_sites_give_the_same_store_split_or_not(example, name):
    site = " ".join(["0/0", "0|1", "0/2", "1/2", "2/2", "0/0", "0/0", "3/0"] * 5)
    source = vcf(SAMPLES, f"1 5 rs1 A C,G,T GT {site}", f"1 6 . A C GT {'0/1 0/0 ' * 20}")
    settings = convert(example, "out.bcf", source)
    command = CONVERSIONS[name].replace(" dosage=DS", "").replace("view", "norm -m-")
    subprocess.run(command.split(), cwd=example.folder, check=True)
    cohort = example.prepare(**settings | {"genotypes": name})
    assert contents(cohort) == contents(direct(example, source))
    assert len(cohort.markers) == 4


def test_a_file_per_chromosome_in_any_order_and_format_gives_the_same_store(example):
    convert(example, "out.bcf", calls(example))
    for chrom, options in {"1": "--make-bed", "2": "--make-pgen", "X": "--export bgen-1.3"}.items():
        command = f"{PLINK}{chrom} --chr {chrom} {options}"
        subprocess.run(command.split(), cwd=example.folder, check=True)
    cohort = example.prepare(genotypes=["outX.bgen", "out1.bed", "out2.pgen"], markers=None)
    assert contents(cohort) == contents(direct(example, calls(example)))


@pytest.mark.parametrize("name", CONVERSIONS)
@pytest.mark.parametrize("cut", [28, 70])
def test_a_truncated_file_stops(example, name, cut):
    settings = convert(example, name, calls(example))
    path = example.folder / name
    path.write_bytes(path.read_bytes()[: -cut - name.endswith("raw") * 5])
    example.stops(name, **settings)


def test_paths_and_signed_effects_are_the_same_from_every_format(tmp_path):
    """The stores being equal, only a .raw file on its own, naming one allele, can differ."""
    example = Example(tmp_path)
    rng = np.random.default_rng(1)
    example.genotypes["rs2"] = rng.choice([0, 0, 1, 2], 40)
    example.expression.iloc[0] = example.genotypes["rs2"] + rng.normal(0, 0.3, 40)
    trait = example.expression.iloc[0] + rng.normal(0, 0.3, 40)
    example.phenotypes = pd.DataFrame({"trait": trait})
    network = {"preset": "paper", "subsamples": 20, "alpha": 0.4}
    found = {}
    for name in ("out.bed", "out.bgen", "out.raw"):
        settings = convert(example, name, calls(example)) | {"markers": None, "network": network}
        results = run_network(config.load(example.config(**settings)))
        paths = read_table(results / "paths.tsv")
        edge = read_table(results / "edges/snp_gene.tsv").set_index("source").loc["rs2"]
        (allele,) = set(paths["effect_allele"][paths["snp"] == "rs2"])
        per_g = edge["effect"] if allele == "G" else -edge["effect"]
        found[name] = paths[["snp", "gene", "phenotype", "score"]].to_csv(), per_g
    assert found["out.bed"] == found["out.bgen"] == found["out.raw"]
    assert found["out.bed"][1] > 0
