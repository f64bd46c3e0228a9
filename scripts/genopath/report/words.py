"""Numbers, lists and the results' terms as a reader would write them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

MISSING = "–"
DIRECTIONS = {
    "mediated": "mediated",
    "undetermined": "undetermined",
    "not_mediated": "not mediated",
}
EVIDENCE = {"genetic_and_expression": "genetic and expression", "genetic_only": "genetic only"}
METHODS = {
    "mean": "Mean (no SNPs)",
    "ridge": "Ridge",
    "multivariate": "Least squares",
    "mtfl": "MTFL",
    "gsmurfs": "G-SMuRFS",
    "three_stage_gene": "Three-stage (genes)",
    "three_stage_cluster": "Three-stage (clusters)",
    "three_stage_ld": "Three-stage (LD blocks)",
}


def number(value: Any, spec: str = ",.0f") -> str:
    return MISSING if pd.isna(value) else format(value, spec).replace("-", "−")


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def probability(value: Any) -> str:
    """Two significant digits, and only the first with a power of ten for a small one."""
    if pd.notna(value) and value < 1e-99:  # It may have underflowed.
        return "< 1e−99"
    return number(value, ".1e" if pd.notna(value) and value < 0.001 else ".2g")


def equation(name: str, value: Any) -> str:
    """Such as "p = 0.03"."""
    return f"{name} = {probability(value)}".replace("= <", "<")


def share(value: Any) -> str:
    """A share of variance, which in a GWAS can be tiny."""
    return number(value, ".1%" if value >= 0.01 else ".2%" if value >= 0.001 else ".3%")


def estimate(effect: Any, error: Any) -> str:
    """With two decimals, or up to four where a small error needs them."""
    if pd.isna(effect):
        return MISSING
    decimals = 2 + (error < 0.01) + (error < 0.001)
    return f"{number(effect, f'+.{decimals}f')} ± {number(error, f'.{decimals}f')}"


def certainty(value: Any) -> str:
    """A causal probability, which never reads as 0 or 1."""
    return (
        ">\u00a00.99" if value > 0.99 else "<\u00a00.01" if value < 0.01 else number(value, ".2f")
    )


def count(size: float, noun: str, plural: str | None = None) -> str:
    return f"{size:,.0f} {noun if size == 1 else plural or noun + 's'}"


def span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(number, (ordered[0], ordered[-1]))))


def listing(names: Iterable[str], most: int = 8) -> str:
    """Such as "a, b and c". Past `most` distinct names, the rest are counted."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > most + 1:
        distinct[most:] = [f"{len(distinct) - most:,} others"]
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))


def columns(covariates: Iterable[str]) -> list[str]:
    """The columns behind indicators such as site=Oslo. A level may be one person's alone."""
    return list(dict.fromkeys(name[:1] + name[1:].partition("=")[0] for name in covariates))


def chromosome(chrom: str) -> str:
    """Such as chr11 or chrX. A scaffold keeps its name."""
    return f"chr{chrom}" if re.fullmatch(r"\d+[A-Z]?|[IVX]+|[WYZ]|MT", chrom) else chrom


def place(chrom: Any, position: Any, in_cm: bool) -> str:
    if pd.isna(chrom) or pd.isna(position):
        return "" if pd.isna(chrom) else chromosome(chrom)
    return chromosome(chrom) + (f":{position:.1f} cM" if in_cm else f":{position:,.0f}")


def interval(chrom: Any, start: Any, end: Any, in_cm: bool) -> str:
    """Such as chr2:0.53–0.57 Mb, with the decimals that tell its ends apart."""
    if pd.isna(chrom) or pd.isna(start):
        return place(chrom, None, in_cm)
    start, end = (side / (1 if in_cm else 1e6) for side in (start, end))
    decimals = 1 if in_cm or end - start >= 1 else 2 if end - start >= 0.1 else 3
    ends = dict.fromkeys(f"{side:.{decimals}f}" for side in (start, end))
    return f"{chromosome(chrom)}:{'–'.join(ends)} {'cM' if in_cm else 'Mb'}"


def short(name: str, most: int = 28) -> str:
    """A name that fits in a figure. SVG cannot hold control characters, so they are replaced."""
    name = "".join(character if character.isprintable() else "�" for character in name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def short_names(names: Iterable[str], most: int = 28) -> list[str]:
    """Each of `names` cut short, but for those that would then look alike."""
    cuts = [(name, short(name, most)) for name in names]
    uses = Counter(cut for _, cut in set(cuts))
    return [cut if uses[cut] == 1 else short(name, len(name)) for name, cut in cuts]
