"""A link's single-feature tests, in batches that share a fitted null model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from genopath import mapped
from genopath.data.store import ALLELE
from genopath.network.families import null_model
from genopath.network.links import SNP, Link
from genopath.network.study import Study
from genopath.stats.association import Association, Tests
from genopath.stats.kinship import LeaveOneChromosomeOut
from genopath.stats.null_model import NullModel


class SourceBatch(NamedTuple):
    """Some sources, each tested alone against one target."""

    target: int
    association: Association
    rows: np.ndarray  # the samples
    sources: np.ndarray
    features: np.ndarray  # `sources` by `rows`, as allele dosages or standard deviations
    tests: Tests


def batches(study: Study, link: Link, wanted: Mapping[int, np.ndarray]) -> Iterator[SourceBatch]:
    """Cover the sources that are `wanted` for each target. Targets with an obstacle are skipped."""
    by_samples: dict[bytes, dict[bytes, list[int]]] = defaultdict(lambda: defaultdict(list))
    for target, sources in wanted.items():
        if not study.obstacle(link, target):
            by_samples[study.rows(link, target).tobytes()][sources.tobytes()].append(target)
    for by_sources in by_samples.values():
        groups = list(by_sources.values())
        rows, every = study.rows(link, groups[0][0]), [wanted[group[0]] for group in groups]
        for model, served in _models(study, link.source, rows, every):
            for targets, sources in zip(groups, every, strict=True):
                if served[sources].any():
                    yield from _tested(study, link, model, rows, targets, sources[served[sources]])


def _tested(
    study: Study,
    link: Link,
    model: NullModel,
    rows: np.ndarray,
    targets: list[int],
    sources: np.ndarray,
) -> Iterator[SourceBatch]:
    values, unit = study.values(link.target), ALLELE if link.source == SNP else 1
    associations = [
        Association(model, values[target, rows].astype(float), study.classes(link.target, target))
        for target in targets
    ]
    for some in np.split(sources, range(model.block, len(sources), model.block)):
        features = np.multiply(
            mapped.take(study.values(link.source), some, rows), 1 / unit, dtype=float
        )
        tested = Association.test_all(associations, features)
        for target, association, tests in zip(targets, associations, tested, strict=True):
            yield SourceBatch(target, association, rows, some, features, tests)


def _models(
    study: Study, source: str, rows: np.ndarray, wanted: list[np.ndarray]
) -> Iterator[tuple[NullModel, np.ndarray]]:
    """Null models, each with a mask of the sources that it serves."""
    if source != SNP or not len(study.array("relatives")):
        yield null_model(study, rows, source), np.ones(len(study.values(source)), bool)
        return
    models = snp_models(study, rows)
    for chromosome in np.unique(study.chromosomes[np.concatenate(wanted)]):
        yield models.without(chromosome), study.chromosomes == chromosome


def snp_models(study: Study, rows: np.ndarray) -> LeaveOneChromosomeOut:
    """The null models for tests of SNPs among the samples `rows`."""
    markers = study.store.markers["column"].to_numpy()
    return LeaveOneChromosomeOut(
        null_model(study, rows), study.values(SNP), study.chromosomes, rows, markers
    )
