"""The network analysis in one process: the workflow's steps in order, without Snakemake."""

from pathlib import Path

from genopath.config import layer_stages
from genopath.network.links import links_of
from genopath.steps import adjust, fit, path_genes, paths, prepare, score, tune
from genopath.steps.runner import Settings


def run_network(config: Settings, *, shards: int = 1, parts: int = 1, threads: int = 1) -> Path:
    """Run every step for a loaded config, and return its results folder.

    Each link's targets are dealt among `shards`, and each shard's subsamples among `parts`.
    """
    results = Path(config["results"])
    work = results / "work/network"
    cohort, adjusted = work / "cohort", work / "adjusted"
    data = {"cohort": cohort, "adjusted": adjusted}

    def run_shard(link: str, shard: int, genes: Path | None) -> Path:
        folder = work / link / str(shard)
        tuned, scores = folder / "tuned.npz", folder / "scores.npz"
        fits = [folder / f"fit{part}.npz" for part in range(parts)]
        tune.main(
            **data,
            link=link,
            shard=shard,
            shards=shards,
            path_genes=genes,
            settings=config,
            out=tuned,
            threads=threads,
        )
        for part, out in enumerate(fits):
            fit.main(
                **data,
                tuned=tuned,
                part=part,
                parts=parts,
                settings=config,
                out=out,
                threads=threads,
            )
        score.main(**data, tuned=tuned, fits=fits, settings=config, out=scores)
        return scores

    prepare.main(analysis="network", settings=config, out=cohort)
    adjust.main(cohort=cohort, settings=config, out=adjusted)
    scores = []
    for link in links_of(layer_stages(config), config["network"]["scope"]):
        genes = work / f"{link.target}.genes.json" if link.follows_paths else None
        if genes:
            path_genes.main(cohort, link.target, scores, config, genes)
        scores += [run_shard(link.name, shard, genes) for shard in range(shards)]
    paths.main(**data, scores=scores, settings=config, results=results)
    return results
