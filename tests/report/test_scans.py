"""Manhattan, Q–Q and regional plots."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genopath.report.scans import COLUMNS, LEVELS, GenomeAxis, scan_plots
from genopath.report.words import interval, place, short_names


def test_half_a_million_snps_take_60_kb_and_each_has_its_cell():
    rng, size = np.random.default_rng(1), 512_000
    chrom = pd.Series(np.sort(rng.integers(1, 23, size))).astype("str")
    axis = GenomeAxis.of(pd.DataFrame({"chrom": chrom, "pos": chrom.groupby(chrom).cumcount()}))
    heights = -np.log10(rng.uniform(size=size))
    heights[[5, 300_000]] = np.nan, 9
    plots = scan_plots(axis, heights)

    assert len(json.dumps(plots, separators=(",", ":"))) < 60_000
    drawn, expected = np.zeros((2, COLUMNS + 1, LEVELS + 1), bool)
    for x, low, high in sum(plots["runs"], []):
        drawn[x, low : high + 1] = True
    cells = np.rint([axis.places * COLUMNS, heights / 9.45 * LEVELS])
    expected[*np.delete(cells, 5, axis=1).astype(int)] = True
    assert (drawn == expected).all()
    uniform, observed, lower, upper = np.array(plots["qq"]).T
    assert observed[0] == 9
    assert observed[-100:] == pytest.approx(uniform[-100:], abs=0.1)
    assert 10 ** -upper[0] == pytest.approx(stats.beta.ppf(0.025, 1, size - 1), rel=0.02)
    assert (lower <= uniform).all()


def test_a_region_shows_the_tests_that_the_tables_give(run):
    edges, checked = run.table("edges/snp_gene").set_index(["source", "target"]), 0
    signals = run.table("signals").set_index(["phenotype", "signal"])
    files = run.table("scans").set_index("phenotype")["file"]
    for scan in run.drawings()["scans"]:
        tests = pd.read_csv(run.results / files[scan["name"]], sep="\t", index_col="snp")
        assert len(scan["signals"]) == len(signals.loc[scan["name"]])
        for region in scan["signals"]:
            signal, lead = signals.loc[scan["name"], region["number"]], region["lead"]
            (start, end), (phenotype, *genes) = region["window"], region["tracks"]
            position = 1e6 * (start + (end - start) * region["x"][lead] / 2000)
            assert position == pytest.approx(signal["pos"], abs=500)
            assert region["ld"][lead] == 4
            pairs = [(phenotype, tests.loc[signal["snp"]])]
            keys = [(gene, (signal["snp"], gene["name"])) for gene in genes]
            pairs += [(gene, edges.loc[key]) for gene, key in keys if key in edges.index]
            for track, test in pairs:
                assert track["y"][lead] == pytest.approx(-np.log10(test["p_value"]), abs=0.06)
            checked += len(pairs) - 1
    assert checked >= 3


def test_places_are_written_in_the_maps_unit():
    assert place("11", 5_712_345, in_cm=False) == "chr11:5,712,345"
    assert interval("2", 551_299, 555_787, in_cm=False) == "chr2:0.551–0.556 Mb"
    assert interval("scaffold_9", 12.04, 31.5, in_cm=True) == "scaffold_9:12.0–31.5 cM"


def test_names_that_would_look_alike_are_not_cut():
    alike = ["left_caudal_volume", "left_rostral_volume"]
    assert short_names([*alike, "right_caudal_volume"], 10) == [*alike, "right…lume"]
