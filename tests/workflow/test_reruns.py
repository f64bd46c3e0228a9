"""Snakemake redoes what the keys say, whatever the dates and its own records."""

import hashlib
import json
import os
import re
import shutil

import numpy
import pytest

from genopath import config as configs
from genopath.locations import cache_folder
from genopath.workflow.plan import Plan
from tests.workflow.harness import NO_REPORT, edit, expected_tables, jobs, run, tables, tiny_cohort

LAST = {"paths": 1, "report": 1, "provenance": 1, "all": 1}
FITS = {"fit": 3, "score": 3} | LAST
EVERYTHING = {"prepare": 1, "adjust": 1} | FITS


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A cohort that was run with a home folder in which nothing can be made."""
    config = tiny_cohort(tmp_path_factory.mktemp("cohort"))
    env = {"HOME": os.devnull, "XDG_CACHE_HOME": "", "GENOPATH_CACHE": str(cache_folder())}
    assert jobs(run(config, env=env)).items() >= EVERYTHING.items()
    return config


@pytest.fixture
def copy(finished, tmp_path):
    """The config of a copy that lacks Snakemake's records, and in which later files are older."""
    shutil.copytree(finished.parent, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))
    for path in (tmp_path / "copy").rglob("*"):
        date = 2e9 - path.stat().st_mtime / 2
        os.utime(path, (date, date))
    return tmp_path / "copy" / finished.name


def test_the_workflow_gives_the_tables_that_the_steps_give(finished):
    assert tables(finished.parent / "results") == expected_tables(finished)


def test_provenance_has_the_format_versions_settings_and_checksums(finished):
    results = finished.parent / "results"
    record = json.loads((results / "provenance.json").read_bytes())
    assert record["result_format"] == 2
    assert record["libraries"]["numpy"] == numpy.__version__
    assert record["settings"] == configs.load(finished)
    assert str(finished.parent / "genotypes.bim") in record["inputs"]
    assert {"report.html", *tables(results)} < set(record["results"])
    for name, checksum in (record["inputs"] | record["results"]).items():
        assert hashlib.sha256((results / name).read_bytes()).hexdigest() == checksum


def test_every_job_has_a_log_and_a_benchmark(finished):
    results, steps = finished.parent / "results", Plan.of(configs.load(finished)).steps
    logs, benchmarks = list(results.glob("logs/**/*.log")), results.glob("benchmarks/**/*.tsv")
    assert len(logs) == len(list(benchmarks)) == sum(step.jobs for step in steps.values())
    assert all(re.search(r"Done in .* with \d+ MB and .* CPU\n$", log.read_text()) for log in logs)


def test_no_job_needs_the_home_folder(finished):
    for log in finished.parent.glob("results/logs/**/*.log"):
        assert os.devnull not in log.read_text(), log


def test_a_second_run_has_nothing_to_do(finished):
    assert jobs(run(finished)) == {}


def test_an_unchanged_copy_has_nothing_to_do_even_without_its_work_files(copy):
    assert jobs(run(copy, "-n")) == {}
    shutil.rmtree(copy.parent / "results/work")
    assert jobs(run(copy, "-n")) == {}


def test_a_copy_with_a_new_seed_is_refitted_even_for_one_table(copy):
    planned = jobs(run(copy, "paths.tsv", "-n", "--config", "seed=2"))
    assert planned.items() >= {"fit": 3, "score": 3, "paths": 1}.items()
    assert not planned.keys() & {"prepare", "adjust", "report"}


def test_a_setting_of_the_tables_alone_also_redoes_the_report(copy):
    assert jobs(run(copy, "-n", "--config", "network={top_paths: 1}")) == LAST


def test_a_forced_job_does_not_hide_an_outdated_one_downstream(copy):
    planned = jobs(run(copy, "-n", "--forcerun", "adjust", "--config", "network={top_paths: 1}"))
    assert planned.items() >= LAST.items()


def test_an_older_file_in_an_inputs_place_reruns_everything(copy):
    variants = copy.parent / "genotypes.bim"
    variants.write_bytes(variants.read_bytes().replace(b"snp", b"rs_"))
    os.utime(variants, (1, 1))
    (copy.parent / "results/report.html").unlink()
    assert jobs(run(copy, "-n")).items() >= EVERYTHING.items()


def test_a_changed_copy_gets_new_tables_and_loses_its_outdated_work(copy):
    results, before = copy.parent / "results", tables(copy.parent / "results")
    edit(copy, network=configs.read(copy)["network"] | {"fdr": 0.11, "top_paths": 1})

    assert jobs(run(copy, NO_REPORT))["fit"] == 1
    assert tables(results) == expected_tables(copy)
    assert (results / "work/previous/paths.tsv").read_bytes() == before["paths.tsv"]
    assert not (results / "provenance.json").exists()
    (log,) = results.glob("logs/fit/snp_gene/*/*.log")
    assert "Made 0 of" in log.read_text()
    assert len(list(results.glob("work/score/snp_gene/*"))) == 1


def test_snakemakes_own_report_goes_where_it_is_asked_for(finished):
    ours = (finished.parent / "results/report.html").read_bytes()
    run(finished, "--report")
    assert "paths.tsv" in (finished.parent / "report.html").read_text()
    assert (finished.parent / "results/report.html").read_bytes() == ours


def test_a_failed_run_on_results_of_the_first_release_keeps_their_tables_aside(copy):
    results, before = copy.parent / "results", tables(copy.parent / "results")
    record = json.loads((results / ".genopath.json").read_bytes())
    record["owner"]["working_folder"] = record["owner"]["config"]["results"]
    (results / ".genopath.json").write_text(json.dumps(record))
    shutil.rmtree(results / ".genopath")
    (results / "work/network/cohort").mkdir(parents=True)
    (results / "work/run.lock").touch()
    (results / "notes.txt").write_text("mine")
    strangers = copy.parent / "strangers.tsv"
    strangers.write_text("sample\tage\n" + "".join(f"other{i}\t{i}\n" for i in range(150)))
    edit(copy, covariates=strangers.name)

    output = run(copy, succeeds=False)
    assert re.search(r"^Error: .*strangers\.tsv", output, re.MULTILINE)
    assert re.findall(r"^localrule (\w+):", output, re.MULTILINE) == ["prepare"]
    assert [path.name for path in results.glob("[!.]*.*")] == ["notes.txt"]
    assert tables(results / "work/previous") == before
    assert not (results / "work/network").exists()
