"""Give every edge its q-value, and write the tables of those that are kept."""

import logging
from pathlib import Path

import networkx as nx
import pandas as pd

from genopath.files import atomic
from genopath.formats.results import write_table
from genopath.network import diagnostics
from genopath.network.edges import graph, layer_tables, pool_layers
from genopath.network.scores import Scores
from genopath.network.settings import Cut
from genopath.records import load
from genopath.steps.network_names import open_genome
from genopath.steps.runner import Settings, run

log = logging.getLogger("genopath.edges")


def main(
    cohort: Path, adjusted: Path, scores: list[Path], settings: Settings, results: Path, work: Path
) -> None:
    genome, cut = open_genome(cohort, adjusted), Cut.of(settings)
    study, network = genome.study, settings["network"]
    pools = pool_layers([load(path, Scores) for path in scores], cut, network["permutations"])
    min_r2 = None if cut.fdr is None else network["locus_r2"]
    tables = {layer: layer_tables(genome, layer, pools[layer], min_r2) for layer in pools}
    with atomic(work) as folder:
        folder.mkdir()
        for layer, table in tables.items():
            table.numbered.to_parquet(folder / f"{layer}.parquet")
            write_table(table.edges, results / f"edges/{layer}.tsv")
            log.info("%s: kept %d edges", layer, len(table.edges))
    with atomic(results / "network.graphml") as partial:
        nx.write_graphml(graph({layer: table.edges for layer, table in tables.items()}), partial)
    loci = pd.concat(table.loci for table in tables.values())
    write_table(loci.sort_values(["target", "lead"], kind="stable"), results / "loci.tsv")
    write_table(diagnostics.layers_table(study, pools), results / "layers.tsv")
    write_table(diagnostics.bounds_table(study, pools, cut), results / "bounds.tsv")
    write_table(diagnostics.score_counts_table(study, pools), results / "score_counts.tsv")


if __name__ == "__main__":
    run(main)
