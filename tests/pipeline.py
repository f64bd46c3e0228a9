"""The network analysis in one process: the workflow's steps in order, without Snakemake."""

from pathlib import Path

from genopath.config import layer_stages
from genopath.network.links import links_of
from genopath.steps import adjust, fit, paths, prepare, score, tune
from genopath.steps.runner import Settings


def run_network(config: Settings, *, shards: int = 1, parts: int = 1, threads: int = 1) -> Path:
    """Run every step for a loaded config, and return its results folder.

    Each link's targets are dealt among `shards`, and each shard's subsamples among `parts`.
    """
    results = Path(config["results"])
    work = results / "work/network"
    cohort, adjusted = work / "cohort", work / "adjusted"
    data = {"cohort": cohort, "adjusted": adjusted, "kept": work / "kept", "settings": config}

    def run_shard(link: str, shard: int, downstream: list[Path]) -> Path:
        folder = work / link / str(shard)
        share = {"link": link, "shard": shard, "shards": shards, "scores": downstream, **data}
        tuned = folder / "tuned.npz" if parts > 1 else None
        fits = [folder / f"fit{part}.npz" for part in range(parts)]
        if tuned:
            tune.main(**share, out=tuned, threads=threads)
        for part, out in enumerate(fits):
            fit.main(**share, tuned=tuned, part=part, parts=parts, out=out, threads=threads)
        score.main(**data, link=link, fits=fits, out=folder / "scores.npz")
        return folder / "scores.npz"

    prepare.main(analysis="network", settings=config, out=cohort)
    adjust.main(cohort=cohort, settings=config, out=adjusted)
    scores = []
    for link in links_of(layer_stages(config), config["network"]["scope"]):
        scores += [run_shard(link.name, shard, scores) for shard in range(shards)]
    paths.main(cohort, adjusted, scores, config, results)
    return results
