"""List a layer's genes that reach a phenotype: only edges into those can be on a path."""

from pathlib import Path

from genopath.data.store import Store
from genopath.files import save_json
from genopath.network.reach import path_genes, pool_links
from genopath.records import load
from genopath.stats.stability.scores import Scores
from genopath.stats.stability.settings import Cutoff
from genopath.steps.runner import Settings, run


def main(cohort: Path, layer: str, scores: list[Path], settings: Settings, out: Path) -> None:
    """`scores` are those of the links downstream of `layer`, from the phenotypes backwards."""
    cutoff, shards = Cutoff.of(settings), [load(path, Scores) for path in scores]
    pools = pool_links(list(Store(cohort).layers), shards, cutoff)
    save_json(sorted(path_genes(pools, layer, cutoff.permutations).items()), out)


if __name__ == "__main__":
    run(main)
