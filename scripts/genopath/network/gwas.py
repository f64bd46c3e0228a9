"""Phenotypes that no sample has, and that a GWAS's summary statistics stand for."""

import logging

import numpy as np

from genopath import mapped
from genopath.data.assay import Gwas
from genopath.data.store import ALLELE
from genopath.errors import UserError
from genopath.network.causes import Causes, cause_tables, middle_layers, panel_of
from genopath.network.genome import Genome
from genopath.network.judged import Judged
from genopath.network.links import PHENOTYPE, SNP
from genopath.stats.gwas_causes import judge_by_gwas
from genopath.stats.gwas_signals import GwasScan


def judge_gwas(genome: Genome, name: str, gwas: Gwas) -> Judged:
    """The causes and signals of the phenotype `name`. Its signals also have a `probability`."""
    study, snps = genome.study, genome.features(SNP)
    reference, z = study.store.ld_codes, gwas.z.copy()
    if reference is not study.store.codes:
        for where, block in mapped.blocks(reference):
            z[where][np.ptp(block, axis=1) == 0] = np.nan
    places = snps["pos"].to_numpy(float, na_value=np.nan) / genome.local_reach
    scan = GwasScan(z, gwas.samples, reference, places + 1e6 * study.chromosomes)
    if not len(scan.tested):
        raise UserError(
            f"No SNP of the GWAS {name} has both a position in bases and genotypes for its LD.\n"
            "Give positions with `markers` in the config, and check `ld_reference`."
        )
    effects, misfits = scan.effects()
    if misfits:
        logging.getLogger("genopath").warning(
            "%s: regions where the LD does not fit the GWAS get one signal at most: %d (%s).",
            name,
            len(misfits),
            ", ".join(snps["snp"].iloc[misfits[:10]]),
        )
    layers = middle_layers(genome, study.layers)
    verdicts, signals, chances = judge_by_gwas(
        panel_of(study), list(layers.values()), scan, effects, gwas.effect / ALLELE
    )
    found = cause_tables(genome, verdicts, signals, list(layers))
    target = PHENOTYPE, study.store.phenotypes.names.index(name)
    return {target: Causes(found.genes, found.signals.assign(probability=np.array(chances)))}
