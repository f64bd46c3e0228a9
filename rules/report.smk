# What a reader opens first, and the record of what made it.

HAS_NETWORK = "network" in session.analyses


rule report:
    """Write the one-page report and its figures."""
    input:
        tables=steps.results_before("report"),
        network_cohort=steps.folder("prepare/network") if HAS_NETWORK else [],
        adjusted=steps.folder("adjust") if HAS_NETWORK else [],
        scores=steps.shards("score", ["score/snp_phenotype"]),
        gwas=steps.gwas_tests(),
        roi_cohort=steps.folder("prepare/roi") if "roi" in session.analyses else [],
    output:
        steps.results("report", Report="report.html"),
    log:
        LOGS / "report.log",
    benchmark:
        BENCHMARKS / "report.tsv"
    localrule: steps.is_tiny("report")
    conda:
        "../envs/report.yaml"
    resources:
        **steps.resources("report"),
    params:
        step=steps.command("report"),
        results=RESULTS,
    shell:
        "{params.step} --network-cohort {input.network_cohort:q} --adjusted {input.adjusted:q}"
        " --scores {input.scores:q} --gwas {input.gwas:q} --roi-cohort {input.roi_cohort:q}"
        " --results {params.results:q} --out {params.results:q}/report.html"
        " --figures {params.results:q}/figures 2> {log:q}"


rule provenance:
    """Record the versions, settings and checksums. It is written last."""
    input:
        stores=[steps.folder(f"prepare/{name}") for name in session.analyses],
        files=steps.results_before("provenance"),
    output:
        steps.results("provenance"),
    log:
        LOGS / "provenance.log",
    benchmark:
        BENCHMARKS / "provenance.tsv"
    localrule: True
    conda:
        "../envs/provenance.yaml"
    resources:
        **steps.resources("provenance"),
    params:
        step=steps.command("provenance"),
        software=steps.software,
    shell:
        "{params.step} --stores {input.stores:q} --files {input.files:q}"
        " --software {params.software:q} --out {output:q} 2> {log:q}"
