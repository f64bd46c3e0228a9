import gzip
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from genopath import config as configs
from genopath.errors import UserError
from genopath.formats.shapes import shape
from genopath.workflow import fanout
from genopath.workflow.catalog import steps_of
from genopath.workflow.costs import SNAKEMAKE_MB
from genopath.workflow.sizes import Sizes, measure
from tests.workflow.harness import require, tiny_cohort

FILES = dict.fromkeys(("results", "genotypes", "expression", "phenotypes"), "x")


def cohort(samples, snps, genes, phenotypes=1, null_sets=1):
    layer = {"expression": genes}, {"expression": samples}
    return Sizes(samples, snps, *layer, phenotypes, null_sets, rois=0)


PAPER = cohort(540, 511_997, 40_638)


def splits(sizes, **settings):
    given = FILES | settings
    found = fanout.splits(configs.resolve(given, {}, ""), sizes)
    return {link.name: split for link, split in found.items()}


def test_sizes_are_read_from_tables_either_way_round(tmp_path):
    config = configs.load(tiny_cohort(tmp_path, genes=700))
    sizes = vars(measure(config)) | measure(config).layers
    found = [sizes[name] for name in ("samples", "snps", "expression", "phenotypes", "rois")]
    assert found == pytest.approx((200, 60, 700, 1, 0), rel=0.02)
    pd.read_csv(config["expression"], sep="\t", index_col=0).T.to_csv(config["expression"])
    assert measure(config).layers["expression"] == pytest.approx(700, rel=0.02)


@pytest.mark.parametrize("turned", [False, True])
def test_a_layer_that_few_samples_have_is_told_round_by_their_ids(tmp_path, turned):
    config = configs.load(tiny_cohort(tmp_path, genes=180))
    table = pd.read_csv(config["expression"], sep="\t", index_col=0).iloc[:, :40]
    (table.T if turned else table).to_csv(config["expression"], sep="\t")
    sizes = measure(config)
    found = sizes.layers["expression"], sizes.assayed["expression"]
    assert found == pytest.approx((180, 40), rel=0.05)


@pytest.mark.parametrize("turned", [False, True])
def test_quantities_that_the_same_samples_have_count_as_one_set_of_null_copies(tmp_path, turned):
    config = configs.load(tiny_cohort(tmp_path))
    samples = pd.read_csv(config["phenotypes"], sep="\t", index_col=0).index
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8)), samples, list("abcdefgh"))
    table["a"], table["b"] = np.where(table["a"] > 0, "case", "control"), (table["b"] > 0) * 1
    table.iloc[:5, 2:4] = np.nan
    (table.T if turned else table).to_csv(config["phenotypes"], na_rep="NA")
    assert measure(config).null_sets == 4
    assert measure(config | {"phenotype_columns": ["a", "e", "f"]}).null_sets == 2


def test_shared_null_copies_are_fitted_once_in_each_of_few_shards():
    one, many = (splits(cohort(5000, 500_000, 1, count))["snp_phenotype"] for count in (1, 100))
    assert many.fits < 15 * one.fits
    assert splits(cohort(5000, 500_000, 1, 100, 100))["snp_phenotype"].fits == 100 * one.fits


def test_a_large_zipped_table_is_judged_from_its_start(tmp_path):
    line = np.random.default_rng(0).choice(np.frombuffer(b"012", np.uint8), (20_000, 1000))
    line[:, 1::2], line[:, -1] = ord("\t"), ord("\n")
    (tmp_path / "calls.tsv.gz").write_bytes(gzip.compress(line.tobytes(), 1))
    assert shape(tmp_path / "calls.tsv.gz") == pytest.approx((20_000, 500), rel=0.05)


@pytest.mark.parametrize(
    ("suffix", "export"),
    [
        ("bed", "--make-bed"),
        ("pgen", "--make-pgen"),
        ("bgen", "--export bgen-1.2"),
        ("bcf", "--export bcf"),
        ("vcf.gz", "--export vcf bgz"),
    ],
)
def test_a_genotype_files_shape_is_near_the_truth(tmp_path, suffix, export):
    require(shutil.which("plink2"), "plink2")
    command = ["plink2", "--dummy", "300", "2000", "acgt", *export.split(), "--out", tmp_path / "g"]
    subprocess.run(command, check=True, capture_output=True)
    assert shape(tmp_path / f"g.{suffix}") == pytest.approx((2000, 300), rel=0.05)


@pytest.mark.parametrize("name", ["a.bed", "a.pgen", "a.bgen", "a.bcf", "a.tsv", "a.gz"])
@pytest.mark.parametrize("content", [b"", b"\x1f\x8b", b"\x1f\x8b\x08" + bytes(40), b"\n\n"])
def test_a_broken_file_is_left_for_its_reader_to_refuse(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert min(shape(tmp_path / name)) >= 0


def test_a_small_cohort_has_one_fit_job_for_each_link():
    found = splits(cohort(400, 1200, 100, 2, 2))
    assert [(layer.shards, layer.parts) for layer in found.values()] == [(1, 1)] * 3


def test_a_cohort_whose_only_phenotype_is_a_gwas_is_planned(tmp_path):
    (tmp_path / "gwas.tsv").write_text("snp\tz\n" + "rs1\t1\n" * 500)
    config = tiny_cohort(tmp_path, phenotypes=None, gwas=[{"name": "ldl", "file": "gwas.tsv"}])
    sizes = measure(settings := configs.load(config))
    assert sizes.gwas["ldl"] == pytest.approx(500, rel=0.02)
    assert {step.jobs for step in steps_of(settings, sizes) if step.rule != "kept_fits"} == {1}


def test_every_gene_of_the_papers_cohort_takes_jobs_of_minutes_within_4_gib():
    steps = steps_of(configs.resolve(FILES | {"network": {"scope": "all"}}, {}, ""), PAPER)
    (fit,) = (step.cost for step in steps if step.name == "fit/eqtl")
    assert 120 < fit.core_seconds < 600
    assert fit.mem_mb() < 4096
    assert fit.mem_mb(attempt=2) > fit.mem_mb() and fit.runtime(attempt=2) > fit.runtime()


def test_the_smallest_fit_asks_for_enough_to_compile_and_not_three_times_its_usual_peak():
    usual_mb, compiling_mb, compiling_minutes = 290, 850, 1.6
    steps = steps_of(configs.resolve(FILES, {}, ""), cohort(100, 100, 10))
    fit = next(step.cost for step in steps if step.rule == "fit")
    assert 1.2 * (SNAKEMAKE_MB + compiling_mb) <= fit.mem_mb() <= 3 * (SNAKEMAKE_MB + usual_mb)
    assert fit.runtime() >= 5 * compiling_minutes


def test_one_phenotype_of_a_biobank_is_split_by_subsample():
    layer = splits(cohort(50_000, 500_000, 1))["snp_phenotype"]
    assert layer.shards == 1 < layer.parts


def test_millions_of_jobs_are_refused_with_a_number_of_shards_that_works():
    with pytest.raises(UserError, match=r"asks for 5,\d{3},\d{3} jobs") as raised:
        splits(PAPER, fanout={"gene_shards": "each", "subsample_shards": "each"})
    suggested = int(str(raised.value).split("gene_shards: ")[1].split()[0])
    eqtl = splits(PAPER, network={"scope": "all"}, fanout={"gene_shards": suggested})["eqtl"]
    assert (eqtl.shards, eqtl.parts) == (suggested, 1)
