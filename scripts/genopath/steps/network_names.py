"""The study with its names and places, for the steps that write the network's tables."""

from pathlib import Path

from genopath.data.store import Store
from genopath.network.genome import Genome
from genopath.steps.network_data import open_study


def open_genome(cohort: Path, adjusted: Path) -> Genome:
    store, study = Store(cohort), open_study(cohort, adjusted)
    return Genome(study, store.snps, store.measured_genes, store.markers, store.genes)
