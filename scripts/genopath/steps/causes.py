"""Judge the genes of some layers as causes of one assay's targets."""

from collections.abc import Sequence
from pathlib import Path

from genopath.data.store import Store
from genopath.network.genome import Genome
from genopath.network.judged import save_judged
from genopath.network.judging import judge
from genopath.network.study import Study
from genopath.steps.runner import Settings, run
from genopath.steps.shards import load_reach


def main(
    cohort: Path,
    adjusted: Path,
    assay: str,
    candidates: Sequence[str],
    shard: int,
    shards: int,
    downstream: list[Path],
    settings: Settings,
    out: Path,
) -> None:
    """The targets are a shard of the phenotypes, or the genes that the `downstream` files reach."""
    study = Study(Store(cohort), adjusted)
    reach, share = load_reach(study, downstream, settings), slice(shard, None, shards)
    save_judged(judge(Genome(study), assay, list(candidates), reach, share), out)


if __name__ == "__main__":
    run(main)
