"""The network's result tables, in memory and as files."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

import networkx as nx
import pandas as pd

from genopath.errors import UserError
from genopath.files import atomic
from genopath.formats.results import read_table, write_table


@dataclass(frozen=True, repr=False)
class Network:
    """Each attribute is the DataFrame of the result file of its name, in docs/results.md.

    `edges` holds a table for each kind of edge, such as `edges["snp_gene"]`.
    """

    causes: pd.DataFrame
    signals: pd.DataFrame
    paths: pd.DataFrame
    edges: dict[str, pd.DataFrame]
    loci: pd.DataFrame
    mediators: pd.DataFrame
    layers: pd.DataFrame
    bounds: pd.DataFrame
    score_counts: pd.DataFrame
    qq: pd.DataFrame
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        return f"<Network of {len(self.paths)} paths, {sum(map(len, self.edges.values()))} edges>"

    @cached_property
    def graph(self) -> nx.DiGraph:
        """Every kept edge. A node's ID is `KIND:NAME`, since names may recur across assays."""
        graph = nx.DiGraph()
        for table, edges in self.edges.items():
            for edge in edges.to_dict("records"):
                kinds = _kinds(table, edge)
                ends = [f"{kinds[0]}:{edge['source']}", f"{kinds[1]}:{edge['target']}"]
                graph.add_node(ends[0], name=edge["source"], kind=kinds[0])
                graph.add_node(ends[1], name=edge["target"], kind=kinds[1])
                known = [key for key in ("score", "q_value", "effect") if pd.notna(edge[key])]
                graph.add_edge(*ends, **{key: float(f"{edge[key]:.6g}") for key in known})
        return graph

    def write(self, folder: Path | str) -> None:
        """Write the tables and network.graphml into `folder`, as a run of the workflow does."""
        tables = {name: getattr(self, name) for name in _TABLES if getattr(self, name).shape[1]}
        tables |= {f"edges/{name}": table for name, table in self.edges.items()}
        for name, table in tables.items():
            write_table(table, Path(folder, f"{name}.tsv"))
        with atomic(Path(folder, "network.graphml")) as partial:
            nx.write_graphml(self.graph, partial)


def _kinds(table: str, edge: dict) -> list[str]:
    """The assays at an edge's ends. The layer `expression` is called `gene`."""
    if "source_layer" in edge:
        assays = [edge["source_layer"], edge["target_layer"]]
    else:
        assays = [edge.get("layer", end) if end == "gene" else end for end in table.split("_")]
    return ["gene" if assay == "expression" else assay for assay in assays]


_TABLES = [each.name for each in fields(Network) if each.name != "edges"]


def read_results(folder: Path | str) -> Network:
    """The network in a results folder. A table that an older release did not write is empty."""
    folder = Path(folder).expanduser()
    if not (folder / "paths.tsv").is_file():
        raise UserError(f"{folder} has no paths.tsv. Give the results folder of a finished run.")
    files = {name: folder / f"{name}.tsv" for name in _TABLES}
    return Network(
        edges={file.stem: read_table(file) for file in sorted(folder.glob("edges/[!.]*.tsv"))},
        **{name: read_table(f) if f.exists() else pd.DataFrame() for name, f in files.items()},
    )
