import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement

from genopath import sources
from genopath.locations import WORKFLOW

ENVS = sorted(path.name for path in (WORKFLOW / "envs").glob("*.yaml"))
RANGES = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["project"]["dependencies"]
LOCK = (WORKFLOW / "requirements.lock").read_text().lower().replace("_", "-").splitlines()

# Libraries that are needed without being imported by name.
BROUGHT_BY = {"numba": {"llvmlite"}, "pandas": {"pyarrow"}, "scikit-learn": {"scipy"}}


def pins(env):
    dependencies = yaml.safe_load((WORKFLOW / "envs" / env).read_text())["dependencies"]
    return [pin for entry in dependencies if isinstance(entry, dict) for pin in entry["pip"]]


@pytest.fixture(scope="module")
def imported():
    """The libraries that the steps of each env import."""
    text = "".join(path.read_text() for path in (WORKFLOW / "rules").glob("*.smk"))
    found, distributions = {}, packages_distributions()
    for step, env in re.findall(r'rule (\w+):.*?"\.\./envs/(\S+)"', text, re.DOTALL):
        modules = {name.split(".")[0] for name in sources.reachable(f"genopath.steps.{step}")}
        modules |= {name.split(".")[0] for name in sources.reachable("genopath.workflow.job")}
        modules -= {"genopath", *sys.stdlib_module_names}
        found.setdefault(env, set()).update(
            distributions[m][0].lower().replace("_", "-") for m in modules
        )
    return found


@pytest.mark.parametrize("env", ENVS)
def test_an_env_has_what_its_steps_import_at_the_locked_versions_and_no_more(env, imported):
    names = {pin.split("==")[0] for pin in pins(env)}
    brought = {other for name in imported[env] for other in BROUGHT_BY.get(name, ())}
    assert imported[env] <= names <= imported[env] | brought
    assert set(pins(env)) <= set(LOCK)


@pytest.mark.parametrize("env", ENVS)
def test_an_env_takes_nothing_from_the_users_default_channels(env):
    channels = yaml.safe_load((WORKFLOW / "envs" / env).read_text())["channels"]
    assert channels == ["conda-forge", "nodefaults"]


def test_every_dependency_is_a_range_that_holds_its_locked_version():
    locked = dict(line.split("==") for line in LOCK if not line.startswith("#"))
    for needed in map(Requirement, RANGES):
        assert "==" not in str(needed) and locked[needed.name] in needed.specifier, needed
