"""The tables of loci, and of each locus's effect on each ROI."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from genopath import mapped
from genopath.data.store import ALLELE, Store, map_positions
from genopath.roi.data import RoiData, snps_with_genes
from genopath.roi.loci import LOCUS_R2, RoiLoci
from genopath.roi.responses import null_model
from genopath.roi.split import Split
from genopath.stats.association import Association
from genopath.stats.kinship import LeaveOneChromosomeOut
from genopath.stats.loci import proxies
from genopath.stats.transform import scaled


def locus_tables(
    store: Store, split: Split, loci: RoiLoci, fdr: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """loci.tsv and associations.tsv, for the loci with a q-value of `fdr` or less."""
    data, snps, kept = RoiData.from_store(store), snps_with_genes(store), loci.q_values <= fdr
    leads, pairs = loci.snps[kept], association_table(data, split, loci, fdr)
    places = map_positions(store.markers).astype(float)
    spans = places.groupby(store.markers["column"]).agg(["first", "min", "max"])
    members = [[*proxies(store.codes, data.chromosomes, s, data.measured, LOCUS_R2)] for s in leads]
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
        rois=[",".join(found.loc[found["snp"] == lead, "roi"]) for lead in leads],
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
    q = 2 * np.maximum(false_discovery_control(np.nan_to_num(p, nan=1)), of_loci)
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


def _tests(data: RoiData, split: Split, leads: np.ndarray) -> np.ndarray:
    """Effects per allele in each ROI's units, standard errors and p-values, by leads by ROIs."""
    tests, chromosomes = np.empty((3, len(leads), len(data.rois))), data.chromosomes[leads]
    for rows, rois in data.alike(data.measured) if len(leads) else ():
        model, raw = null_model(data, split, rows, rois), data.values[np.ix_(rows, rois)].T
        values = scaled(raw, model.covariates).astype(float)
        # The slope of an ROI on its scaled self: its deviation, unless it became normal scores.
        residuals = model.adjusted(values)
        units = (residuals * raw).sum(axis=1) / (np.square(residuals).sum(axis=1) + 1e-12)
        models = LeaveOneChromosomeOut(model, data.genotypes, data.chromosomes, rows)
        for chromosome in np.unique(chromosomes):
            own, without = chromosomes == chromosome, models.without(chromosome)
            dosages = mapped.take(data.genotypes, leads[own], rows) / ALLELE
            for roi, y, unit in zip(rois, values, units, strict=True):
                effect, error, p_value = Association(without, y).test(dosages)
                tests[:, own, roi] = effect * unit, error * unit, p_value
    return tests
