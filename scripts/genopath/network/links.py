"""The network's shape: which assay is regressed on which. It needs no NumPy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from genopath.stats.stability.settings import (
    FEWEST_SUBSAMPLES,
    MOST_SUBSAMPLES,
    FitSettings,
    affordable,
)

SNP, PHENOTYPE = "snp", "phenotype"  # Every other assay is a middle layer.

Node = tuple[str, int]  # an assay's name, and a feature's number in the study

# The pool of all genes gets this many times the null copies, as those on paths will leave it.
SPARE = 2

_NAMES = {
    "snp_expression": "snp_gene",
    "expression_phenotype": "gene_phenotype",
    "eqtl_expression": "eqtl",
}


@dataclass(frozen=True)
class Link:
    """Features of the assay `target`, each regressed on all those of the assay `source`."""

    source: str
    target: str
    every_target: bool = False  # rather than only the genes that reach a phenotype

    @property
    def name(self) -> str:
        name = f"{'eqtl' if self.every_target else self.source}_{self.target}"
        return _NAMES.get(name, name)

    @property
    def table(self) -> str:
        """The name of its table of edges, which all layers share for SNPs and for phenotypes."""
        source = SNP if self.source == SNP else "gene"
        if self.target == PHENOTYPE:
            return f"{source}_{PHENOTYPE}"
        return "snp_gene" if self.source == SNP else f"{self.source}_{self.target}"

    @property
    def follows_paths(self) -> bool:
        """Whether its targets are known only once the links downstream of it are scored."""
        return self.target != PHENOTYPE and not self.every_target

    def fit_settings(self, config: dict[str, Any], features: int, samples: int) -> FitSettings:
        """The settings for this link, given the size of its source.

        Half-samples go where they steady the paths most: a phenotype is one output, and its genes
        decide all that is fitted upstream.
        """
        if self.target == PHENOTYPE:
            wanted = MOST_SUBSAMPLES // (4 if self.source == SNP else 1)
        else:
            wanted = FEWEST_SUBSAMPLES * (1 if self.every_target else 4)
        return FitSettings.of(config, affordable(wanted, features, samples))

    @classmethod
    def named(cls, name: str, layers: Iterable[str]) -> "Link":
        layers = list(layers)
        links = [cls(a, b) for a in [SNP, *layers] for b in [*layers, PHENOTYPE]]
        links += [cls(SNP, layer, every_target=True) for layer in layers]
        return next(link for link in links if link.name == name)


def links_of(stages: list[list[dict[str, Any]]], scope: str) -> list[Link]:
    """A link from each assay to each later one, from the phenotypes backwards.

    `stages` is what `config.layer_stages` gives, and `scope` that setting.
    """
    layers = [[layer["name"] for layer in stage] for stage in stages]
    order = [[SNP], *layers, [PHENOTYPE]]
    links = [
        Link(source, target)
        for later in reversed(range(len(order)))
        for target in order[later]
        for earlier in reversed(range(later))
        for source in order[earlier]
    ]
    if scope == "all":
        links += [Link(SNP, layer, every_target=True) for stage in layers for layer in stage]
    return links


def candidate_layers(stages: list[list[dict[str, Any]]]) -> dict[str, list[str]]:
    """For each assay, from the phenotypes backwards, the layers that may hold its causes.

    A layer that has none is left out.
    """
    found = {}
    upstream: list[str] = []
    for stage in stages:
        for layer in stage:
            if candidates := upstream + [layer["name"]] * layer["within"]:
                found[layer["name"]] = candidates
        upstream = upstream + [layer["name"] for layer in stage]
    return {PHENOTYPE: upstream} | dict(reversed(found.items()))


def within_layers(stages: list[list[dict[str, Any]]]) -> list[str]:
    """The layers that have edges inside."""
    return [layer["name"] for stage in stages for layer in stage if layer["within"]]


def downstream(links: Iterable[Link], layer: str) -> list[Link]:
    """The links whose edges decide which genes of `layer` reach a phenotype."""
    assays, found = {layer}, []
    for link in reversed(list(links)):
        if link.source in assays:
            assays.add(link.target)
            found.append(link)
    return found[::-1]
