"""Choose alpha for one shard of a link's targets, ahead of the jobs that fit its parts."""

from pathlib import Path

from genopath.data.store import Store
from genopath.network.study import Study
from genopath.records import save
from genopath.steps.runner import Settings, run
from genopath.steps.shards import Shard, open_kept


def main(
    cohort: Path,
    adjusted: Path,
    kept: Path,
    link: str,
    shard: int,
    shards: int,
    downstream: list[Path],
    settings: Settings,
    out: Path,
    threads: int = 1,
) -> None:
    """The alphas go to the folder `kept`, and the shard's targets to `out`."""
    study = Study(Store(cohort), adjusted)
    mine = Shard.dealt(study, link, downstream, settings, slice(shard, None, shards))
    for _ in mine.tuned(study, link, open_kept(kept, study, link, settings), threads):
        pass
    save(out, mine)


if __name__ == "__main__":
    run(main)
