"""One SNP for each signal: every layer picks its own lead, and paths must name the same one."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from genopath import mapped
from genopath.network.study import Study
from genopath.stats.loci import R2_SLACK, clump, unit_rows
from genopath.stats.signals import LOOSE_R2


def common_leads(
    study: Study,
    signals: pd.DataFrame,
    snps: Iterable[int],
    linked: set[tuple[int, int]],
    min_r2: float,
) -> dict[int, int]:
    """The SNP that names each of `snps`, for one phenotype.

    That is the closest lead of its `signals` if they have an r² of `min_r2`. LOOSE_R2 is enough for
    a SNP in the lead's credible set, or `linked` to it. The others are clumped in their order.
    """
    leads = signals["snp"].to_numpy(int)
    every = np.array(list(dict.fromkeys([*leads, *snps])), int)
    dosages = unit_rows(mapped.take(study.store.codes, every))
    chromosomes = study.chromosomes[every]
    r2 = np.square(dosages @ dosages[: len(leads)].T).round(9)
    needed = np.full(r2.shape, min_r2 - R2_SLACK)
    for column, (lead, members) in enumerate(zip(leads, signals["credible_set"], strict=True)):
        loose = [*members, *(snp for snp, other in linked if other == lead)]
        needed[np.isin(every, loose), column] = min(LOOSE_R2, min_r2)
    r2[(r2 < needed) | (chromosomes[:, None] != chromosomes[: len(leads)])] = 0
    names, free = every.copy(), ~r2.any(axis=1)
    if len(leads):
        names[~free] = leads[r2[~free].argmax(axis=1)]
    names[free] = every[free][
        clump(dosages[free], chromosomes[free], np.arange(free.sum()), min_r2)
    ]
    return dict(zip(every.tolist(), names.tolist(), strict=True))
