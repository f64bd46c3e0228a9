"""The network analysis in one process. The workflow's rules deal out the same calls."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count
from tqdm.auto import tqdm

from genopath.config import Config, layer_stages
from genopath.data.cohort import Cohort
from genopath.data.gwas import read_gwas
from genopath.network.adjust import write_study
from genopath.network.families import families
from genopath.network.genome import Genome
from genopath.network.gwas import judge_gwas
from genopath.network.judged import Judged, probable_causes
from genopath.network.judging import judge
from genopath.network.links import Link, candidate_layers, links_of, within_layers
from genopath.network.neighbourhoods import with_local_eqtl
from genopath.network.reach import Reach
from genopath.network.results import Network, read_results
from genopath.network.samples import samples_table
from genopath.network.study import Study
from genopath.network.tables import tabulate
from genopath.stats.stability.fitting import Tuned, fit, tune
from genopath.stats.stability.scores import Scores, combined
from genopath.stats.stability.scoring import score
from genopath.stats.stability.settings import Cutoff

QUIET_SECONDS = 3  # Shorter work shows no progress bar.


def find_paths(
    cohort: Cohort, *, seed: int | None = None, threads: int | None = None, **network: Any
) -> Network:
    """Find the cohort's SNP → gene → phenotype paths, with the tables that the workflow gives.

    `seed` and `network`, the keys of that section of a config, replace the cohort's own settings.
    `threads` defaults to every available core, and changes no result.

    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> snps = pd.DataFrame(rng.binomial(2, 0.3, (300, 200))).add_prefix("rs").rename("s{}".format)
    >>> genes = pd.DataFrame(rng.normal(size=(300, 20)), snps.index).add_prefix("gene")
    >>> genes["gene3"] += snps["rs7"]
    >>> traits = (genes["gene3"] + rng.normal(size=300)).to_frame("weight")
    >>> network = find_paths(Cohort(genotypes=snps, expression=genes, phenotypes=traits), fdr=0.05)
    >>> network.paths["chain"][0]
    'rs7 > gene3 > weight'
    """
    config = cohort.config(seed, network)
    with tempfile.TemporaryDirectory(prefix="genopath-") as folder:
        study = write_study(cohort.store, config["network"], Path(folder, "study"))
        found = analyse(study, config, threads or cpu_count())
        replace(found, samples=samples_table(cohort.store)).write(folder)
        return read_results(folder)


def analyse(study: Study, config: Config, threads: int) -> Network:
    """From the phenotypes backwards, find each assay's causes and fit the links into it."""
    gwas = {each["name"]: read_gwas(each, study.store.markers)[0] for each in config["gwas"] or []}
    study = replace(study, gwas=gwas)
    genome, cutoff, stages = Genome(study), Cutoff.of(config), layer_stages(config)
    candidates = candidate_layers(stages) if cutoff.fdr else {}
    scores: list[Scores] = []
    judged: Judged = {}
    for name in gwas:
        judged |= judge_gwas(genome, name, gwas[name])
    reach = Reach(study, [], probable_causes(judged), cutoff)
    for link in links_of(stages, config["network"]["scope"]):
        if link.target in candidates:
            judged |= judge(genome, link.target, candidates.pop(link.target), reach)
        scores.append(select(study, link, reach.targets(link), config, threads))
        reach.add_scores(scores[-1])
    return tabulate(study, config, scores, judged, within_layers(stages))


def select(study: Study, link: Link, nulls: dict[int, int], config: Config, threads: int) -> Scores:
    """Stability selection for the targets in `nulls`: tune, fit and score."""
    settings, min_r2 = study.fit_settings(link, config), config["network"]["locus_r2"]
    subsamples, scores = np.arange(settings.subsamples), []
    with tqdm(desc=link.name, unit=" fits", delay=QUIET_SECONDS, leave=False) as bar:
        for family in families(study, link, np.array(list(nulls), int), threads):
            tuned = Tuned.of(family, tune(family, settings), nulls, settings.permutations)
            bar.total = bar.n + tuned.fits(settings)
            selections = fit(family, settings, tuned, subsamples, bar.update)
            scores.append(score(family, settings, tuned, selections, min_r2))
    return with_local_eqtl(study, combined(scores, link.name), min_r2)
