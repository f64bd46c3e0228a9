"""samples.tsv: what the store knows of wrong sex and duplicates, and mix-ups between assays."""

from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from genopath.data.store import Store
from genopath.data.suspects import GENOTYPES, Suspect
from genopath.network.adjust import gene_windows
from genopath.stats.mixups import Fits, Profiles, compare

CONFIRMS = 3.0  # A log likelihood ratio by which a third assay vouches for a label.


class Relabelling(NamedTuple):
    """The hypothesis that, in `assay`, the data labelled `sample` are those of `owner`."""

    assay: str
    sample: int
    owner: int


def samples_table(store: Store) -> pd.DataFrame:
    """A row for each suspect sample and problem. No data are changed."""
    fits = _compare_all(store)
    mixups = _blame(fits, [GENOTYPES, *store.layers])
    rows = [Suspect(**row) for row in store.summary["suspects"]]
    rows += _rows(mixups, fits, store.samples)
    table = pd.DataFrame(rows, columns=list(Suspect._fields), dtype="str")
    return table.sort_values(["layer", "problem", "sample", "partner"], ignore_index=True)


def _compare_all(store: Store) -> dict[tuple[str, str], Fits]:
    """The fits of the first assay to the second, for each pair that has enough in common."""
    assays = {GENOTYPES: Profiles(store.codes, np.arange(store.codes.shape[1]))}
    for name, layer in store.layers.items():
        assays[name] = Profiles(layer.values, np.flatnonzero(~np.isnan(layer.values[0])))
    fits = {}
    for source, target in permutations(assays, 2):
        if target == GENOTYPES:
            continue
        nearest = None
        if source == GENOTYPES:
            windows = gene_windows(store.layer_genes(target), store.snps, 0)
            nearest = np.where(windows[:, 1] > 0, windows[:, 0], -1)
        if found := compare(assays[source], assays[target], len(store.samples), nearest):
            fits[target, source] = found
            fits.setdefault((source, target), found.reversed())
    return fits


def _blame(fits: dict[tuple[str, str], Fits], assays: list[str]) -> dict[Relabelling, list[str]]:
    """Each mislabelled sample, with the assays whose data for its owner it fits.

    If sample i of one assay fits sample j of another, either label may be the wrong one. Further
    assays decide. Without them, the assay that is more often wrong is blamed, or the later one.
    """
    witnesses: dict[Relabelling, set[str]] = {}
    for (one, other), fit in fits.items():
        # Genotypes have no noise of their own, so any quiet array would seem to fit them well.
        for i, j in fit.matches() if one != GENOTYPES else ():
            witnesses.setdefault(Relabelling(one, i, j), set()).add(other)
            witnesses.setdefault(Relabelling(other, j, i), set()).add(one)

    def votes(claim: Relabelling) -> int:
        others = [fit for (assay, _), fit in fits.items() if assay == claim.assay]
        against = sum(fit.preference(claim.sample, claim.owner) > CONFIRMS for fit in others)
        return len(witnesses[claim]) - against

    tally = {claim: votes(claim) for claim in witnesses}
    often = Counter(claim.assay for claim in tally if tally[claim] > 1)
    blamed: dict[Relabelling, list[str]] = {}
    settled: set[tuple[str, int]] = set()
    for claim in sorted(
        tally, key=lambda c: (-tally[c], -often[c.assay], -assays.index(c.assay), c)
    ):
        rivals = (Relabelling(other, claim.owner, claim.sample) for other in witnesses[claim])
        if tally[claim] > 0 and claim[:2] not in settled and blamed.keys().isdisjoint(rivals):
            blamed[claim] = sorted(witnesses[claim], key=assays.index)
            settled.add(claim[:2])
    return blamed


def _rows(
    blamed: dict[Relabelling, list[str]], fits: dict[tuple[str, str], Fits], samples: list[str]
) -> list[Suspect]:
    """Rows whose `rename_to`, applied together, leave each sample once in each assay."""
    moved = {claim[:2] for claim in blamed}
    taken: set[tuple[str, int]] = set()
    rows = []

    def add(assay: str, sample: str, problem: str, why: str, partner: str, new: str) -> None:
        evidence = f"{why} To mend it, add to sample_map: {sample},{new},{assay}"
        rows.append(Suspect(sample, assay, problem, evidence, partner, new))

    for (assay, i, j), others in blamed.items():
        fit, name, owner = fits[assay, others[0]], samples[i], samples[j]
        why = f"Its data in {assay} fit those of {owner} in {' and '.join(others)}."
        if len(others) == 1:
            why += f" The wrong label could also be in {others[0]}."
        stays = (assay, j) not in moved and fit.has(j)
        if (assay, j) in taken or stays and fit.is_own(j):
            why += f" {owner} has its own data in {assay} too."
            add(assay, name, "mix_up", why, owner, f"{name}_unused")
            continue
        taken.add((assay, j))
        add(assay, name, "mix_up", why, owner, owner)
        if stays:
            why = f"Its data in {assay} are not its own, which are labelled {name}."
            add(assay, owner, "unmatched", why, name, f"{owner}_unused")
    return rows
