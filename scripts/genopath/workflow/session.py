"""The start and the end of a run: the one place that uses Snakemake's `workflow` object."""

import os
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from filelock import SoftFileLease
from snakemake.utils import update_config

from genopath import config as configs
from genopath.errors import UserError
from genopath.files import atomic
from genopath.locations import PACKAGE, WORKFLOW, cache_folder, library_caches
from genopath.workflow import cleanup, dates, failures, fork_server, job, locks, ownership, slurm
from genopath.workflow.inputs import analyses
from genopath.workflow.plan import Plan
from genopath.workflow.rules import Steps

EXAMPLE = WORKFLOW / "config/config.yaml"

_instances = count()  # A parent workflow can use this one as a module more than once.


@dataclass
class Session:
    workflow: Any
    plan: Plan
    results: Path  # as Snakemake names it
    held: dict[str, SoftFileLease] = field(default_factory=dict)
    started: float = field(default_factory=time.time)

    @property
    def analyses(self) -> list[str]:
        return analyses(self.plan.config)

    @property
    def steps(self) -> Steps:
        methods = self.workflow.deployment_settings.deployment_method
        return Steps(self.plan, self.results, any(method.name == "CONDA" for method in methods))

    def inputs(self, wildcards: Any) -> list[str]:
        """The inputs of `prepare` that a rule makes. Its key stands for any others.

        Snakemake calls this while it builds any graph of our jobs, which is the one moment at
        which a workflow can name the outdated files. It has no directive for that.
        """
        if self.workflow.is_main_process:
            outdated = [str(self.results / name) for name in self.plan.outdated()]
            self.workflow.dag.forcefiles.update(outdated)
        return list(self.plan.steps["example"].results) if "example" in self.plan.steps else []

    def on_start(self) -> None:
        if "run" not in self.held:
            sys.exit(f"Error: another run is writing to {self.results.resolve()}. Let it finish.")
        if "conda" in self.held:
            self.held.pop("conda").release()
        if not self.workflow.touch:
            outdated = [name for name in self.plan.outdated() if not Path(name).is_absolute()]
            cleanup.set_aside(self.results, [*outdated, *ownership.dropped(self.plan)])
            cleanup.remove_outdated_work(self.results, self.plan.keys.values())
            is_plain = not self.workflow.deployment_settings.deployment_method
            if self.workflow.local_exec and is_plain and sys.platform == "linux":
                fork_server.start_servers(self.results / "work/code", self._short_steps())

    def on_success(self) -> None:
        if (self.results / "provenance.json").exists():
            print(f"Report: {self.results.resolve() / 'report.html'}", file=sys.stderr)

    def on_error(self) -> None:
        print(failures.causes(self.results, self.started), file=sys.stderr)

    def _short_steps(self) -> list[str]:
        """The rules that have jobs to run, all of them short, in the plan's order."""
        to_run = {each.rule.name for each in self.workflow.dag.needrun_jobs()}
        rules = dict.fromkeys(step.rule for step in self.plan.steps.values())
        return [rule for rule in rules if rule in to_run and self.steps.is_short(rule)]


def start(workflow: Any, given: configs.Config) -> Session:
    """Plan a run of the config `given`, or join the run that submitted this cluster job."""
    job.collect_garbage_rarely()
    handover, is_parent = f"GENOPATH_PLAN_{next(_instances)}", workflow.modifier.is_main_snakefile()
    try:
        if not workflow.is_main_process:
            session = _enter(workflow, Plan.decode(os.environ[handover]))
            job.join_run(session.results / "work", session.plan.run_id)
            return session
        if is_parent:
            os.environ.update(library_caches())
        source, config = _config(workflow, given)
        plan = Plan.of(config)
        ownership.check(plan, source)
        session = _enter(workflow, plan)
        if workflow.output_settings.dryrun:
            _unlock_if_idle(session)
        else:
            _take_over(session, source)
        if is_parent and session.steps.conda:
            _share_envs(session)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    dates.ignore_dates()
    slurm.notice_ended_jobs()
    os.environ[handover] = plan.encode()
    workflow.register_envvars(handover)
    if is_parent:
        workflow.config_settings.configfiles = []  # Cluster jobs would parse them again.
    return session


def _config(workflow: Any, given: configs.Config) -> tuple[Path, configs.Config]:
    """The file that names the results (for a module, the parent's Snakefile), and the config."""
    files = [Path(file).absolute() for file in workflow.configfiles]
    if not workflow.modifier.is_main_snakefile():
        files = []
    elif not files and "genotypes" not in given:
        # `configfile:` would merge the example's values into every cohort's.
        files, changes, given = [EXAMPLE], given, configs.read(EXAMPLE)
        update_config(given, changes)
    origins = {
        key: file.parent.resolve() / file.name
        for file in files
        for key, value in configs.read(file).items()
        if given.get(key) == value
    }
    source = origins.get("results", files[-1] if files else Path(workflow.main_snakefile))
    folders = {key: file.parent for key, file in origins.items()}
    return source, configs.resolve(given, folders, str(source))


def _enter(workflow: Any, plan: Plan) -> Session:
    """Work in the results folder if we may choose, so that Snakemake's files stay with them."""
    is_chosen = workflow.overwrite_workdir or not workflow.modifier.is_main_snakefile()
    if is_chosen and Path.cwd() != plan.results:
        return Session(workflow, plan, plan.results)
    _anchor_report(workflow, Path.cwd())
    workflow.workdir(plan.results)
    return Session(workflow, plan, Path())


def _anchor_report(workflow: Any, folder: Path) -> None:
    """Have `--report report.html` write to `folder`, and not over the report among the results.

    Snakemake resolves that path after `workdir`, and gives a Snakefile no other sight of it.
    """
    create = workflow.create_report

    def create_report(report_plugin: Any, report_settings: Any, **others: Any) -> None:
        if getattr(report_settings, "path", None):
            report_settings.path = folder / report_settings.path
        create(report_plugin, report_settings, **others)

    workflow.create_report = create_report


def _take_over(session: Session, source: Path) -> None:
    """Make the results folder this run's, unless another run is alive in it."""
    work = session.results / "work"
    if not locks.take_unless_alive(run := locks.lease(work / "run.lease")):
        return
    session.held["run"] = run
    ownership.claim(session.plan, source)
    with atomic(work / "run.id") as partial:
        partial.write_text(session.plan.run_id)
    locks.wait_for_all(work.glob("jobs/*.lock"), "the running jobs of an interrupted run to end")
    cleanup.remove_partial_files(session.results)
    cleanup.unlock_snakemake(session.results)
    if not session.workflow.modifier.is_main_snakefile():  # A module's `onstart` is never run.
        cleanup.remove_outdated_work(session.results, session.plan.keys.values())
    copy_code(work / "code")


def _unlock_if_idle(session: Session) -> None:
    """Let a dry run after a killed one show what is left to do."""
    run = locks.lease(session.results / "work/run.lease")
    with suppress(OSError):  # It may be someone else's folder.
        if Path(run.lock_file).parent.exists() and locks.take_unless_alive(run):
            cleanup.unlock_snakemake(session.results)
            run.release()


def _share_envs(session: Session) -> None:
    """Keep conda envs where all cohorts find them. Runs take turns to build them."""
    workflow = session.workflow
    os.environ.setdefault("CONDARC", str(WORKFLOW / "envs/condarc"))
    if not workflow.deployment_settings.conda_prefix:
        workflow.deployment_settings.conda_prefix = cache_folder() / "conda"
        if not workflow.output_settings.dryrun:
            session.held["conda"] = locks.lease(cache_folder() / "conda.lease")
            session.held["conda"].acquire()


def copy_code(folder: Path) -> None:
    """Jobs run a copy: no edit or upgrade changes it, and no other package lies beside it."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(PACKAGE, folder / PACKAGE.name, ignore=shutil.ignore_patterns("bundle"))
    (folder / "__main__.py").write_text("from genopath.workflow.fork_client import main\nmain()\n")
