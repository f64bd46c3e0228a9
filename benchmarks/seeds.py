"""How much of the mouse liver's network two seeds share.

    python -m benchmarks.seeds

Overlap is intersection over union, averaged over the pairs of seeds in which either has an edge,
and then over traits. Gene edges are found for every trait, and whole paths for a few.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.real_data import LIVER
from benchmarks.replicates import command_parser, markdown, study_of
from genopath import Cohort, find_paths
from genopath.network.analysis import select
from genopath.network.links import PHENOTYPE, Link
from genopath.stats.stability.pools import pool
from genopath.stats.stability.settings import Cutoff

FILES = {name: LIVER / f"{name}.tsv.gz" for name in ("genotypes", "expression")}
FILES |= {name: LIVER / f"{name}.tsv" for name in ("markers", "phenotypes", "covariates")}
PATH_TRAITS = ["total_fat", "HDL_Chol", "Total_Chol", "weight_g"]

Found = dict[str, list[set]]  # by trait, then by seed


def gene_edges(seeds: list[int]) -> Found:
    cohort, link, found = Cohort(**FILES), Link("expression", PHENOTYPE), defaultdict(list)
    study = study_of(cohort)
    for config in (cohort.config(seed, {}) for seed in seeds):
        cutoff = Cutoff.of(config)
        for trait, name in enumerate(study.assays[PHENOTYPE].names):
            scores = select(study, link, {trait: cutoff.permutations}, config, threads=1)
            found[name].append(set(pool(scores, [trait], cutoff).edges["source"]))
    return found


def paths(seeds: list[int]) -> Found:
    """A path is the same only if its lead SNP is."""
    cohort, found = Cohort(**FILES, phenotype_columns=PATH_TRAITS), defaultdict(list)
    for seed in seeds:
        table = find_paths(cohort, seed=seed, threads=1).paths
        for name in PATH_TRAITS:
            found[name].append(set(table["chain"][table["phenotype"] == name]))
    return found


def summary(found: Found) -> pd.DataFrame:
    """A row for each trait with any edge, and one for them all."""
    counts = pd.DataFrame({name: map(len, sets) for name, sets in found.items() if any(sets)}).T
    overlaps = [
        np.mean([len(a & b) / len(a | b) for a, b in combinations(found[name], 2) if a | b])
        for name in counts.index
    ]
    counts.loc[f"All {len(counts)}"] = counts.sum()
    return pd.DataFrame(
        {
            "Trait": counts.index,
            "Found, by seed": counts.astype(str).agg(", ".join, axis=1),
            "Overlap": [f"{overlap:.0%}" for overlap in [*overlaps, np.mean(overlaps)]],
        }
    )


def main() -> None:
    parts = {"genes": gene_edges, "paths": paths}
    parser = command_parser(__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for part in args.parts:
        print(markdown(summary(parts[part](args.seeds))), flush=True)


if __name__ == "__main__":
    main()
