import genopath


def test_a_store_keeps_its_files_after_the_cohort_is_gone_and_no_longer(example):
    store = genopath.Cohort(genotypes=example.genotypes, phenotypes=example.phenotypes).store
    folder = store.folder
    assert store.codes.shape == (12, 40)
    del store
    assert not folder.exists()
