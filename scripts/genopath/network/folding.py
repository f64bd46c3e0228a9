"""Tell each mechanism once: drop a path that a longer one explains."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

from genopath.network.conditional import CompleteCases
from genopath.network.links import Node
from genopath.network.ranking import Chain
from genopath.network.study import Study
from genopath.network.subnetwork import Subnetwork
from genopath.stats.causes import MIN_PROBABILITY

Nodes = tuple[Node, ...]

LEFT_OVER_P = 0.01


def fold(study: Study, subnetwork: Subnetwork, paths: list[Chain]) -> list[Chain]:
    """One phenotype's `paths`, less those that only skip genes of longer ones.

    The skipped genes must explain each edge that skips them. A `mediated` path is folded only into
    a probable one. A direct path needs no test if a `mediated` path has its SNP, but one gene that
    is not called cannot take its place.
    """
    mediated = {
        nodes
        for nodes in (path.nodes for path in paths if len(path.nodes) > 2)
        if subnetwork.direction(nodes[0][1], nodes[1:-1]) == "mediated"
    }
    carried = {(nodes[0], nodes[-1]) for nodes in mediated}
    longer: dict[Nodes, list[Nodes]] = defaultdict(list)
    for path in (path for path in paths if len(path.nodes) > 3):
        for shorter in _shortcuts(path.nodes):
            if shorter not in mediated or path.probability > MIN_PROBABILITY:
                longer[shorter].append(path.nodes)
    return [
        path
        for path in paths
        if path.nodes not in carried
        and not (path.nodes in longer and _explained(study, path.nodes, longer[path.nodes]))
    ]


def _shortcuts(nodes: Nodes) -> Iterator[Nodes]:
    for size in range(len(nodes) - 2):
        for genes in combinations(nodes[1:-1], size):
            yield nodes[0], *genes, nodes[-1]


def _explained(study: Study, nodes: Nodes, longer: list[Nodes]) -> bool:
    for source, target in pairwise(nodes):
        skipped = {n for path in longer for n in path[path.index(source) + 1 : path.index(target)]}
        if skipped and not _separates(study, source, target, sorted(skipped)):
            return False
    return True


def _separates(study: Study, source: Node, target: Node, given: list[Node]) -> bool:
    """Whether what the genes leave of the edge is insignificant, or under half of it."""
    cases = CompleteCases(study, target, [assay for assay, _ in (source, *given)])
    total, left = cases.correlation(source, target), cases.correlation(source, target, given)
    return bool(cases.p_value(left, len(given)) > LEFT_OVER_P or abs(left) < abs(total) / 2)
