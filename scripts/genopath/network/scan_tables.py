"""Every SNP's test for each phenotype, in the columns of the GWAS Catalog's GWAS-SSF."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri

from genopath.files import atomic
from genopath.formats.results import write_table
from genopath.network.batches import batches
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.network.study import Study

TESTS_AT_ONCE = 8_000_000  # Phenotypes that are scanned together share a pass over the genotypes.
SMALLEST_P = 1e-300
SUMMARY_COLUMNS = ["phenotype", "file", "samples", "snps", "lambda", "heritability"]

_NUMBERED = {"X": "23", "Y": "24", "MT": "25"}


class Scan(NamedTuple):
    phenotype: str
    table: pd.DataFrame
    heritability: float  # the median over chromosomes, or NaN without relatives


def scans(study: Study) -> Iterator[Scan]:
    """A scan for each phenotype that enough genotyped samples have."""
    link, names = Link(SNP, PHENOTYPE), study.assays[PHENOTYPE].names
    every = np.arange(len(study.values(SNP)))
    testable = [target for target in range(len(names)) if not study.obstacle(link, target)]
    step = TESTS_AT_ONCE // len(every) + 1
    for targets in (testable[start : start + step] for start in range(0, len(testable), step)):
        results = {target: np.empty((4, len(every))) for target in targets}
        heritabilities: dict[int, dict[int, float]] = defaultdict(dict)
        features = None
        for batch in batches(study, link, dict.fromkeys(targets, every)):
            if batch.features is not features:
                features, frequencies = batch.features, batch.features.mean(axis=1) / 2
            results[batch.target][:, batch.sources] = *batch.tests, frequencies
            chromosome = study.chromosomes[batch.sources[0]]
            heritabilities[batch.target][chromosome] = batch.association.heritability
        for target, found in results.items():
            table = _ssf_table(study.store.markers, found, len(study.rows(link, target)))
            typical = median(heritabilities[target].values())
            yield Scan(names[target], table, typical if study.summary["related_pairs"] else np.nan)


def write_scans(study: Study, results: Path) -> None:
    """Write `scans/` and its index `scans.tsv` into the folder `results`."""
    files, rows = file_names(study.assays[PHENOTYPE].names), []
    with atomic(results / "scans") as folder:
        folder.mkdir()
        for phenotype, table, heritability in scans(study):
            write_table(table, folder / files[phenotype], missing="#NA")
            sizes = table["n"].iat[0], table["p_value"].count()
            inflation = chdtri(1, table["p_value"].median()) / chdtri(1, 0.5)
            rows.append((phenotype, f"scans/{files[phenotype]}", *sizes, inflation, heritability))
    write_table(pd.DataFrame(rows, columns=SUMMARY_COLUMNS), results / "scans.tsv")


def file_names(phenotypes: list[str]) -> dict[str, str]:
    """A name for each phenotype's file that is safe, and distinct even where case is ignored."""
    stems = {name: re.sub(r"[^A-Za-z0-9.-]+", "_", name).strip("._-")[:100] for name in phenotypes}
    uses = Counter(stem.lower() for stem in stems.values())
    for name, stem in stems.items():
        if not stem or uses[stem.lower()] > 1:
            # No other stem has two underscores in a row.
            stems[name] = f"{stem}__{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return {name: f"{stem}.tsv.gz" for name, stem in stems.items()}


def _ssf_table(markers: pd.DataFrame, results: np.ndarray, samples: int) -> pd.DataFrame:
    """`results` has the effect, its error, the p-value and the frequency of each distinct SNP."""
    effect, error, p_value, frequency = results[:, markers["column"]]
    chrom = markers["chrom"]
    if not chrom.isin([*_NUMBERED.values(), "IX"]).any():  # If so, the codes would be ambiguous.
        chrom = chrom.replace(_NUMBERED)
    return pd.DataFrame(
        {
            "chromosome": chrom,
            "base_pair_location": markers["pos"],
            "effect_allele": markers["effect_allele"],
            "other_allele": markers["other_allele"],
            "beta": effect * markers["sign"],
            "standard_error": error,
            "effect_allele_frequency": np.where(markers["sign"] > 0, frequency, 1 - frequency),
            "p_value": np.maximum(p_value, SMALLEST_P),
            "rsid": markers["snp"].where(markers["snp"].str.fullmatch(r"rs\d+")),
            "n": samples,
            "snp": markers["snp"],
        }
    )
