"""The network analysis in one process: the workflow's steps in order, without Snakemake."""

from pathlib import Path

from genopath.config import layer_stages
from genopath.network.links import PHENOTYPE, candidate_layers, links_of, within_layers
from genopath.steps import adjust, causes, fit, gwas, paths, prepare, samples, score, tune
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
        share = {"link": link, "shard": shard, "shards": shards, "downstream": downstream, **data}
        tuned = folder / "tuned.npz" if parts > 1 else None
        fits = [folder / f"fit{part}.npz" for part in range(parts)]
        if tuned:
            tune.main(**share, out=tuned, threads=threads)
        for part, out in enumerate(fits):
            fit.main(**share, tuned=tuned, part=part, parts=parts, out=out, threads=threads)
        score.main(**data, link=link, fits=fits, out=folder / "scores.npz")
        return folder / "scores.npz"

    prepare.main(analysis="network", settings=config, out=cohort)
    samples.main(cohort, results / "samples.tsv")
    adjust.main(cohort=cohort, settings=config, out=adjusted)
    stages, scores, judged = layer_stages(config), [], []
    candidates = candidate_layers(stages) if config["network"]["preset"] == "default" else {}
    tests = []
    for entry in sorted(config["gwas"] or [], key=lambda entry: entry["name"]):
        judged.append(work / f"gwas/{entry['name']}.json")
        tests.append(judged[-1].with_suffix(".npy"))
        gwas.main(cohort, adjusted, entry, judged[-1], tests[-1])
    for link in links_of(stages, config["network"]["scope"]):
        if (layers := candidates.pop(link.target, None)) is not None:
            jobs, known = shards if link.target == PHENOTYPE else 1, scores + judged
            for job in range(jobs):
                judged.append(work / f"{link.target}{job}.json")
                causes.main(
                    cohort, adjusted, link.target, layers, job, jobs, known, config, judged[-1]
                )
        scores += [run_shard(link.name, shard, scores + judged) for shard in range(shards)]
    within = within_layers(stages)
    paths.main(cohort, adjusted, scores, judged, within, config, results, tests)
    return results
