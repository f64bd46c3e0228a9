"""Why a gene or a path got its verdict, in the terms of network/verdicts.py."""

from typing import Any

import pandas as pd

from genopath.network.links import Node
from genopath.network.verdicts import UNLIKELY
from genopath.report.results import NetworkResults
from genopath.report.words import certainty, equation, estimate, listing, percent
from genopath.stats.causes import MIN_PROBABILITY

NEARBY = 5
EXPLAINING = 3  # genes named at a locus, and as many elsewhere


def of_cause(network: NetworkResults, cause: Any) -> list[str]:
    """Paragraphs on a row of the causes that has a probability."""
    fdr, classes = network.options["fdr"], network.cohort.classes.get(cause.phenotype)
    claim = (
        f"The probability that changing {cause.label} changes {cause.phenotype} is "
        f"{certainty(cause.probability)}, with {equation('q', cause.q_value)}. A call needs a "
        f"probability over {MIN_PROBABILITY} and q ≤ {fdr}."
    )
    if cause.called and len(network.phenotypes) > 1:
        holds = "holds" if cause.study_wide else "does not hold"
        claim += f" The call {holds} across the study ({equation('q', cause.study_q_value)})."
    effect = estimate(cause.effect, cause.effect_se)
    unit = "in the GWAS's units" if cause.phenotype in network.study.gwas else "SD"
    change = f"the phenotype by {effect} {unit}"
    if classes:
        change = f"the log odds of “{classes[-1]}” by {effect}"
    support = (
        "The evidence is genetic only, and assumes that its eQTL acts by no other route."
        if cause.evidence == "genetic_only"
        else "The evidence is from the gene's eQTL and from its measured level."
    )
    return [claim, f"If so, one SD more of the gene changes {change}. {support}"]


def of_path(network: NetworkResults, path: Any) -> list[str]:
    """Paragraphs on a row of the paths. The first gives the rule behind its `direction`."""
    if not path.genes:
        return [
            "The SNP is associated with the phenotype. It may act through a gene that was not "
            "measured or not selected.",
            *_explaining_genes(network, path),
            *_nearby_genes(path),
        ]
    causes = [network.cause(gene, path.phenotype) for gene in path.genes]
    judged = [cause for cause in causes if cause and pd.notna(cause.probability)]
    paragraphs = [_rule(network, path, {cause.node: cause for cause in judged})]
    for cause in judged:
        # An unlikely cause's effect would only mislead.
        paragraphs += of_cause(network, cause)[: 1 + (cause.probability >= UNLIKELY)]
    return paragraphs + _nearby_genes(path)


def _nearby_genes(path: Any) -> list[str]:
    genes = path.nearby_genes.split(",")[:NEARBY] if pd.notna(path.nearby_genes) else []
    return [f"Nearest to {path.snp}: {listing(genes)}."] if genes else []


def _rule(network: NetworkResults, path: Any, judged: dict[Node, Any]) -> str:
    names, is_chain = network.names, len(path.genes) > 1
    first, chance = names[path.genes[0]], certainty(path.causal_probability)
    whole = f" The whole chain's probability is {chance}."
    whole *= is_chain and pd.notna(path.causal_probability)
    if path.direction == "mediated" and is_chain:
        return (
            "Mediated: every gene is called a cause, each link has a probability over "
            f"{MIN_PROBABILITY}, and {first} carries this SNP's signal.{whole}"
        )
    if path.direction == "mediated":
        return f"Mediated: {first} is called a cause, and it carries this SNP's signal."
    if path.direction == "not_mediated":
        subject = "a link of the chain" if is_chain else first
        return (
            f"Not mediated: {subject} has a causal probability under {UNLIKELY}.{whole} "
            "The links are still associations."
        )
    if network.options["preset"] != "default":
        return "Undetermined: the paper preset judges no gene as a cause."
    if len(network.cohort.classes.get(path.phenotype, ())) > 2:
        return "Undetermined: causes are not judged for a phenotype of three or more classes."
    if unjudged := [names[gene] for gene in path.genes if gene not in judged]:
        return (
            f"Undetermined: {listing(unjudged)} could not be judged as a cause. That takes an eQTL "
            "to serve as an instrument, and an association with the next node or its signals."
        )
    if uncalled := [cause.label for cause in judged.values() if not cause.called]:
        return (
            f"Undetermined: the evidence does not suffice to call {listing(uncalled)} a cause, but "
            f"no causal probability on the path is under {UNLIKELY}.{whole}"
        )
    if path.causal_probability > MIN_PROBABILITY:  # Then so is that of each link.
        return f"Undetermined: {first} is called a cause, but does not carry this SNP's signal."
    return (
        f"Undetermined: every gene is called a cause, but either {first} does not carry this SNP's "
        f"signal, or a link's probability is not shown to be over {MIN_PROBABILITY}.{whole}"
    )


def _explaining_genes(network: NetworkResults, path: Any) -> list[str]:
    genes = network.mediators_at(path.snp, path.phenotype)
    local = genes["local_rank"].notna()
    others = "Genes elsewhere" if genes["local"].notna().any() else "Genes"
    return [
        f"{title} that explain the most of its LOD score: "
        + listing(f"{g.label} ({percent(round(g.explained, 2))})" for g in best.itertuples())
        + "."
        for title, some in (("Genes at the locus", genes[local]), (others, genes[~local]))
        if len(best := some.head(EXPLAINING))
    ]
