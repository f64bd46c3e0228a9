# Read the cohort's files, once for each analysis.


rule prepare:
    """Join the inputs by sample, filter and impute them, and store them for every job to map."""
    input:
        session.inputs,
    output:
        cohort=directory(steps.folder("prepare/{analysis}")),
    log:
        LOGS / "prepare/{analysis}/{key}.log",
    benchmark:
        BENCHMARKS / "prepare/{analysis}/{key}.tsv"
    priority: 1
    conda:
        "../envs/prepare.yaml"
    resources:
        **steps.resources("prepare/{analysis}"),
    params:
        step=steps.command("prepare/{analysis}"),
    shell:
        "{params.step} --out {output.cohort:q} 2> {log:q}"


if "example" in session.plan.steps:

    rule example:
        """Simulate the example cohort."""
        output:
            steps.results("example"),
        log:
            LOGS / "example.log",
        benchmark:
            BENCHMARKS / "example.tsv"
        localrule: True
        conda:
            "../envs/example.yaml"
        resources:
            **steps.resources("example"),
        params:
            step=steps.command("example"),
        shell:
            "{params.step} > {log:q} 2>&1"
