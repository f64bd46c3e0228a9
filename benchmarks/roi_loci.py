"""The ROI analysis's loci against a scan per region and a MANOVA scan, on real LD.

    python -m benchmarks.roi_loci [--replicates 24] [--first 0] [--scenarios spread single ...]

Each replicate has 427 people, 400 adjacent SNPs from each of HLC's 22 autosomes, 24 regions
correlated at 0.25, and 10 planted loci. The scans adjust for the same ancestry axes, and their SNPs
are clumped into loci in the same way. They are told the truth: each is cut where its realised FDR
over all replicates is the same as ours.
"""

from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from bed_reader import open_bed
from scipy.special import fdtrc

from benchmarks.hlc import hlc_bed
from benchmarks.replicates import Record, mean_and_error, publish, run_replicates, study_parser
from benchmarks.truth import TAGGING_R2
from genopath.data.store import ALLELE
from genopath.roi.associations import association_table
from genopath.roi.data import RoiData, missing_patterns
from genopath.roi.loci import LOCUS_R2, find_loci
from genopath.roi.split import Split, split_samples
from genopath.seeds import generator
from genopath.stats.loci import clump, unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.relatedness import find_structure

FDR, REGIONS, LOCI, WINDOW, CORRELATION = 0.1, 24, 10, 400, 0.25
SINGLE_EFFECT = 0.23  # Effects are in a region's standard deviations per one of the SNP.
METHODS = ["genopath", "scan per region", "MANOVA scan"]


@dataclass(frozen=True)
class RoiScenario:
    spread: int = LOCI // 2  # loci with an effect from N(0, spread_effect²) on every region
    single: int = LOCI // 2  # loci with SINGLE_EFFECT on one region
    spread_effect: float = 0.06
    confounded: bool = False  # two ancestries, sibships of four, and missing values
    as_large: bool = False  # analysed as a large cohort is, with normal null copies


ROI_SCENARIOS = {
    "spread": RoiScenario(LOCI, 0),
    "spread_strong": RoiScenario(LOCI, 0, spread_effect=0.075),
    "single": RoiScenario(0, LOCI),
    "confounded": RoiScenario(confounded=True),
    "confounded_null": RoiScenario(0, 0, confounded=True),
    "confounded_null_as_large": RoiScenario(0, 0, confounded=True, as_large=True),
}


def simulate(scenario: RoiScenario, rng: np.random.Generator) -> tuple[RoiData, np.ndarray]:
    """A cohort, and the planted effects as SNPs by regions."""
    calls, chromosomes = real_genotypes(rng)
    n = calls.shape[1]
    family = np.arange(n) // 4
    population = family % 2
    if scenario.confounded:
        calls = _sibships(_drifted(calls, chromosomes, population, rng), chromosomes, family, rng)
    frequency = calls.mean(axis=1) / 2
    common = np.minimum(frequency, 1 - frequency)
    calls, chromosomes, common = (a[common >= 0.01] for a in (calls, chromosomes, common))

    effects = np.zeros((len(calls), REGIONS))
    for k, chromosome in enumerate(rng.permutation(22)[: scenario.spread + scenario.single]):
        snp = rng.choice(np.flatnonzero((chromosomes == chromosome) & (common >= 0.1)))
        if k < scenario.spread:
            effects[snp] = rng.normal(0, scenario.spread_effect, REGIONS)
        else:
            effects[snp, rng.integers(REGIONS)] = SINGLE_EFFECT
    values = CORRELATION**0.5 * rng.normal(size=(n, 1))
    values = values + (1 - CORRELATION) ** 0.5 * rng.normal(size=(n, REGIONS))
    if scenario.confounded:
        # Families explain 30% of each region, and correlate regions otherwise than the rest does.
        shared = rng.normal(size=(n, REGIONS // 2)).repeat(2, axis=1)[family]
        values = 0.7**0.5 * values + 0.3**0.5 * shared
        values += population[:, None] * rng.normal(size=REGIONS)
        values[rng.random(values.shape) < 0.1] = np.nan
        values[(population == 1) & (rng.random(n) < 0.8), :6] = np.nan
    planted = effects.any(axis=1)
    values += n**0.5 * unit_rows(calls[planted]).T @ effects[planted]
    samples, rois = ([f"{k:03}" for k in range(size)] for size in values.shape)
    codes = np.ascontiguousarray(calls * ALLELE, np.uint8)
    codes.flags.writeable = False
    return RoiData(samples, codes, chromosomes, rois, values, np.empty((n, 0))), effects


def real_genotypes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """SNPs by people, with a missing call set to the rounded mean, and each SNP's chromosome."""
    bed, on_each = _hlc()
    rows = np.concatenate([on[rng.integers(len(on) - WINDOW) :][:WINDOW] for on in on_each])
    calls = bed.read(np.s_[:, rows]).T
    calls = np.where(np.isnan(calls), np.nanmean(calls, axis=1, keepdims=True).round(), calls)
    return calls.astype(float), np.arange(22).repeat(WINDOW)


@cache
def _hlc() -> tuple[open_bed, list[np.ndarray]]:
    bed = open_bed(hlc_bed(), num_threads=1)
    return bed, [np.flatnonzero(bed.chromosome == str(number)) for number in range(1, 23)]


def _drifted(
    calls: np.ndarray, chromosomes: np.ndarray, population: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """In population 1, each chromosome of 40% of people is that of one of two founders."""
    calls = calls.copy()
    for chromosome in range(22):
        heirs = np.flatnonzero((population == 1) & (rng.random(len(population)) < 0.4))
        window = calls[chromosomes == chromosome]
        window[:, heirs] = window[:, rng.choice(rng.choice(len(population), 2), len(heirs))]
        calls[chromosomes == chromosome] = window
    return calls


def _sibships(
    calls: np.ndarray, chromosomes: np.ndarray, family: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each chromosome is that of one of the family's first two people, so siblings share half."""
    donors = 4 * family + rng.integers(2, size=(22, len(family)))
    return np.take_along_axis(calls, donors[chromosomes], axis=1)


def scans(data: RoiData, split: Split) -> list[np.ndarray]:
    """Each SNP's least p-value over regions, and its MANOVA p-value (missing values as means)."""
    x, least = data.genotypes.astype(np.float32), np.ones(len(data.genotypes))
    residuals, everyone = np.zeros(data.values.shape), NullModel(split.inferred.T)
    for rows, rois in missing_patterns(data.values):
        model = NullModel(split.inferred[rows].T)
        y = residuals[np.ix_(rows, rois)] = model.standardised(data.values[rows][:, rois].T).T
        own = x.compress(rows, axis=1)
        lengths = np.einsum("ij,ij->i", own, own, dtype=float) - np.square(own @ model.basis.T).sum(
            1
        )
        r2 = np.square(own @ y).max(axis=1) / np.maximum(lengths, 1) / rows.sum()
        least = np.minimum(least, fdtrc(1, model.freedom - 1, (model.freedom - 1) * r2 / (1 - r2)))
    r2 = np.square(unit_rows(everyone.adjusted(x)) @ np.linalg.qr(residuals)[0]).sum(axis=1)
    freedom = everyone.freedom - REGIONS
    return [least, fdtrc(REGIONS, freedom, freedom / REGIONS * r2 / (1 - r2))]


def measure(name: str, seed: int) -> list[Record]:
    """A record per method and locus: its `rank` statistic, and the planted SNP that it tags."""
    data, effects = simulate(ROI_SCENARIOS[name], generator(seed, "roi_loci", name))
    ancestry, relatives = find_structure(data.genotypes, data.chromosomes, data.measured)
    split = split_samples(data, 5, 3, seed, ancestry.project(data.genotypes).T, relatives)
    with patch.object(RoiData, "is_large", ROI_SCENARIOS[name].as_large):
        loci, causal = find_loci(data, split, seed), np.flatnonzero(effects.any(axis=1))
        pairs = association_table(data, split, loci, FDR)
    found = {METHODS[0]: (loci.snps, loci.q_values)}
    for method, p in zip(METHODS[1:], scans(data, split), strict=True):
        top = np.argsort(p)[:600]
        leads = clump(data.genotypes[top], data.chromosomes[top], np.arange(len(top)), LOCUS_R2)
        found[method] = top[np.unique(leads)], p[top[np.unique(leads)]]

    def tagged(snp: int) -> int:
        r2 = np.square(unit_rows(data.genotypes[causal]) @ unit_rows(data.genotypes[snp]))
        return int(causal[r2.argmax()]) if r2.max(initial=0) >= TAGGING_R2 else -1

    key = {"scenario": name, "seed": seed}
    records = [key | {"method": "planted", "rank": len(causal), "tags": -1}]
    for method, (snps, ranks) in found.items():
        for snp, rank in zip(snps, ranks, strict=True):
            records.append(key | {"method": method, "rank": float(rank), "tags": tagged(snp)})
    for snp, roi, q in pairs[["snp", "roi", "q_value"]].itertuples(index=False):
        planted = tagged(snp)
        tags = planted if planted >= 0 and effects[planted, int(roi)] else -1
        records.append(key | {"method": "associations", "rank": q, "tags": tags})
    return records


def outcomes(records: pd.DataFrame, seeds: np.ndarray, cut: float) -> pd.DataFrame:
    """For each replicate, the false share of the loci up to `cut`, and the planted loci found."""
    kept = records[records["rank"] <= cut]
    false = (kept["tags"] < 0).groupby(kept["seed"]).mean()
    true = kept[kept["tags"] >= 0].groupby("seed")["tags"].nunique()
    return pd.DataFrame({"fdr": false, "true": true}).reindex(seeds).fillna(0)


def at_fdr(records: pd.DataFrame, seeds: np.ndarray, fdr: float) -> pd.DataFrame:
    """The outcomes at the loosest cut whose realised FDR is within `fdr`."""
    ranked = records.sort_values("rank")
    by_seed = (ranked["tags"] < 0).groupby(ranked["seed"])
    shares = by_seed.cumsum() / (by_seed.cumcount() + 1)
    realised = (shares - shares.groupby(ranked["seed"]).shift(fill_value=0)).cumsum() / len(seeds)
    at_cuts = realised.groupby(ranked["rank"]).last()
    return outcomes(records, seeds, at_cuts.index[at_cuts <= fdr + 1e-9].max())


def summary(records: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, scenario in records.groupby("scenario", sort=False):
        seeds = scenario["seed"].unique()
        of = {m: scenario[scenario["method"] == m] for m in [*METHODS, "associations"]}
        ours, pairs = (outcomes(of[m], seeds, FDR) for m in (METHODS[0], "associations"))
        row = {"Scenario": name, "Replicates": len(seeds), "FDR": mean_and_error(ours["fdr"])}
        row["Loci found"] = mean_and_error(ours["true"], 2)
        for method in METHODS[1:]:
            rival = at_fdr(of[method], seeds, ours["fdr"].mean())
            row[f"By the {method}"] = mean_and_error(rival["true"], 2)
        rows.append(row | {"FDR of associations": mean_and_error(pairs["fdr"])})
    return pd.DataFrame(rows)


def main() -> None:
    parser = study_parser(__doc__, "roi_loci", replicates=24)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--scenarios", nargs="+", choices=ROI_SCENARIOS, default=list(ROI_SCENARIOS)
    )
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.replicates)
    records = run_replicates(measure, [(n, seed) for seed in seeds for n in args.scenarios], args)
    publish({f"Loci at q ≤ {FDR}": summary(records)}, args.out / "summary.md")


if __name__ == "__main__":
    main()
