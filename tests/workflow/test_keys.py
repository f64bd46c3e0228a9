"""A step's key changes with what can alter its result, and with nothing else."""

import json
import os
import re
import shutil
import sys
import time

import pytest

from genopath import checksums
from genopath import config as configs
from genopath.errors import UserError
from genopath.steps import prepare
from genopath.workflow.plan import Plan
from tests.workflow.harness import clone, edit, execute, run, tiny_cohort

LAST = {"paths", "report", "provenance"}
LINKS = {"snp_phenotype", "gene_phenotype", "snp_gene"}
KEYS = """
import json, sys
from pathlib import Path
from genopath import config
from genopath.workflow.plan import Plan
print(json.dumps(Plan.of(config.load(Path(sys.argv[1]))).keys))
"""


def steps(rules, links=LINKS):
    return {f"{rule}/{link}" for rule in rules.split() for link in links}


def keys(config):
    return Plan.of(configs.load(config)).keys


def changed(before, after):
    """Among the steps that every network has."""
    always = {"prepare/network", "adjust", "kept_fits"} | steps("fit score", {*LINKS, "eqtl"})
    return {name for name in after if after[name] != before.get(name)} & (always | LAST)


@pytest.fixture
def config(tmp_path):
    return tiny_cohort(tmp_path / "cohort")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"network": {"top_paths": 3}}, LAST),
        ({"network": {"fdr": 0.05}}, steps("fit score", ["snp_gene"]) | LAST),
        ({"network": {"scope": "all"}}, steps("fit score", ["eqtl"]) | LAST),
        ({"network": {"locus_r2": 0.8}}, steps("score") | {"fit/snp_gene"} | LAST),
        ({"seed": 2}, steps("fit score") | {"kept_fits"} | LAST),
        ({"filters": {"min_maf": 0.2}}, steps("fit score") | {"prepare/network", "adjust"} | LAST),
        ({"rois": "phenotypes.tsv"}, {"report", "provenance"}),
        ({"results": "elsewhere"}, {"provenance"}),
    ],
)
def test_a_setting_changes_the_keys_of_what_depends_on_it(config, settings, expected):
    edit(config, rois="covariates.tsv")
    before, network = keys(config), configs.read(config)["network"]
    edit(config, **settings | {"network": network | settings.get("network", {})})

    assert changed(before, keys(config)) == expected


def test_an_input_counts_by_its_content_and_not_by_its_folder_or_date(config, tmp_path):
    before = keys(config)
    moved = config.parent.rename(tmp_path / "moved")
    os.utime(moved / "genotypes.bed")
    assert keys(moved / config.name) == before

    (moved / "genotypes.fam").write_bytes((moved / "genotypes.fam").read_bytes()[::-1])
    assert "prepare/network" in changed(before, keys(moved / config.name))


def test_a_large_files_checksum_is_remembered_until_it_is_written_to(tmp_path, monkeypatch):
    file, read, sha256 = tmp_path / "large", [], checksums.sha256
    monkeypatch.setenv("GENOPATH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(checksums, "REMEMBERED_BYTES", 1)
    monkeypatch.setattr(checksums, "SETTLED_SECONDS", -1)
    monkeypatch.setattr(checksums, "sha256", lambda path: read.append(path) or sha256(path))
    file.write_text("one")
    os.utime(file, (1, 1))
    assert checksums.checksum(file) == checksums.checksum(file) == sha256(file)
    assert len(read) == 1

    time.sleep(0.02)  # The kernel's clock for files ticks every few milliseconds.
    file.write_text("two")
    os.utime(file, (1, 1))
    assert checksums.checksum(file) == sha256(file)


def test_an_input_that_is_edited_after_the_plan_gives_no_store(config, tmp_path):
    options = Plan.of(configs.load(config)).steps["prepare/network"].options
    with (config.parent / "phenotypes.tsv").open("a") as stream:
        stream.write("\n")

    with pytest.raises(UserError, match="phenotypes.tsv has changed"):
        prepare.main(**options, out=tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_only_an_edit_to_what_code_does_changes_keys(config, tmp_path):
    source, before = clone(tmp_path / "clone"), keys(config)

    def after_adding(text, pattern):
        for file in (source / "scripts/genopath").glob(pattern):
            file.write_text(file.read_text() + text)
        env = {"PYTHONPATH": str(source / "scripts")}
        return changed(
            before, json.loads(execute([sys.executable, "-c", KEYS, config], source, env=env))
        )

    assert after_adding('\n\n# A comment\n"""A docstring"""\n', "**/*.py") == set()
    assert after_adding("p {}", "report/**/*.css") == {"report", "provenance"}
    assert after_adding("x = 1\n", "network/mediators.py") == LAST
    for pattern in ("formats/*.py", "network/*.py"):
        assert "kept_fits" not in after_adding("x = 1\n", pattern)
    assert "kept_fits" in after_adding("x = 1\n", "solvers/lasso/losses.py")


def test_each_rule_reads_only_from_the_steps_that_its_key_covers(config):
    shutil.copy(config.parent / "covariates.tsv", config.parent / "rois.tsv")
    edit(config, rois="rois.tsv", fanout={"subsample_shards": 2})
    plan, covered = Plan.of(configs.load(config)), {}
    for name, step in plan.steps.items():
        covered[name] = {name}.union(*(covered[earlier] for earlier in step.after))

    def writer(file):
        return next(
            name
            for name, step in plan.steps.items()
            if plan.keys[name] in file or {file, f"{file}/"} & set(step.results)
        )

    listed = re.findall(r"input: (.*)\n +output: ([^, \n]*)", run(config, "-n"))
    assert len(listed) > 25
    for inputs, output in listed:
        assert {writer(file) for file in inputs.split(", ")} <= covered[writer(output)], output
