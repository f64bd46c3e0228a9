"""The tables of loci, and of each locus's effect on each ROI."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from genopath import mapped
from genopath.data.store import ALLELE, Store, map_positions
from genopath.roi.data import RoiData, ld_samples, snps_with_genes
from genopath.roi.dosages import slices
from genopath.roi.loci import LOCUS_R2, RoiLoci
from genopath.roi.split import Split
from genopath.stats.association import Association
from genopath.stats.kinship import LeaveOneChromosomeOut
from genopath.stats.loci import proxies
from genopath.stats.null_model import NullModel
from genopath.stats.study_wide import study_q_values
from genopath.stats.transform import scaled


def locus_tables(
    store: Store, split: Split, loci: RoiLoci, fdr: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """loci.tsv and associations.tsv, for the loci with a q-value of `fdr` or less."""
    data, snps, kept = RoiData.from_store(store), snps_with_genes(store), loci.q_values <= fdr
    leads, pairs = loci.snps[kept], association_table(data, split, loci, fdr)
    places = map_positions(store.markers).astype(float)
    spans = places.groupby(store.markers["column"]).agg(["first", "min", "max"])
    members = _members(data, leads)
    found = pairs.sort_values("p_value", kind="stable")
    found = found[(found["q_value"] <= fdr) | ~found["snp"].duplicated()]
    table = snps.loc[leads, ["snp", "chrom"]].assign(
        pos=spans.loc[leads, "first"],
        start=[spans.loc[each, "min"].min() for each in members],
        end=[spans.loc[each, "max"].max() for each in members],
        effect_allele=snps.loc[leads, "effect_allele"],
        gene=snps.loc[leads, "gene"],
        score=loci.scores[kept],
        q_value=loci.q_values[kept],
        selected_for=loci.responses[kept],
        rois=found.groupby("snp")["roi"].agg(",".join),
    )
    named = snps.loc[pairs["snp"]].reset_index(drop=True)
    pairs = pairs.assign(snp=named["snp"], effect=pairs["effect"] * named["sign"])
    pairs.insert(2, "effect_allele", named["effect_allele"])
    return table.reset_index(drop=True), pairs


def association_table(data: RoiData, split: Split, loci: RoiLoci, fdr: float) -> pd.DataFrame:
    """A row per kept locus and ROI, with `snp` as a row of the genotypes.

    An association is false if its locus is, or if the locus does not act on that ROI. Each gets
    half of the rate: its q-value is twice the larger of the locus's and Benjamini and Hochberg's.
    """
    kept = loci.q_values <= fdr
    leads = loci.snps[kept]
    effects, errors, p = _tests(data, split, leads).reshape(3, -1)
    of_loci = loci.q_values[kept].repeat(len(data.rois))
    q = 2 * np.maximum(study_q_values(np.nan_to_num(p, nan=1), np.arange(len(p)), len(p)), of_loci)
    return pd.DataFrame(
        {
            "snp": leads.repeat(len(data.rois)),
            "roi": data.rois * len(leads),
            "effect": effects,
            "effect_se": errors,
            "p_value": p,
            "q_value": np.where(np.isnan(p), np.nan, np.minimum(q, 1)),
            "n_samples": np.tile((~np.isnan(data.values)).sum(axis=0), len(leads)),
        }
    )


def _members(data: RoiData, leads: np.ndarray) -> list[np.ndarray]:
    """For each lead, the SNPs of its locus. Each chromosome is read once."""
    members, rows = {}, ld_samples(data.measured)
    for chromosome in np.unique(data.chromosomes[leads]):
        snps = np.flatnonzero(data.chromosomes == chromosome)
        codes, same = mapped.take(data.genotypes, snps, rows), np.zeros(len(snps))
        for lead in np.flatnonzero(np.isin(snps, leads)).tolist():
            members[snps[lead]] = snps[
                [*proxies(codes, same, lead, np.arange(len(rows)), LOCUS_R2)]
            ]
    return [members[lead] for lead in leads]


def _tests(data: RoiData, split: Split, leads: np.ndarray) -> np.ndarray:
    """Effects per allele in each ROI's units, standard errors and p-values, by leads by ROIs."""
    tests = np.empty((3, len(leads), len(data.rois)))
    for rows, rois in data.alike(data.measured) if len(leads) else ():
        model, raw = split.null_model(data, rows, rois), data.values[np.ix_(rows, rois)].T
        values = scaled(raw, model.covariates).astype(float)
        # The slope of an ROI on its scaled self: its deviation, unless it became normal scores.
        residuals = model.adjusted(values)
        units = (residuals * raw).sum(axis=1) / (np.square(residuals).sum(axis=1) + 1e-12)
        for own, null in _null_models(data, model, rows, data.chromosomes[leads]):
            # Fitted models are large, so only a few are held at one time.
            for some in slices(len(rois), 8):
                fitted = [Association(null, y) for y in values[some]]
                for where, codes in mapped.blocks(data.genotypes, leads[own], rows):
                    results = Association.test_all(fitted, codes / ALLELE)
                    for roi, unit, result in zip(rois[some], units[some], results, strict=True):
                        tests[:, own[where], roi] = np.array(result) * [[unit], [unit], [1]]
    return tests


def _null_models(
    data: RoiData, model: NullModel, rows: np.ndarray, chromosomes: np.ndarray
) -> Iterator[tuple[np.ndarray, NullModel]]:
    """Positions among the leads on `chromosomes`, with the model that they are tested under."""
    if data.is_large or not model.relatives:
        yield np.arange(len(chromosomes)), model
        return
    models = LeaveOneChromosomeOut(model, data.genotypes, data.chromosomes, rows)
    for chromosome in np.unique(chromosomes):
        yield np.flatnonzero(chromosomes == chromosome), models.without(chromosome)
