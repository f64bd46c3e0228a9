"""Local eQTL: genes found in Geuvadis against QTLtools, false edges, and yeast's hotspots.

    python -m benchmarks.local_eqtl    # needs Debian's qtltools, qtltools-example and r-bioc-qvalue

genopath gets the files of chromosome 22 and no covariates. QTLtools gets its own 53 covariates.
False edges are counted on the same genotypes and expression, with the samples shuffled between the
two and eQTL planted anew.
"""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, zscore

from benchmarks.real_data import GEUVADIS_BED, GEUVADIS_VCF, YEAST, geuvadis_folder, geuvadis_genes
from benchmarks.replicates import command_parser, markdown, mean_and_error, study_of
from benchmarks.truth import TAGGING_R2
from genopath import Cohort, find_paths
from genopath.data.store import ALLELE
from genopath.network.genome import Genome
from genopath.network.links import SNP, Link
from genopath.network.neighbourhoods import with_local_eqtl
from genopath.seeds import generator
from genopath.stats.stability.error_rates import local_q_values
from genopath.stats.stability.scores import EDGE, TARGET, Scores
from genopath.stats.variances import normal_scores

HOTSPOTS = {"AMN1": ("2", 551_299), "LEU2": ("3", 81_832), "URA3": ("5", 109_310)}
HOTSPOTS |= {"HAP1": ("12", 659_357)}
LEVELS = 0.05, 0.1


def geuvadis() -> dict:
    """A cohort's tables. The network needs a phenotype, which here is noise."""
    tables = geuvadis_genes()
    people = tables["expression"].index
    noise = pd.DataFrame({"noise": np.random.default_rng(0).normal(size=len(people))}, people)
    return tables | {"genotypes": geuvadis_folder() / GEUVADIS_VCF, "phenotypes": noise}


def genopath_genes() -> pd.DataFrame:
    edges = find_paths(Cohort(**geuvadis()), scope="all", threads=1).edges["snp_gene"]
    q_values = edges[edges["local"]].groupby("target")["q_value"].min()
    return _counts({"genopath": q_values})


def qtltools_genes(permutations: int) -> pd.DataFrame:
    command = f"QTLtools cis --vcf {GEUVADIS_VCF} --bed {GEUVADIS_BED} --normal --seed 1"
    command += f" --cov genes.covariates.pc50.txt.gz --permute {permutations} --out peer.txt"
    subprocess.run(command.split(), cwd=geuvadis_folder(), check=True, capture_output=True)
    return peer_counts(geuvadis_folder() / "peer.txt")


def peer_counts(path: Path) -> pd.DataFrame:
    """QTLtools' own script takes Storey's q-values of the last column."""
    p_values = pd.read_csv(path, sep=" ", header=None).iloc[:, -1].dropna()
    script = "cat(qvalue::qvalue(scan('stdin', quiet = TRUE))$qvalues)"
    text = "\n".join(map(str, p_values))
    storey = subprocess.check_output(["Rscript", "-e", script], input=text, text=True)
    return _counts(
        {
            "QTLtools, Benjamini–Hochberg": false_discovery_control(p_values),
            "QTLtools, Storey": np.array(storey.split(), float),
        }
    )


def _counts(q_values: dict) -> pd.DataFrame:
    rows = [(name, *(np.sum(q <= level) for level in LEVELS)) for name, q in q_values.items()]
    return pd.DataFrame(rows, columns=["Method", *(f"Genes at {level}" for level in LEVELS)])


def false_edges(replicates: int) -> pd.DataFrame:
    """The local test alone, on every eighth SNP. A hotspot acts through the leading factor."""
    tables = geuvadis()
    cohort = Cohort(**tables)
    genotypes = pd.DataFrame(cohort.store.codes[::8].T / ALLELE)
    markers = cohort.store.snps[::8][["snp", "chrom", "pos"]]
    tables["genotypes"] = genotypes.set_axis(cohort.store.samples).set_axis(markers["snp"], axis=1)
    tables["markers"] = markers
    rows = []
    for name, share, spread, hotspot in [
        ("A third of genes, at Geuvadis-like distances", 1 / 3, 60_000, 0),
        ("Four fifths of genes", 0.8, 60_000, 0),
        ("Four fifths, anywhere within 1 Mb", 0.8, 10**9, 0),
        ("A third, and a hotspot", 1 / 3, 60_000, 0.4),
    ]:
        runs = pd.DataFrame(
            [_planted(tables, share, spread, hotspot, seed) for seed in range(replicates)]
        )
        rows.append((name, mean_and_error(runs["edges"], 0), mean_and_error(runs["false"])))
    return pd.DataFrame(rows, columns=["Planted", "Edges at 0.1", "False share"])


def _planted(tables: dict, share: float, spread: int, hotspot: float, seed: int) -> dict:
    """An eQTL's slope is normal with a deviation of 0.25, and its distance exponential."""
    rng, expression = generator(seed, "local", repr((share, spread, hotspot))), tables["expression"]
    snps = zscore(tables["genotypes"].loc[expression.index].to_numpy()).T
    genes = normal_scores(expression.to_numpy().T)[:, rng.permutation(len(expression))]
    distances = np.abs(tables["markers"]["pos"].to_numpy(float) - tables["genes"][["end"]].values)
    odds = np.exp(-distances / spread) * (distances < 1e6) + 1e-300
    causal = np.array([rng.choice(len(snps), p=row / row.sum()) for row in odds])
    slopes = rng.normal(0, 0.25, len(genes)) * (rng.random(len(genes)) < share)
    # The hotspot moves the half of the genes that load most on the factor, and not the others.
    loadings, hub = np.linalg.svd(genes, full_matrices=False)[0][:, 0], rng.choice(causal)
    moved = hotspot * loadings / loadings.std() * (np.abs(loadings) > np.median(np.abs(loadings)))
    genes = genes + slopes[:, None] * snps[causal] + np.outer(moved, snps[hub])
    planted = pd.DataFrame(genes.T, expression.index, expression.columns)
    cohort = Cohort(**tables | {"expression": planted})
    study = study_of(cohort)
    targets, none = np.zeros(len(genes), TARGET), np.empty((0, 2), int)
    targets["target"] = range(len(genes))
    scores = Scores(Link(SNP, "expression").name, False, targets, np.empty(0, EDGE), none, none)
    local = with_local_eqtl(study, scores, 0.5).local
    kept, genome = local[local_q_values(local["p"]) <= 0.1], Genome(study)
    names = genome.features("expression")["id"].iloc[kept["target"]]
    leads = genome.features(SNP)["id"].iloc[kept["source"]]
    gene = expression.columns.get_indexer(names)
    leads = snps[tables["genotypes"].columns.get_indexer(leads)]
    true = np.zeros(len(kept), bool)
    for effects, acting in (slopes[gene], snps[causal[gene]]), (moved[gene], snps[hub]):
        true |= (effects != 0) & (np.mean(leads * acting, axis=1) ** 2 >= TAGGING_R2)
    return {"edges": len(kept), "false": np.mean(~true)}


def yeast_hotspots(every: int) -> pd.DataFrame:
    """Genes with an edge from within 50 kb of each hotspot. Without positions, no test is local."""
    tables = {name: YEAST / f"{name}.tsv" for name in ("markers", "phenotypes")}
    tables["genotypes"] = YEAST / "genotypes.tsv.gz"
    tables["expression"] = pd.read_table(YEAST / "expression.tsv.gz", index_col=0)[::every].T
    positions, rows = YEAST / "gene_positions.tsv", []
    for name, extra in ("Without positions", {}), ("With positions", {"genes": positions}):
        cohort = Cohort(**tables, **extra, phenotype_columns=["CYC1"])
        edges = find_paths(cohort, scope="all", threads=1).edges["snp_gene"]
        counts = {
            hotspot: edges["target"][
                (edges["chrom"] == chrom) & (abs(edges["pos"] - position) < 50_000)
            ].nunique()
            for hotspot, (chrom, position) in HOTSPOTS.items()
        }
        rows.append({"Yeast": name, **counts, "Edges": len(edges), "Local": edges["local"].sum()})
    return pd.DataFrame(rows)


def main() -> None:
    parts = ["genopath", "qtltools", "false", "yeast"]
    parser = command_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--permutations", type=int, default=400, help="for QTLtools")
    parser.add_argument("--replicates", type=int, default=3)
    parser.add_argument("--every", type=int, default=10, help="one yeast gene in so many is used")
    args = parser.parse_args()
    runs = {
        "genopath": genopath_genes,
        "qtltools": lambda: qtltools_genes(args.permutations),
        "false": lambda: false_edges(args.replicates),
        "yeast": lambda: yeast_hotspots(args.every),
    }
    for part in args.parts:
        print(markdown(runs[part]()), flush=True)


if __name__ == "__main__":
    main()
