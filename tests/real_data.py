"""The real data sets, which lie beside a clone if they are there at all."""

import pytest

from benchmarks.real_data import DATA as DATA

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
