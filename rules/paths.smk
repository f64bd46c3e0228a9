# From scores to the network's tables.

EDGE_TABLES = {"snp_gene", "gene_phenotype"} | {link.table for link in steps.links}


rule paths:
    """Keep the edges that pass, and rank the paths through them."""
    input:
        **STUDY,
        scores=steps.scores(),
    output:
        paths=report(RESULTS / "paths.tsv", category="Network"),
        mediators=report(RESULTS / "mediators.tsv", category="Network"),
        edges=expand(RESULTS / "edges/{name}.tsv", name=sorted(EDGE_TABLES)),
        tables=expand(
            RESULTS / "{name}.tsv", name=["loci", "layers", "bounds", "score_counts", "qq"]
        ),
        graph=RESULTS / "network.graphml",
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
        step=steps.command(
            "paths", *CUT, "network.locus_r2", "network.top_paths", "network.min_score"
        ),
        results=subpath(output.paths, parent=True),
    shell:
        "{params.step} --cohort {input.cohort:q} --adjusted {input.adjusted:q}"
        " --scores {input.scores:q} --results {params.results:q} 2> {log:q}"


TABLES += rules.paths.output
