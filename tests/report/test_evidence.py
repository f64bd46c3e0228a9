"""The cards' plots, and their reasons."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from genopath.data.store import Store
from genopath.network.study import Study
from genopath.network.verdicts import Verdicts
from genopath.report import reasons
from genopath.report.groups import MIN_GROUP
from genopath.report.results import NetworkResults


def test_every_path_has_a_card_with_its_verdict(run):
    cards = run.drawings()["cards"]
    for path in run.table("paths").itertuples():
        card = cards[f"path {path.rank}"]
        assert card["title"].startswith(path.snp)
        if pd.notna(path.gene):
            assert f" → {path.gene} → " in card["title"]
            assert card["text"][0].lower().startswith(path.direction.replace("_", " ") + ":")


def test_panels_hold_means_of_large_groups_that_slope_as_the_effects_do(run):
    drawings, likely = run.drawings(), run.table("paths").query("causal_probability > 0.5")
    assert min(min(panel["sizes"]) for panel in drawings["panels"]) >= MIN_GROUP
    assert len(likely)
    for path in likely.itertuples():
        panels = [drawings["panels"][n] for n in drawings["cards"][f"path {path.rank}"]["panels"]]
        points = [panel["series"][0]["points"] for panel in panels]
        effects = path.snp_gene_effect, path.gene_phenotype_effect, path.snp_phenotype_effect
        assert [np.sign(y[-1][0] - y[0][0]) for y in points] == np.sign(effects).tolist()


@pytest.fixture(scope="module")
def network(run):
    work = run.results / "work/network"
    study = Study(Store(work / "cohort"), work / "adjusted")
    return NetworkResults.read(run.results, study, [], run.config["network"])


@pytest.mark.parametrize("carries", [False, True])
@pytest.mark.parametrize("probability", [np.nan, 0.01, 0.3, 0.7, 0.99])
def test_the_stated_rule_is_the_one_that_gave_the_verdict(network, probability, carries):
    path = network.chains.iloc[:1].assign(causal_probability=probability)
    gene, phenotype = path["route"].iat[0][1:]
    judged = pd.DataFrame({"layer": [gene[0]], "gene": gene[1], "probability": probability})
    verdicts = Verdicts({phenotype: SimpleNamespace(genes=judged)}, phenotype[1], set(), 0.1)
    direction, called = verdicts.direction((gene,), carries), gene in verdicts.called
    causes = network.causes.assign(probability=probability, q_value=1 - probability, called=called)

    row = next(path.assign(direction=direction).itertuples())
    rule = reasons.of_path(replace(network, causes=causes), row)[0]
    assert rule.lower().startswith(direction.replace("_", " "))
    assert ("could not be judged" in rule) == np.isnan(probability)
    assert ("has a causal probability under 0.05" in rule) == (probability < 0.05)
    assert ("does not suffice" in rule) == (probability in (0.3, 0.7))
    assert ("does not carry" in rule) == (called and not carries)
