from pathlib import Path

import numpy as np
import pytest

from genopath import mapped


def resident_bytes(path):
    """How much of the file this process has mapped into memory."""
    sections = Path("/proc/self/smaps").read_text().split(str(path))[1:]
    return 1024 * sum(int(section.split("Rss:")[1].split()[0]) for section in sections)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(mapped, "RESIDENT", 2**23)
    values = np.random.default_rng(0).integers(256, size=(300, 40_000), dtype=np.uint8)
    np.save(tmp_path / "values.npy", values)
    return values, tmp_path / "values.npy"


@pytest.mark.parametrize("mode", ["r", None])
def test_blocks_make_up_the_chosen_rows_and_columns(stored, mode):
    values, path = stored
    rows, columns = np.random.default_rng(1).permutation(300)[:250], np.arange(5, 40_000, 2)
    found = np.zeros((250, len(columns)), np.uint8)

    for positions, block in mapped.blocks(np.load(path, mmap_mode=mode), rows, columns):
        assert block.size <= mapped.BLOCK
        found[positions] = block

    np.testing.assert_array_equal(found, values[rows][:, columns])


@pytest.mark.skipif(not Path("/proc/self/smaps").exists(), reason="needs Linux's /proc")
def test_a_walk_leaves_no_page_mapped(stored):
    values = np.asarray(np.load(stored[1], mmap_mode="r"))
    assert sum(int(block.sum()) for _, block in mapped.blocks(values)) == stored[0].sum()
    assert resident_bytes(stored[1]) == 0
    values.sum()
    assert resident_bytes(stored[1]) >= values.nbytes


def test_changes_to_a_private_mapping_survive_a_walk(stored):
    values = np.load(stored[1], mmap_mode="c")
    values[:] = 7
    mapped.take(values, np.arange(300))
    assert (values == 7).all()
