"""Regional plots: a signal's associations with the phenotype and its candidates, and the genes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from genopath import mapped
from genopath.data.store import map_positions
from genopath.network.batches import batches
from genopath.network.genome import Genome
from genopath.network.links import SNP, Link, Node
from genopath.report.findings import SignalFinding
from genopath.stats.loci import unit_rows

TRACKS = 4  # candidates
FLANK = 30  # markers, at least, on each side of the credible set
SPACED, BEST = 250, 40  # markers drawn: evenly spaced ones, and each track's strongest
MAX_GENES = 250
LD_SAMPLES = 5000  # at most, since r² is drawn in fifths
STEPS = 2000  # of a position, across the window


def window(genome: Genome, signal: SignalFinding) -> pd.DataFrame:
    """The markers around a signal and its local candidates, with `pos` in the map's unit.

    It is empty if the signal has no position.
    """
    markers, row = genome.study.store.markers, signal.row
    markers = markers[markers["chrom"].isin([row.chrom])]
    markers = markers.assign(pos=map_positions(markers)).dropna(subset="pos")
    if markers.empty or pd.isna(row.start):
        return markers[:0]
    ends = [row.start, row.end]
    for gene in signal.candidates[:TRACKS]:
        if gene.local:
            ends += genome.features(gene.node[0]).iloc[gene.node[1]][["start", "end"]].tolist()
    margin = max((max(ends) - min(ends)) / 3, 0 if "cm" in markers else genome.local_reach / 2)
    positions = markers["pos"].to_numpy(float)
    first = np.searchsorted(positions, [row.start, min(ends) - margin]) - [FLANK, 1]
    last = np.searchsorted(positions, [row.end, max(ends) + margin], "right") + np.array([FLANK, 1])
    return markers.iloc[max(first.min(), 0) : last.max()]


def eqtl_heights(
    genome: Genome, signals: Sequence[SignalFinding], windows: Sequence[pd.DataFrame]
) -> dict[Node, pd.Series]:
    """Each drawn candidate's −log₁₀ p by SNP number, from the test that its edges get."""
    wanted: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    for signal, markers in zip(signals, windows, strict=True):
        for layer, gene in (each.node for each in signal.candidates[:TRACKS]):
            earlier = wanted[layer].get(gene, np.empty(0, int))
            wanted[layer][gene] = np.union1d(earlier, markers["column"])
    parts = defaultdict(list)
    for layer, genes in wanted.items():
        for batch in batches(genome.study, Link(SNP, layer), genes):
            p_values = np.maximum(batch.tests.p_value, 1e-300)
            parts[layer, batch.target].append(pd.Series(-np.log10(p_values), batch.sources))
    return {gene: pd.concat(some) for gene, some in parts.items()}


def region_plot(
    genome: Genome,
    signal: SignalFinding,
    markers: pd.DataFrame,
    heights: np.ndarray,
    eqtls: Mapping[Node, pd.Series],
) -> dict[str, Any]:
    """`markers` is the signal's window, and `heights` the phenotype's −log₁₀ p at all markers."""
    row, genes = signal.row, [gene for gene in signal.candidates[:TRACKS] if gene.node in eqtls]
    tracks = [heights[markers.index], *(eqtls[gene.node][markers["column"]] for gene in genes)]
    tested = ~np.isnan(tracks[0]) | (markers["snp"] == row.snp).to_numpy()  # A GWAS lacks some.
    markers, values = markers[tested], np.nan_to_num(np.vstack(tracks)[:, tested])
    lead = np.argmax(markers["snp"] == row.snp)
    spaced = np.linspace(0, len(markers) - 1, SPACED).round().astype(int)
    drawn = np.unique(np.r_[lead, spaced, np.argsort(-values, kind="stable")[:, :BEST].ravel()])
    everyone = np.arange(genome.study.store.codes.shape[1])
    samples = everyone[:: len(everyone) // LD_SAMPLES + 1]
    codes = mapped.take(genome.study.store.codes, markers["column"].to_numpy()[drawn], samples)
    lead, dosages = np.searchsorted(drawn, lead), unit_rows(codes.astype(float))
    fifths = np.minimum((dosages @ dosages[lead]) ** 2 * 5, 4).astype(int)  # of r²

    start, end = float(markers["pos"].min()), float(markers["pos"].max())
    margin = 0.02 * (end - start) or 1
    start, end, unit = start - margin, end + margin, 1 if "cm" in markers else 1e6

    def steps(positions: Any) -> list[Any]:
        shares = np.clip((np.asarray(positions, float) - start) / (end - start), 0, 1)
        return np.rint(shares * STEPS).astype(int).tolist()

    annotated = _annotated(genome, signal, start, end) if "cm" not in markers else pd.DataFrame()
    return {
        "window": [start / unit, end / unit],
        "credible": steps([row.start, row.end]),
        "x": steps(markers["pos"].iloc[drawn]),
        "lead": int(lead),
        "ld": fifths.tolist(),
        "tracks": [
            {"name": name, "note": note, "y": y}
            for name, note, y in zip(
                [row.phenotype, *(gene.label for gene in genes)],
                ["", *(gene.standing for gene in genes)],
                values[:, drawn].round(1).tolist(),
                strict=True,
            )
        ],
        "genes": [
            [gene.name, *steps([gene.start, gene.end]), gene.is_candidate]
            for gene in annotated.head(MAX_GENES).itertuples()
        ],
        "undrawn": max(len(annotated) - MAX_GENES, 0),
    }


def _annotated(genome: Genome, signal: SignalFinding, start: float, end: float) -> pd.DataFrame:
    """The genes in the window: the candidates, then those nearest to the lead."""
    genes = genome.study.store.genes.dropna(subset=["chrom", "start", "end"])
    genes = genes[(genes["chrom"] == signal.row.chrom) & (genes["end"] >= start)]
    genes = genes[genes["start"] <= end]
    candidates = [genome.features(a)["id"].iat[n] for a, n in (g.node for g in signal.candidates)]
    genes = genes.assign(
        name=genes["symbol"].fillna(genes["gene"]),
        is_candidate=genes["gene"].isin(candidates),
        distance=((genes["start"] + genes["end"]) / 2 - signal.row.pos).abs(),
    )
    order = {"by": ["is_candidate", "distance", "gene"], "ascending": [False, True, True]}
    return genes.sort_values(**order)
