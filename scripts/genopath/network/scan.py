"""The single-SNP scans in one process."""

import tempfile
from pathlib import Path

import pandas as pd

from genopath.data.cohort import Cohort
from genopath.network.adjust import write_study
from genopath.network.scan_tables import scans


def scan(cohort: Cohort) -> dict[str, pd.DataFrame]:
    """Test every SNP alone. Gives each phenotype's table, as the workflow writes it in `scans/`.

    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> snps = pd.DataFrame(rng.binomial(2, 0.3, (300, 50))).add_prefix("rs").rename("s{}".format)
    >>> traits = (snps["rs7"] + rng.normal(size=300)).to_frame("weight")
    >>> tests = scan(Cohort(genotypes=snps, phenotypes=traits))["weight"]
    >>> tests.query("p_value < 5e-8")["snp"].tolist()
    ['rs7']
    """
    with tempfile.TemporaryDirectory(prefix="genopath-") as folder:
        study = write_study(cohort.store, cohort.config(None, {})["network"], Path(folder, "study"))
        return {each.phenotype: each.table for each in scans(study)}
