"""From the result tables' IDs to the study's nodes, and to what the page calls each."""

import pandas as pd

from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Node


class Names:
    """A gene goes by its symbol, plus its ID if that is shared, and its layer among several."""

    def __init__(self, genome: Genome) -> None:
        layers = genome.study.layers
        self._ids = {a: pd.Index(genome.features(a)["id"]) for a in [SNP, *layers, PHENOTYPE]}
        self._genes: dict[str, Node] = {}  # by their labels in chains and lists of candidates
        self._names: dict[Node, str] = {}
        for layer in layers:
            genes, prefix = genome.features(layer), f"{layer}: " if len(layers) > 1 else ""
            shared = genes["symbol"].fillna(genes["id"]).duplicated(keep=False)
            rows = zip(genes["id"], genes["symbol"], shared, strict=True)
            for row, (gene, symbol, is_shared) in enumerate(rows):
                name = gene if pd.isna(symbol) else f"{symbol} ({gene})" if is_shared else symbol
                self._genes[genome.label(layer, row)] = layer, row
                self._names[layer, row] = prefix + name

    def __getitem__(self, node: Node) -> str:
        return self._names.get(node) or self.id(node)

    def id(self, node: Node) -> str:
        return self._ids[node[0]][node[1]]

    def node(self, assay: str, name: str) -> Node:
        """The feature of `assay` that has the ID `name`."""
        return assay, self._ids[assay].get_indexer_for([name])[0].item()

    def nodes(self, assays: pd.Series | str, names: pd.Series) -> pd.Series:
        """`node` for whole columns. It is None where the assay is missing."""
        found: list[Node | None] = [None] * len(names)
        assays = pd.Series(assays, names.index)
        for assay, rows in assays.groupby(assays).indices.items():
            features = self._ids[assay].get_indexer(names.iloc[rows]).tolist()
            for row, feature in zip(rows, features, strict=True):
                found[row] = assay, feature
        return pd.Series(found, names.index, object)

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` with the `node` and `label` of the gene in its columns `layer` and `gene`."""
        nodes = self.nodes(table["layer"], table["gene"])
        return table.assign(node=nodes, label=pd.array([n and self[n] for n in nodes], "str"))

    def split(self, text: str, separator: str) -> tuple[Node, ...]:
        """The genes that a table joined into `text`. An ID may itself hold the separator."""
        genes, pending = [], []
        for piece in text.split(separator):
            pending.append(piece)
            if gene := self._genes.get(separator.join(pending)):
                genes.append(gene)
                pending = []
        return tuple(genes)

    def route(self, snp: str, chain: str, phenotype: str) -> tuple[Node, ...]:
        """Every node from the SNP to the phenotype, for a row of paths.tsv or causes.tsv."""
        genes = chain.removesuffix(phenotype).removeprefix(f"{snp} > ").removesuffix(" > ")
        return self.node(SNP, snp), *self.split(genes, " > "), self.node(PHENOTYPE, phenotype)
