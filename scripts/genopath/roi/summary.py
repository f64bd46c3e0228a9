"""The findings of the analysis, for summary.json and summary.txt."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genopath.data.store import Store
from genopath.roi.data import ALL, RoiData, samples_needed
from genopath.roi.methods import THREE_STAGE, wanted_methods
from genopath.roi.split import Split

LISTED = 20  # loci in summary.txt


@dataclass(frozen=True)
class ModelScore:
    """A model's held-out R², averaged over ROIs, with its spread over folds and 95% interval."""

    method: str
    n_snps: int
    r2: float | None
    r2_sd: float | None
    r2_lower: float | None
    r2_upper: float | None
    beats_mean: bool

    def __str__(self) -> str:
        r2 = "undefined"
        if self.r2 is not None:
            r2 = f"{self.r2:.3f}, 95% interval {self.r2_lower:.3f} to {self.r2_upper:.3f}"
        return f"{self.method} with up to {_count(self.n_snps, 'SNP')} (held-out R² {r2})"


@dataclass(frozen=True)
class RoiSetup:
    """What went into the comparison."""

    samples: int
    snps: int
    rois: int
    folds: int
    covariates: list[str]
    ancestry_axes: list[int]  # in each fold
    families: int  # of close relatives
    skipped_methods: list[str]
    skipped_rois: list[str]
    samples_needed: int

    @classmethod
    def of(
        cls, store: Store, split: Split, groupings: list[str], metrics: pd.DataFrame
    ) -> "RoiSetup":
        run = set(metrics["method"])
        data, folds = RoiData.from_store(store), int(split.folds.max())
        return cls(
            samples=len(data.measured),
            snps=len(data.genotypes),
            rois=len(data.rois),
            folds=folds,
            covariates=store.covariates.names
            + ["sex (from the genotypes)"] * split.sex_is_inferred,
            ancestry_axes=[split.ancestry_axes] * folds,
            families=int((np.bincount(split.families[data.measured]) > 1).sum()),
            skipped_methods=[method for method in wanted_methods(groupings) if method not in run],
            skipped_rois=sorted(set(store.rois.names) - set(data.rois)),
            samples_needed=samples_needed(data.covariates.shape[1]),
        )


@dataclass(frozen=True)
class RoiSummary:
    setting: RoiSetup
    fdr: float
    loci: list[str]  # a description of each, best first
    beats_mean: bool  # whether any model does, on average or for one ROI
    predictable_rois: list[str]
    best: ModelScore
    final: ModelScore  # the best three-stage model, which is refitted on all samples
    models: int  # how many were compared
    tied_methods: list[str]  # other than the best model's, that cannot be told apart from it

    def sentences(self) -> list[str]:
        return [*self._loci(), *self._verdict(), *self._ties(), *_describe(self.setting)]

    def _loci(self) -> list[str]:
        rate = f"at a false discovery rate of {100 * self.fdr:g}%"
        if not self.loci:
            return [f"No locus is associated with the ROIs {rate}."]
        found = "1 locus is" if len(self.loci) == 1 else f"{len(self.loci):,} loci are"
        more = [f"  and {len(self.loci) - LISTED:,} more in loci.tsv"] * (len(self.loci) > LISTED)
        listed = [f"  {locus}" for locus in self.loci[:LISTED]]
        return [f"{found} associated with the ROIs {rate}:", *listed, *more]

    def _ties(self) -> list[str]:
        lines = [f"The intervals allow for picking the best of {self.models} models."]
        if self.tied_methods:
            lines.append(
                f"These cannot be told apart from the best: {', '.join(self.tied_methods)}."
            )
        return lines

    def _verdict(self) -> list[str]:
        if not self.beats_mean:
            return [
                "No method predicts the ROIs better than their mean does, beyond chance.",
                f"The best was {self.best}.",
                f"The final model is {self.final}. Do not rely on it, or on the ranks in snps.tsv.",
            ]
        average = "beats" if self.best.beats_mean else "does not beat"
        lines = [f"Averaged over ROIs, the best model {average} the mean: {self.best}."]
        if rois := self.predictable_rois:
            lines.append(
                f"Some model beats the mean for {len(rois)} of {_count(self.setting.rois, 'ROI')}: "
                f"{', '.join(rois)}."
            )
        else:
            lines.append("No model beats the mean for any one ROI, beyond chance.")
        doubt = "" if self.final.beats_mean else " It does not beat the mean, beyond chance."
        return [*lines, f"The final model is {self.final}.{doubt}"]


def summarise(
    metrics: pd.DataFrame, loci: pd.DataFrame, fdr: float, setting: RoiSetup
) -> RoiSummary:
    """From the tables metrics.tsv and loci.tsv."""
    models, winners = _models(metrics), metrics.loc[metrics["beats_mean"], "roi"]
    best, tied = _best(models), models.loc[models["may_be_best"], "method"].unique()
    return RoiSummary(
        setting,
        fdr,
        loci=[_locus(row) for _, row in loci.iterrows()],
        beats_mean=not winners.empty,
        predictable_rois=sorted(set(winners) - {ALL}),
        best=best,
        final=best_three_stage(metrics),
        models=len(models),
        tied_methods=[method for method in tied if method != best.method],
    )


def best_three_stage(metrics: pd.DataFrame) -> ModelScore:
    return _best(_models(metrics[metrics["method"].str.startswith(THREE_STAGE)]))


def _models(metrics: pd.DataFrame) -> pd.DataFrame:
    return metrics[(metrics["roi"] == ALL) & (metrics["n_snps"] > 0)]


def _locus(row: pd.Series) -> str:
    place = [] if pd.isna(row["pos"]) else [f"chr {row['chrom']}:{row['pos']:,.10g}"]
    gene = [] if pd.isna(row["gene"]) else [row["gene"]]
    joint = "jointly, and most with " if row["selected_for"] == ALL else ""
    details = ", ".join([*place, *gene, f"q {row['q_value']:.2g}"])
    return f"{row['snp']} ({details}): {joint}{row['rois']}"


def _best(overall: pd.DataFrame) -> ModelScore:
    """Of the models that beat the mean, or else of all, the one with the highest R²."""
    row = overall.sort_values(["beats_mean", "r2"], ascending=False, kind="stable").iloc[0]
    r2, sd, lower, upper = (
        None if pd.isna(row[name]) else float(row[name])
        for name in ("r2", "r2_sd", "r2_lower", "r2_upper")
    )
    beats_mean = bool(row["beats_mean"])
    return ModelScore(row["method"], int(row["n_snps"]), r2, sd, lower, upper, beats_mean)


def _describe(setting: RoiSetup) -> list[str]:
    lines = [
        f"Scores come from {setting.folds}-fold cross-validation of {setting.samples} samples, "
        f"{_count(setting.snps, 'distinct SNP')} and {_count(setting.rois, 'ROI')}."
    ]
    if setting.covariates:
        lines.append(f"They show what SNPs add beyond {', '.join(setting.covariates)}.")
    lines.append(_ancestry(setting.ancestry_axes))
    if setting.families:
        lines.append(f"Close relatives were held out together (families: {setting.families:,}).")
    if setting.skipped_methods:
        lines.append(
            f"Skipped {' and '.join(setting.skipped_methods)}: no SNP is in a gene group. "
            "Give genes or snp_groups to run them."
        )
    if setting.skipped_rois:
        lines.append(
            f"Skipped ROIs that are constant or have under {setting.samples_needed} genotyped "
            f"samples: {', '.join(setting.skipped_rois)}."
        )
    return lines


def _ancestry(axes: list[int]) -> str:
    if not any(axes):
        return "The genotypes show no ancestry axis to adjust for."
    return f"ROIs are adjusted for ancestry (axes: {axes[0]})."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
