import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genopath
from genopath.formats.results import read_table
from genopath.network.adjust import write_study
from genopath.network.scan_tables import file_names, write_scans

SSF = (
    "chromosome base_pair_location effect_allele other_allele beta standard_error "
    "effect_allele_frequency p_value"
)


def test_every_snp_is_tested_as_the_file_counts_it(tmp_path):
    rng = np.random.default_rng(0)
    snps = pd.DataFrame(rng.binomial(2, rng.uniform(0.2, 0.8, 40), (200, 40))).add_prefix("rs")
    snps = snps.assign(twin=2 - snps["rs0"]).rename("s{}".format)
    markers = pd.DataFrame({"chrom": ["1"] * 39 + ["X", "1"], "pos": range(1, 42)}, snps.columns)
    weight = (snps["rs0"] + rng.uniform(-2, 2, 200)).mask(np.arange(200) < 20)
    traits = pd.DataFrame({"../fat mass": weight, "sick": np.where(weight > 1, "case", "control")})
    cohort = genopath.Cohort(genotypes=snps, markers=markers.rename_axis("snp"), phenotypes=traits)

    study = write_study(cohort.store, cohort.config(None, {})["network"], tmp_path / "study")
    write_scans(study, tmp_path)

    index = read_table(tmp_path / "scans.tsv").set_index("phenotype").loc["../fat mass"]
    assert (index["file"], index["samples"], index["snps"]) == ("scans/fat_mass.tsv.gz", 180, 41)
    table = pd.read_csv(tmp_path / index["file"], sep="\t", keep_default_na=False, index_col="snp")
    assert list(table.columns[:8]) == SSF.split()
    assert (table.at["rs39", "chromosome"], table.at["twin", "rsid"]) == (23, "#NA")
    x, y = snps[20:], weight[20:] / weight.std(ddof=0)
    for snp in snps:
        fit = stats.linregress(x[snp], y)
        expected = [fit.slope, fit.stderr, x[snp].mean() / 2, fit.pvalue]
        assert table.loc[snp, SSF.split()[4:]].tolist() == pytest.approx(expected, rel=1e-3)
    chi2 = stats.chi2.isf(table["p_value"], 1)
    assert index["lambda"] == pytest.approx(np.median(chi2) / 0.4549, rel=1e-3)


def test_file_names_are_safe_and_distinct():
    names = ["bmi", "Fat", "fat", "a/b", "a b", "..", "体重", "身長", "-rf $(x)", "n" * 300]
    files = file_names(names)
    assert (files["bmi"], files["-rf $(x)"]) == ("bmi.tsv.gz", "rf_x.tsv.gz")
    assert len({file.lower() for file in files.values()}) == len(names)
    assert pd.Series(files).str.fullmatch(r"\w[A-Za-z0-9_.-]{1,120}").all()
