# Stability selection for each layer of the network: tune, fit on half-samples, and score.

NETWORK = WORK / "network"
SHARD = NETWORK / "{layer}/{shard}-of-{shards}"
FITS = f"{SHARD}.{session.plan.fit_code}"
STUDY = {"cohort": NETWORK / "cohort", "adjusted": NETWORK / "adjusted"}

RECIPE = ["seed", "network.preset", "network.alpha", "network.subsamples", "network.permutations"]
CUT = [
    "network.preset",
    "network.permutations",
    "network.fdr" if config["network"]["preset"] == "default" else "network.threshold",
]


rule compile:
    """Compile the solver once, ahead of the jobs that use it."""
    input:
        STUDY["cohort"],
    output:
        flag=NETWORK / "compiled",
    log:
        LOGS / "compile.log",
    benchmark:
        BENCHMARKS / "compile.tsv"
    conda:
        "../envs/stability.yaml"
    resources:
        **steps.resources("compile"),
    params:
        step=steps.command("compile", code="tune"),
    shell:
        "{params.step} --out {output.flag:q} 2> {log:q}"


rule adjust:
    """Scale the data, and find the ancestry and relatives that every fit allows for."""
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
        step=steps.command("adjust", "network.preset", "network.penalty", "network.cis_window"),
    shell:
        "{params.step} --cohort {input.cohort:q} --out {output.adjusted:q} 2> {log:q}"


rule tune:
    """Choose the penalty's strength for each target of a shard."""
    input:
        **STUDY,
        compiled=NETWORK / "compiled",
        path_genes=steps.path_genes,
    output:
        tuned=f"{SHARD}.tuned.npz",
    log:
        LOGS / "tune/{layer}/{shard}-of-{shards}.log",
    benchmark:
        BENCHMARKS / "tune/{layer}/{shard}-of-{shards}.tsv"
    conda:
        "../envs/stability.yaml"
    threads: steps.threads("tune")
    resources:
        **steps.resources("tune"),
    params:
        step=steps.command("tune", *RECIPE),
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --link {wildcards.layer} --shard {wildcards.shard} --shards {wildcards.shards}"
        " --path-genes {input.path_genes:q} --threads {threads} --out {output.tuned:q} 2> {log:q}"


rule fit:
    """Fit a shard's targets on one part of the half-samples.

    It depends on the study through its tuning alone, which keeps a dry run of many fits quick.
    """
    input:
        tuned=f"{SHARD}.tuned.npz",
    output:
        fits=temp(f"{FITS}.part-{{part}}-of-{{parts}}.npz"),
    log:
        LOGS / "fit/{layer}/{shard}-of-{shards}.part-{part}-of-{parts}.log",
    benchmark:
        BENCHMARKS / "fit/{layer}/{shard}-of-{shards}.part-{part}-of-{parts}.tsv"
    conda:
        "../envs/stability.yaml"
    threads: steps.threads("fit")
    resources:
        **steps.resources("fit"),
    params:
        **STUDY,
        step=steps.command("fit", *RECIPE),
    shell:
        "{params.step} --cohort {params.cohort:q} --adjusted {params.adjusted:q}"
        " --tuned {input.tuned:q} --part {wildcards.part} --parts {wildcards.parts}"
        " --threads {threads} --out {output.fits:q} 2> {log:q}"


rule merge:
    """Keep a shard's parts as one file, which a change of locus_r2 would need again."""
    input:
        fits=steps.parts,
    output:
        fits=f"{FITS}.fits.npz",
    log:
        LOGS / "merge/{layer}/{shard}-of-{shards}.log",
    benchmark:
        BENCHMARKS / "merge/{layer}/{shard}-of-{shards}.tsv"
    localrule: steps.is_tiny("merge")
    conda:
        "../envs/stability.yaml"
    resources:
        **steps.resources("merge"),
    params:
        step=steps.command("merge"),
    shell:
        "{params.step} --fits {input.fits:q} --out {output.fits:q} 2> {log:q}"


rule score:
    """Count how often each of a shard's loci and genes was selected."""
    input:
        **STUDY,
        tuned=f"{SHARD}.tuned.npz",
        fits=f"{FITS}.fits.npz",
    output:
        scores=f"{SHARD}.scores.npz",
    log:
        LOGS / "score/{layer}/{shard}-of-{shards}.log",
    benchmark:
        BENCHMARKS / "score/{layer}/{shard}-of-{shards}.tsv"
    localrule: steps.is_tiny("score")
    conda:
        "../envs/stability.yaml"
    resources:
        **steps.resources("score"),
    params:
        step=steps.command("score", *RECIPE, "network.locus_r2"),
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --tuned {input.tuned:q} --fits {input.fits:q} --out {output.scores:q} 2> {log:q}"


rule path_genes:
    """List the genes that reach a phenotype: only their SNP edges can be on a path."""
    input:
        cohort=STUDY["cohort"],
        scores=steps.downstream_scores,
    output:
        genes=NETWORK / "{assay}.genes.json",
    log:
        LOGS / "path_genes/{assay}.log",
    benchmark:
        BENCHMARKS / "path_genes/{assay}.tsv"
    localrule: True
    conda:
        "../envs/stability.yaml"
    resources:
        **steps.resources("path_genes"),
    params:
        step=steps.command("path_genes", *CUT),
    shell:
        "{params.step} --cohort {input.cohort:q} --layer {wildcards.assay:q}"
        " --scores {input.scores:q} --out {output.genes:q} 2> {log:q}"
