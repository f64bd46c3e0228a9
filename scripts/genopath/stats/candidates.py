"""The genes of one layer that may be causes of a target, as the model of causes reads them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from genopath.stats.hidden_factors import hidden_factors
from genopath.stats.instruments import Instruments, choose_instruments
from genopath.stats.loci import unit_rows
from genopath.stats.null_model import NullModel
from genopath.stats.signals import Panel, TargetScan, correlations

MIN_OVERLAP = 30  # degrees of freedom in the samples that have genotypes, the layer and the target
BACKGROUND_GENES = 4000  # evenly spaced, for the hidden factors
BLOCK_GENES = 4096
SHORTLIST = 200  # by each measure of association with the target
GENES_PER_SNP = 40
STRONG_Z = 4.0
EXPECTED_CAUSES = 10
MAX_PRIOR_ODDS = 0.02


@dataclass(frozen=True)
class MiddleLayer:
    """Genes by all samples, scaled, with the samples that have them."""

    values: np.ndarray
    measured: np.ndarray  # a flag per sample
    windows: np.ndarray  # per gene, the range of its local SNPs; -1, -1 if it has no position
    target: int | None = None  # the gene that is itself the target


@dataclass(frozen=True)
class Candidate:
    """A gene with instruments. Its two parts have an entry for each sample of the target."""

    gene: int
    instruments: Instruments
    genetic: np.ndarray
    rest: np.ndarray
    log_prior: float
    fellows: int  # the other genes that could equally stand for its unmeasured regulator


class LayerScan:
    """One layer against one target, which is NaN in the samples that lack it."""

    def __init__(self, panel: Panel, layer: MiddleLayer, target: np.ndarray) -> None:
        self.panel, self.layer = panel, layer
        self._eqtl_rows = np.flatnonzero(layer.measured[: panel.codes.shape[1]])
        self._shared_rows = self._eqtl_rows[~np.isnan(target[self._eqtl_rows])]
        self.overlaps = len(self._shared_rows) > MIN_OVERLAP + len(panel.covariates)
        self._target = np.zeros((1, len(target)))
        if self.overlaps:
            rows = self._shared_rows
            self._target[0, rows] = panel.covariate_model(rows).adjusted(target[rows])
        self._genes = np.flatnonzero(np.arange(len(layer.values)) != layer.target)

    def factors(self, signals: np.ndarray) -> np.ndarray:
        """Hidden factors by all samples, zero in those that lack the layer.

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
            return factors
        z = np.abs(correlations(self.panel.codes, rows, found)) * np.sqrt(model.freedom)
        for factor, values, scan in zip(factors, found, z.T, strict=True):
            strong = np.flatnonzero(scan > -ndtri(0.025 / len(scan)))
            strong = strong[np.argsort(-scan[strong], kind="stable")]
            qtl = strong[np.unique(self.panel.chromosomes[strong], return_index=True)[1]]
            x = model.adjusted(self.panel.genotypes(qtl, rows))
            factor[rows] = values - np.linalg.lstsq(x.T, values)[0] @ x
        return factors

    def expression_z(self, scan: TargetScan) -> np.ndarray:
        """The z-score of every gene but the target; none without samples that have both."""
        blocks = np.array_split(self._genes, len(self._genes) // BLOCK_GENES + 1)
        return np.concatenate(
            [
                scan.scores(self._whitened(self._values(block, self._shared_rows), scan)).z
                for block in (blocks if self.overlaps else [])
            ]
            or [np.empty(0)]
        )

    def shortlist(self, expression_z: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        """The genes that are associated with the target, or with one of its `peaks` (SNPs).

        No other gene could reach a probability worth reporting.
        """
        rows, values = self._eqtl_rows, self.layer.values
        probes = self.panel.covariate_model(rows).adjusted(self.panel.genotypes(peaks, rows))
        eqtl_z = correlations(values, rows, probes)[self._genes] * np.sqrt(len(rows))
        chosen = [_largest(z, STRONG_Z, GENES_PER_SNP) for z in eqtl_z.T]
        first, last = self.layer.windows[self._genes].T[..., None]
        local = (first <= peaks) & (peaks < last) & (np.abs(eqtl_z) > STRONG_Z)
        chosen.append(np.flatnonzero(local.any(axis=1)))
        if self.overlaps:
            rows = self._shared_rows
            plain = correlations(values, rows, self._target[:, rows])[self._genes, 0]
            chosen.append(_largest(plain * np.sqrt(len(rows)), 3, SHORTLIST))
            chosen.append(_largest(expression_z, 2, SHORTLIST))
        return self._genes[np.unique(np.concatenate(chosen))]

    def candidates(
        self, genes: np.ndarray, scan: TargetScan, factors: np.ndarray, distant: np.ndarray
    ) -> list[Candidate]:
        """Those of `genes` that have instruments, among their local SNPs and the SNPs `distant`."""
        panel, rows = self.panel, self._eqtl_rows
        given = panel.covariate_model(rows, factors, self._target)
        values = self._values(genes, rows)
        chosen = choose_instruments(
            given.adjusted(values),
            self.layer.windows[genes],
            distant,
            len(panel.codes),
            lambda snps: given.adjusted(panel.genotypes(snps, rows)),
            given.freedom,
        )
        model, plain = panel.covariate_model(rows, factors), panel.covariate_model(rows)
        adjusted, unit = model.adjusted(values), unit_rows(plain.adjusted(values))
        shared = np.searchsorted(rows, self._shared_rows)
        prior, found = min(EXPECTED_CAUSES / max(len(self._genes), 1), MAX_PRIOR_ODDS), []
        for slot, instruments in chosen.items():
            snps, dosages = instruments.snps, panel.genotypes(instruments.snps, rows)
            x = model.adjusted(dosages)
            # Steiger's rule: a SNP that acts through a gene explains more of it than of the target.
            on_gene = np.abs(unit_rows(x) @ unit_rows(adjusted[slot]))
            on_target = np.abs(scan.snp_scores(snps).z) / np.sqrt(scan.model.freedom)
            kept = instruments.local | (on_gene > on_target)
            if not kept.any():
                continue
            instruments = instruments.subset(kept)
            weights = np.linalg.lstsq(x[kept].T, adjusted[slot])[0]
            genetic = scan.model.whiten(weights @ panel.genotypes(snps[kept], scan.rows))
            rest = np.zeros(len(scan.rows))
            if self.overlaps:
                rest = self._whitened((values[slot] - weights @ dosages[kept])[shared], scan)
                rest -= genetic * (rest @ genetic) / max(genetic @ genetic, 1e-12)
            fellows = 0
            if not instruments.local[0]:
                first, last = self.layer.windows[genes].T
                others = (snps[kept][0] < first) | (last <= snps[kept][0])
                others[slot] = False
                lead = unit_rows(plain.adjusted(dosages[kept][0]))
                fellows = _fellows(lead, unit[slot], unit[others], plain.freedom)
            if genetic @ genetic > 1e-6:
                log_prior = np.log(prior * instruments.certainty[0])
                found.append(
                    Candidate(int(genes[slot]), instruments, genetic, rest, log_prior, fellows)
                )
        return found

    def eqtl_z(self, gene: int, snps: np.ndarray) -> tuple[np.ndarray, int]:
        """The z-scores of `snps` against `gene` given the covariates, and their sample size."""
        rows = self._eqtl_rows
        model = self.panel.covariate_model(rows)
        x = unit_rows(model.adjusted(self.panel.genotypes(snps, rows)))
        y = unit_rows(model.adjusted(self.layer.values[gene, rows].astype(float)))
        return x @ y * np.sqrt(model.freedom), model.freedom

    def _values(self, genes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.layer.values[genes][:, rows].astype(float)

    def _whitened(self, shared: np.ndarray, scan: TargetScan) -> np.ndarray:
        """Values in the shared samples, as the scan's model whitens them. Others get the mean."""
        if len(self._shared_rows) == len(scan.rows):
            return scan.model.whiten(shared)
        filled = np.zeros((*shared.shape[:-1], len(scan.rows)))
        filled[..., np.searchsorted(scan.rows, self._shared_rows)] = self._shared.adjusted(shared)
        return scan.model.whiten(filled)

    @cached_property
    def _shared(self) -> NullModel:
        return self.panel.covariate_model(self._shared_rows)


def _largest(z: np.ndarray, least: float, most: int) -> np.ndarray:
    above = np.flatnonzero(np.abs(z) > least)
    return above[np.argsort(-np.abs(z[above]), kind="stable")[:most]]


def _fellows(snp: np.ndarray, gene: np.ndarray, others: np.ndarray, freedom: int) -> int:
    """How many `others` share the SNP with `gene` through one regulator. All are unit rows.

    Such a gene follows the SNP, and also the gene's deviations from it, by at least a third of the
    slope that the SNP's effects on the two imply.
    """
    on_gene, on_others = snp @ gene, others @ snp
    rest = gene - on_gene * snp
    products = others @ rest
    z = products * np.sqrt(freedom / np.maximum((rest @ rest) * (1 - on_others**2), 1e-12))
    shares = products * on_gene * on_others > (rest @ rest) * on_others**2 / 3
    return int(np.sum(shares & (np.abs(z) > STRONG_Z) & (on_others**2 * freedom > STRONG_Z**2)))
