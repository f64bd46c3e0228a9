"""A simulated biobank: proteins, phenotypes and ROIs planted on imputed genotypes.

| Output | Its causes, beside age, sex and ancestry |
|---|---|
| Protein | Technical factors. Half have a local pQTL, and some a second or a distant one |
| Phenotype | Four proteins, four direct loci, a confounder, and the home that siblings share |
| `polygenic` | Also one SNP in a hundred, which together explain 30% |
| ROI | Factors that regions share, and loci that each act on up to ten regions |

Some proteins go with a phenotype without causing it: a tenth respond to the confounder, five
respond to each phenotype, and one direct locus of each is also a protein's pQTL. An effect is in
standard deviations of its source and its target, which for a disease is the liability.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.biobank_genotypes import GROUP_SHARES, People, draw_variants, write_pgen
from genopath.formats.results import write_table
from genopath.formats.writers import write_expression, write_sample_table
from genopath.seeds import generator
from genopath.simulate.cohort import CONFIG, EDGE_COLUMNS
from genopath.simulate.genotypes import numbered, standardise

PHENOTYPES = ["biomarker", "trait", "polygenic", "common_disease", "rare_disease"]
CASE_SHARES = {"common_disease": 0.25, "rare_disease": 0.02}
CHAINS, DIRECT, RESPONDERS = 4, 4, 5  # for each phenotype
ROI_LOCI = 40
TECHNICAL_FACTORS, ROI_FACTORS = 10, 5
CAUSAL_MAF = 0.05
TRUTH = "truth_edges.tsv"


@dataclass(frozen=True)
class Biobank:
    people: int = 50_000
    snps: int = 100_000
    proteins: int = 3_000
    assayed: int = 5_000  # people who have proteins
    rois: int = 60
    seed: int = 1

    def write(self, folder: Path) -> Path:
        """Write the cohort, unless it is there already, and return its config."""
        title = f"# {self}\n"
        if (folder / CONFIG).exists():
            if not (folder / CONFIG).read_text().startswith(title):
                raise SystemExit(f"{folder} holds another cohort than {self}.")
            return folder / CONFIG
        folder.mkdir(parents=True, exist_ok=True)
        rng = generator(self.seed, "biobank")
        people, variants = People.draw(self.people, rng), draw_variants(self.snps, rng)
        proteins, rois = numbered("protein", self.proteins), numbered("region", self.rois)
        edges, genes = _plant(variants, proteins, rois, rng)
        rows = np.flatnonzero(variants["snp"].isin(edges["source"]))
        genotypes = write_pgen(folder / "genotypes.pgen", people, variants, rows, rng)
        model = _Model(people, edges, dict(zip(variants["snp"][rows], genotypes, strict=True)), rng)

        assayed = np.sort(rng.choice(self.people, self.assayed, replace=False))
        samples = [people.samples[i] for i in assayed]
        phenotypes = pd.DataFrame({name: model.phenotype(name) for name in PHENOTYPES})
        for name, share in CASE_SHARES.items():
            is_case = phenotypes[name] > phenotypes[name].quantile(1 - share)
            phenotypes[name] = np.where(is_case, "case", "control")
        levels = (pd.DataFrame(model.protein(name, assayed)[None], [name]) for name in proteins)
        write_expression(folder / "proteins.tsv", samples, levels)
        tables = {"phenotypes": phenotypes, "covariates": model.covariates}
        if rois:
            tables["rois"] = pd.DataFrame({name: 3000 + 300 * model.roi(name) for name in rois})
        for name, table in tables.items():
            write_sample_table(folder / f"{name}.tsv", table.set_axis(people.samples))
        write_table(genes, folder / "genes.tsv")
        write_table(edges, folder / TRUTH)
        config = {"results": "results", "genotypes": "genotypes.pgen", "expression": "proteins.tsv"}
        config |= {name: f"{name}.tsv" for name in [*tables, "genes"]}
        (folder / CONFIG).write_text(title + yaml.safe_dump(config, sort_keys=False))
        return folder / CONFIG


def _plant(
    variants: pd.DataFrame, proteins: list[str], rois: list[str], rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every effect, in EDGE_COLUMNS, and the proteins' positions."""
    edges = []

    def add(layer: str, source: str, target: str, least: float, most: float) -> None:
        """The share of variance that the source explains is log-uniform between the two."""
        share = least * (most / least) ** rng.random()
        edges.append((layer, source, target, rng.choice([-1, 1]) * np.sqrt(share)))

    common = variants[variants["frequency"] >= CAUSAL_MAF].reset_index()
    snps = common["snp"].to_numpy()
    anchors = pd.Series(rng.integers(len(common) - 3, size=len(proteins)), proteins)
    unused = iter(rng.permutation(proteins).tolist())
    for phenotype in PHENOTYPES:
        for _ in range(CHAINS):
            protein = next(unused)
            add("snp_gene", snps[anchors[protein]], protein, 0.08, 0.3)
            add("gene_phenotype", protein, phenotype, 0.015, 0.05)
        bystander = next(unused)
        add("snp_gene", snps[anchors[bystander]], bystander, 0.08, 0.3)
        for snp in [snps[anchors[bystander]], *rng.choice(snps, DIRECT - 1)]:
            add("snp_phenotype", snp, phenotype, 0.002, 0.01)
        for _ in range(RESPONDERS):
            add("phenotype_gene", phenotype, next(unused), 0.01, 0.1)
        add("factor_phenotype", "confounder", phenotype, 0.02, 0.05)
    for protein in unused:
        if rng.random() < 0.5:
            add("snp_gene", snps[anchors[protein]], protein, 0.005, 0.3)
            if rng.random() < 0.2:
                add("snp_gene", snps[anchors[protein] + 3], protein, 0.005, 0.05)
        if rng.random() < 0.1:
            add("snp_gene", rng.choice(snps), protein, 0.005, 0.03)
        if rng.random() < 0.1:
            add("factor_gene", "confounder", protein, 0.01, 0.2)
    polygenes = rng.choice(snps, len(variants) // 100, replace=False)
    effects = rng.normal(0, np.sqrt(0.3 / len(polygenes)), len(polygenes))
    edges += [("snp_phenotype", s, "polygenic", e) for s, e in zip(polygenes, effects, strict=True)]
    for snp in rng.choice(snps, ROI_LOCI if rois else 0, replace=False):
        for roi in rng.permutation(rois)[: rng.integers(1, 11)]:
            add("snp_roi", snp, roi, 0.0005, 0.01)

    sites = common.iloc[anchors]
    before, after = rng.integers(5_000, 60_000, (2, len(proteins)))
    genes = {"gene": proteins, "chrom": sites["chrom"]}
    genes |= {"start": np.maximum(sites["pos"] - before, 1), "end": sites["pos"] + after}
    return pd.DataFrame(edges, columns=EDGE_COLUMNS), pd.DataFrame(genes)


class _Model:
    """Draws each output from its planted causes, its background and noise."""

    def __init__(
        self,
        people: People,
        edges: pd.DataFrame,
        genotypes: dict[str, np.ndarray],
        rng: np.random.Generator,
    ) -> None:
        n = len(people.samples)
        self.people, self.rng, self.causes = people, rng, dict(list(edges.groupby("target")))
        age, female = rng.integers(40, 70, n), rng.random(n) < 0.54
        self.covariates = pd.DataFrame({"age": age, "sex": np.where(female, "female", "male")})
        groups = people.groups == np.arange(1, len(GROUP_SHARES))[:, None]
        self.background = standardise(np.vstack([age, female, groups]).astype(float))
        self.technical = rng.standard_normal((TECHNICAL_FACTORS, n))
        self.anatomy = rng.standard_normal((ROI_FACTORS, n))
        self.values = genotypes | {"confounder": rng.standard_normal(n)}
        for protein in edges.loc[edges["layer"] == "gene_phenotype", "source"]:
            self.values[protein] = self._draw(protein, np.arange(n), 0, 0)

    def phenotype(self, name: str) -> np.ndarray:
        home = self.rng.standard_normal(len(self.people.samples))
        home[self.people.siblings[:, 1]] = home[self.people.siblings[:, 0]]
        self.values[name] = self._draw(name, np.arange(len(home)), home, 0.1)
        return self._observe(self.values[name], self.background, 0.1)

    def protein(self, name: str, assayed: np.ndarray) -> np.ndarray:
        level = self.values[name][assayed] if name in self.values else None
        level = self._draw(name, assayed, 0, 0) if level is None else level
        level = self._observe(level, self.technical[:, assayed], self.rng.uniform(0.05, 0.4))
        return self._observe(level, self.background[:, assayed], 0.05)

    def roi(self, name: str) -> np.ndarray:
        shared = self._observe(self.anatomy[0], self.anatomy[1:], 0.5)
        volume = self._draw(name, np.arange(len(shared)), shared, 0.4)
        return self._observe(volume, self.background, 0.15)

    def _draw(
        self, name: str, who: np.ndarray, shared: np.ndarray | float, share: float
    ) -> np.ndarray:
        """Planted causes, `shared` with its share of the variance, and noise for the rest."""
        total, explained = np.sqrt(share) * shared, share
        if name in self.causes:
            for source, effect in self.causes[name][["source", "effect"]].to_numpy():
                cause = self.values[source][who]
                total = total + effect * (cause - cause.mean()) / cause.std()
                explained += effect**2
        return total + np.sqrt(max(1 - explained, 0.1)) * self.rng.standard_normal(len(who))

    def _observe(self, values: np.ndarray, factors: np.ndarray, share: float) -> np.ndarray:
        """Add a random blend of `factors`, as `share` of the variance."""
        blend = self.rng.standard_normal(len(factors)) @ factors
        return np.sqrt(1 - share) * values + np.sqrt(share) * blend / blend.std()
