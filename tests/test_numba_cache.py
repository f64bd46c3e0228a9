import os
import shutil
import subprocess
import sys

from genopath.locations import PACKAGE

KERNEL = "from genopath.jit import kernel\n{before}\n@kernel\ndef {name}(x): return {value}\n"
CALL = """
from genopath.caller import caller
print(caller({argument}), len(caller.stats.cache_hits))
"""


def install(folder, value, before=""):
    package = folder / "genopath"
    package.mkdir(parents=True)
    for source in PACKAGE.glob("*.py"):
        shutil.copy(source, package)
    imports = "from genopath.callee import callee"
    caller = KERNEL.format(before=imports, name="caller", value="callee(x)")
    (package / "caller.py").write_text(caller)
    (package / "callee.py").write_text(KERNEL.format(before=before, name="callee", value=value))
    return folder


def start(folder, cache, argument=1):
    command = [sys.executable, "-c", CALL.format(argument=argument)]
    env = os.environ | {"GENOPATH_CACHE": str(cache), "HOME": os.devnull}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, cwd=folder, env=env, text=True, **pipes)


def test_compiled_code_is_shared_between_installs_until_a_callee_changes(tmp_path):
    cache, first = tmp_path / "cache", install(tmp_path / "first", "x + 1")
    writers = [start(first, cache, argument) for argument in (1, 0.5)]
    assert [writer.communicate()[0] for writer in writers] == ["2 0\n", "1.5 0\n"]

    reworded = install(tmp_path / "reworded", "(x+1)", before='"""A docstring."""\n\n# A comment.')
    assert start(reworded, cache, 1).communicate()[0] == "2 1\n"
    assert start(reworded, cache, 0.5).communicate()[0] == "1.5 1\n"
    assert start(install(tmp_path / "edited", "x + 2"), cache).communicate()[0] == "3 0\n"


def test_a_kernel_runs_where_its_cache_cannot_be_written(tmp_path):
    printed = start(install(tmp_path, "x + 1"), f"{os.devnull}/cache").communicate()[0]

    assert printed.count("Set GENOPATH_CACHE") == 1
    assert printed.endswith("2 0\n")
