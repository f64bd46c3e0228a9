# The loci, and the three stages for each fold's training samples and then for all samples.

ROI_COHORT = steps.folder("prepare/roi")
SPLIT = steps.folder("roi_split") / "split.npz"
CLUSTERS = steps.folder("roi_cluster") / "{fold}.npz"
RANKINGS = steps.folder("roi_select") / "{fold}.npz"
PREDICTIONS = steps.folder("roi_predict") / "{fold}.npz"
ROI_LOCI = steps.folder("roi_loci") / "loci.npz"
ROI_RESULTS = RESULTS / "roi"
FOLDS = range(1, config["roi"]["folds"] + 1)


wildcard_constraints:
    fold=r"\d+|all",


rule roi_split:
    """Find ancestry and families, and assign the samples to folds."""
    input:
        cohort=ROI_COHORT,
    output:
        split=SPLIT,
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
        step=steps.command("roi_split"),
    shell:
        "{params.step} --cohort {input.cohort:q} --out {output.split:q} 2> {log:q}"


rule roi_cluster:
    """Stage 1: cluster the SNPs, and drop the redundant ones."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
    output:
        clusters=CLUSTERS,
    log:
        LOGS / "roi_cluster/{fold}.log",
    benchmark:
        BENCHMARKS / "roi_cluster/{fold}.tsv"
    conda:
        "../envs/roi_cluster.yaml"
    resources:
        **steps.resources("roi_cluster"),
    params:
        step=steps.command("roi_cluster"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --fold {wildcards.fold}"
        " --out {output.clusters:q} 2> {log:q}"


rule roi_select:
    """Stage 2: rank the SNPs by G-SMuRFS, and by the methods that it is compared with."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
        clusters=CLUSTERS,
    output:
        rankings=RANKINGS,
    log:
        LOGS / "roi_select/{fold}.log",
    benchmark:
        BENCHMARKS / "roi_select/{fold}.tsv"
    conda:
        "../envs/roi_select.yaml"
    resources:
        **steps.resources("roi_select"),
    params:
        step=steps.command("roi_select"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --fold {wildcards.fold}"
        " --clusters {input.clusters:q} --out {output.rankings:q} 2> {log:q}"


rule roi_predict:
    """Stage 3: predict a fold's held-out samples from each method's top SNPs."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
        rankings=RANKINGS,
    output:
        predictions=PREDICTIONS,
    log:
        LOGS / "roi_predict/{fold}.log",
    benchmark:
        BENCHMARKS / "roi_predict/{fold}.tsv"
    conda:
        "../envs/roi_predict.yaml"
    resources:
        **steps.resources("roi_predict"),
    params:
        step=steps.command("roi_predict"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --fold {wildcards.fold}"
        " --rankings {input.rankings:q} --out {output.predictions:q} 2> {log:q}"


rule roi_metrics:
    """Score the held-out predictions, and say whether any method beats the mean."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
        predictions=expand(PREDICTIONS, fold=FOLDS),
    output:
        steps.results("roi_metrics", ROIs="roi/metrics.tsv"),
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
        step=steps.command("roi_metrics"),
        folder=ROI_RESULTS,
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --predictions {input.predictions:q} --out {params.folder:q} 2> {log:q}"


rule roi_loci:
    """Score loci by stability selection, for all ROIs jointly and for each alone."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
    output:
        loci=ROI_LOCI,
    log:
        LOGS / "roi_loci.log",
    benchmark:
        BENCHMARKS / "roi_loci.tsv"
    conda:
        "../envs/roi_select.yaml"
    resources:
        **steps.resources("roi_loci"),
    params:
        step=steps.command("roi_loci"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --out {output.loci:q} 2> {log:q}"


rule roi_summary:
    """Keep the loci that pass the FDR, test them on each ROI, and summarise the analysis."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
        loci=ROI_LOCI,
        metrics=ROI_RESULTS / "metrics.tsv",
    output:
        steps.results("roi_summary", ROIs="roi/loci.tsv roi/summary.txt"),
    log:
        LOGS / "roi_summary.log",
    benchmark:
        BENCHMARKS / "roi_summary.tsv"
    localrule: steps.is_tiny("roi_summary")
    conda:
        "../envs/roi_select.yaml"
    resources:
        **steps.resources("roi_summary"),
    params:
        step=steps.command("roi_summary"),
        folder=ROI_RESULTS,
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q} --loci {input.loci:q}"
        " --metrics {input.metrics:q} --out {params.folder:q} 2> {log:q}"


rule roi_tables:
    """Describe the trees and the SNPs' weights on all samples, and how often the folds agree."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
        clusters=expand(CLUSTERS, fold=[*FOLDS, "all"]),
        rankings=expand(RANKINGS, fold=[*FOLDS, "all"]),
    output:
        steps.results("roi_tables", ROIs="roi/snps.tsv"),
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
        folder=ROI_RESULTS,
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --clusters {input.clusters:q} --rankings {input.rankings:q}"
        " --out {params.folder:q} 2> {log:q}"


rule roi_model:
    """Refit the best three-stage model on all samples, for `genopath predict`."""
    input:
        cohort=ROI_COHORT,
        split=SPLIT,
        rankings=expand(RANKINGS, fold="all"),
        metrics=ROI_RESULTS / "metrics.tsv",
    output:
        steps.results("roi_model"),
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
        step=steps.command("roi_model"),
    shell:
        "{params.step} --cohort {input.cohort:q} --split {input.split:q}"
        " --rankings {input.rankings:q} --metrics {input.metrics:q}"
        " --out {output:q} 2> {log:q}"
