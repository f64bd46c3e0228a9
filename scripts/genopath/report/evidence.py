"""The evidence for each path and each likely cause, as the data of the page's cards."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.network.links import PHENOTYPE, SNP, Node
from genopath.report import groups, reasons
from genopath.report.groups import Estimates, SampleGroups
from genopath.report.results import NetworkResults
from genopath.report.words import DIRECTIONS, estimate, number, probability
from genopath.solvers.lasso.problems import Subsets

CONDITIONAL = {
    "snp_gene_given_phenotype_p": "{snp} and {gene}, given {phenotype}",
    "gene_phenotype_given_snp_p": "{gene} and {phenotype}, given {snp}",
    "snp_phenotype_given_gene_p": "{snp} and {phenotype}, given {gene}",
}


class Evidence:
    """Makes cards. They refer by number to `panels`, since many paths share a link."""

    def __init__(self, network: NetworkResults) -> None:
        self.panels: list[dict[str, Any]] = []
        self._network, self._study, self._names = network, network.study, network.names
        self._numbers: dict[tuple[Node, Node], int] = {}
        self._values = lru_cache(256)(self._read)
        self._bases = lru_cache(4)(self._basis)

    def path_card(self, path: Any) -> dict[str, Any]:
        """For a row of the paths."""
        names, card = self._names, self._card(path.route, path)
        tested = [
            {"name": name, "p": probability(getattr(path, column))}
            for column, name in CONDITIONAL.items()
            if pd.notna(getattr(path, column))
        ]
        ends = {"snp": path.snp, "gene": path.label, "phenotype": path.phenotype}
        card["tests"] += [test | {"name": test["name"].format(**ends)} for test in tested]
        if path.node:
            card["tests"].insert(
                len(path.route) - 1,
                {
                    "name": f"{names[path.route[0]]} → {path.phenotype}",
                    "effect": estimate(path.snp_phenotype_effect, path.snp_phenotype_effect_se),
                    "p": probability(path.snp_phenotype_p),
                },
            )
            card["verdict"] = path.direction, DIRECTIONS[path.direction]
        return card | {"text": reasons.of_path(self._network, path)}

    def cause_card(self, cause: Any) -> dict[str, Any]:
        """For a row of the causes: its likeliest chain, from its strongest instrument."""
        route = self._names.route(cause.snp, cause.chain, cause.phenotype)
        verdict = ("mediated", "cause") if cause.called else ("undetermined", "not called")
        text = reasons.of_cause(self._network, cause)
        return self._card(route, cause) | {"verdict": verdict, "text": text}

    def _card(self, route: tuple[Node, ...], row: Any) -> dict[str, Any]:
        links = list(pairwise(route))
        drawn = dict.fromkeys([*links, (route[0], route[-1])])
        return {
            "title": " → ".join(self._names[node] for node in route),
            "signal": [route[-1][1], int(row.signal)] if pd.notna(row.signal) else None,
            "panels": [self._panel(*ends) for ends in drawn if not self._study.is_gwas(*ends[1])],
            "tests": [self._test(edge) for ends in links if (edge := self._network.edge(*ends))],
        }

    def _test(self, edge: Any) -> dict[str, str]:
        optional = {"q": edge.q_value, "sex": edge.sex_interaction_p}
        return {
            "name": f"{self._names[edge.source_node]} → {self._names[edge.target_node]}",
            "effect": estimate(edge.effect, edge.effect_se),
            "p": probability(edge.p_value),
            "score": number(edge.score, ".2f"),
        } | {name: probability(value) for name, value in optional.items() if pd.notna(value)}

    def _panel(self, source: Node, target: Node) -> int:
        if (source, target) not in self._numbers:
            self._numbers[source, target] = len(self.panels)
            self.panels.append(self._group_means(source, target))
        return self._numbers[source, target]

    def _group_means(self, source: Node, target: Node) -> dict[str, Any]:
        """The target by genotype or by the source's level. `series` needs two groups."""
        y = self._values(target)
        x = np.where(np.isnan(y), np.nan, self._values(source))
        grouped = groups.by_genotype(x) if source[0] == SNP else groups.by_level(x)
        classes = self._classes(target)
        unit = "SD" if not classes else f"% “{classes[1]}”" if len(classes) == 2 else "%"
        panel = {"x": self._names[source], "y": self._names[target], "unit": unit, "series": []}
        if len(grouped.labels) < 2:
            return panel
        return panel | {
            "coding": self._coding(source),
            "groups": grouped.labels,
            "sizes": grouped.sizes.tolist(),
            "series": _series(grouped, y, classes),
        }

    def _classes(self, node: Node) -> list[str]:
        is_phenotype = node[0] == PHENOTYPE
        return self._study.store.classes.get(self._names[node], []) if is_phenotype else []

    def _coding(self, node: Node) -> str:
        if node[0] != SNP:
            return "level"
        allele = self._study.store.snps["effect_allele"].iat[node[1]]
        return f"copies of {allele}" if isinstance(allele, str) else "dosage"

    def _read(self, node: Node) -> np.ndarray:
        """Each sample's dosage of the effect allele, class or adjusted quantity. NaN if missing."""
        study = self._study
        (row,) = mapped.take(study.values(node[0]), np.array([node[1]]))
        if node[0] == SNP:
            dosages = np.full(len(study.store.samples), np.nan)
            dosages[: len(row)] = np.where(row & 1, np.nan, row / ALLELE)
            return dosages if study.store.snps["sign"].iat[node[1]] > 0 else 2 - dosages
        present = study.measured(*node)
        values = np.where(present, row, np.nan)
        if self._classes(node):
            return values
        basis = self._bases(present.tobytes())
        return values - (basis[:, present] @ values[present]) @ basis

    def _basis(self, present: bytes) -> np.ndarray:
        """Of the intercept and the covariates, orthonormal among the samples that are `present`."""
        rows = np.flatnonzero(np.frombuffer(present, bool))
        return Subsets.of([rows], self._study.covariates).basis(0)


def _series(grouped: SampleGroups, values: np.ndarray, classes: list[str]) -> list[dict[str, Any]]:
    if not classes:
        return [{"points": _points(groups.means(grouped, values), 2)}]
    return [
        {"name": classes[k], "points": _points(groups.percentages(grouped, values == k), 0)}
        for k in (range(len(classes)) if len(classes) > 2 else [1])
    ]


def _points(estimates: Estimates, decimals: int) -> list[list[float]]:
    """Rounded, so that two nearly equal groups do not give away the sample that they differ by."""
    return np.c_[estimates.values, estimates.lower, estimates.upper].round(decimals).tolist()
