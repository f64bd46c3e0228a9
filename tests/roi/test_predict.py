import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from genopath.cli import main
from genopath.data.store import Store
from genopath.formats.genotypes import open_genotypes
from genopath.formats.results import read_table
from genopath.formats.writers import write_plink
from genopath.records import load_all
from genopath.roi.model import read_model, write_model
from genopath.roi.ranking import Ranking
from genopath.steps.roi_fold import open_fold


@pytest.fixture
def model(analysed):
    return analysed / "results/roi/model.json"


@pytest.fixture
def source(analysed):
    genotypes = open_genotypes([analysed / "genotypes.bed"])
    return genotypes.samples, genotypes.variants.copy(), np.vstack(list(genotypes.blocks()))


@pytest.fixture
def predict(model, tmp_path):
    def run(samples, variants, calls, *options, model=model):
        bed, out = tmp_path / "new.bed", tmp_path / "predicted.tsv"
        write_plink(bed, samples, variants, [calls])
        main(["predict", str(model), str(bed), "--out", str(out), *options])
        return read_table(out).set_index("sample")

    return run


def test_predictions_follow_the_planted_signal_in_the_rois_units(analysed, predict, source):
    rois = read_table(analysed / "rois.tsv").set_index("sample")
    predicted = predict(*source)[rois.columns]
    assert (predicted.corrwith(rois) > 0.3).all()
    assert (abs(predicted.mean() - rois.mean()) < 0.2 * rois.std()).all()


def test_order_alleles_and_ids_of_the_new_file_change_nothing(predict, source):
    samples, variants, calls = source
    swapped = variants.rename(
        columns={"effect_allele": "other_allele", "other_allele": "effect_allele"}
    ).assign(snp="new_" + variants["snp"])
    other = predict(samples[::-1], swapped[::-1], 2 - calls[::-1, ::-1])
    assert other.equals(predict(*source))


def test_one_sample_alone_gets_the_same_prediction(predict, source):
    samples, variants, calls = source
    assert predict(samples[:1], variants, calls[:, :1]).equals(predict(*source).loc[samples[:1]])


def test_too_few_matching_snps_are_refused(model, predict, source, tmp_path):
    samples, variants, calls = source
    lost = [variant.snp for variant in read_model(model).variants[::2]]
    kept = ~variants["snp"].isin(lost)
    with pytest.raises(SystemExit, match=rf"(?s)new.bed: \d of the model's.*absent: {lost[0]}"):
        predict(samples, variants[kept], calls[kept])
    assert not (tmp_path / "predicted.tsv").exists()
    assert predict(samples, variants[kept], calls[kept], "--min-matched=0.1").notna().all(axis=None)


def test_a_few_missing_snps_count_for_their_importance(model):
    model = read_model(model)
    variants = [replace(model.variants[0], importance=each) for each in [5.5] + [0.5] * 9]
    coverage = replace(model, variants=variants).coverage(~np.eye(2, 10, dtype=bool))
    assert list(coverage) == pytest.approx([0.45, 0.9])


def test_the_model_predicts_as_the_cross_validated_stage_does(analysed, model, predict, source):
    work, model = analysed / "results/work/roi", read_model(model)
    fold = open_fold(Store(work / "cohort"), work / "split.npz")
    tops = load_all(work / "all/rankings.npz", Ranking)[model.method].top(len(model.variants))
    targets = model.regressions.predict(tops[0].features(fold)[0])
    expected = fold.targets.means + fold.targets.scales * targets
    np.testing.assert_allclose(predict(*source)[fold.data.rois], expected, rtol=1e-5)


def test_a_sample_with_too_few_calls_gets_no_prediction(predict, source):
    samples, variants, calls = source
    calls[:, 0] = np.nan
    predicted = predict(samples, variants, calls).drop(columns="snps_called")
    assert list(predicted.index[predicted.isna().any(axis=1)]) == samples[:1]


def test_says_so_if_the_model_did_not_beat_the_mean(model, predict, source, tmp_path, capsys):
    write_model(replace(read_model(model), beats_mean=False), tmp_path / "model.json")
    predict(*source, model=tmp_path / "model.json")
    assert "no better than predicting the mean" in capsys.readouterr().out


def test_a_model_of_format_1_predicts_by_the_documented_formula(tmp_path):
    variant = {"snp": "rs1", "chrom": "1", "pos": 5, "effect_allele": "A", "other_allele": "G"}
    regression = {"kernel": "rbf", "cost": 1, "intercept": 0.5, "coefficients": [2, -1]}
    document = {
        "format": "genopath-roi-model",
        "version": 1,
        "method": "three_stage_ld",
        "beats_mean": True,
        "variants": [variant | {"sign": 1, "mean": 1, "deviation": 0.5, "importance": 1}],
        "rois": [{"name": "region", "mean": 100, "scale": 10, "held_out_r2": None}],
        "regressions": {"support": [[2], [0]], "rois": [regression]},
    }
    (tmp_path / "model.json").write_text(json.dumps(document))
    predicted = read_model(tmp_path / "model.json").predict(np.array([[2.0]]))
    assert predicted.item() == pytest.approx(100 + 10 * (0.5 + 2 - np.exp(-2)))


def test_a_model_from_release_0_1_0_predicts_as_it_did(tmp_path):
    """The model, with one ROI for each kernel, and its predictions were written at 02ef974."""
    folder, out = Path(__file__).parent / "model_v1", tmp_path / "predicted.tsv"
    main(["predict", str(folder / "model.json"), str(folder / "genotypes.tsv"), "--out", str(out)])
    assert out.read_text() == (folder / "predicted.tsv").read_text()


def test_an_input_is_never_overwritten(predict, source, tmp_path):
    with pytest.raises(SystemExit, match="new.fam exists, and is not an earlier prediction"):
        predict(*source, "--out", str(tmp_path / "new.fam"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda document: json.dumps(document)[:500], "is not a whole genopath ROI model"),
        (lambda document: json.dumps(document | {"version": 2}), "has format version 2"),
        (lambda document: json.dumps(document | {"rois": []}), "is damaged"),
        (lambda document: json.dumps(document | {"variants": [{"snp": "a"}]}), "is damaged"),
    ],
)
def test_a_bad_model_file_is_named(model, predict, source, tmp_path, change, message):
    bad = tmp_path / "bad.json"
    bad.write_text(change(json.loads(model.read_bytes())))
    with pytest.raises(SystemExit, match=f"bad.json {message}"):
        predict(*source, model=bad)
