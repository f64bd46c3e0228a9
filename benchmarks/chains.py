"""Chains through two and three middle layers: their error rates, and how many come out whole.

    python -m benchmarks.chains --processes 2

Each cohort has 600 samples, 1,000 SNPs and 60 genes a layer. Three chains reach the phenotype, and
every link has a correlation of 0.5. A path is a false association if one of its edges joins
independent nodes. It is a false cause if it is `mediated`, and one of its links is no cause.
"""

from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd

import genopath
from benchmarks.replicates import Record, mean_and_error, publish, run_replicates, study_parser
from benchmarks.truth import TAGGING_R2
from genopath.seeds import generator
from genopath.simulate.genotypes import MadeUpGenotypes, choose_causal_snps, standardise

SAMPLES, GENES, CHAINS, EQTLS, LINK = 600, 60, 3, 8, 0.5
SCENARIOS = ["plain", "skipped", "reactive", "hidden", "within"]
TRAIT, FACTOR = "trait", "factor"


class Planted:
    """A cohort drawn from a causal graph, whose edges have a `weight`."""

    def __init__(self, scenario: str, depth: int, seed: int) -> None:
        self.rng, self.within = generator(seed, "chains", scenario, depth), scenario == "within"
        genotypes = MadeUpGenotypes(SAMPLES, 1000, 10, seed)
        self.markers = genotypes.variants.set_index("snp", drop=False)[["snp", "chrom", "pos"]]
        dosages = np.vstack(list(genotypes.blocks())).T
        self.snps = pd.DataFrame(dosages, genotypes.samples, self.markers.index)
        self.layers = {layer: [f"{layer}{g:02}" for g in range(GENES)] for layer in "abc"[:depth]}
        rows, _ = choose_causal_snps(genotypes, CHAINS + depth * EQTLS, self.rng)
        self.graph, self.chains = nx.DiGraph(), []
        self._plant(scenario, list(self.markers.index[rows]))

    def _plant(self, scenario: str, snps: list[str]) -> None:
        spare = {layer: list(genes) for layer, genes in self.layers.items()}
        self.graph.add_nodes_from(sum(spare.values(), []))
        for number in range(CHAINS):
            route = [*self.layers, *[list(self.layers)[-1]] * self.within]
            if scenario == "skipped" and number < len(route):
                del route[number]
            self.chains.append([snps.pop(), *(spare[layer].pop() for layer in route), TRAIT])
            nx.add_path(self.graph, self.chains[-1], weight=LINK)
        for genes in spare.values():
            self.graph.add_edges_from([(snps.pop(), g) for g in genes[:EQTLS]], weight=LINK)
            if scenario == "reactive":  # Half of them have an eQTL too.
                self.graph.add_edges_from([(TRAIT, g) for g in genes[6:10]], weight=LINK)
            if scenario == "hidden":
                self.graph.add_edges_from([(FACTOR, g) for g in genes[4:24]], weight=LINK)
                self.graph.add_edge(FACTOR, TRAIT, weight=0.3)

    def cohort(self) -> genopath.Cohort:
        values = {snp: standardise(self.snps[snp].to_numpy(float)[None])[0] for snp in self.snps}
        for node in (node for node in nx.topological_sort(self.graph) if node not in values):
            parents = self.graph.pred[node]
            signal = sum(
                self.rng.choice([-1, 1]) * parents[p]["weight"] * values[p] for p in parents
            )
            noise = np.sqrt(1 - sum(edge["weight"] ** 2 for edge in parents.values()))
            values[node] = signal + noise * self.rng.standard_normal(SAMPLES)
        table = pd.DataFrame(values, self.snps.index)
        layers = [{"name": name, "file": table[genes]} for name, genes in self.layers.items()]
        layers[-1]["within"] = self.within
        return genopath.Cohort(
            genotypes=self.snps,
            markers=self.markers.reset_index(drop=True),
            layers=layers,
            genes=self._positions(),
            phenotypes=table[[TRAIT]],
        )

    def _positions(self) -> pd.DataFrame:
        """A gene lies at its own eQTL, or else anywhere."""
        genes = sum(self.layers.values(), [])
        anywhere = self.rng.choice(self.markers.index, len(genes))
        sites = [
            next((parent for parent in self.graph.pred[gene] if parent in self.snps), other)
            for gene, other in zip(genes, anywhere, strict=True)
        ]
        at = self.markers.loc[sites].reset_index(drop=True)
        return pd.DataFrame(
            {"gene": genes, "chrom": at["chrom"], "start": at["pos"], "end": at["pos"]}
        )

    def nodes(self, chain: str) -> list[str]:
        """A reported chain, with the planted SNP that its own tags."""
        snp, *others = chain.split(" > ")
        planted = self.snps[[node for node in self.graph if node in self.snps]]
        r2 = planted.corrwith(self.snps[snp]) ** 2
        return [r2.idxmax() if r2.max() >= TAGGING_R2 else "none", *others]

    def ancestors(self, node: str) -> set[str]:
        return {node, *(nx.ancestors(self.graph, node) if node in self.graph else ())}


def measure(scenario: str, depth: int, seed: int, **network: object) -> list[Record]:
    planted = Planted(scenario, depth, seed)
    found = genopath.find_paths(planted.cohort(), seed=seed, threads=1, **network).paths
    paths, ancestors = [planted.nodes(chain) for chain in found["chain"]], planted.ancestors
    dependent = [all(ancestors(a) & ancestors(b) for a, b in pairwise(path)) for path in paths]
    causal = np.array([all(a in ancestors(b) for a, b in pairwise(path)) for path in paths], bool)
    mediated = (found["direction"] == "mediated").to_numpy()
    tellings = [[path for path in paths if set(path) <= set(chain)] for chain in planted.chains]
    whole = [own == [chain] for own, chain in zip(tellings, planted.chains, strict=True)]
    called = [path for path, is_called in zip(paths, mediated, strict=True) if is_called]
    return [
        {
            "Scenario": scenario,
            "Layers": depth,
            "False associations": dependent.count(False) / max(len(paths), 1),
            "False causes": float((mediated & ~causal).sum() / max(mediated.sum(), 1)),
            "Whole and once": float(np.mean(whole)),
            "Whole and `mediated`": float(np.mean([chain in called for chain in planted.chains])),
        }
    ]


def main() -> None:
    parser = study_parser(__doc__, "chains", replicates=10)
    parser.add_argument("--first-seed", type=int, default=301, help="(default: %(default)s)")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.replicates)
    designs = [(s, d) for s in SCENARIOS for d in ((1,) if s == "within" else (2, 3))]
    runs = run_replicates(measure, [(*design, seed) for seed in seeds for design in designs], args)
    table = runs.groupby(["Scenario", "Layers"], sort=False).agg(mean_and_error).reset_index()
    publish({"Mean shares per replicate ± their standard error.": table}, args.out / "chains.md")


if __name__ == "__main__":
    main()
