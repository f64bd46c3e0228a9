import pytest
import yaml

from genopath import config
from genopath.config_page import page
from genopath.errors import UserError
from genopath.locations import WORKFLOW

MINIMAL = "results: out\ngenotypes: data/cohort.bed\nphenotypes: traits.tsv\n"


def load(folder, text):
    (folder / "cohort.yaml").write_text(text)
    return config.load(folder / "cohort.yaml")


def test_paths_start_from_the_configs_folder_and_defaults_are_filled(tmp_path):
    loaded = load(tmp_path, MINIMAL + "network: {fdr: 0.05}\nfilters:\n")
    assert loaded["genotypes"] == [str(tmp_path / "data/cohort.bed")]
    assert (loaded["results"], loaded["expression"], loaded["rois"]) == (
        str(tmp_path / "out"),
        None,
        [],
    )
    assert (loaded["network"]["fdr"], loaded["network"]["subsamples"]) == (0.05, "auto")
    assert loaded["filters"] == {"min_maf": 0.01, "max_missing": 0.1}


def test_a_linked_genotype_file_keeps_the_links_name(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/cohort.bed").symlink_to(tmp_path / "blob")
    assert load(tmp_path, MINIMAL)["genotypes"] == [str(tmp_path / "data/cohort.bed")]


def test_exponents_are_numbers_where_a_number_is_wanted_and_text_elsewhere(tmp_path):
    extra = "phenotype_columns: [1e5]\nnetwork: {fdr: 5e-2, alpha: 1e-1, cis_window: 1e6}"
    loaded = load(tmp_path, MINIMAL + extra)
    assert loaded["phenotype_columns"] == ["1e5"]
    assert [repr(loaded["network"][key]) for key in ("fdr", "alpha", "cis_window")] == [
        "0.05",
        "0.1",
        "1000000",
    ]


def test_a_job_for_each_gene_implies_every_gene(tmp_path):
    assert load(tmp_path, MINIMAL + "fanout: {gene_shards: each}")["network"]["scope"] == "all"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL + "covariate: c.tsv", "`covariate` is not a setting. Did you mean `covariates`?"),
        (MINIMAL + "fdr: 0.05", "Did you mean `network.fdr`?"),
        (
            MINIMAL + "network: {fdr: 5}",
            "`network.fdr` cannot be 5. It takes a number > 0 and ≤ 1.",
        ),
        (MINIMAL + "network: {fdr: .nan}", '`network.fdr` cannot be "nan"'),
        (MINIMAL + "network: {subsamples: 2.5}", "It takes `auto` or a whole number ≥ 2."),
        (MINIMAL + "network: {alpha: auto}", "It takes `cv` or a number > 0."),
        (MINIMAL + "network: paper", "It takes a section of settings."),
        (MINIMAL + "phenotype_columns: [007]", "Put it in quotes."),
        (MINIMAL + "column_kinds: {batch: factor}", "`column_kinds.batch` cannot be"),
        (MINIMAL + "roi: {n_snps: []}", "`roi.n_snps` is an empty list"),
        (MINIMAL + "rois: [a.tsv, a.tsv]", "`rois` lists a value twice"),
        (MINIMAL + "seed: 1\nseed: 2", "`seed` is given twice"),
        (MINIMAL + "fanout: {subsample_shards: 9}\nnetwork: {subsamples: 8}", "is 9, for 8"),
        (MINIMAL + "layers: [{name: ../a, file: a}]", '`layers.name` cannot be "../a"'),
        (MINIMAL + "layers: [{name: Gene, file: a}]", "`Gene` is taken"),
        (MINIMAL + "layers: [[{name: a, file: a}, {name: A, file: b}]]", "`a` is taken"),
        (MINIMAL + "layers: [{name: a_a, file: a}, {name: a, file: b}]", "two pairs of layers"),
        (MINIMAL + "layers: [[{name: a}]]", "`layers.file` is missing"),
        (MINIMAL + "layers: [{name: a, file: a, bed: b}]", "A layer has `name`"),
        (MINIMAL + "expression: e\nlayers: [{name: a, file: a}]", "Move its file"),
        (MINIMAL + "keep_samples: {smoker: no}", "Put yes, no and dates in quotes"),
        ("results: out\ngenotypes: a.bed", "Add `phenotypes`, `gwas` or `rois`"),
        ("results: o\ngenotypes: a\nrois: r\nexpression: e", "no use without `phenotypes`"),
        ("phenotypes: traits.tsv", "`genotypes` is missing"),
        ("results: [", "is not valid YAML"),
        ("", "holds no settings"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, text, message):
    with pytest.raises(UserError, match=r"cohort\.yaml") as raised:
        load(tmp_path, text)
    assert message in str(raised.value)


def test_all_faults_are_listed_at_once(tmp_path):
    with pytest.raises(UserError) as raised:
        load(tmp_path, MINIMAL + "seed: one\nsede: 1\nfilters: {min_maf: 1}")
    assert len(str(raised.value).splitlines()) == 3


def test_the_docs_page_is_current():
    assert (WORKFLOW / "docs/config.md").read_text() == page(), "Run `make docs`."


def test_the_config_in_configs_readme_is_valid(tmp_path):
    text = (WORKFLOW / "config/README.md").read_text().split("```yaml")[1].split("```")[0]
    assert set(yaml.safe_load(text)) < set(load(tmp_path, text))
