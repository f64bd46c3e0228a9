# The three stages, for each fold's training samples and then for all samples.

ROI_WORK = WORK / "roi"
ROI_RESULTS = RESULTS / "roi"
FOLDS = range(1, config["roi"]["folds"] + 1)


wildcard_constraints:
    fold=r"\d+|all",


rule roi_compile:
    """Compile the stages' inner loops once, ahead of the jobs that use them."""
    input:
        cohort=ROI_WORK / "cohort",
    output:
        flag=ROI_WORK / "compiled",
    log:
        LOGS / "roi_compile.log",
    benchmark:
        BENCHMARKS / "roi_compile.tsv"
    conda:
        "../envs/roi_select.yaml"
    resources:
        **steps.resources("roi_compile"),
    params:
        step=steps.command("roi_compile"),
    shell:
        "{params.step} --out {output.flag:q} 2> {log:q}"


rule roi_split:
    """Find ancestry and families, and assign the samples to folds."""
    input:
        cohort=ROI_WORK / "cohort",
    output:
        split=ROI_WORK / "split.npz",
    log:
        LOGS / "roi_split.log",
    benchmark:
        BENCHMARKS / "roi_split.tsv"
    localrule: steps.is_tiny("roi_split")
    conda:
        "../envs/roi_cluster.yaml"
    resources:
        **steps.resources("roi_split"),
    params:
        step=steps.command("roi_split", "seed", "roi.folds", "roi.inner_folds"),
    shell:
        "{params.step} --cohort {input.cohort:q} --out {output.split:q} 2> {log:q}"


rule roi_cluster:
    """Stage 1: cluster the SNPs, and drop the redundant ones."""
    input:
        cohort=ROI_WORK / "cohort",
        split=ROI_WORK / "split.npz",
        compiled=ROI_WORK / "compiled",
    output:
        clusters=ROI_WORK / "{fold}/clusters.npz",
    log:
        LOGS / "roi_cluster/{fold}.log",
    benchmark:
        BENCHMARKS / "roi_cluster/{fold}.tsv"
    conda:
        "../envs/roi_cluster.yaml"
    resources:
        **steps.resources("roi_cluster"),
    params:
        step=steps.command(
            "roi_cluster", "roi.linkage", "roi.distance", "roi.cut", "roi.redundant_r2"
        ),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --fold {wildcards.fold}"
        " --out {output.clusters:q} 2> {log:q}"


rule roi_select:
    """Stage 2: rank the SNPs by G-SMuRFS, and by the methods that it is compared with."""
    input:
        cohort=ROI_WORK / "cohort",
        split=ROI_WORK / "split.npz",
        clusters=ROI_WORK / "{fold}/clusters.npz",
    output:
        rankings=ROI_WORK / "{fold}/rankings.npz",
    log:
        LOGS / "roi_select/{fold}.log",
    benchmark:
        BENCHMARKS / "roi_select/{fold}.tsv"
    conda:
        "../envs/roi_select.yaml"
    resources:
        **steps.resources("roi_select"),
    params:
        step=steps.command("roi_select", "roi.groupings", "roi.n_snps"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --fold {wildcards.fold}"
        " --clusters {input.clusters:q} --out {output.rankings:q} 2> {log:q}"


rule roi_predict:
    """Stage 3: predict a fold's held-out samples from each method's top SNPs."""
    input:
        cohort=ROI_WORK / "cohort",
        split=ROI_WORK / "split.npz",
        rankings=ROI_WORK / "{fold}/rankings.npz",
    output:
        predictions=ROI_WORK / "{fold}/predictions.npz",
    log:
        LOGS / "roi_predict/{fold}.log",
    benchmark:
        BENCHMARKS / "roi_predict/{fold}.tsv"
    conda:
        "../envs/roi_predict.yaml"
    resources:
        **steps.resources("roi_predict"),
    params:
        step=steps.command("roi_predict", "roi.n_snps", "roi.kernels"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --fold {wildcards.fold}"
        " --rankings {input.rankings:q} --out {output.predictions:q} 2> {log:q}"


rule roi_metrics:
    """Score the held-out predictions, and say whether any method beats the mean."""
    input:
        cohort=ROI_WORK / "cohort",
        split=ROI_WORK / "split.npz",
        predictions=expand(ROI_WORK / "{fold}/predictions.npz", fold=FOLDS),
    output:
        metrics=report(ROI_RESULTS / "metrics.tsv", category="ROIs"),
        fold_metrics=ROI_RESULTS / "fold_metrics.tsv",
        predictions=ROI_RESULTS / "predictions.tsv",
        words=report(ROI_RESULTS / "summary.txt", category="ROIs"),
        summary=ROI_RESULTS / "summary.json",
    log:
        LOGS / "roi_metrics.log",
    benchmark:
        BENCHMARKS / "roi_metrics.tsv"
    localrule: steps.is_tiny("roi_metrics")
    conda:
        "../envs/roi_predict.yaml"
    resources:
        **steps.resources("roi_metrics"),
    params:
        step=steps.command("roi_metrics", "roi.groupings"),
        folder=subpath(output.metrics, parent=True),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --predictions {input.predictions:q} --out {params.folder:q} 2> {log:q}"


rule roi_tables:
    """Describe the trees and the SNPs' weights on all samples, and how often the folds agree."""
    input:
        cohort=ROI_WORK / "cohort",
        split=ROI_WORK / "split.npz",
        clusters=expand(ROI_WORK / "{fold}/clusters.npz", fold=[*FOLDS, "all"]),
        rankings=expand(ROI_WORK / "{fold}/rankings.npz", fold=[*FOLDS, "all"]),
    output:
        snps=report(ROI_RESULTS / "snps.tsv", category="ROIs"),
        tables=expand(
            ROI_RESULTS / "{name}.tsv",
            name=["weights", "tuning", "cophenetic", "dendrogram", "clusters"],
        ),
    log:
        LOGS / "roi_tables.log",
    benchmark:
        BENCHMARKS / "roi_tables.tsv"
    localrule: steps.is_tiny("roi_tables")
    conda:
        "../envs/roi_select.yaml"
    resources:
        **steps.resources("roi_tables"),
    params:
        step=steps.command("roi_tables"),
        folder=subpath(output.snps, parent=True),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --clusters {input.clusters:q} --rankings {input.rankings:q}"
        " --out {params.folder:q} 2> {log:q}"


rule roi_model:
    """Refit the best three-stage model on all samples, for `genopath predict`."""
    input:
        cohort=ROI_WORK / "cohort",
        split=ROI_WORK / "split.npz",
        rankings=ROI_WORK / "all/rankings.npz",
        summary=rules.roi_metrics.output.summary,
        metrics=rules.roi_metrics.output.metrics,
    output:
        model=ROI_RESULTS / "model.json",
    log:
        LOGS / "roi_model.log",
    benchmark:
        BENCHMARKS / "roi_model.tsv"
    localrule: steps.is_tiny("roi_model")
    conda:
        "../envs/roi_predict.yaml"
    resources:
        **steps.resources("roi_model"),
    params:
        step=steps.command("roi_model", "seed", "roi.kernels"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --rankings {input.rankings:q} --summary {input.summary:q}"
        " --metrics {input.metrics:q} --out {output.model:q} 2> {log:q}"


TABLES += [*rules.roi_metrics.output, *rules.roi_tables.output, *rules.roi_model.output]
