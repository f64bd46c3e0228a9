"""Realised false discovery rates and power, on simulated cohorts, through `find_paths`.

    python -m benchmarks.calibration --processes 2

A SNP edge is false if its lead tags (r² >= 0.2) no SNP that acts on that output. A gene edge is
false unless the gene mediates or its eQTL tags a locus of the phenotype. A path is false if either
edge is. Settings are the defaults, but with every gene fitted and every path listed.
"""

import pandas as pd

from benchmarks.replicates import (
    FDR,
    Record,
    analyse,
    mean_and_error,
    publish,
    run_replicates,
    study_parser,
)
from benchmarks.scenarios import SCENARIOS
from benchmarks.single_snp import single_snp_edges
from benchmarks.truth import Edge, Truth, pairs

PRESETS = ["default", "paper"]
SINGLE_SNP = "single-SNP"
LAYERS = {
    "snp_gene": "SNP → gene, all",
    "snp_path_gene": "SNP → gene, on paths",
    "gene_phenotype": "Gene → phenotype",
    "snp_phenotype": "SNP → phenotype",
    "paths": "Paths",
}


def measure(scenario: str, method: str, seed: int, network: Record | None = None) -> list[Record]:
    """One replicate's counts. All methods see the same cohort for a seed."""
    truth = Truth(SCENARIOS[scenario](seed))
    baseline = single_snp_edges(truth)
    verdicts: dict[str, list[bool]]
    if method == SINGLE_SNP:
        snp_edges, verdicts = baseline, {}
    else:
        snp_edges, verdicts = _run_network(truth, {"preset": method, **(network or {})}, seed)
    to_phenotype = {edge for edge in snp_edges if edge[1] in truth.simulation.phenotypes}
    verdicts["snp_phenotype"] = [edge in truth.true_snp_edges for edge in to_phenotype]
    verdicts["snp_gene"] = [edge in truth.true_snp_edges for edge in snp_edges - to_phenotype]
    found, significant = truth.loci_found(snp_edges), truth.loci_found(baseline)
    return [
        {
            "scenario": scenario,
            "method": method,
            "seed": seed,
            **{f"{layer}_reported": len(is_true) for layer, is_true in verdicts.items()},
            **{f"{layer}_false": is_true.count(False) for layer, is_true in verdicts.items()},
            "loci_planted": len(truth.loci),
            "loci_found": len(found),
            "loci_significant": len(significant),
            "loci_significant_found": len(found & significant),
        }
    ]


def _run_network(
    truth: Truth, network: Record, seed: int
) -> tuple[set[Edge], dict[str, list[bool]]]:
    """The SNP edges, and the verdicts on what single-SNP tests do not report."""
    found = analyse(truth.simulation, seed, **network, fdr=FDR, scope="all", top_paths=None)
    snp_gene, gene_phenotype, paths = (
        found.edges["snp_gene"],
        found.edges["gene_phenotype"],
        found.paths,
    )
    # These are all that `scope: paths` reports, so the rate must hold among them too.
    on_paths = snp_gene[snp_gene["target"].isin(gene_phenotype["source"])]
    return pairs(snp_gene) | pairs(found.edges["snp_phenotype"]), {
        "snp_path_gene": [edge in truth.true_snp_edges for edge in pairs(on_paths)],
        "gene_phenotype": [edge in truth.true_gene_edges for edge in pairs(gene_phenotype)],
        "paths": [truth.is_true_path(p.snp, p.gene, p.phenotype) for p in paths.itertuples()],
    }


def false_shares(runs: pd.DataFrame, layer: str) -> pd.Series:
    """Each replicate's false discovery proportion, which is 0 if it reported nothing."""
    counts = runs.reindex(columns=[f"{layer}_false", f"{layer}_reported"]).dropna()
    return counts[f"{layer}_false"] / counts[f"{layer}_reported"].clip(lower=1)


def _error_rates(runs: pd.DataFrame) -> pd.Series:
    cells = {"Replicates": str(len(runs))}
    for layer, title in LAYERS.items():
        shares = false_shares(runs, layer)
        cell = mean_and_error(shares) if len(shares) else ""
        too_high = shares.mean() > FDR + 2 * shares.sem()
        cells[title] = f"**{cell}**" if too_high else cell
    return pd.Series(cells)


def _power(runs: pd.DataFrame) -> pd.Series:
    significant = runs["loci_significant"].sum()
    kept = f"{runs['loci_significant_found'].sum() / significant:.1%}" if significant else ""
    return pd.Series(
        {
            "Loci planted": f"{runs['loci_planted'].mean():.0f}",
            "Loci found": mean_and_error(runs["loci_found"], 1),
            "Of those with p < 5e-8": kept,
        }
    )


def main() -> None:
    parser = study_parser(__doc__, "calibration", replicates=50)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--presets", nargs="+", choices=PRESETS, default=PRESETS)
    parser.add_argument(
        "--paper-replicates",
        type=int,
        default=10,
        help="at most this many for `paper`, whose fits are dense and slow (default: %(default)s)",
    )
    args = parser.parse_args()
    tasks = [
        (scenario, method, seed)
        for seed in range(1, args.replicates + 1)
        for scenario in args.scenarios
        for method in [*args.presets, SINGLE_SNP]
        if method != "paper" or seed <= args.paper_replicates
    ]
    runs = run_replicates(measure, tasks, args)
    groups = runs.rename(columns={"scenario": "Scenario", "method": "Method"}).groupby(
        ["Scenario", "Method"], sort=False
    )
    publish(
        {
            "Realised false discovery rate ± its standard error. Bold is more than two standard "
            f"errors above {FDR}.": groups.apply(_error_rates).reset_index(),
            "Planted loci (a SNP and an output that it acts on) found per replicate.": (
                groups.apply(_power).reset_index()
            ),
        },
        args.out / "calibration.md",
    )


if __name__ == "__main__":
    main()
