"""The error rate, recall and calibration of causes, on real genotypes and real expression.

    python -m benchmarks.causes

Each replicate is 20 phenotypes in every scenario of `causes_cohorts`. The model's constants were
chosen on seeds from 1000 up, and this uses those below.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.causes_cohorts import COHORTS, LAYER, SCENARIOS, Planted, bed, seeds_of
from benchmarks.replicates import FDR, Record, mean_and_error, publish, run_replicates, study_parser
from genopath.network.causes import find_causes
from genopath.network.links import PHENOTYPE
from genopath.stats.causes import cause_q_values

BINS = [0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1.0]
UNIDENTIFIABLE = ["genetic_only_decoys", "unmeasured_causes"]


def outcome(planted: Planted, genes: np.ndarray, scores: np.ndarray, called: np.ndarray) -> Record:
    """One method's result for one phenotype. Higher `scores` are stronger claims."""
    return {
        "causes": len(planted.effects),
        "scores": np.asarray(scores, float).tolist(),
        "true": np.isin(genes, list(planted.effects)).tolist(),
        "called": np.asarray(called, bool).tolist(),
    }


def judge(planted: Planted) -> Record:
    genes = find_causes(planted.genome, PHENOTYPE, planted.target, [LAYER]).genes
    genes = genes[genes["probability"] >= BINS[0]]
    called = cause_q_values(genes["probability"].to_numpy()) <= FDR
    errors = (genes["effect"] - genes["gene"].map(planted.effects)) / genes["effect_se"]
    return outcome(planted, genes["gene"], genes["probability"], called) | {
        "effect_errors": errors[called].dropna().tolist(),
        "decoys": len(planted.decoy_genes),
        "decoys_called": int(genes["gene"][called].isin(planted.decoy_genes).sum()),
    }


def measure(cohort: str, scenario: str, replicate: int) -> list[Record]:
    return [
        {"cohort": cohort, "scenario": scenario} | judge(bed(cohort).plant(scenario, seed))
        for seed in seeds_of(replicate)
    ]


def rates(runs: pd.DataFrame) -> dict[str, str]:
    """The mean over phenotypes of the share of calls that are false, and of causes found."""
    calls = runs["called"].map(sum)
    found = runs.apply(lambda run: np.dot(run["called"], np.array(run["true"], int)), axis=1)
    recall = f"{found.sum() / runs['causes'].sum():.0%}" if runs["causes"].any() else ""
    return {"FDR": mean_and_error((calls - found) / calls.clip(lower=1)), "found": recall}


def draw(runs: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The reliability plot and its table: the share of true causes in each bin of probability."""
    genes = runs[["cohort", "scores", "true"]].explode(["scores", "true"]).dropna()
    genes = genes.astype({"scores": float, "true": float})
    bins = genes.groupby(["cohort", pd.cut(genes["scores"], BINS).rename("bin")], observed=True)
    table = bins.agg(genes=("true", "size"), stated=("scores", "mean"), true=("true", "mean"))
    figure = Figure(figsize=(4.4, 4.4), layout="constrained")
    axis = figure.subplots()
    axis.plot([0, 1], [0, 1], color="0.7", linewidth=1)
    for (cohort, rows), marker in zip(table.groupby("cohort"), "os", strict=False):
        errors = 2 * np.sqrt(rows["true"] * (1 - rows["true"]) / rows["genes"])
        axis.errorbar(rows["stated"], rows["true"], errors, marker=marker, label=COHORTS[cohort])
    axis.set(xlabel="Stated probability", ylabel="Share that are causes", aspect="equal")
    axis.legend(frameon=False)
    figure.savefig(path, dpi=130)
    return table.round(3).reset_index()


def main() -> None:
    args = study_parser(__doc__, "causes", replicates=10).parse_args()
    tasks = [
        (cohort, scenario, replicate)
        for replicate in range(args.replicates)
        for cohort in COHORTS
        for scenario in SCENARIOS
    ]
    runs, rows = run_replicates(measure, tasks, args), {}
    for (scenario, cohort), some in runs.groupby(["scenario", "cohort"], sort=False):
        row = rows.setdefault(scenario, {"Scenario": scenario, "Phenotypes": len(some)})
        row |= {f"{COHORTS[cohort]}: {name}": rate for name, rate in rates(some).items()}
    unknowable = runs["scenario"].isin(UNIDENTIFIABLE)
    decoys = runs[unknowable].groupby(["scenario", "cohort"])[["decoys", "decoys_called"]].sum()
    errors = runs[runs["scenario"] == "test_bed"].explode("effect_errors").dropna()
    errors = errors.groupby("cohort")["effect_errors"].agg(
        calls="size", within_2_se=lambda z: round(np.mean(np.abs(z) < 2), 3)
    )
    sections = {
        f"Calls at an FDR of {FDR}.": pd.DataFrame(rows.values()),
        "What cannot be identified.": decoys.reset_index(),
        "Reliability in the other scenarios.": draw(runs[~unknowable], args.out / "causes.png"),
        "The effects of true calls on the test bed.": errors.reset_index(),
    }
    publish(sections, args.out / "causes.md")


if __name__ == "__main__":
    main()
