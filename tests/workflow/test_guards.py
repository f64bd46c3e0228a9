"""What stops a run before any job, and what a run leaves alone."""

import json
import shutil

import pytest

from genopath import config as configs
from genopath.errors import UserError
from genopath.workflow import cleanup, ownership
from genopath.workflow.job import join_run
from genopath.workflow.plan import Plan
from tests.workflow.harness import SNAKEMAKE, clone, edit, execute, jobs, run, tiny_cohort


@pytest.fixture
def config(tmp_path):
    return tiny_cohort(tmp_path / "cohort")


def owner(config):
    return Plan.of(configs.load(config)), config


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"covariates": "absent.tsv"}, "absent.tsv: there is no such file"),
        ({"network": {"subsample": 5}}, "Did you mean `network.subsamples`?"),
        ({"results": ".", "covariates": "loci.tsv"}, "loci.tsv is in the way"),
    ],
)
def test_a_bad_config_stops_before_any_job(config, settings, cause):
    shutil.copy(config.parent / "covariates.tsv", config.parent / "loci.tsv")
    edit(config, **settings)
    output = run(config, succeeds=False)
    assert cause in output and "Traceback" not in output
    assert not list(config.parent.rglob("work"))


@pytest.mark.parametrize("snakefile", ["Snakefile", "workflow/Snakefile"])
def test_a_fresh_clone_plans_the_whole_example(tmp_path, snakefile):
    planned = jobs(execute([*SNAKEMAKE, "-n", "-s", snakefile], clone(tmp_path / "clone")))
    assert planned.items() >= {"example": 1, "fit": 3, "roi_select": 4, "report": 1}.items()


def test_the_example_is_never_written_over_files_that_its_config_was_edited_to_name(
    tmp_path, config
):
    source = clone(tmp_path / "clone")
    (source / "config/config.yaml").write_text(json.dumps(configs.load(config)))
    assert "example" not in jobs(execute([*SNAKEMAKE, "-n", "--forceall"], source))


def test_a_copied_config_may_not_take_the_originals_results(config):
    ownership.claim(*owner(config))
    copy = shutil.copy(config, config.with_name("copy.yaml"))
    ownership.check(*owner(copy))  # While it is the same, it is the same cohort.
    edit(copy, seed=2)
    with pytest.raises(UserError, match=r"another cohort, from .*cohort\.yaml"):
        ownership.check(*owner(copy))


def test_a_config_keeps_its_results_until_all_its_inputs_are_others(config):
    ownership.claim(*owner(config))
    shutil.copy(config.parent / "phenotypes.tsv", config.parent / "new.tsv")
    edit(config, phenotypes="new.tsv", seed=2)
    ownership.check(*owner(config))
    edit(config, genotypes="new.tsv", expression=None, genes=None, covariates=None)
    with pytest.raises(UserError, match="another cohort"):
        ownership.check(*owner(config))


def test_a_project_can_move(config, tmp_path):
    ownership.claim(*owner(config))
    moved = config.parent.rename(tmp_path / "moved") / config.name
    ownership.check(*owner(moved))
    edit(moved, seed=2)
    ownership.check(*owner(moved))


@pytest.mark.parametrize("name", ["roi/snps.tsv", "figures/mine.svg"])
def test_a_file_that_no_run_wrote_is_never_replaced(config, name):
    ownership.claim(*owner(config))
    results = config.parent / "results"
    (results / "provenance.json").write_text('{"results": {}}')
    (results / name).parent.mkdir()
    (results / name).write_text("mine")
    edit(config, rois="covariates.tsv")
    with pytest.raises(UserError, match=f"{name} is in the way"):
        ownership.check(*owner(config))


def test_a_dropped_analysis_leaves_no_table_among_the_results(config):
    ownership.claim(*owner(config))
    results = config.parent / "results"
    for name in ("paths.tsv", "notes.txt"):
        (results / name).write_text(name)
    edit(config, phenotypes=None, expression=None, rois="covariates.tsv")
    cleanup.set_aside(results, ownership.dropped(owner(config)[0]))
    assert [path.name for path in results.glob("[!.]*.*")] == ["notes.txt"]
    assert (results / "work/previous/paths.tsv").read_text() == "paths.tsv"


def test_only_work_under_another_key_is_removed(tmp_path):
    now, old = "0123456789ab", "ba9876543210"
    names = ["work/adjust/{}/a.npy", "work/fit/snp_gene/{}/0.npz", "logs/prepare/roi/{}.log"]
    kept = [*(name.format(now) for name in names), "work/previous/paths.tsv", "logs/adjust.log"]
    kept.append(f"work/kept_fits/{now}/ab/{old}.npz")
    for name in [*kept, *(name.format(old) for name in names)]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    cleanup.remove_outdated_work(tmp_path, [now])
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")} == set(kept)


def test_a_job_still_queued_from_an_earlier_run_does_not_start(tmp_path):
    (tmp_path / "run.id").write_text("later")
    with pytest.raises(UserError, match="earlier run"):
        join_run(tmp_path, "earlier")
