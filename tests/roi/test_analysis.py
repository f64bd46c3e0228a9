import json

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import r2_score

from genopath.config import load
from genopath.errors import UserError
from genopath.formats.genotypes import open_genotypes
from genopath.formats.results import read_table
from genopath.roi.methods import METHODS
from genopath.roi.model import read_model
from tests.real_data import DATA, needs_data
from tests.roi.pipeline import run_roi
from tests.roi.studies import CAUSAL, planted

QUICK = {"folds": 2, "n_snps": [5], "linkage": "average", "distance": "correlation", "cut": 0.3}
LARGER = QUICK | {"folds": 3, "n_snps": [100], "groupings": ["ld"]}


def run(folder, roi=QUICK, **files):
    """`files` are config keys with their paths, or with tables to write."""
    folder.mkdir(exist_ok=True)
    config = {"results": "results", "roi": roi}
    for key, file in files.items():
        if isinstance(file, pd.DataFrame):
            file.to_csv(file := folder / f"{key}.tsv", sep="\t")
        config[key] = str(file)
    (folder / "cohort.yaml").write_text(yaml.safe_dump(config))
    return run_roi(load(folder / "cohort.yaml"))


def frames(calls, values):
    ids = pd.Index([f"S{sample}" for sample in range(len(calls))], name="sample")
    genotypes, rois = pd.DataFrame(calls, ids), pd.DataFrame(values, ids)
    return {"genotypes": genotypes.add_prefix("rs"), "rois": rois.add_prefix("roi")}


def test_every_method_is_scored_at_every_size_on_every_roi(analysed):
    metrics = read_table(analysed / "results/roi/metrics.tsv")
    assert list(metrics["method"].unique()) == METHODS
    assert len(metrics) == (1 + 7 * 2) * (1 + 4)
    assert metrics[["mae", "rmse", "meae", "r2", "r2_sd"]].notna().all(axis=None)


def test_the_metrics_follow_from_the_written_predictions(analysed):
    predictions = read_table(analysed / "results/roi/predictions.tsv")
    predictions.columns = predictions.columns.str.removesuffix("_predicted")
    metrics = read_table(analysed / "results/roi/metrics.tsv")
    r2 = metrics.set_index(["method", "n_snps", "roi"])["r2"]
    for (size, roi), rows in predictions.groupby(["n_snps", "roi"]):
        assert rows["sample"].is_unique and len(rows) == 240
        left = rows[["observed", *METHODS]].sub(rows["covariate_effect"], axis=0)
        for method in METHODS[1:]:
            expected = r2_score(left["observed"], left[method])
            assert r2[method, size, roi] == pytest.approx(expected, abs=1e-3)


def test_the_top_snps_tag_the_planted_ones_in_most_folds(analysed):
    genotypes = open_genotypes([analysed / "genotypes.bed"])
    calls = pd.DataFrame(np.vstack(list(genotypes.blocks())).T, columns=genotypes.variants["snp"])
    truth = read_table(analysed / "truth_edges.tsv").query("layer == 'snp_roi'")["source"].unique()
    snps = read_table(analysed / "results/roi/snps.tsv")
    top = snps.query("method == 'three_stage_cluster' and fold_frequency > 0.5")["snp"]
    assert ((calls.corr() ** 2).loc[truth, top].max(axis=1) >= 0.8).all()


def test_the_loci_bound_the_planted_snps_and_name_their_rois(analysed):
    loci, pairs = (read_table(analysed / f"results/roi/{n}.tsv") for n in ("loci", "associations"))
    truth = read_table(analysed / "truth_edges.tsv").query("layer == 'snp_roi'")
    places = open_genotypes([analysed / "genotypes.bed"]).variants.set_index("snp")
    for snp, edges in truth.groupby("source"):
        chrom, pos = places.loc[snp, ["chrom", "pos"]]
        around = loci[(loci["chrom"] == chrom) & (loci["start"] <= pos) & (pos <= loci["end"])]
        assert around["rois"].iloc[0].split(",")[0] in set(edges["target"])
    assert list(pairs["snp"]) == list(loci["snp"].repeat(4))
    assert loci["q_value"].is_monotonic_increasing and loci["q_value"].max() <= 0.1
    summary = (analysed / "results/roi/summary.txt").read_text("utf-8")
    assert summary.startswith(f"{len(loci)} loci are associated with the ROIs")


def test_every_sparse_fit_is_certified(analysed):
    tuning = read_table(analysed / "results/roi/tuning.tsv")
    assert len(tuning) == 5 * 4
    assert (tuning["gap"] <= 1e-6).all()


def test_three_stage_methods_rank_only_the_snps_that_stage_one_keeps(analysed):
    clusters = read_table(analysed / "results/roi/clusters.tsv")
    snps = read_table(analysed / "results/roi/snps.tsv")
    ranked = snps.loc[snps["method"].str.startswith("three_stage"), "snp"]
    assert not clusters["kept"].all()
    assert set(ranked) <= set(clusters.loc[clusters["kept"], "snp"])


def test_the_order_of_rows_and_columns_changes_no_result(tmp_path):
    tables = frames(*planted(0))
    shuffled = {key: table.iloc[::-1, ::-1] for key, table in tables.items()}
    first, second = run(tmp_path / "a", **tables), run(tmp_path / "b", **shuffled)
    for path in first.iterdir():
        assert path.read_bytes() == (second / path.name).read_bytes(), path.name


def test_an_effect_is_per_allele_that_the_table_counts_in_the_rois_units(tmp_path):
    calls, noise = planted(0, explained=0.0, n_rois=2)
    calls = 2 - calls[:, CAUSAL]
    out = run(tmp_path, **frames(calls, 300 * calls[:, :1] * [1, -1] + 20 * noise))
    effects = read_table(out / "weights.tsv").query("method == 'multivariate' and snp == 'rs0'")
    tested = read_table(out / "associations.tsv").query("snp == 'rs0'")
    assert [*effects["effect"], *tested["effect"]] == pytest.approx([300, -300] * 2, abs=10)


def test_without_gene_groups_their_methods_are_skipped_and_named(tmp_path):
    out = run(tmp_path, **frames(*planted(0)))
    assert not {"gsmurfs", "three_stage_gene"} & set(read_table(out / "metrics.tsv")["method"])
    assert "Skipped gsmurfs and three_stage_gene" in (out / "summary.txt").read_text("utf-8")


def test_asking_for_gene_groups_alone_without_any_is_refused(tmp_path):
    with pytest.raises(UserError, match="Give genes or snp_groups"):
        run(tmp_path, QUICK | {"groupings": ["gene"]}, **frames(*planted(0)))


def test_one_snp_that_one_sample_carries_and_one_roi_give_finite_results(tmp_path):
    values = planted(0, n_samples=24, n_rois=1)[1]
    out = run(tmp_path, {}, **frames(np.eye(24, 1), values))
    assert np.isfinite(read_table(out / "metrics.tsv")["r2"]).all()
    assert len(read_model(out / "model.json").variants) == 1


def test_snps_get_no_credit_for_ancestry(tmp_path):
    rng = np.random.default_rng(0)
    population = np.arange(160) % 2
    calls = rng.binomial(2, rng.uniform(0.1, 0.9, (2, 300))[population])
    tables = frames(calls, 2 * population[:, None] + rng.normal(size=(160, 6)))
    summary = json.loads((run(tmp_path, **tables) / "summary.json").read_bytes())
    assert set(summary["setting"]["ancestry_axes"]) == {1}
    assert summary["best"]["r2"] <= 0.01
    assert not summary["loci"]


def test_snps_get_no_credit_for_what_twins_share(tmp_path):
    rng, pair = np.random.default_rng(0), np.arange(160) // 2
    values = rng.normal(size=(80, 3))[pair] + 0.3 * rng.normal(size=(160, 3))
    tables = frames(rng.binomial(2, 0.3, (80, 300))[pair], values)
    together = json.loads((run(tmp_path, LARGER, **tables) / "summary.json").read_bytes())
    assert not together["beats_mean"]
    assert together["setting"]["families"] == 80


def test_the_saved_model_holds_nobodys_genotypes(tmp_path):
    calls, values = planted(0, explained=0.8)
    out = run(tmp_path, LARGER | {"kernels": ["rbf"]}, **frames(calls, values + calls[:, ::15]))
    model = read_model(out / "model.json")
    scales = [v.deviation / v.importance**0.5 for v in model.variants]
    stored = np.rint(model.regressions.support * scales + [v.mean for v in model.variants])
    own = calls[:, [int(v.snp[2:]) for v in model.variants]]
    own = np.where([v.sign > 0 for v in model.variants], own, 2 - own)
    assert len(model.variants) >= 20
    assert set(np.unique(stored)) == {0, 1, 2}
    assert np.mean([(stored == person).all(axis=1).any() for person in own]) < 0.02


@needs_data
def test_the_bgsmtr_example_has_no_locus_and_nothing_beats_its_mean(tmp_path):
    folder = DATA / "bgsmtr-example"
    files = {"genotypes": "genotypes.tsv.gz", "rois": "roi.tsv", "snp_groups": "snp_groups.tsv"}
    out = run(tmp_path, **{key: folder / name for key, name in files.items()})
    lines = (out / "summary.txt").read_text("utf-8").splitlines()
    assert lines[0].startswith("No locus") and lines[1].startswith("No method predicts")
    assert read_table(out / "metrics.tsv")["mape"].isna().all()


@needs_data
def test_the_mouse_brain_maps_known_loci_and_each_region_is_scored_on_its_strains(tmp_path):
    folder = DATA / "mouse-bxd-brain"
    files = {"genotypes": "genotypes.tsv.gz", "rois": "roi.tsv", "markers": "markers.tsv"}
    out = run(
        tmp_path,
        QUICK | {"groupings": ["ld"]},
        **{key: folder / name for key, name in files.items()},
    )
    scored = read_table(out / "metrics.tsv").query("method == 'three_stage_ld' and roi != 'all'")
    expected = pd.read_csv(folder / "roi.tsv", sep="\t", index_col=0).count()
    assert scored.set_index("roi")["n_samples"].to_dict() == expected.to_dict()
    assert np.isfinite(scored["r2"]).all()
    loci = read_table(out / "loci.tsv")
    known = {"whole_brain": ("19", 10.7e6), "septum": ("1", 171.2e6), "hippocampus": ("1", 152.4e6)}
    for roi, (chrom, pos) in known.items():
        near = loci[(loci["chrom"] == chrom) & (loci["start"] <= pos) & (pos <= loci["end"])]
        assert near["rois"].str.contains(roi).any(), roi
