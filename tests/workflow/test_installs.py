"""One answer, however the project is installed and the work is split."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from genopath.formats.genotypes import open_genotypes
from genopath.formats.writers import write_plink
from tests.workflow.harness import (
    NO_REPORT,
    SNAKEMAKE,
    clone,
    execute,
    expected_tables,
    jobs,
    run,
    started,
    tables,
    tiny_cohort,
)

OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def install(source: str | Path, folder: Path) -> Path:
    """The `genopath` command of a new venv, which borrows only the libraries of this one."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [folder / "bin/python", "-m", "pip", "install", "--ignore-installed", *OFFLINE]
    subprocess.run([*pip, source], check=True)
    return folder / "bin/genopath"


def shuffle(folder: Path) -> None:
    """Put every file's samples and variables in another order."""
    rng = np.random.default_rng(0)
    for name in ("expression", "phenotypes", "covariates", "genes"):
        table = pd.read_csv(folder / f"{name}.tsv", sep="\t", dtype=str, index_col=0)
        table = table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])]
        table.to_csv(folder / f"{name}.tsv", sep="\t")
    genotypes = open_genotypes([folder / "genotypes.bed"])
    dosages = np.vstack(list(genotypes.blocks()))
    snps, samples = map(rng.permutation, dosages.shape)
    names, variants = [genotypes.samples[i] for i in samples], genotypes.variants.iloc[snps]
    write_plink(folder / "genotypes.bed", names, variants, [dosages[snps][:, samples]])


def test_a_wheel_runs_two_cohorts_side_by_side_whatever_the_shards_threads_and_order(tmp_path):
    source = clone(tmp_path / "clone")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", tmp_path, source], check=True
    )
    genopath = install(next(tmp_path.glob("*.whl")), tmp_path / "venv")
    source.rename(tmp_path / "gone")
    split = tiny_cohort(tmp_path / "split", fanout={"gene_shards": 2, "subsample_shards": 2})
    other = tiny_cohort(tmp_path / "a 'b' {c} $d é", seed=2, expression=None)
    expected = [expected_tables(config) for config in (split, other)]
    shuffle(split.parent)

    threads = ["--cores", "2", "--set-threads", "fit=2", "tune=2"]
    with started([genopath, "run", split, NO_REPORT, *threads], tmp_path) as first:
        execute([genopath, "run", other.relative_to(tmp_path)], tmp_path)
        assert "threads: 2" in first.finish()
    assert [tables(config.parent / "results") for config in (split, other)] == expected


def test_an_install_from_a_git_url_gives_the_same_tables(tmp_path):
    source = clone(tmp_path / "clone")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Test"]):
        subprocess.run([*git, *command], check=True)
    genopath = install(f"git+{source.as_uri()}", tmp_path / "venv")
    config = tiny_cohort(tmp_path / "cohort", expression=None, network={"preset": "paper"})
    execute([genopath, "run", config, NO_REPORT, "--cores", "2"], tmp_path)
    assert tables(config.parent / "results") == expected_tables(config)


def test_one_job_per_gene_and_subsample_gives_the_same_tables(tmp_path):
    fanout = {"gene_shards": "each", "subsample_shards": "each"}
    network = {"subsamples": 2, "preset": "paper"}
    config = tiny_cohort(tmp_path, genes=2, network=network, fanout=fanout)
    assert jobs(run(config, NO_REPORT, "-n")) == jobs(run(config, NO_REPORT))
    for gene, subsample in np.ndindex(2, 2):
        assert list(tmp_path.glob(f"results/logs/fit/eqtl/*/{gene}.part-{subsample}.log"))
    assert tables(tmp_path / "results") == expected_tables(config)
    assert not list(tmp_path.glob("results/work/**/*.part-*")), "parts outlived their scoring"


def test_a_parent_workflow_can_use_it_as_a_module_for_each_of_its_cohorts(tmp_path):
    source = clone(tmp_path / "clone")
    configs = {name: tiny_cohort(tmp_path / name, expression=None) for name in ("one", "two")}
    lines = []
    for name, config in configs.items():
        given = yaml.safe_load(config.read_text())
        given |= {key: f"{name}/{value}" for key, value in given.items() if isinstance(value, str)}
        lines += [f"module {name}:", f"    snakefile: '{source}/Snakefile'", f"    config: {given}"]
        lines += [f"use rule * from {name} as {name}_*"]
    (tmp_path / "Snakefile").write_text("\n".join(lines) + "\n")

    assert jobs(execute([*SNAKEMAKE, "-n", "two_all"], tmp_path))["two_fit"] == 1
    execute([*SNAKEMAKE, "one_all", "--cores", "2", "--omit-from=one_report"], tmp_path)
    assert tables(tmp_path / "one/results") == expected_tables(configs["one"])
