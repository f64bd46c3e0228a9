"""Run the model of causes on each phenotype, and on the genes that reach one."""

from genopath.network.causes import find_causes
from genopath.network.genome import Genome
from genopath.network.judged import Judged, probable_causes
from genopath.network.links import PHENOTYPE
from genopath.network.reach import Reach


def judge(
    genome: Genome, assay: str, candidates: list[str], reach: Reach, shard: slice = slice(None)
) -> Judged:
    """Judge the layers `candidates` as causes of the targets in `assay`, and add them to `reach`.

    Phenotypes can be split by `shard`, and those of a GWAS are left to `judge_gwas`.
    A gene's probable cause in its own layer reaches the
    phenotype too, and is judged in turn.
    """
    judged: Judged = {}
    store = genome.study.store
    phenotypes = range(len(store.phenotypes.names) - len(store.gwas))[shard]
    while True:
        targets = phenotypes if assay == PHENOTYPE else sum(reach.genes(assay).values(), [])
        waiting = sorted({(assay, target) for target in targets} - judged.keys())
        if not waiting:
            return judged
        found = {target: find_causes(genome, *target, candidates) for target in waiting}
        reach.add_causes(probable_causes(found))
        judged |= found
