"""What release 0.1.0 (commit 02ef974) wrote: a config from `init`, and the example's tables."""

from pathlib import Path

import networkx as nx
import pytest

import genopath
from genopath import config

HERE = Path(__file__).parent


def test_a_released_config_keeps_every_setting():
    written, loaded = config.read(HERE / "cohort.yaml"), config.load(HERE / "cohort.yaml")
    for section in ("filters", "network", "roi", "fanout"):
        assert written[section].items() <= loaded[section].items()
    assert loaded["genotypes"] == [str(HERE / "cohort.bed")]


def test_released_results_open_whole(tmp_path):
    genopath.read_results(HERE / "results").write(tmp_path)
    for table in (HERE / "results").rglob("*.tsv"):
        assert (tmp_path / table.relative_to(HERE / "results")).read_text() == table.read_text()
    graphs = (
        nx.read_graphml(folder / "network.graphml") for folder in (tmp_path, HERE / "results")
    )
    assert nx.utils.graphs_equal(*graphs)


def test_a_folder_without_results_is_named(tmp_path):
    with pytest.raises(genopath.UserError, match=f"{tmp_path} has no paths.tsv"):
        genopath.read_results(tmp_path)
