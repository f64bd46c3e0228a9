import yaml

from genopath import config
from genopath.formats.results import read_table
from tests.pipeline import run_network
from tests.real_data import DATA, needs_data

pytestmark = needs_data


def analyse(folder, cohort, files, **settings):
    files |= {
        "genotypes": "genotypes.tsv.gz",
        "markers": "markers.tsv",
        "expression": "expression.tsv.gz",
        "phenotypes": "phenotypes.tsv",
    }
    paths = {key: str(DATA / cohort / name) for key, name in files.items()}
    (folder / "cohort.yaml").write_text(yaml.safe_dump({"results": "out", **paths, **settings}))
    return run_network(config.load(folder / "cohort.yaml"))


def test_a_chromosome_11_locus_reaches_fat_through_gck_in_mouse_liver(tmp_path):
    files = {"covariates": "covariates.tsv"}
    results = analyse(tmp_path, "mouse-bxh-liver", files, phenotype_columns=["total_fat"])
    assert len(read_table(results / "paths.tsv").query("chrom == '11' and gene == 'MMT00016157'"))


def test_known_causal_genes_lead_the_local_mediators_in_yeast(tmp_path):
    files, quick = {"genes": "gene_positions.tsv"}, {"subsamples": 100, "permutations": 20}
    mediators = read_table(analyse(tmp_path, "yeast-byxrm", files, network=quick) / "mediators.tsv")
    leading = set(mediators.query("local_rank <= 2")[["gene", "phenotype"]].itertuples(False))
    assert {("LEU2", "LEU1"), ("URA3", "URA1"), ("AMN1", "DSE1"), ("HAP1", "CYC1")} <= leading
