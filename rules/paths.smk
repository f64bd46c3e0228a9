# From scores to the network's tables.


rule paths:
    """Keep the edges that pass, and rank the paths through them."""
    input:
        **STUDY,
        scores=steps.scores(),
    output:
        steps.results("paths", Network="paths.tsv mediators.tsv"),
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
        " --scores {input.scores:q} --results {params.results:q} 2> {log:q}"
