# Stability selection for each link of the network: tune, fit on half-samples, and score.

STUDY = {"cohort": steps.folder("prepare/network"), "adjusted": steps.folder("adjust")}
KEPT = steps.folder("kept_fits")


wildcard_constraints:
    link=r"[^/]+",
    assay=r"[^/]+",
    gwas=r"[^/]+",
    shard=r"\d+",
    part=r"\d+",


rule adjust:
    """Scale the data, and find the sex, ancestry and relatives that every fit allows for."""
    input:
        cohort=STUDY["cohort"],
    output:
        adjusted=directory(STUDY["adjusted"]),
    log:
        LOGS / "adjust.log",
    benchmark:
        BENCHMARKS / "adjust.tsv"
    conda:
        "../envs/adjust.yaml"
    resources:
        **steps.resources("adjust"),
    params:
        step=steps.command("adjust"),
    shell:
        "{params.step} --cohort {input.cohort:q} --out {output.adjusted:q} 2> {log:q}"


rule scans:
    """Test every SNP alone for each phenotype."""
    input:
        **STUDY,
    output:
        steps.results("scans"),
    log:
        LOGS / "scans.log",
    benchmark:
        BENCHMARKS / "scans.tsv"
    localrule: steps.is_tiny("scans")
    conda:
        "../envs/adjust.yaml"
    resources:
        **steps.resources("scans"),
    params:
        step=steps.command("scans"),
        results=RESULTS,
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --results {params.results:q} 2> {log:q}"


rule tune:
    """Choose the penalty's strength for each target of a shard that is fitted in parts."""
    input:
        **STUDY,
        downstream=steps.downstream("tune/{link}"),
    output:
        tuned=steps.folder("tune/{link}") / "{shard}.npz",
    log:
        LOGS / "tune/{link}/{key}/{shard}.log",
    benchmark:
        BENCHMARKS / "tune/{link}/{key}/{shard}.tsv"
    conda:
        "../envs/stability.yaml"
    threads: steps.threads("tune/{link}")
    resources:
        **steps.resources("tune/{link}"),
    params:
        step=steps.command("tune/{link}"),
        kept=KEPT,
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --kept {params.kept:q} --downstream {input.downstream:q} --shard {wildcards.shard}"
        " --threads {threads} --out {output.tuned:q} 2> {log:q}"


rule fit:
    """Fit a shard's targets on one part of the half-samples, but for the fits that are kept."""
    input:
        **STUDY,
        downstream=steps.downstream("fit/{link}"),
        tuned=steps.tuned,
    output:
        fits=temp(steps.folder("fit/{link}") / "{shard}.part-{part}.npz"),
    log:
        LOGS / "fit/{link}/{key}/{shard}.part-{part}.log",
    benchmark:
        BENCHMARKS / "fit/{link}/{key}/{shard}.part-{part}.tsv"
    conda:
        "../envs/stability.yaml"
    threads: steps.threads("fit/{link}")
    resources:
        **steps.resources("fit/{link}"),
    params:
        step=steps.command("fit/{link}"),
        kept=KEPT,
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --kept {params.kept:q} --downstream {input.downstream:q} --tuned {input.tuned:q}"
        " --shard {wildcards.shard} --part {wildcards.part} --threads {threads}"
        " --out {output.fits:q} 2> {log:q}"


rule score:
    """Keep a shard's fits, and count how often each of its loci and genes was selected."""
    input:
        **STUDY,
        fits=steps.parts,
    output:
        scores=steps.folder("score/{link}") / "{shard}.npz",
    log:
        LOGS / "score/{link}/{key}/{shard}.log",
    benchmark:
        BENCHMARKS / "score/{link}/{key}/{shard}.tsv"
    localrule: steps.is_tiny("score")
    conda:
        "../envs/stability.yaml"
    resources:
        **steps.resources("score/{link}"),
    params:
        step=steps.command("score/{link}"),
        kept=KEPT,
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --kept {params.kept:q} --fits {input.fits:q} --out {output.scores:q} 2> {log:q}"
