import numpy as np
import pandas as pd
import pytest

from tests.data.example import SAMPLES, contents, dropped, row


def table(corner, *names):
    values = np.random.default_rng(len(corner)).uniform(2, 9, (40, len(names))).round(2)
    return pd.DataFrame(values, pd.Index(SAMPLES, name=corner), names)


@pytest.fixture
def aseg():
    names = "Left-Hippocampus", "BrainSegVol", "BrainSegVol-to-eTIV", "lhSurfaceHoles"
    return table("Measure:volume", *names, "IntraCranialVol").assign(**{"5th-Ventricle": 0.0})


@pytest.fixture
def thickness(aseg):
    cortex = table("lh.aparc.thickness", "lh_cuneus_thickness", "BrainSegVolNotVent")
    return cortex.assign(eTIV=aseg["IntraCranialVol"])


def test_freesurfer_tables_are_joined_and_head_size_adjusts_volumes(example, aseg, thickness):
    files = [example.write("aseg.tsv", aseg), example.write("lh.tsv", thickness[::-1])]
    cohort = example.prepare(rois=files)
    assert cohort.rois.names == ["Left-Hippocampus", "lh_cuneus_thickness"]
    assert cohort.rois.values[1].tolist() == thickness["lh_cuneus_thickness"].tolist()
    assert row(cohort.covariates, "head_size").tolist() == aseg["IntraCranialVol"].tolist()
    assert cohort.head_sized.tolist() == [True, False]
    assert dropped(cohort, "ROIs")["zero in every sample"] == ["5th-Ventricle"]
    assert contents(example.prepare(rois=files[::-1])) == contents(cohort)


def test_head_size_does_not_adjust_thickness_alone(example, thickness):
    cohort = example.prepare(rois=thickness, covariates=None)
    assert (cohort.rois.names, cohort.covariates.names) == (["lh_cuneus_thickness"], [])


def test_each_roi_keeps_the_samples_that_have_it(example):
    rois = table("subject", "a", "b", "few")
    rois.iloc[:4, 0], rois.iloc[5:, 2] = np.nan, np.nan
    files = [example.write("one.tsv", rois), example.write("two.tsv", table("id", "c")[10:])]
    cohort = example.prepare(rois=files)
    assert (~np.isnan(cohort.rois.values)).sum(axis=1).tolist() == [36, 40, 30]
    assert dropped(cohort, "ROIs") == {"fewer than 20 samples with a value": ["few"]}


def test_tables_of_different_sites_are_stacked_but_may_not_disagree(example, aseg):
    first = example.write("one.tsv", aseg[:25])
    stacked = example.prepare(rois=[first, example.write("two.tsv", aseg[20:])])
    assert contents(stacked) == contents(example.prepare(rois=aseg))
    files = [first, example.write("two.tsv", aseg[20:] + 1)]
    example.stops('two.tsv, column "Left-Hippocampus", sample S20', "one.tsv", rois=files)


def test_a_table_without_a_usable_roi_stops(example, aseg):
    example.stops("rois.tsv has no ROI", rois=aseg.drop(columns="Left-Hippocampus"))
