import numpy as np
import pandas as pd

from benchmarks.biobank import Planted
from benchmarks.biobank_cohort import Biobank


def test_the_simulated_biobank_has_what_its_truth_says(tmp_path):
    Biobank(people=600, snps=1000, proteins=60, assayed=600, rois=2).write(tmp_path)
    planted = Planted(tmp_path)
    edges = pd.read_csv(tmp_path / "truth_edges.tsv", sep="\t").query("layer == 'snp_gene'")
    levels = pd.read_csv(tmp_path / "proteins.tsv", sep="\t", index_col=0).loc[edges["target"]]
    dosages = np.empty(levels.shape, np.float32)
    rows = planted.rows.get_indexer(edges["source"]).astype(np.uint32)
    planted.pgen.read_dosages_list(rows, dosages)
    seen = levels.reset_index(drop=True).corrwith(
        pd.DataFrame(dosages, columns=levels.columns), axis=1
    )
    assert np.corrcoef(seen, edges["effect"])[0, 1] > 0.95

    snp, _, phenotype = min(planted.chains)
    far = planted.rows[(planted.rows.get_loc(snp) + 500) % 1000]
    assert planted.tagged(snp, phenotype, {(snp, phenotype)}) == {(snp, phenotype)}
    assert not planted.tagged(far, phenotype, {(snp, phenotype)})
