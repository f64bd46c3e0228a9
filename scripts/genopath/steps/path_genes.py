"""List the genes that reach a phenotype: only their SNP edges can be on a path."""

from pathlib import Path

from genopath.files import save_json
from genopath.network.pools import path_genes, phenotype_pools
from genopath.network.scores import Scores, combined
from genopath.network.settings import Cut
from genopath.records import load
from genopath.steps.runner import Settings, run


def main(scores: list[Path], settings: Settings, out: Path) -> None:
    cut = Cut.of(settings)
    permutations = 0 if cut.fdr is None else settings["network"]["permutations"]
    layer = combined((load(path, Scores) for path in scores), "gene_phenotype")
    genes = path_genes(phenotype_pools(layer, cut, permutations).values(), permutations)
    save_json(sorted(genes.items()), out)


if __name__ == "__main__":
    run(main)
