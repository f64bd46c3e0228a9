"""Every step of a run: what it depends on, what it costs, and which results it writes.

A step is an entry here, a rule of the same name, and the module `genopath.steps.NAME`. Its work
files' folder, its reruns, its requests, its claim on results and `check`'s estimate follow from
the entry. benchmarks/scale.py compares the costs with what jobs do use.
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
from genopath.workflow.costs import MOST_THREADS, Cost
from genopath.workflow.fanout import JOB_SECONDS, Fanout, splits
from genopath.workflow.inputs import analyses
from genopath.workflow.sizes import Sizes

# The network's settings that only choose among finished fits.
_AFTER_FITS = {"fdr", "threshold", "locus_r2", "top_paths", "min_score", "scope"}


@dataclass(frozen=True)
class Step:
    name: str  # RULE, or RULE/INSTANCE where one rule serves several analyses or links
    after: Sequence[str]  # the steps whose files it reads
    options: dict[str, Any]  # for its module, beside the files that its rule names
    cost: Cost = Cost()  # of each job
    jobs: int = 1
    results: Sequence[str] = ()  # within the results folder. A folder ends in /.

    @property
    def rule(self) -> str:
        return self.name.partition("/")[0]


def steps_of(config: Config, sizes: Sizes) -> list[Step]:
    """The steps that `config` asks for, each after those that it depends on."""
    by_analysis = {"network": _network, "roi": _roi}
    steps = [step for name in analyses(config) for step in by_analysis[name](config, sizes)]
    report = _settings(config, "seed", "filters", "keep_samples", "network", "roi")
    earlier = [step.name for step in steps]
    return [
        *steps,
        Step("report", earlier, report, _tables(sizes), results=["report.html", "figures/"]),
        Step("provenance", ["report"], {"settings": config}, results=["provenance.json"]),
    ]


def _prepare(config: Config, sizes: Sizes, analysis: str) -> Step:
    seconds = 0.05 * sizes.genotypes / 1e6 + 0.5 * sizes.expression / 1e6
    cost = Cost(seconds, 150 + 900 * sizes.snps / 1e6 + 25 * sizes.expression / 1e6)
    options = {"analysis": analysis, "settings": input_settings(config, analysis)}
    return Step(f"prepare/{analysis}", [], options, cost)


def _network(config: Config, sizes: Sizes) -> Iterator[Step]:
    genotypes, expression, snps = sizes.genotypes / 1e6, sizes.expression / 1e6, sizes.snps / 1e6
    by_link, tables = splits(config, sizes), _tables(sizes)
    ancestry = 12e-6 * sizes.samples * min(sizes.snps, 20_000)  # its SNPs are held as floats
    yield _prepare(config, sizes, "network")
    yield Step(
        "adjust",
        ["prepare/network"],
        _network_settings(config, _AFTER_FITS | {"alpha", "subsamples", "permutations"}),
        Cost(
            0.01 * genotypes + expression + sizes.samples / 400 + (sizes.samples / 3000) ** 2,
            _study_mb(sizes) + 25 * expression + 400 * snps + ancestry,
        ),
    )
    yield Step(
        "samples",
        ["prepare/network"],
        {},
        Cost(
            2 + 0.2 * expression + sizes.samples / 1000,
            _study_mb(sizes) + 400 * snps + 100 + 0.05 * sizes.samples,
        ),
        results=["samples.tsv"],
    )
    yield Step(
        "scans",
        ["adjust"],
        {},
        Cost(sizes.phenotypes * (0.01 * genotypes + 15 * snps), _study_mb(sizes) + 1500 * snps),
        results=["scans.tsv", "scans/"],
    )
    # No job, but a folder that outlasts a change of inputs. Its files are named by content.
    yield Step("kept_fits", [], asdict(FitSettings.of(config)), jobs=0)
    candidates = candidate_layers(layer_stages(config)) if FitSettings.of(config).calibrated else {}
    causes: dict[str, str] = {}  # each judged assay's step
    gwas = [_gwas(entry, sizes) for entry in sorted(config["gwas"] or [], key=itemgetter("name"))]
    yield from gwas
    for link, split in by_link.items():
        later = downstream(by_link, link.target) if link.follows_paths else []
        scores = [f"score/{each.name}" for each in later] + [step.name for step in gwas if later]
        assays = {link.target, *(each.target for each in later)}
        if link.target in candidates.keys() - causes.keys():
            after = scores + [causes[assay] for assay in causes if assay in assays]
            yield _causes(config, sizes, link.target, candidates[link.target], split.targets, after)
            causes[link.target] = f"causes/{link.target}"
        judged = [causes[assay] for assay in causes if assay in assays and later]
        yield from _link(config, sizes, link, split, scores + judged)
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
        Cost(2 * tables.seconds, tables.megabytes + 30 * expression),
        results=[
            *_tsv("{}", "causes signals paths mediators loci layers bounds score_counts qq"),
            *_tsv("edges/{}", " ".join(sorted(edges))),
            "network.graphml",
        ],
    )


def _causes(
    config: Config, sizes: Sizes, assay: str, candidates: list[str], targets: int, after: list[str]
) -> Step:
    """Phenotypes are dealt among jobs. A layer's genes are not known beforehand, and share one."""
    seconds = targets * (0.3 + (0.03 * sizes.genotypes + 0.3 * sizes.expression) / 1e6)
    shards = min(targets, math.ceil(seconds / JOB_SECONDS)) if assay == PHENOTYPE else 1
    options = {"assay": assay, "candidates": candidates, "shards": shards}
    options |= _settings(
        config,
        "network.preset",
        "network.permutations",
        "network.subsamples",
        *["network.fdr"] * bool(after),
    )
    cost = Cost(seconds / shards, _tables(sizes).megabytes + 0.3 * sizes.samples)
    return Step(f"causes/{assay}", ["adjust", *after], options, cost, shards)


def _gwas(entry: Config, sizes: Sizes) -> Step:
    """The file is streamed, so memory follows the cohort's size. Time allows for a large file."""
    tables = _tables(sizes)
    cost = Cost(
        120 + 200 * sizes.snps / 1e6 + tables.seconds,
        tables.megabytes + 300 + 900 * sizes.snps / 1e6,
    )
    return Step(f"gwas/{entry['name']}", ["adjust"], {"entry": entry}, cost)


def _link(config: Config, sizes: Sizes, link: Link, split: Fanout, scores: list[str]) -> list[Step]:
    """Tuning is a job of its own only where several fit jobs share it."""
    outputs = split.outputs / split.shards
    study = _study_mb(sizes) + 32 * outputs * sizes.samples / 1e6
    solver = study + MOST_THREADS * min(0.02 * sizes.samples, 200)  # each thread's residuals
    selections = 0.001 * split.fits / split.shards
    tuning, fitting = split.tune_seconds / split.shards, split.fit_seconds / split.shards
    cutoff = "fdr" if config["network"]["preset"] == "default" else "threshold"
    unused = _AFTER_FITS - {cutoff} if scores else _AFTER_FITS
    options: dict[str, Any] = {"link": link.name, "shards": split.shards}
    options |= _network_settings(config, unused, "seed")
    steps, after = [], ["adjust", "kept_fits", *scores]
    if split.parts > 1:
        steps = [Step(f"tune/{link.name}", after, options, Cost(tuning, solver), split.shards)]
        after, tuning = [steps[0].name], 0
    fit = Step(
        f"fit/{link.name}",
        after,
        options | {"parts": split.parts},
        Cost(tuning + fitting / split.parts, solver + selections / split.parts),
        split.shards * split.parts,
    )
    options = {"link": link.name} | _network_settings(config, _AFTER_FITS - {"locus_r2"}, "seed")
    local_tests = 1e-4 * sizes.samples * split.targets / split.shards
    cost = Cost(0.2 * selections + local_tests + 0.01 * split.parts, study + 2 * selections)
    return [*steps, fit, Step(f"score/{link.name}", [fit.name], options, cost, split.shards)]


def _roi(config: Config, sizes: Sizes) -> Iterator[Step]:
    roi, genotypes, snps = config["roi"], sizes.genotypes / 1e6, sizes.snps / 1e6
    study, folds, fits = genotypes + 1000 * snps, roi["folds"], roi["inner_folds"] + 1
    pairs = sizes.samples**2 / 1e6  # the entries of a kernel matrix
    ridge = sizes.samples * min(sizes.samples, sizes.snps) / 1e6
    tuning = 0.02 * sizes.rois * pairs * fits  # of the SVRs, for one method and number of SNPs
    predictions = sizes.samples * sizes.rois * len(roi["n_snps"]) / 1e6
    yield _prepare(config, sizes, "roi")
    yield Step(
        "roi_split",
        ["prepare/roi"],
        _settings(config, "seed", "roi.folds", "roi.inner_folds"),
        Cost((folds + 1) * (1 + sizes.samples / 250) + pairs / 9, study + 0.5 * sizes.samples),
    )
    yield Step(
        "roi_cluster",
        ["roi_split"],
        _settings(config, "roi.linkage", "roi.distance", "roi.cut", "roi.redundant_r2"),
        Cost(5 + 0.1 * genotypes, study + 200),
        jobs=folds + 1,
    )
    yield Step(
        "roi_select",
        ["roi_cluster"],
        _settings(config, "roi.groupings", "roi.n_snps"),
        Cost(
            fits * (3 + 0.1 * genotypes + ridge * sizes.samples / 5000) * (1 + sizes.rois / 50),
            study + 300 + fits * (0.05 * sizes.samples + 16 * ridge) + 30 * ridge,
        ),
        jobs=folds + 1,
    )
    yield Step(
        "roi_predict",
        ["roi_select"],
        _settings(config, "roi.n_snps", "roi.kernels"),
        Cost(5 + tuning * len(roi["n_snps"]) * len(roi["groupings"]), study + 16 * fits * pairs),
        jobs=folds,
    )
    yield Step(
        "roi_metrics",
        ["roi_predict"],
        {},
        Cost(30 * predictions, study + 2500 * predictions),
        results=_tsv("roi/{}", "metrics fold_metrics predictions"),
    )
    yield Step(
        "roi_loci",
        ["roi_split"],
        _settings(config, "seed"),
        Cost(
            sizes.rois * (0.01 * genotypes + sizes.samples / 2500),
            study + 200 + sizes.rois * (1.5 + 0.001 * sizes.samples),
        ),
    )
    yield Step(
        "roi_summary",
        ["roi_loci", "roi_metrics"],
        _settings(config, "roi.fdr", "roi.groupings"),
        Cost(0.02 * genotypes + sizes.rois * sizes.samples / 5000, study + 500 * snps),
        results=[*_tsv("roi/{}", "loci associations"), "roi/summary.txt", "roi/summary.json"],
    )
    yield Step(
        "roi_tables",
        ["roi_select"],
        {},
        Cost(20 * snps, study + 500 * snps),
        results=_tsv("roi/{}", "snps weights tuning cophenetic dendrogram clusters"),
    )
    yield Step(
        "roi_model",
        ["roi_metrics"],
        _settings(config, "seed", "roi.kernels"),
        Cost(tuning, study + 200 + 16 * fits * pairs),
        results=["roi/model.json"],
    )


def _study_mb(sizes: Sizes) -> float:
    # Up to 4,000 samples the kinship may be dense, which only `adjust` finds out.
    kinship = 60 * sizes.samples**2 * (sizes.samples <= 4000)
    genotypes = min(1.7 * sizes.genotypes, 4e8)  # Jobs release the pages that they have read.
    return (genotypes + 8 * sizes.expression + kinship) / 1e6


def _tables(sizes: Sizes) -> Cost:
    seconds = (0.01 * sizes.genotypes + 0.2 * sizes.expression) / 1e6
    return Cost(seconds, _study_mb(sizes) + 400 * sizes.snps / 1e6)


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
