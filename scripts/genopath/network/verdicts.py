"""Which genes are causes of one phenotype, directly or through later genes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from genopath.network.judged import Judged
from genopath.network.links import PHENOTYPE, Node
from genopath.stats.causes import MIN_PROBABILITY, cause_q_values

UNLIKELY = 0.05  # A gene with a lower probability is `not_mediated`.
NEGLIGIBLE = 1e-3  # A chain with a lower probability is not followed further upstream.


@dataclass(frozen=True)
class Cause:
    """A gene's probability of being a cause, and its likeliest chain to the phenotype."""

    probability: float
    q_value: float
    chain: tuple[Node, ...]


class Verdicts:
    """From the direct causes of the phenotype and of the genes `reached`, which reach it.

    `direct[gene, target]` is a gene's row in the target's table of causes.
    """

    def __init__(self, judged: Judged, phenotype: int, reached: set[Node], fdr: float) -> None:
        self.phenotype, self.fdr = (PHENOTYPE, phenotype), fdr
        self.targets = {t: judged[t] for t in [self.phenotype, *sorted(reached)] if t in judged}
        self.direct: dict[tuple[Node, Node], Any] = {}
        self._sources: dict[Node, list[tuple[Node, float]]] = defaultdict(list)
        for target, causes in self.targets.items():
            genes = causes.genes.dropna(subset="probability")
            for row in genes.assign(q_value=cause_q_values(genes["probability"])).itertuples():
                self.direct[(row.layer, row.gene), target] = row
                self._sources[target].append(((row.layer, row.gene), row.probability))
        self.causes = self._combined()
        self.called = {gene for gene, cause in self.causes.items() if self.passes(cause)}

    def passes(self, claim: Any) -> bool:
        """Whether a claim with a `probability` and a `q_value` is called."""
        return claim.probability > MIN_PROBABILITY and claim.q_value <= self.fdr

    def probability(self, gene: Node, target: Node) -> float:
        """That changing `gene` changes `target`, or NaN if it was not judged."""
        claim = (
            self.causes.get(gene) if target == self.phenotype else self.direct.get((gene, target))
        )
        return claim.probability if claim else np.nan

    def instrument(self, gene: Node) -> int:
        """The strongest instrument of a gene in `causes`."""
        return int(self.direct[gene, self.causes[gene].chain[1]].snp)

    def carried(self, gene: Node) -> list[int]:
        """A judged gene's instrument, then the leads of the signals that it would carry."""
        target = self.causes[gene].chain[1]
        leads = self.targets[target].signals["snp"]
        return [self.instrument(gene), *(int(leads[s]) for s in self.direct[gene, target].signals)]

    def direction(self, genes: tuple[Node, ...], carries_snp: bool) -> str:
        """The verdict on a path through `genes`, whose SNP the first of them may carry."""
        links = [self.probability(*pair) for pair in pairwise([*genes, self.phenotype])]
        if any(probability < UNLIKELY for probability in links):
            return "not_mediated"
        probable = all(probability > MIN_PROBABILITY for probability in links)
        called = probable and carries_snp and self.called.issuperset(genes)
        return "mediated" if called else "undetermined"

    def _combined(self) -> dict[Node, Cause]:
        """Chains that end in different genes count as independent, and of the others the best."""
        best: dict[Node, dict[Node, tuple[float, tuple[Node, ...]]]] = defaultdict(dict)
        for probability, chain in sorted(self._chains((self.phenotype,), 1.0)):
            best[chain[0]][chain[-2]] = probability, chain
        genes = sorted(best)
        probabilities = [-np.expm1(sum(_log_miss(p) for p, _ in best[g].values())) for g in genes]
        q_values = cause_q_values(np.array(probabilities))
        return {
            gene: Cause(float(probability), float(q_value), max(best[gene].values())[1])
            for gene, probability, q_value in zip(genes, probabilities, q_values, strict=True)
        }

    def _chains(
        self, chain: tuple[Node, ...], probability: float
    ) -> Iterator[tuple[float, tuple[Node, ...]]]:
        for gene, step in self._sources.get(chain[0], []):
            if gene not in chain:
                yield probability * step, (gene, *chain)
                if probability * step >= NEGLIGIBLE:
                    yield from self._chains((gene, *chain), probability * step)


def _log_miss(probability: float) -> float:
    return np.log1p(-probability) if probability < 1 else -np.inf
