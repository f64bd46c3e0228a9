from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, cut_tree, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from genopath.config import resolve
from genopath.errors import UserError
from genopath.roi import cluster
from genopath.roi.cluster import cluster_snps, ld_leads, windows
from genopath.roi.distances import SnpWindow
from genopath.roi.trees import MAX_CLUSTER, cut, mean_silhouette
from tests.roi.studies import folds_of, make_study, planted


def clustered(calls, values, *choices):
    study = make_study(calls, values)
    fold = folds_of(study)[0]
    return cluster_snps(fold, *choices), calls[fold.train].T


@pytest.mark.parametrize(("distance", "p"), [("euclidean", 2), ("cityblock", 1), (0.23, 0.23)])
def test_minkowski_distances_match_their_definition(distance, p):
    calls = planted(0)[0].T
    expected = pdist(calls, lambda a, b: np.mean(abs(a - b) ** p) ** (1 / p))
    np.testing.assert_allclose(SnpWindow(calls).distances(distance), expected)


def test_hamming_and_correlation_distances_match_scipy():
    calls = planted(0)[0].T
    np.testing.assert_allclose(SnpWindow(calls).distances("hamming"), pdist(calls, "hamming"))
    expected = 1 - abs(1 - pdist(calls, "correlation"))
    np.testing.assert_allclose(SnpWindow(calls).distances("correlation"), expected, atol=1e-5)


def test_distances_do_not_depend_on_which_allele_is_counted():
    calls = planted(0)[0].T
    recoded = np.where(np.arange(len(calls))[:, None] % 2, 2 - calls, calls)
    np.testing.assert_array_equal(
        SnpWindow(recoded).distances(0.23), SnpWindow(calls).distances(0.23)
    )


def test_compares_five_linkages_by_cophenetic_correlation_and_takes_the_best():
    found, training = clustered(*planted(0))
    assert len(set(found.linkages)) == 5
    assert "minkowski_0.23" in found.distances
    assert found.cophenetic[found.chosen] == found.cophenetic.max()
    distances = pdist(training, "hamming")
    row = (found.linkages == "single") & (found.distances == "hamming")
    assert found.cophenetic[row] == pytest.approx(cophenet(linkage(distances), distances)[0])


def test_ward_and_centroid_linkage_go_only_with_euclidean_distance():
    found, _ = clustered(*planted(0))
    assert set(found.distances[np.isin(found.linkages, ["centroid", "ward"])]) == {"euclidean"}
    with pytest.raises(ValueError, match="ward linkage needs Euclidean distance"):
        clustered(*planted(0), "ward", "hamming")
    given = {"results": "r", "genotypes": "g.bed", "rois": "r.tsv"}
    with pytest.raises(UserError, match="centroid, which is defined only for Euclidean"):
        resolve(given | {"roi": {"linkage": "centroid", "distance": 0.23}}, {}, "cohort.yaml")


def test_a_cut_gives_scipys_clusters():
    tree = linkage(np.random.default_rng(0).random((40, 3)), "average")
    ours, expected = cut(tree, 0.25), cut_tree(tree, 10)[:, 0]
    np.testing.assert_array_equal(ours[:, None] == ours, expected[:, None] == expected)


def test_the_silhouette_is_scikit_learns():
    distances = pdist(planted(0)[0].T)
    clusters = cut(linkage(distances, "average"), 0.5)
    expected = silhouette_score(squareform(distances), clusters, metric="precomputed")
    assert mean_silhouette(squareform(distances), clusters) == pytest.approx(expected)


def test_single_linkage_cannot_chain_one_giant_cluster():
    tree = linkage(np.arange(300.0)[:, None] ** 1.1, "single")
    assert np.bincount(cut(tree, 0.1)).max() == MAX_CLUSTER


def test_a_snp_is_dropped_only_for_a_kept_proxy_in_its_cluster():
    calls, values = planted(0)
    calls[:, 40] = 2 - calls[:, 5]
    found, training = clustered(calls, values, "average", "correlation", 0.2, 0.8)
    r2 = np.corrcoef(training) ** 2
    assert found.representatives[40] == found.representatives[5]
    assert set(found.representatives) == set(found.kept)
    assert (r2[np.arange(60), found.representatives] >= 0.8).all()
    assert (found.clusters[found.representatives] == found.clusters).all()
    same = found.clusters[:, None] == found.clusters
    assert np.triu((r2 * same)[np.ix_(found.kept, found.kept)], 1).max() < 0.8


def test_ld_blocks_do_not_chain():
    neighbours = np.eye(7, 400) + np.eye(7, 400, 1)  # r² is 0.25 between adjacent rows, else 0
    leads = ld_leads(SnpWindow(neighbours), np.zeros(7, int), 0.2)
    assert list(leads) == [1, 1, 1, 3, 3, 5, 5]


def test_windows_cover_every_snp_and_stay_within_chromosomes():
    chromosomes = np.repeat([0, 1, 2, -1], [1700, 501, 1, 2500])
    spans = windows(chromosomes)
    assert sorted(np.concatenate(spans)) == list(range(len(chromosomes)))
    for snps in spans:
        (chromosome,) = set(chromosomes[snps])
        assert len(snps) <= (cluster.WINDOW if chromosome >= 0 else cluster.WIDE_WINDOW)


def test_no_group_spans_two_windows(monkeypatch):
    monkeypatch.setattr(cluster, "WIDE_WINDOW", 10)
    study = replace(make_study(*planted(0)), chromosomes=np.repeat([0, 1, 2], [29, 30, 1]))
    found = cluster_snps(folds_of(study)[0])
    for groups in (found.clusters, found.ld_blocks):
        assert len(set(zip(groups, study.chromosomes, strict=True))) == len(set(groups))


@pytest.mark.parametrize("n_snps", [1, 2, 3])
def test_a_few_snps_and_a_constant_one_are_all_kept(n_snps):
    calls, values = planted(0)
    calls[:, 0] = 0
    assert len(clustered(calls[:, [0, 10, 20][:n_snps]], values)[0].kept) == n_snps
