"""A sample that may not be who its label says."""

from typing import NamedTuple

GENOTYPES = "genotypes"  # their name as a `layer`, and in sample_map's column of files


class Suspect(NamedTuple):
    """A row of samples.tsv, which docs/results.md describes."""

    sample: str
    layer: str
    problem: str
    evidence: str
    partner: str | None = None
    rename_to: str | None = None
