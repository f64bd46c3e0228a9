"""Among relatives: agreement with GEMMA, inflation, and power at a held false discovery rate.

    python -m benchmarks.mixed_model    # needs Debian's gemma and gemma-doc

GEMMA runs its Wald test with the SNP's chromosome left out of its centred kinship. The cohorts are
the 1,940 heterogeneous stock mice of its manual, and the `siblings` scenario.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import open_bed
from scipy.special import chdtri

import genopath
from benchmarks.hlc import example_bed
from benchmarks.replicates import FDR, Record, mean_and_error, publish, run_replicates, study_parser
from benchmarks.scenarios import siblings
from benchmarks.single_snp import GENOME_WIDE_P, clumped
from benchmarks.truth import Edge, Truth, pairs
from genopath.formats.writers import write_plink
from genopath.seeds import generator
from genopath.simulate.cohort import EDGE_COLUMNS, Simulation
from genopath.simulate.genotypes import DosageMatrix, standardise
from genopath.stats.transform import scaled

REAL_TRAITS = {"CD8": 5, "MCH": 10}  # columns of the .fam file
QTL_CHROMOSOMES = ["2", "4", "6", "8", "10"]  # each with one QTL, and nothing else
EMPTY_CHROMOSOMES = ["12", "14", "16", "18"]  # The other ten carry the polygenic background.
BACKGROUND = 0.4  # of the variance
QTL_SHARES = 0.005, 0.025


def mice() -> tuple[DosageMatrix, pd.DataFrame]:
    """The common SNPs that have a position, and the real traits."""
    path = example_bed("mouse_hs1940")
    with open_bed(path, num_threads=1) as bed:
        dosages = bed.read().T
        variants = pd.DataFrame({"snp": bed.sid, "chrom": bed.chromosome, "pos": bed.bp_position})
        variants = variants.assign(effect_allele=bed.allele_1, other_allele=bed.allele_2)
    kept = (variants["pos"] > 0).to_numpy() & (abs(dosages.mean(axis=1) - 1) < 0.9)
    fam = pd.read_csv(path.with_suffix(".fam"), sep=r"\s+", header=None, index_col=1)
    traits = pd.DataFrame({name: fam[column] for name, column in REAL_TRAITS.items()})
    return DosageMatrix(
        list(fam.index), variants[kept].reset_index(drop=True), dosages[kept]
    ), traits


def planted_mice(traits: int) -> Simulation:
    """Traits with five QTL, a polygenic background elsewhere, and four empty chromosomes."""
    genotypes, _ = mice()
    chrom, x = genotypes.variants["chrom"], standardise(genotypes.dosages)
    background, values, edges = x[~chrom.isin(QTL_CHROMOSOMES + EMPTY_CHROMOSOMES)], {}, []
    for number in range(traits):
        rng, name = generator(number, "planted_mice"), f"trait{number}"
        qtl = [rng.choice(np.flatnonzero(chrom == each)) for each in QTL_CHROMOSOMES]
        shares = rng.uniform(*QTL_SHARES, len(qtl))
        polygenic = standardise(rng.normal(size=(1, len(background))) @ background)[0]
        noise = rng.normal(0, np.sqrt(1 - BACKGROUND - shares.sum()), x.shape[1])
        values[name] = np.sqrt(shares) @ x[qtl] + np.sqrt(BACKGROUND) * polygenic + noise
        snps = genotypes.variants["snp"].iloc[qtl]
        edges += [("snp_phenotype", s, name, e) for s, e in zip(snps, np.sqrt(shares), strict=True)]
    none, phenotypes = pd.DataFrame(), pd.DataFrame(values, genotypes.samples)
    planted = pd.DataFrame(edges, columns=EDGE_COLUMNS)
    return Simulation(genotypes, lambda: iter(()), none, phenotypes, none, none, planted)


def gemma(
    genotypes: DosageMatrix, outputs: pd.DataFrame, wanted: dict[str, list[str]]
) -> pd.DataFrame:
    """`output`, `snp`, `beta` and `p_value` of the complete outputs `wanted` on each chromosome."""
    variants, tests = genotypes.variants, []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def run(*options: str) -> None:
            command = ["gemma", "-p", "outputs", "-outdir", ".", "-maf", "0", "-no-check", *options]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        outputs.to_csv(folder / "outputs", sep=" ", header=False, index=False)
        for chromosome, names in wanted.items():
            here = (variants["chrom"] == chromosome).to_numpy()
            for name, rows in {"own": here, "rest": ~here}.items():
                blocks = iter([genotypes.dosages[rows].astype(np.float32)])
                write_plink(folder / f"{name}.bed", genotypes.samples, variants[rows], blocks)
            run("-bfile", "rest", "-gk", "1")
            run("-bfile", "own", "-k", "result.cXX.txt", "-eigen")
            eigen = "-d", "result.eigenD.txt", "-u", "result.eigenU.txt"
            for output in names:
                column = list(outputs).index(output) + 1
                run("-bfile", "own", *eigen, "-n", str(column), "-lmm", "1")
                tests.append(
                    pd.read_csv(folder / "result.assoc.txt", sep="\t").assign(output=output)
                )
    return pd.concat(tests).rename(columns={"rs": "snp", "p_wald": "p_value"})


def cohort_of(genotypes: DosageMatrix, folder: str, **tables: pd.DataFrame) -> genopath.Cohort:
    bed = Path(folder, "genotypes.bed")
    write_plink(bed, genotypes.samples, genotypes.variants, genotypes.blocks())
    return genopath.Cohort(genotypes=bed, **tables)


def inflation(p_values: pd.Series) -> float:
    return chdtri(1, p_values.median()) / chdtri(1, 0.5)


def agreement(trait: str) -> list[Record]:
    """On a real trait. GEMMA is given it as genopath scales it."""
    genotypes, traits = mice()
    known = traits[trait].notna().to_numpy()
    values = traits.loc[known, [trait]]
    values[trait] = scaled(values.to_numpy().T, np.empty((0, known.sum())))[0]
    genotypes = DosageMatrix(list(values.index), genotypes.variants, genotypes.dosages[:, known])
    with tempfile.TemporaryDirectory() as folder:
        ours = genopath.scan(cohort_of(genotypes, folder, phenotypes=values))[trait]
    theirs = gemma(genotypes, values, dict.fromkeys(genotypes.variants["chrom"], [trait]))
    both = ours.merge(theirs, on="snp", suffixes=("", "_gemma"))
    effects = both["beta"].where(both["effect_allele"] == both["allele1"], -both["beta"])
    chi2 = chdtri(1, both["p_value"]) / chdtri(1, both["p_value_gemma"])
    return [
        {
            "Trait": trait,
            "Mice": len(values),
            "SNPs": len(both),
            "Median difference in χ²": f"{(chi2 - 1).abs().median():.1%}",
            "In effects": f"{(effects / both['beta_gemma'] - 1).abs().median():.1%}",
            "λ": f"{inflation(both['p_value']):.2f}",
            "GEMMA's λ": f"{inflation(both['p_value_gemma']):.2f}",
        }
    ]


def in_mice(_: str, traits: int) -> list[Record]:
    """A record per trait and method. The chromosomes with the background are not judged."""
    truth = Truth(simulation := planted_mice(traits))
    genotypes, variants = simulation.genotypes, simulation.genotypes.variants
    judged = set(variants["snp"][variants["chrom"].isin(QTL_CHROMOSOMES + EMPTY_CHROMOSOMES)])
    with tempfile.TemporaryDirectory() as folder:
        cohort = cohort_of(genotypes, folder, phenotypes=simulation.phenotypes)
        edges = pairs(genopath.find_paths(cohort, seed=1, threads=1).edges["snp_phenotype"])
        scans = genopath.scan(cohort)
    found = {"genopath": {edge for edge in edges if edge[0] in judged}}
    found |= _by_gemma(truth, genotypes, simulation.phenotypes)
    records = []
    for trait, tests in scans.items():
        empty = inflation(tests["p_value"][tests["chromosome"].isin(EMPTY_CHROMOSOMES)])
        for method, edges in found.items():
            record = _judged(truth, "mice", method, {edge for edge in edges if edge[1] == trait})
            records.append(record | ({"lambda": empty} if method == "genopath" else {}))
    return records


def in_siblings(_: str, seed: int) -> list[Record]:
    """A record per method."""
    truth = Truth(simulation := siblings(seed))
    genotypes, genes = simulation.genotypes, pd.concat(simulation.expression()).T
    with tempfile.TemporaryDirectory() as folder:
        cohort = cohort_of(genotypes, folder, expression=genes, phenotypes=simulation.phenotypes)
        edges = genopath.find_paths(cohort, seed=seed, threads=1, scope="all").edges
        (tests,) = genopath.scan(cohort).values()
    found = {"genopath": pairs(edges["snp_gene"]) | pairs(edges["snp_phenotype"])}
    found |= _by_gemma(truth, genotypes, genes.join(simulation.phenotypes))
    acting = tests["chromosome"][tests["snp"].isin(simulation.paths["snp"])]
    first, *rest = (_judged(truth, "siblings", method, edges) for method, edges in found.items())
    return [
        first | {"lambda": inflation(tests["p_value"][~tests["chromosome"].isin(acting)])},
        *rest,
    ]


def _by_gemma(truth: Truth, genotypes: DosageMatrix, outputs: pd.DataFrame) -> dict[str, set[Edge]]:
    """GEMMA's clumps at two cuts. To save its time, it scans only where a locus was planted."""
    loci = pd.DataFrame(sorted(truth.loci), columns=["snp", "output"]).merge(genotypes.variants)
    tests = gemma(genotypes, outputs, loci.groupby("chrom")["output"].unique().to_dict())
    p_values = tests.pivot(index="snp", columns="output", values="p_value")
    cuts = {"p < 5e-8": GENOME_WIDE_P, "p < 0.05 / SNPs": 0.05 / len(truth.dosages)}
    return {f"GEMMA, {name}": clumped(truth, p_values, cut) for name, cut in cuts.items()}


def _judged(truth: Truth, cohort: str, method: str, edges: set[Edge]) -> Record:
    false = len(edges - truth.true_snp_edges) / max(len(edges), 1)
    return {
        "Cohort": cohort,
        "Method": method,
        "found": len(truth.loci_found(edges)),
        "false": false,
    }


def _summary(runs: pd.DataFrame) -> pd.Series:
    empty = runs["lambda"].dropna()
    return pd.Series(
        {
            "Replicates": len(runs),
            "Loci found": mean_and_error(runs["found"], 1),
            "False share": mean_and_error(runs["false"]) if len(empty) else "",
            "λ without effects": mean_and_error(empty, 2) if len(empty) else "",
        }
    )


def main() -> None:
    args = study_parser(__doc__, "mixed_model", replicates=10).parse_args()
    real = run_replicates(agreement, [(trait,) for trait in REAL_TRAITS], args)
    runs = [
        run_replicates(in_mice, [("mice", args.replicates)], args),
        run_replicates(in_siblings, [("siblings", s + 1) for s in range(args.replicates)], args),
    ]
    power = pd.concat(runs).groupby(["Cohort", "Method"], sort=False).apply(_summary).reset_index()
    sections = {
        "Real traits of the mice.": real,
        f"Loci found, of 5 in a mouse trait and 20 among siblings, at fdr {FDR}.": power,
    }
    publish(sections, args.out / "mixed_model.md")


if __name__ == "__main__":
    main()
