"""Made-up cohorts as users bring them, each with a clean twin.

In each folder of cases/, `cohort.yaml` must give the store that `clean.yaml` gives, or stop with
one of the words that `expected.yaml` lists under `may_stop_naming`.
"""

from pathlib import Path

import pandas as pd
import pytest
import yaml

from genopath import config
from genopath.data.store import Store
from genopath.data.write import write_store
from genopath.errors import UserError
from tests.data.example import contents

CASES = Path(__file__).parent / "cases"

# What the twins call something by another name: in the file as brought, and in the clean one.
RENAMED = {
    "headerless-eigenvec": {"PHENO": "PC"},
    "nondemented-as-case": {"Nondemented": "control", "Demented": "case"},
    "same-name-genes": {"SMALLRNA@4:2000000": "SMALLRNA_A", "SMALLRNA@4:90000000": "SMALLRNA_B"},
}


def parts(config_file, out, renamed, ignored):
    settings = config.load(config_file)
    write_store(settings, "roi" if settings["rois"] else "network", out)
    found = contents(Store(out))
    for name in found:
        if name.endswith(".parquet"):
            table = pd.read_parquet(out / name).drop(columns=ignored, errors="ignore")
            found[name] = table.to_csv().encode()
    for name in ("covariates.json", "classes.json", "genes.parquet"):
        for old, new in renamed.items():
            found[name] = found[name].replace(old.encode(), new.encode())
    return found


@pytest.mark.parametrize("case", sorted(folder.name for folder in CASES.iterdir()))
def test_a_cohort_gives_the_store_of_its_clean_twin_or_stops_with_the_cause(case, tmp_path):
    expected = yaml.safe_load((CASES / case / "expected.yaml").read_text())
    ignored = expected.get("ignore_columns", [])
    ignored += ["cm"] * ("pos" in ignored)
    try:
        found = parts(CASES / case / "cohort.yaml", tmp_path / "a", RENAMED.get(case, {}), ignored)
    except UserError as error:
        assert any(word in str(error) for word in expected["may_stop_naming"]), error
        return
    assert found == parts(CASES / case / "clean.yaml", tmp_path / "b", {}, ignored)
