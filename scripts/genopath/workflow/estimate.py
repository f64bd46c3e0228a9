"""What a run will take, for `genopath check`."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from genopath.config import Config, layer_list
from genopath.workflow import costs, fanout
from genopath.workflow.sizes import Sizes, measure


def describe(config: Config, summaries: dict[str, dict[str, Any]]) -> str:
    """`summaries` holds the summary of each analysis's store."""
    counts = [summary["counts"] for summary in summaries.values()]
    sizes = Sizes(*(max(count[field.name] for count in counts) for field in fields(Sizes)))
    planned = measure(config)  # The workflow sizes its jobs before anything is read.
    jobs = list(_jobs(config, planned))
    hours = sum(number * cost.core_seconds for number, cost in jobs) / 3600
    memory = max(cost.mem_mb() for _, cost in jobs)
    return (
        "== The run, roughly ==\n\n"
        f"Jobs        {sum(number for number, _ in jobs):,}\n"
        f"Core-hours  {hours:,.2f}\n"
        f"Memory      {memory / 1000:,.1f} GB requested by the largest job\n"
        f"Disk        {disk_bytes(config, sizes) / 1e9:,.2f} GB"
    )


def disk_bytes(config: Config, sizes: Sizes) -> float:
    stores = (bool(config["phenotypes"]) + bool(config["rois"])) * (sizes.samples + 60) * sizes.snps
    outputs = sum(layer.outputs for layer in fanout.layers(config, sizes).values())
    fits = 100 * outputs * config["network"]["subsamples"]
    return 1e7 + stores + 8 * sizes.samples * sizes.genes + fits


def _jobs(config: Config, sizes: Sizes) -> Iterator[tuple[int, costs.Cost]]:
    """Each kind of job, with its number."""
    cost = costs.of_cohort(config, sizes)
    numbers = {"report": 1, "provenance": 1, "prepare": 0}
    if config["phenotypes"]:
        numbers |= dict.fromkeys(("prepare", "compile", "adjust", "paths"), 1)
        numbers["path_genes"] = len(layer_list(config))
    if config["rois"]:
        folds = config["roi"]["folds"]
        numbers |= dict.fromkeys(("roi_compile", "roi_split", "roi_metrics", "roi_tables"), 1)
        numbers |= dict.fromkeys(("roi_cluster", "roi_select"), folds + 1)
        numbers |= {"roi_predict": folds, "roi_model": 1, "prepare": numbers["prepare"] + 1}
    yield from ((number, cost[step]) for step, number in numbers.items() if number)
    for layer in fanout.layers(config, sizes).values():
        per_shard = {"tune": 1, "fit": layer.parts, "merge": 1, "score": 1}
        for step, each in costs.of_layer(layer, sizes).items():
            yield layer.shards * per_shard[step], each
