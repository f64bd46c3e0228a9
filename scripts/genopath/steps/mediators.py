"""Rank the genes that could explain each phenotype locus."""

from pathlib import Path

import pandas as pd

from genopath.formats.results import write_table
from genopath.network.layers import Layer
from genopath.network.mediators import mediators_table
from genopath.steps.network_names import open_genome
from genopath.steps.runner import Settings, run


def main(cohort: Path, adjusted: Path, edges: Path, settings: Settings, out: Path) -> None:
    genome = open_genome(cohort, adjusted)
    loci = pd.read_parquet(edges / f"{Layer.SNP_PHENOTYPE}.parquet")
    write_table(mediators_table(genome, loci, settings["network"]["locus_r2"]), out)


if __name__ == "__main__":
    run(main)
