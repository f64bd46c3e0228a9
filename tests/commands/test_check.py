import hashlib

import pytest

from genopath.cli import main
from tests.data.example import Example


@pytest.fixture
def example(tmp_path):
    return Example(tmp_path)


def test_check_says_what_it_read_for_both_analyses_and_writes_nothing(example, capsys):
    example.genotypes["rs0"] = 0
    rois = example.expression.T
    path = example.config(rois=rois, phenotypes=example.phenotypes, expression=example.expression)
    before = sorted(example.folder.iterdir())
    main(["check", str(path)])
    printed = capsys.readouterr().out
    for line in [
        "table separated by tabs, samples in columns: 6 genes for 40 samples",
        "gene_phenotype: 40",
        "snp_roi: 40",
        'status: binary ("control" 20, "case" 20), the case is "case"',
        "weight: quantity",
        "SNPs, the same genotype in every sample: 1 (rs0)",
        "has a female's genotypes: heterozygous at 3 of 3 SNPs",  # The example's sex is random.
        "It can run, but look into the suspect samples above",
    ]:
        assert line in printed
    assert sorted(example.folder.iterdir()) == before


def test_check_lists_every_problem_at_once_without_a_traceback(example):
    example.phenotypes["status"] = ["case"] * 3 + ["control"] * 37
    example.covariates["age"] = ["90+", *range(39)]
    path = example.config(
        expression=example.expression.rename(columns=str.lower),
        genes=example.folder / "absent.gtf",
        snp_groups=example.write("groups.tsv", "snp\tgroup\nAX-1\ta\n"),
    )
    with pytest.raises(SystemExit, match="The inputs have 5 problems") as error:
        main(["check", str(path)])
    for words in ['class "case"', '"90+"', '"s00"', "absent.gtf", '"AX-1"']:
        assert words in str(error.value)


def test_check_does_not_let_a_name_drive_the_terminal(example, capsys):
    example.check(phenotypes=example.phenotypes.rename(columns={"weight": "\x1b[2Jweight"}))
    printed = capsys.readouterr().out
    assert "\\x1b[2Jweight" in printed
    assert "\x1b" not in printed


def test_the_store_keeps_the_counts_and_the_checksums_of_the_inputs(example):
    summary = example.prepare().summary
    assert summary["counts"].items() >= {"samples": 40, "snps": 12, "genes": 6}.items()
    assert summary["checksums"] == {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in example.folder.glob("*.tsv")
    }
