"""Manhattan and Q–Q plots, thinned to what a screen can show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from genopath.data.store import map_positions

COLUMNS, LEVELS = 1000, 80  # A Manhattan plot's points are snapped to this grid.
QQ_POINTS = 200
LEVEL = 0.05  # of each Bonferroni correction on the page


@dataclass(frozen=True)
class GenomeAxis:
    """The chromosomes end to end, from 0 to 1. SNPs without positions are spread out."""

    places: np.ndarray  # of each marker
    stripes: np.ndarray  # of each marker: 0 and 1 on alternate chromosomes
    chromosomes: pd.DataFrame  # the start and length of those that are wide enough to name
    title: str

    @classmethod
    def of(cls, markers: pd.DataFrame) -> "GenomeAxis":
        chrom = markers["chrom"].fillna("unplaced")
        position = map_positions(markers).astype(float)
        in_order = markers.groupby(chrom).cumcount() + 1.0
        unplaced = position.isna().groupby(chrom).transform("any")
        spacing = position[~unplaced].groupby(chrom).max().sum() / max((~unplaced).sum(), 1) or 1
        position = position.mask(unplaced, in_order * spacing)
        lengths = position.groupby(chrom, sort=False).max()
        margin = 0.003 * lengths.sum() or 1
        lengths += 2 * margin
        spans = pd.DataFrame({"start": lengths.cumsum() - lengths, "length": lengths})
        places = (chrom.map(spans["start"]) + margin + position) / lengths.sum()
        spans /= lengths.sum()
        title = "Chromosome" if markers["chrom"].notna().any() else "SNPs (no positions given)"
        stripes = chrom.factorize()[0] % 2
        return cls(places.to_numpy(float), stripes, spans[spans["length"] > 0.012], title)


def scan_plots(axis: GenomeAxis, heights: np.ndarray) -> dict[str, Any]:
    """`heights` has each marker's −log₁₀ p, or NaN. At least one is a number."""
    tested = ~np.isnan(heights)
    line = -np.log10(LEVEL / tested.sum())
    top = 1.05 * max(line, heights[tested].max())
    x, y = np.rint(axis.places * COLUMNS), np.rint(heights / top * LEVELS)
    stripes = [tested & (axis.stripes == stripe) for stripe in (0, 1)]
    return {
        "top": round(top, 2),
        "line": round(line, 2),
        "runs": [_runs(x[stripe].astype(int), y[stripe].astype(int)) for stripe in stripes],
        "qq": _quantiles(heights[tested]),
    }


def _runs(x: np.ndarray, y: np.ndarray) -> list[list[int]]:
    """The occupied cells, as vertical runs: a column, and its lowest and highest level."""
    stride = LEVELS + 2  # so that no run continues into the next column
    cells = np.unique(x * stride + y)
    first = cells[np.diff(cells, prepend=-2) > 1]
    last = cells[np.diff(cells, append=stride * (COLUMNS + 2)) > 1]
    return np.c_[first // stride, first % stride, last % stride].tolist()


def _quantiles(heights: np.ndarray) -> list[list[float]]:
    """Expected and observed heights, and the 95% band. Points thin out towards the origin."""
    size = len(heights)
    rank = np.unique(np.geomspace(1, size, QQ_POINTS).round().astype(int))
    band = [betaincinv(rank, size + 1 - rank, share) for share in (0.975, 0.025)]
    expected, lower, upper = -np.log10([rank / (size + 1), *band])
    return np.c_[expected, np.sort(heights)[size - rank], lower, upper].round(2).tolist()
