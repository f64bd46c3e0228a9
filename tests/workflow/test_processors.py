import os
import subprocess
import sys
from pathlib import Path

import pytest

PROBE = """
from genopath.workflow.processors import keep_to_avx2
keep_to_avx2(kernels=True)
import numba, numpy, threadpoolctl
from numpy._core._multiarray_umath import __cpu_features__ as features
print(threadpoolctl.threadpool_info()[0]["architecture"], features["X86_V4"], numba.config.CPU_NAME)
"""


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="it needs AVX2")
def test_the_libraries_keep_to_avx2_without_complaint():
    command = [sys.executable, "-W", "error", "-c", PROBE]
    env = {name: value for name, value in os.environ.items() if "CPU" not in name}
    assert subprocess.check_output(command, env=env).split() == [b"Haswell", b"False", b"x86-64-v3"]
