"""Figure 3 of Lee, Kong and Xing (2016): how well each method ranks the 100 causal SNPs.

    python -m benchmarks.netam_roc --processes 2

NETAM scores a SNP by its best path among the top 1,000. SNPs that a method does not report tie
for last, so its curve ends in a straight line. Needs `gemma` on the PATH.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score, roc_curve

from benchmarks.netam_rivals import Rivals
from benchmarks.replicates import (
    Record,
    analyse,
    mean_and_error,
    publish,
    run_replicates,
    study_parser,
)
from genopath.simulate.cohort import Simulation
from genopath.simulate.netam import simulate_netam

THRESHOLDS = {f"NETAM, π = {pi}": pi for pi in (0.6, 0.7, 0.8, 0.9)}
TOP_PATHS = 1000
DEFAULT = "genopath default"
UNSTABLE, ESNPS, LMM = "NETAM without stability selection", "Logistic on eSNPs", "LMM (GEMMA)"
FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
STYLES = {
    DEFAULT: ("#d55e00", "-"),
    **{
        name: (colour, "-")
        for name, colour in zip(
            THRESHOLDS, ["#08306b", "#2171b5", "#6baed6", "#b3d3e8"], strict=True
        )
    },
    UNSTABLE: ("#009e73", "--"),
    ESNPS: ("#cc79a7", "-."),
    LMM: ("#555555", ":"),
}


def score_default(simulation: Simulation, seed: int) -> dict[str, np.ndarray]:
    return {DEFAULT: _best_path_scores(analyse(simulation, seed).paths, simulation)}


def score_paper(simulation: Simulation, seed: int) -> dict[str, np.ndarray]:
    """One run at the lowest threshold holds the paths of every higher one."""
    network = {"preset": "paper", "threshold": min(THRESHOLDS.values()), "top_paths": None}
    paths = analyse(simulation, seed, **network).paths
    weakest_edge = paths[["snp_gene_score", "gene_phenotype_score"]].min(axis=1)
    weakest_edge = weakest_edge.fillna(paths["score"])
    return {
        name: _best_path_scores(paths[weakest_edge >= pi].head(TOP_PATHS), simulation)
        for name, pi in THRESHOLDS.items()
    }


def score_rivals(simulation: Simulation, seed: int) -> dict[str, np.ndarray]:
    rivals = Rivals(simulation)
    return {
        UNSTABLE: rivals.without_stability_selection(),
        ESNPS: rivals.logistic_on_esnps(),
        LMM: rivals.mixed_model(),
    }


SCORERS = {"default": score_default, "paper": score_paper, "rivals": score_rivals}


def _best_path_scores(paths: pd.DataFrame, simulation: Simulation) -> np.ndarray:
    best = paths.groupby("snp")["score"].max()
    return best.reindex(simulation.genotypes.variants["snp"], fill_value=0).to_numpy(float)


def measure(n_samples: int, scorer: str, seed: int) -> list[Record]:
    """One replicate's curves. All methods see the same cohort for a size and a seed."""
    simulation = simulate_netam(n_samples, seed)
    is_causal = simulation.genotypes.variants["snp"].isin(simulation.paths["snp"]).to_numpy()
    return [
        {
            "samples": n_samples,
            "method": method,
            "seed": seed,
            "auc": roc_auc_score(is_causal, scores),
            "curve": np.interp(FALSE_POSITIVE_RATES, *roc_curve(is_causal, scores)[:2]).tolist(),
            "causal": int(np.count_nonzero(scores[is_causal])),
            "false": int(np.count_nonzero(scores[~is_causal])),
        }
        for method, scores in SCORERS[scorer](simulation, seed).items()
    ]


def draw(runs: pd.DataFrame, path: Path) -> None:
    """A panel per sample size, with true positive rates averaged over replicates."""
    panels = runs.groupby("samples")
    figure = Figure(figsize=(max(3 * len(panels), 9), 3.9), layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    lines = {}
    for axis, (n_samples, panel) in zip(axes, panels, strict=True):
        for method, curves in panel.groupby("method")["curve"]:
            colour, dashes = STYLES[method]
            (lines[method],) = axis.plot(
                [0, *FALSE_POSITIVE_RATES],
                [0, *np.mean(curves.tolist(), axis=0)],
                color=colour,
                linestyle=dashes,
                zorder=3 if method == DEFAULT else 2,
            )
        axis.set(title=f"N = {n_samples:,}", xlabel="False positive rate", aspect="equal")
    axes[0].set_ylabel("True positive rate")
    methods = [method for method in STYLES if method in lines]
    handles = [lines[method] for method in methods]
    figure.legend(handles, methods, loc="outside lower center", ncols=4, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def _aucs(runs: pd.DataFrame) -> pd.DataFrame:
    table = runs.groupby(["method", "samples"], sort=False)["auc"].agg(mean_and_error).unstack()
    return table.rename(columns="N = {:,}".format).rename_axis("Method").reset_index()


def _discoveries(runs: pd.DataFrame) -> pd.Series:
    reported = runs["causal"] + runs["false"]
    return pd.Series(
        {
            "Replicates": str(len(runs)),
            "Causal SNPs, of 100": mean_and_error(runs["causal"], 1),
            "False SNPs": mean_and_error(runs["false"], 1),
            "False share": mean_and_error(runs["false"] / reported.clip(lower=1)),
        }
    )


def main() -> None:
    parser = study_parser(__doc__, "netam_roc", replicates=5)
    parser.add_argument("--samples", type=int, nargs="+", default=[200, 500, 800, 1100])
    parser.add_argument("--methods", nargs="+", choices=SCORERS, default=list(SCORERS))
    parser.add_argument("--figure", type=Path, default=Path("docs/images/netam_roc.png"))
    args = parser.parse_args()
    if "rivals" in args.methods and not args.saved_only and not shutil.which("gemma"):
        sys.exit("gemma is not on the PATH. Install it, or give --methods default paper.")
    tasks = [
        (n_samples, scorer, seed)
        for seed in range(1, args.replicates + 1)
        for n_samples in args.samples
        for scorer in args.methods
    ]
    runs = run_replicates(measure, tasks, args)
    draw(runs, args.figure)
    sections = {"Area under the ROC curve for causal SNPs ± its standard error.": _aucs(runs)}
    selective = runs[runs["method"] != LMM].rename(columns={"method": "Method", "samples": "N"})
    sections["SNPs reported per replicate."] = (
        selective.groupby(["N", "Method"], sort=False).apply(_discoveries).reset_index()
    )
    publish(sections, args.out / "netam_roc.md")


if __name__ == "__main__":
    main()
