"""Every step of a run: what it depends on, what it costs, and which results it writes.

A step is an entry here, a rule of the same name, and the module `genopath.steps.NAME`. Its work
files' folder, its reruns, its requests, its claim on results and `check`'s estimate follow from
the entry. The costs are in formulas.py.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from operator import itemgetter
from typing import Any

from genopath.config import Config, layer_stages
from genopath.config_tables import input_settings
from genopath.network.links import PHENOTYPE, Link, candidate_layers, downstream, within_layers
from genopath.stats.stability.settings import FitSettings
from genopath.workflow.costs import Cost
from genopath.workflow.fanout import JOB_SECONDS, Fanout, splits
from genopath.workflow.formulas import PROVENANCE, Formulas
from genopath.workflow.inputs import analyses
from genopath.workflow.sizes import Sizes

# The network's settings that only choose among finished fits.
_AFTER_FITS = {"fdr", "threshold", "locus_r2", "top_paths", "min_score", "scope"}


@dataclass(frozen=True)
class Step:
    name: str  # RULE, or RULE/INSTANCE where one rule serves several analyses or links
    after: Sequence[str]  # the steps whose files it reads
    options: dict[str, Any]  # for its module, beside the files that its rule names
    cost: Cost  # of each job
    jobs: int = 1
    results: Sequence[str] = ()  # within the results folder. A folder ends in /.

    @property
    def rule(self) -> str:
        return self.name.partition("/")[0]


def steps_of(config: Config, sizes: Sizes) -> list[Step]:
    """The steps that `config` asks for, each after those that it depends on."""
    costs, by_analysis = Formulas(config, sizes), {"network": _network, "roi": _roi}
    steps = []
    for analysis in analyses(config):
        options = {"analysis": analysis, "settings": input_settings(config, analysis)}
        steps.append(Step(f"prepare/{analysis}", [], options, costs.prepare(analysis)))
        steps += by_analysis[analysis](config, costs)
    report = _settings(config, "seed", "filters", "keep_samples", "network", "roi")
    earlier = [step.name for step in steps]
    return [
        *steps,
        Step("report", earlier, report, costs.report(), results=["report.html", "figures/"]),
        Step("provenance", ["report"], {"settings": config}, PROVENANCE, 1, ["provenance.json"]),
    ]


def _network(config: Config, costs: Formulas) -> Iterator[Step]:
    by_link = splits(config, costs.sizes)
    adjust = _network_settings(config, _AFTER_FITS | {"alpha", "subsamples", "permutations"})
    yield Step("adjust", ["prepare/network"], adjust, costs.adjust())
    yield Step("samples", ["prepare/network"], {}, costs.samples(), results=["samples.tsv"])
    yield Step("scans", ["adjust"], {}, costs.scans(), results=["scans.tsv", "scans/"])
    # No job, but a folder that outlasts a change of inputs. Its files are named by content.
    yield Step("kept_fits", [], asdict(FitSettings.of(config)), Cost(0, 0), jobs=0)
    candidates = candidate_layers(layer_stages(config)) if FitSettings.of(config).calibrated else {}
    causes: dict[str, str] = {}  # each judged assay's step
    gwas = [
        Step(f"gwas/{entry['name']}", ["adjust"], {"entry": entry}, costs.gwas(entry["name"]))
        for entry in sorted(config["gwas"] or [], key=itemgetter("name"))
    ]
    yield from gwas
    for link, split in by_link.items():
        later = downstream(by_link, link.target) if link.follows_paths else []
        scores = [f"score/{each.name}" for each in later] + [step.name for step in gwas if later]
        assays = {link.target, *(each.target for each in later)}
        if link.target in candidates.keys() - causes.keys():
            after = scores + [causes[assay] for assay in causes if assay in assays]
            yield _causes(config, costs, link.target, candidates[link.target], split.targets, after)
            causes[link.target] = f"causes/{link.target}"
        judged = [causes[assay] for assay in causes if assay in assays and later]
        yield from _link(config, costs, link, split, scores + judged)
    within = within_layers(layer_stages(config))
    edges = {"snp_gene", "gene_phenotype"} | {link.table for link in by_link}
    edges |= {Link(layer, layer).table for layer in within}
    yield Step(
        "paths",
        [
            *(f"score/{link.name}" for link in by_link),
            *causes.values(),
            *(step.name for step in gwas),
        ],
        _settings(config, "seed", "network") | {"within": within},
        costs.paths(),
        results=[
            *_tsv("{}", "causes signals paths mediators loci layers bounds score_counts qq"),
            *_tsv("edges/{}", " ".join(sorted(edges))),
            "network.graphml",
        ],
    )


def _causes(
    config: Config,
    costs: Formulas,
    assay: str,
    candidates: list[str],
    targets: int,
    after: list[str],
) -> Step:
    """Phenotypes are dealt among jobs. A layer's genes are not known beforehand, and share one."""
    seconds = costs.causes(targets).seconds
    shards = min(targets, math.ceil(seconds / JOB_SECONDS)) if assay == PHENOTYPE else 1
    options = {"assay": assay, "candidates": candidates, "shards": shards}
    options |= _settings(
        config,
        "network.preset",
        "network.permutations",
        "network.subsamples",
        *["network.fdr"] * bool(after),
    )
    cost = costs.causes(targets / shards)
    return Step(f"causes/{assay}", ["adjust", *after], options, cost, shards)


def _link(
    config: Config, costs: Formulas, link: Link, split: Fanout, scores: list[str]
) -> list[Step]:
    """Tuning is a job of its own only where several fit jobs share it."""
    tuning, fitting = split.tune_seconds / split.shards, split.fit_seconds / split.shards
    fits = split.fits / split.shards
    cutoff = "fdr" if config["network"]["preset"] == "default" else "threshold"
    unused = _AFTER_FITS - {cutoff} if scores else _AFTER_FITS
    options: dict[str, Any] = {"link": link.name, "shards": split.shards}
    options |= _network_settings(config, unused, "seed")
    steps, after = [], ["adjust", "kept_fits", *scores]
    if split.parts > 1:
        cost = costs.fit(link, tuning, 0)
        steps = [Step(f"tune/{link.name}", after, options, cost, split.shards)]
        after, tuning = [steps[0].name], 0
    fit = Step(
        f"fit/{link.name}",
        after,
        options | {"parts": split.parts},
        costs.fit(link, tuning + fitting / split.parts, fits / split.parts),
        split.shards * split.parts,
    )
    options = {"link": link.name} | _network_settings(config, _AFTER_FITS - {"locus_r2"}, "seed")
    cost = costs.score(link, split.targets / split.shards, fits)
    return [*steps, fit, Step(f"score/{link.name}", [fit.name], options, cost, split.shards)]


def _roi(config: Config, costs: Formulas) -> Iterator[Step]:
    def step(
        name: str, after: str, keys: str = "", jobs: int = 1, results: Sequence[str] = ()
    ) -> Step:
        options = _settings(config, *keys.split()) if keys else {}
        return Step(name, after.split(), options, getattr(costs, name)(), jobs, results)

    folds = config["roi"]["folds"]
    clustering = "roi.linkage roi.distance roi.cut roi.redundant_r2"
    metrics = _tsv("roi/{}", "metrics fold_metrics predictions")
    summary = [*_tsv("roi/{}", "loci associations"), "roi/summary.txt", "roi/summary.json"]
    tables = _tsv("roi/{}", "snps weights tuning cophenetic dendrogram clusters")
    yield step("roi_split", "prepare/roi", "seed roi.folds roi.inner_folds")
    yield step("roi_cluster", "roi_split", clustering, jobs=folds + 1)
    yield step("roi_select", "roi_cluster", "roi.groupings roi.n_snps", jobs=folds + 1)
    yield step("roi_predict", "roi_select", "roi.n_snps roi.kernels", jobs=folds)
    yield step("roi_metrics", "roi_predict", results=metrics)
    yield step("roi_loci", "roi_split", "seed")
    yield step("roi_summary", "roi_loci roi_metrics", "roi.fdr roi.groupings", results=summary)
    yield step("roi_tables", "roi_select", results=tables)
    yield step("roi_model", "roi_metrics", "seed roi.kernels", results=["roi/model.json"])


def _tsv(pattern: str, names: str) -> list[str]:
    return [f"{pattern.format(name)}.tsv" for name in names.split()]


def _network_settings(config: Config, unused: set[str], *others: str) -> dict[str, Config]:
    keys = [f"network.{key}" for key in config["network"] if key not in unused]
    return _settings(config, *keys, *others)


def _settings(config: Config, *keys: str) -> dict[str, Config]:
    """The option that gives a step the part of `config` named by keys such as "network.fdr"."""
    picked: Config = {}
    for key in keys:
        section, _, name = key.partition(".")
        if name:
            picked.setdefault(section, {})[name] = config[section][name]
        else:
            picked[section] = config[section]
    return {"settings": picked}
