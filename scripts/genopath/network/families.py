"""Each link as regressions: which features, samples, null model and loss each target has."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from genopath.data.store import ALLELE
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.network.study import Study
from genopath.solvers.lasso.features import Features, Groups
from genopath.solvers.lasso.regression import Regression
from genopath.stats.null_model import NullModel, loss_for
from genopath.stats.relatives import Relatives
from genopath.stats.stability.family import Family


def null_model(study: Study, rows: np.ndarray, source: str = SNP) -> NullModel:
    """The covariates and kinship among the samples `rows`, for fits on the assay `source`."""
    relatives = Relatives.of(study.array("relatives"), rows)
    return NullModel(
        study.covariates_for(source)[:, rows], relatives, not study.summary["calibrated"]
    )


def families(study: Study, link: Link, targets: np.ndarray, threads: int = 1) -> Iterator[Family]:
    """The link's `targets` as families. Quantities that the same samples have are one."""
    groups = Groups(*(np.array(study.array(f"{link.source}/{part}")) for part in Groups._fields))
    values, samples = study.sources(link)
    features = Features(values, groups, ALLELE if link.source == SNP else 1)
    covariates = study.covariates_for(link.source).take(samples, axis=1)

    def family(members: np.ndarray) -> Family:
        rows, classes = study.rows(link, members[0]), study.classes(link.target, members[0])
        model = null_model(study, rows, link.source)
        loss = loss_for(classes, related=model.relatives is not None)
        return Family(
            link.name,
            study.assays[link.target],
            members,
            rows,
            Regression(features, np.searchsorted(samples, rows), covariates, *loss, threads),
            model,
            np.arange(len(features.values)),
            study.chromosomes if link.source == SNP else None,
            has_classes=classes > 0,
            # A pool of all genes needs a copy of each, which is more than they could share.
            can_share=not link.every_target,
            has_suppressors=link.source != SNP,
        )

    if link.target == PHENOTYPE:
        alike: dict[int | bytes, list[int]] = defaultdict(list)
        for target in targets.tolist():
            has_classes = study.classes(link.target, target)
            alike[target if has_classes else study.rows(link, target).tobytes()].append(target)
        yield from (family(np.array(members)) for members in alike.values())
    elif len(targets):
        whole = family(targets)
        if study.cis_snps(link, targets[0]) is None:
            yield whole
            return
        for target in targets:
            near = np.asarray(study.cis_snps(link, target))
            regression = replace(whole.regression, features=features.subset(near))
            own = np.array([target])
            yield replace(whole, targets=own, regression=regression, sources=near, can_share=False)
