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
from genopath.stats.association import Association
from genopath.stats.kinship import LeaveOneChromosomeOut
from genopath.stats.null_model import NullModel

BLOCK_VALUES = 1 << 18
MIN_BLOCK = 256  # features, so that products with a dense kinship run at full speed


class SourceBatch(NamedTuple):
    """Some sources to test against one target."""

    target: int
    association: Association
    rows: np.ndarray  # the samples
    sources: np.ndarray
    features: np.ndarray  # `sources` by `rows`, as allele dosages or standard deviations


def batches(study: Study, link: Link, wanted: Mapping[int, np.ndarray]) -> Iterator[SourceBatch]:
    """Cover the sources that are `wanted` for each target. Targets with an obstacle are skipped."""
    by_samples = defaultdict(list)
    for target in wanted:
        if not study.obstacle(link, target):
            by_samples[study.rows(link, target).tobytes()].append(target)
    values, unit = study.values(link.source), ALLELE if link.source == SNP else 1
    for targets in by_samples.values():
        rows = study.rows(link, targets[0])
        step = max(BLOCK_VALUES // len(rows), MIN_BLOCK)
        for model, served in _models(study, link.source, rows, [wanted[t] for t in targets]):
            for target in targets:
                if not len(sources := wanted[target][served[wanted[target]]]):
                    continue
                y = study.values(link.target)[target, rows].astype(float)
                association = Association(model, y, study.classes(link.target, target))
                for some in np.split(sources, range(step, len(sources), step)):
                    features = np.divide(mapped.take(values, some, rows), unit, dtype=float)
                    yield SourceBatch(target, association, rows, some, features)


def _models(
    study: Study, source: str, rows: np.ndarray, wanted: list[np.ndarray]
) -> Iterator[tuple[NullModel, np.ndarray]]:
    """Null models, each with a mask of the sources that it serves."""
    model = null_model(study, rows, source)
    if source != SNP or model.relatives is None:
        yield model, np.ones(len(study.values(source)), bool)
        return
    markers = study.store.markers["column"].to_numpy()
    models = LeaveOneChromosomeOut(model, study.values(SNP), study.chromosomes, rows, markers)
    for chromosome in sorted({c for some in wanted for c in np.unique(study.chromosomes[some])}):
        yield models.without(chromosome), study.chromosomes == chromosome
