import re
import subprocess
import sys

import pytest

from genopath import config
from genopath.cli import main


def test_help_loads_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "genopath", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "genopath.cli" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "snakemake"}
    assert all(name in done.stdout for name in ("init", "check", "run", "simulate", "predict"))


def test_init_writes_the_defaults_and_valid_examples_of_the_rest(tmp_path):
    path = tmp_path / "liver.yaml"
    main(["init", str(path)])
    given = {"results": "results/liver", "genotypes": "cohort.bed", "phenotypes": "traits.tsv"}
    assert config.load(path) == config.resolve(given, dict.fromkeys(given, tmp_path), "")

    path.write_text(
        re.sub(r"(?m)^( *)# (\w+: (?:[^A-Z]+|[\[{].*[\]}]))$", r"\1\2", path.read_text())
    )
    assert set(config.read(path)) == set(config.schema()["properties"])
    for alternative in ("expression", "layers"):  # A config has one or the other.
        (tmp_path / "one.yaml").write_text(re.sub(rf"(?m)^{alternative}: .*", "", path.read_text()))
        assert config.load(tmp_path / "one.yaml")["network"]["cis_window"] == 1_000_000


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "cohort.yaml").write_text("mine")
    with pytest.raises(SystemExit, match="exists already"):
        main(["init", str(tmp_path / "cohort.yaml")])
    assert (tmp_path / "cohort.yaml").read_text() == "mine"


def test_run_names_a_missing_config(tmp_path):
    with pytest.raises(SystemExit, match=r"absent\.yaml: No such file"):
        main(["run", str(tmp_path / "absent.yaml")])
