"""From the result tables' IDs to the study's genes, and to what the page calls each."""

import pandas as pd

from genopath.network.genome import Genome
from genopath.network.links import Node


class GeneNames:
    """A gene goes by its symbol, plus its ID if that is shared, and its layer among several."""

    def __init__(self, genome: Genome) -> None:
        self._by_id: dict[tuple[str, str], Node] = {}
        self._by_label: dict[str, Node] = {}
        self._names: dict[Node, str] = {}
        for layer in genome.study.layers:
            genes = genome.features(layer)
            prefix = f"{layer}: " if len(genome.study.layers) > 1 else ""
            shared = genes["symbol"].fillna(genes["id"]).duplicated(keep=False)
            rows = zip(genes["id"], genes["symbol"], shared, strict=True)
            for row, (gene, symbol, is_shared) in enumerate(rows):
                name = gene if pd.isna(symbol) else f"{symbol} ({gene})" if is_shared else symbol
                self._by_id[layer, gene] = self._by_label[genome.label(layer, row)] = layer, row
                self._names[layer, row] = prefix + name

    def __getitem__(self, gene: Node) -> str:
        return self._names[gene]

    def labelled(self, table: pd.DataFrame, column: str = "gene") -> pd.DataFrame:
        """`table` with the `node` and `label` of the gene in its columns `layer` and `column`."""
        nodes = [self._by_id.get(key) for key in zip(table["layer"], table[column], strict=True)]
        labels = pd.array([node and self._names[node] for node in nodes], "str")
        return table.assign(node=pd.Series(nodes, table.index, object), label=labels)

    def split(self, text: str, separator: str) -> tuple[Node, ...]:
        """The genes that a table joined into `text`. An ID may itself hold the separator."""
        genes, pending = [], []
        for piece in text.split(separator):
            pending.append(piece)
            if gene := self._by_label.get(separator.join(pending)):
                genes.append(gene)
                pending = []
        return tuple(genes)

    def along(self, chain: str, snp: str, phenotype: str) -> tuple[Node, ...]:
        """The genes of a `chain` of paths.tsv or causes.tsv."""
        return self.split(chain.removeprefix(f"{snp} > ").removesuffix(f" > {phenotype}"), " > ")
