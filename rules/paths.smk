# The model of causes, and the network's tables.


rule causes:
    """Judge which genes are causes of each phenotype, or of each gene that reaches one."""
    input:
        **STUDY,
        downstream=steps.downstream("causes/{assay}"),
    output:
        causes=steps.folder("causes/{assay}") / "{shard}.json",
    log:
        LOGS / "causes/{assay}/{key}/{shard}.log",
    benchmark:
        BENCHMARKS / "causes/{assay}/{key}/{shard}.tsv"
    conda:
        "../envs/causes.yaml"
    resources:
        **steps.resources("causes/{assay}"),
    params:
        step=steps.command("causes/{assay}"),
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --downstream {input.downstream:q} --shard {wildcards.shard}"
        " --out {output.causes:q} 2> {log:q}"


rule gwas:
    """Read one GWAS, and find its signals and the genes that carry them."""
    input:
        **STUDY,
    output:
        causes=steps.folder("gwas/{gwas}") / "0.json",
        tests=steps.folder("gwas/{gwas}") / "tests.npy",
    log:
        LOGS / "gwas/{gwas}/{key}.log",
    benchmark:
        BENCHMARKS / "gwas/{gwas}/{key}.tsv"
    conda:
        "../envs/gwas.yaml"
    resources:
        **steps.resources("gwas/{gwas}"),
    params:
        step=steps.command("gwas/{gwas}"),
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --causes {output.causes:q} --tests {output.tests:q} 2> {log:q}"


rule paths:
    """Keep the edges that pass, and rank the paths through them."""
    input:
        **STUDY,
        scores=steps.shards("score"),
        causes=steps.shards("causes") + steps.shards("gwas"),
        gwas=steps.gwas_tests(),
    output:
        steps.results("paths", Network="causes.tsv signals.tsv paths.tsv mediators.tsv"),
    log:
        LOGS / "paths.log",
    benchmark:
        BENCHMARKS / "paths.tsv"
    localrule: steps.is_tiny("paths")
    conda:
        "../envs/paths.yaml"
    resources:
        **steps.resources("paths"),
    params:
        step=steps.command("paths"),
        results=RESULTS,
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --scores {input.scores:q} --causes {input.causes:q} --gwas {input.gwas:q}"
        " --results {params.results:q} 2> {log:q}"


rule samples:
    """List the samples of the wrong sex, duplicates, and mix-ups between files."""
    input:
        cohort=STUDY["cohort"],
    output:
        steps.results("samples", Network="samples.tsv"),
    log:
        LOGS / "samples.log",
    benchmark:
        BENCHMARKS / "samples.tsv"
    localrule: steps.is_tiny("samples")
    conda:
        "../envs/adjust.yaml"
    resources:
        **steps.resources("samples"),
    params:
        step=steps.command("samples"),
    shell:
        "{params.step} --cohort {input.cohort:q} --out {output:q} 2> {log:q}"
