"""The genes of one layer that may be causes of a target, as the model of causes reads them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from genopath import mapped
from genopath.stats.hidden_factors import BACKGROUND_GENES, hidden_factors
from genopath.stats.instruments import (
    STRONG_Z,
    Instruments,
    choose_instruments,
    fellow_targets,
    inherit_instruments,
)
from genopath.stats.loci import unit_rows
from genopath.stats.signals import GenotypePanel, TargetScan, correlations

MIN_OVERLAP = 30  # degrees of freedom in the samples that have genotypes, the layer and the target
# Genes kept by their association with the target. Reactive ones must not fill a large layer's list.
SHORTLIST, SHORTLIST_SHARE = 200, 0.04
GENES_PER_SNP = 40
STEIGER_RATIO = 0.8
# Equation 5: the prior odds that a gene is a cause, and the eQTL r² at which they are halved.
EXPECTED_CAUSES, MAX_PRIOR_ODDS, WEAK_R2 = 30, 0.05, 0.1

Donor = tuple[np.ndarray, int]  # an upstream gene's values in all samples, and its instrument


@dataclass(frozen=True)
class MiddleLayer:
    """Genes by all samples, scaled, with the samples that have them."""

    values: np.ndarray
    measured: np.ndarray  # a flag per sample
    windows: np.ndarray  # per gene, the range of its local SNPs; -1, -1 if it has no position
    covariates: np.ndarray  # its own, beyond the cohort's, by all samples
    target: int | None = None  # the gene that is itself the target


@dataclass(frozen=True)
class Candidate:
    """A gene with instruments. Its two parts have an entry for each sample of the target."""

    gene: int
    instruments: Instruments
    genetic: np.ndarray
    rest: np.ndarray
    prior_odds: float
    fellows: int  # the other genes that could equally stand for its unmeasured regulator


class LayerScan:
    """One layer against one target, which is NaN in the samples that lack it."""

    def __init__(self, panel: GenotypePanel, layer: MiddleLayer, target: np.ndarray) -> None:
        self.panel, self.layer = panel, layer
        self._eqtl_rows = np.flatnonzero(layer.measured[: panel.codes.shape[1]])
        self._shared_rows = self._eqtl_rows[~np.isnan(target[self._eqtl_rows])]
        self._plain = panel.covariate_model(self._eqtl_rows)
        self._shared_model = panel.covariate_model(self._shared_rows)
        self.overlaps = len(self._shared_rows) > MIN_OVERLAP + len(panel.covariates)
        self._target = np.zeros((1, len(target)))
        if self.overlaps:
            rows = self._shared_rows
            self._target[0, rows] = self._shared_model.adjusted(target[rows])
        self._genes = np.flatnonzero(np.arange(len(layer.values)) != layer.target)

    def factors(self, signals: np.ndarray) -> np.ndarray:
        """The layer's own covariates and hidden factors, zero in the samples that lack it.

        They hold no part of the target's `signals` (SNPs by all samples) or of their own QTL. An
        absorbed QTL would hide a signal, and adjusting for it could invent one.
        """
        rows = self._shared_rows if self.overlaps else self._eqtl_rows
        model = self.panel.covariate_model(rows, signals)
        genes = self._genes[:: len(self._genes) // BACKGROUND_GENES + 1]
        found = hidden_factors(
            model.adjusted(self._values(genes, rows)), model.adjusted(self._target[0, rows])
        )
        factors = np.zeros((len(found), self._target.shape[1]))
        if not len(found):
            return self.layer.covariates
        z = np.abs(correlations(self.panel.codes, rows, found)) * np.sqrt(model.freedom)
        for factor, values, scan in zip(factors, found, z.T, strict=True):
            strong = np.flatnonzero(scan > -ndtri(0.025 / len(scan)))
            strong = strong[np.argsort(-scan[strong], kind="stable")]
            qtl = strong[np.unique(self.panel.chromosomes[strong], return_index=True)[1]]
            x = model.adjusted(self.panel.genotypes(qtl, rows))
            factor[rows] = values - np.linalg.lstsq(x.T, values)[0] @ x
        return np.vstack([self.layer.covariates, factors])

    def expression_z(self, scan: TargetScan) -> np.ndarray:
        """The z-score of every gene but the target; none without samples that have both."""
        if not self.overlaps or not len(self._genes):
            return np.empty(0)
        parts = np.array_split(self._genes, len(self._genes) // (8 * scan.model.block) + 1)
        values = (self._values(genes, self._shared_rows) for genes in parts)
        return np.concatenate([scan.z(self._filled(block, scan)) for block in values])

    def shortlist(self, expression_z: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        """The genes that are associated with the target, or with one of its `peaks` (SNPs).

        No other gene could reach a probability worth reporting.
        """
        rows, values = self._eqtl_rows, self.layer.values
        probes = self._unit_snps(peaks)
        eqtl_z = correlations(values, rows, probes)[self._genes] * np.sqrt(len(rows))
        chosen = [_largest(z, STRONG_Z, GENES_PER_SNP) for z in eqtl_z.T]
        first, last = self.layer.windows[self._genes].T[..., None]
        local = (first <= peaks) & (peaks < last) & (np.abs(eqtl_z) > STRONG_Z)
        chosen.append(np.flatnonzero(local.any(axis=1)))
        if self.overlaps:
            rows, most = self._shared_rows, max(SHORTLIST, int(SHORTLIST_SHARE * len(self._genes)))
            plain = correlations(values, rows, self._target[:, rows])[self._genes, 0]
            chosen.append(_largest(plain * np.sqrt(len(rows)), 3, SHORTLIST))
            chosen.append(_largest(expression_z, 2, most))
        return self._genes[np.unique(np.concatenate(chosen))]

    def candidates(
        self,
        genes: np.ndarray,
        scan: TargetScan,
        factors: np.ndarray,
        distant: np.ndarray,
        donors: list[Donor],
    ) -> list[Candidate]:
        """Those of `genes` that have instruments: local SNPs, the SNPs `distant`, or a donor's."""
        chosen = self._instruments(genes, factors, distant)
        donors = donors + [
            (self.layer.values[gene], each.snps[0])
            for gene, each in chosen.items()
            if each.local[0]
        ]
        inherited = self._inherited(np.setdiff1d(genes, list(chosen)), factors, donors)
        chosen, fellows = self._valid(chosen | inherited, genes, scan, factors)
        heirs = Counter(each.snps[0] for each in inherited.values())
        for gene in chosen.keys() & inherited:
            fellows[gene] = max(fellows[gene], heirs[chosen[gene].snps[0]] - 1)
        if not chosen:
            return []
        panel, rows = self.panel, self._eqtl_rows
        snps = np.unique(np.concatenate([each.snps for each in chosen.values()]))
        dosages, values = panel.genotypes(snps, rows), self._values(np.array(list(chosen)), rows)
        model = panel.covariate_model(rows, factors)
        x, weights = model.adjusted(dosages), np.zeros((len(chosen), len(snps)))
        for row, y, each in zip(weights, values, chosen.values(), strict=True):
            own = np.searchsorted(snps, each.snps)
            row[own] = np.linalg.solve(x[own] @ x[own].T, x[own] @ y)

        genetic = np.empty((len(chosen), len(scan.rows)))
        for row, slopes in zip(genetic, weights, strict=True):
            row[:] = slopes[slopes != 0] @ panel.genotypes(snps[slopes != 0], scan.rows)
        genetic = scan.model.whiten(genetic)
        squares, rest = np.vecdot(genetic, genetic), np.zeros_like(genetic)
        if self.overlaps:
            shared = np.searchsorted(rows, self._shared_rows)
            rest = scan.model.whiten(self._filled((values - weights @ dosages)[:, shared], scan))
            rest -= genetic * (np.vecdot(rest, genetic) / np.maximum(squares, 1e-12))[:, None]
        r2 = np.square(weights @ x).mean(axis=1)
        odds = min(EXPECTED_CAUSES / len(self._genes), MAX_PRIOR_ODDS) * r2 / (r2 + WEAK_R2)
        return [
            Candidate(gene, each, genetic[i], rest[i], odds[i] * each.certainty[0], fellows[gene])
            for i, (gene, each) in enumerate(chosen.items())
            if squares[i] > 1e-6
        ]

    def eqtl_z(self, genes: np.ndarray, snps: np.ndarray) -> tuple[np.ndarray, int]:
        """The z-scores of `genes` by `snps` given the covariates, and their degrees of freedom."""
        x, y = self._unit_snps(snps), self._unit_genes(genes)
        return y @ x.T * np.sqrt(self._plain.freedom), self._plain.freedom

    def _instruments(
        self, genes: np.ndarray, factors: np.ndarray, distant: np.ndarray
    ) -> dict[int, Instruments]:
        """Choose them given the target, or a gene that reacts to it would borrow its signals."""
        panel, rows = self.panel, self._eqtl_rows
        given = panel.covariate_model(rows, factors, self._target)
        chosen = choose_instruments(
            given.adjusted(self._values(genes, rows)),
            self.layer.windows[genes],
            distant,
            len(panel.codes),
            lambda snps: given.adjusted(panel.genotypes(snps, rows)),
            given.freedom,
        )
        return {int(genes[slot]): instruments for slot, instruments in chosen.items()}

    def _inherited(
        self, genes: np.ndarray, factors: np.ndarray, donors: list[Donor]
    ) -> dict[int, Instruments]:
        """Judge with and without the target: given it, two of its causes would seem linked."""
        if not donors or not len(genes):
            return {}
        rows, snps = self._eqtl_rows, np.array([snp for _, snp in donors])
        upstream = np.array([values[rows] for values, _ in donors], float)
        parts = self._values(genes, rows), upstream, self.panel.genotypes(snps, rows)
        models = [self.panel.covariate_model(rows, factors, *more) for more in ([], [self._target])]
        given = [[unit_rows(model.adjusted(part)) for part in parts] for model in models]
        found = inherit_instruments(given, snps, models[1].freedom)
        return {int(genes[slot]): instruments for slot, instruments in found.items()}

    def _valid(
        self,
        chosen: dict[int, Instruments],
        others: np.ndarray,
        scan: TargetScan,
        factors: np.ndarray,
    ) -> tuple[dict[int, Instruments], dict[int, int]]:
        """Drop the doubtful distant instruments. Also count each gene's fellows among `others`."""
        valid: dict[int, Instruments] = {}
        counts: dict[int, int] = {}
        if not chosen:
            return valid, counts
        sizes, rows = [len(each.snps) for each in chosen.values()], self._eqtl_rows
        genes = np.repeat(list(chosen), sizes)
        snps = np.concatenate([each.snps for each in chosen.values()])
        model = self.panel.covariate_model(rows, factors)
        x = unit_rows(model.adjusted(self.panel.genotypes(snps, rows)))
        on_gene = np.vecdot(x, unit_rows(model.adjusted(self._values(genes, rows))))
        on_target = scan.snp_z(snps) / np.sqrt(scan.model.freedom)
        # Steiger's rule: a SNP that acts through a gene explains more of it than of the target.
        upstream = np.abs(on_gene) > STEIGER_RATIO * np.abs(on_target)
        fellows, close = self._fellows(genes, snps, others)
        for (gene, each), end, size in zip(chosen.items(), np.cumsum(sizes), sizes, strict=True):
            own = slice(end - size, end)
            kept = each.local | upstream[own]
            if not kept.any():
                continue
            first = np.argmax(kept)
            kept[first + 1 :] &= (each.local | (fellows[own] == 0))[first + 1 :]
            valid[gene] = each.subset(kept)
            # A gene without a position that follows the SNP far more closely may be local to it.
            count = fellows if self.layer.windows[gene, 0] >= 0 else close
            counts[gene] = 0 if each.local[first] else int(count[own][first])
        return valid, counts

    def _fellows(
        self, genes: np.ndarray, snps: np.ndarray, others: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For pairs of gene and SNP, the fellows among `others`, and the close ones among them."""
        units = self._unit_genes(genes), self._unit_snps(snps), self._unit_genes(others)
        fellow, close = fellow_targets(*units, self._plain.freedom)
        first, last = self.layer.windows[others].T
        fellow &= (genes[:, None] != others) & ((snps[:, None] < first) | (last <= snps[:, None]))
        return fellow.sum(axis=1), np.sum(fellow & close, axis=1)

    def _values(self, genes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return mapped.take(self.layer.values, genes, rows).astype(float)

    def _unit_genes(self, genes: np.ndarray) -> np.ndarray:
        return unit_rows(self._plain.adjusted(self._values(genes, self._eqtl_rows)))

    def _unit_snps(self, snps: np.ndarray) -> np.ndarray:
        return unit_rows(self._plain.adjusted(self.panel.genotypes(snps, self._eqtl_rows)))

    def _filled(self, shared: np.ndarray, scan: TargetScan) -> np.ndarray:
        """Values in the shared samples as values in the scan's. The others get the mean."""
        if len(self._shared_rows) == len(scan.rows):
            return shared
        filled = np.zeros((len(shared), len(scan.rows)))
        slots = np.searchsorted(scan.rows, self._shared_rows)
        filled[:, slots] = self._shared_model.adjusted(shared)
        return filled


def _largest(z: np.ndarray, least: float, most: int) -> np.ndarray:
    above = np.flatnonzero(np.abs(z) > least)
    return above[np.argsort(-np.abs(z[above]), kind="stable")[:most]]
