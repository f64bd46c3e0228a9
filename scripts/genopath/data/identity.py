"""Checks that the genotypes belong to their samples: recorded sex, and duplicates.

They need only a few common SNPs, which are set aside while the genotypes are read. So `check`,
which stores no genotypes, finds what a run finds.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from genopath.data.duplicates import duplicate_pairs
from genopath.data.inputs import Inputs, positions
from genopath.data.sex import infer_sex
from genopath.data.store import ALLELE
from genopath.data.suspects import GENOTYPES, Suspect
from genopath.formats.names import plain

_MALE = {"m": 1, "male": 1, "man": 1, "f": 0, "female": 0, "woman": 0}


class CheckedSnps(NamedTuple):
    """Some common SNPs in genome order: their codes by genotyped samples, and chromosomes."""

    codes: np.ndarray
    chrom: pd.Series


def genotype_file_sexes(inputs: Inputs, samples: list[str]) -> np.ndarray:
    """The `samples`' sex as a .fam or like file has it: 1 if male, 0 if female, or NaN."""
    if not inputs.genotypes or not (sexes := inputs.genotypes.sources[0].sexes):
        return np.full(len(samples), np.nan)
    male = pd.Series(sexes).str.lower().map(_MALE | {"1": 1, "2": 0}).to_numpy(float)
    return male[positions(inputs.rosters[0].ids, samples)]


def recorded_sexes(inputs: Inputs, samples: list[str]) -> dict[str, pd.Series]:
    """Each record of the `samples`' sex as lower-case text, by the name of its file."""
    records = {}
    if inputs.genotypes and (source := inputs.genotypes.sources[0]).sexes:
        sexes = pd.Series(source.sexes).iloc[positions(inputs.rosters[0].ids, samples)]
        records[source.path.name] = sexes.replace({"1": "male", "2": "female"})
    for panel in inputs.panels.get("covariates", []) + inputs.panels.get("phenotypes", []):
        for name, row in zip(panel.names, panel.values, strict=True):
            if plain(name) in ("sex", "gender"):
                records[panel.path.name] = pd.Series(row).reindex(positions(panel.samples, samples))
    return {name: pd.Series(row.array, dtype="str").str.lower() for name, row in records.items()}


def suspect_genotypes(
    snps: CheckedSnps, samples: list[str], sexes: dict[str, pd.Series]
) -> list[Suspect]:
    """Samples of the wrong sex, and duplicates. `samples` starts with the genotyped ones."""
    rows = [
        Suspect(samples[i], GENOTYPES, "wrong_sex", evidence)
        for i, evidence in _wrong_sex(snps, sexes).items()
    ]
    autosomal = snps.codes[~snps.chrom.isin(["X", "Y"])]
    for pair in duplicate_pairs(autosomal).itertuples() if len(autosomal) else ():
        for one, other in (pair.first, pair.second), (pair.second, pair.first):
            evidence = (
                f"Its genotypes differ from those of {samples[other]} at {pair.differing:,} of "
                f"{pair.compared:,} SNPs compared, as in one individual, twins or clones."
            )
            rows.append(Suspect(samples[one], GENOTYPES, "duplicate", evidence, samples[other]))
    return sorted(rows)


def _wrong_sex(snps: CheckedSnps, sexes: dict[str, pd.Series]) -> dict[int, str]:
    if not sexes:
        return {}
    inferred, found = infer_sex(snps.codes, snps.chrom), {}
    for name, recorded in sorted(sexes.items()):
        for i in np.flatnonzero(_as_male(recorded, inferred) + inferred == 1).tolist():
            x = snps.codes[snps.chrom.isin(["X"]), i]
            called = x[x & 1 == 0].astype(int)
            heterozygous = (np.abs(called - ALLELE) < ALLELE / 2).sum()
            wrong, right = ("female", "male") if inferred[i] else ("male", "female")
            found[i] = (
                f"It is {wrong} in {name}, but has a {right}'s genotypes: heterozygous at "
                f"{heterozygous} of {len(called)} SNPs compared on X."
            )
    return found


def _as_male(recorded: pd.Series, inferred: np.ndarray) -> np.ndarray:
    """1, 0 or NaN. Of two numbers, the one with more inferred females stands for female."""
    male = recorded.map(_MALE).to_numpy(float)
    numbers = pd.to_numeric(recorded, errors="coerce")
    codes = numbers[numbers >= 0].value_counts().sort_index().nlargest(2).index
    if np.isnan(male).all() and len(codes) == 2:
        lean = [np.nansum(inferred[numbers == c] - 0.5) / (numbers == c).sum() for c in codes]
        return numbers.map({codes[np.argmin(lean)]: 0, codes[np.argmax(lean)]: 1}).to_numpy(float)
    return male
