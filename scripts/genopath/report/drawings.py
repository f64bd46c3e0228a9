"""The data that the page's scripts draw from. Its size is bounded, whatever the cohort's."""

from itertools import pairwise
from typing import Any

import pandas as pd

from genopath.data.store import map_positions
from genopath.network.links import PHENOTYPE, SNP, Node
from genopath.network.verdicts import UNLIKELY
from genopath.report import regions, scans, words
from genopath.report.evidence import Evidence
from genopath.report.findings import PhenotypeFinding, SignalFinding
from genopath.report.groups import MIN_GROUP
from genopath.report.results import NetworkResults

MAX_ROWS = 2000  # in any table of the page; the result files have the rest
MAX_CAUSES = 1000  # with a card of their own
MAX_SCANS = 50
MAX_REGIONS = 200


def drawings(network: NetworkResults, findings: list[PhenotypeFinding]) -> dict[str, Any]:
    """Cards are named `path RANK` and `cause ROW`, and scans by their phenotype's number."""
    evidence, paths = Evidence(network), list(network.paths.head(MAX_ROWS).itertuples())
    likely = network.causes[network.causes["probability"] >= UNLIKELY].head(MAX_CAUSES)
    cards = {f"path {path.rank}": evidence.path_card(path) for path in paths}
    cards |= {f"cause {cause.Index}": evidence.cause_card(cause) for cause in likely.itertuples()}
    nodes = {node: n for n, node in enumerate(dict.fromkeys(n for p in paths for n in p.route))}
    axis = scans.GenomeAxis.of(network.cohort.markers)
    return {
        "cards": cards,
        "panels": evidence.panels,
        "nodes": [_node(network, node) for node in nodes],
        "paths": [
            {
                "nodes": [nodes[node] for node in path.route],
                "scores": [network.edge(*ends).score for ends in pairwise(path.route)],
                "score": path.score,
                "direction": path.direction if path.genes else "direct",
            }
            for path in paths
        ],
        "scans": _scans(network, findings, axis),
        "genome": {
            "title": axis.title,
            "chromosomes": axis.chromosomes.round(4).reset_index().to_numpy().tolist(),
        },
        "grid": {"columns": scans.COLUMNS, "levels": scans.LEVELS, "steps": regions.STEPS},
        "minGroup": MIN_GROUP,
    }


def _node(network: NetworkResults, node: Node) -> dict[str, str]:
    """`about` is a SNP's position or a gene's ID."""
    about, label = network.names.id(node), network.names[node]
    if node[0] == SNP:
        snp = network.cohort.snps.iloc[node[1]]
        about = words.place(snp["chrom"], map_positions(snp), network.in_cm)
    kind = node[0] if node[0] in (SNP, PHENOTYPE) else "gene"
    return {"label": label, "kind": kind, "assay": node[0], "about": about * (about != label)}


def _scans(
    network: NetworkResults, findings: list[PhenotypeFinding], axis: scans.GenomeAxis
) -> list[dict[str, Any]]:
    """Those with findings first. Every phenotype's first signal is drawn before any second one."""
    genome, index = network.genome, network.scans.set_index("phenotype")
    order = [*(finding.name for finding in findings), *network.paths["phenotype"], *index.index]
    names = [name for name in dict.fromkeys(order) if index["snps"].get(name)][:MAX_SCANS]
    signals = [signal for each in findings if each.name in names for signal in each.signals]
    signals = sorted(signals, key=lambda signal: signal.row.signal)[:MAX_REGIONS]
    windows = [regions.window(genome, signal) for signal in signals]
    eqtls, drawn = regions.eqtl_heights(genome, signals, windows), []
    for name in names:
        heights, scan = network.scan_heights(name), index.loc[name]
        own = [
            _signal(network, signal, axis)
            | (regions.region_plot(genome, signal, at, heights, eqtls) if len(at) else {})
            for signal, at in zip(signals, windows, strict=True)
            if signal.row.phenotype == name
        ]
        about = {
            "phenotype": network.names.node(PHENOTYPE, name)[1],
            "name": name,
            "lambda": words.number(scan["lambda"], ".2f"),
            "source": _source(scan),
            "signals": own,
        }
        drawn.append(about | scans.scan_plots(axis, heights))
    return drawn


def _source(scan: pd.Series) -> str:
    people = f" in {words.count(scan['samples'], 'sample')}" if pd.notna(scan["samples"]) else ""
    origin = scan["file"] if pd.notna(scan["file"]) else "a GWAS"
    return f"{words.count(scan['snps'], 'SNP')}{people}, from {origin}"


def _signal(
    network: NetworkResults, signal: SignalFinding, axis: scans.GenomeAxis
) -> dict[str, Any]:
    row, in_cm = signal.row, network.in_cm
    marker = (network.cohort.markers["snp"] == row.snp).argmax()
    chromosome = words.chromosome(row.chrom) if pd.notna(row.chrom) else ""
    share = words.share(row.variance_explained)
    explained = f", {share} of the variance" if pd.notna(row.variance_explained) else ""
    given = "" if row.phenotype in network.study.gwas else ", given any other signals"
    return {
        "number": row.signal,
        "place": round(axis.places[marker], 4),
        "title": words.interval(row.chrom, row.start, row.end, in_cm) or row.snp,
        "axis": f"Position on {chromosome} ({'cM' if in_cm else 'Mb'})",
        "text": (
            f"Lead SNP {row.snp}, {words.equation('p', row.p_value)}{explained}{given}. "
            f"The credible set has {words.count(row.credible_set_size, 'distinct SNP')}."
        ),
        "candidates": [
            [gene.label, gene.standing, gene.cause and f"cause {gene.cause.Index}"]
            for gene in signal.candidates
        ],
    }
