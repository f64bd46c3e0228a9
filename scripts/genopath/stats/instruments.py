"""Choose genes' instruments: their independent eQTL, by forward selection given the target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from genopath.stats.loci import unit_rows

MAX_INSTRUMENTS = 4
BLOCK_CELLS = 2**20  # genotypes held as floats at a time
# Equation 9: the log Bayes factor z²/2 must exceed the log of the SNPs searched by these margins.
LOCAL_MARGIN = 1.5
UNPLACED_MARGIN = 2.5
DISTANT_MARGIN = 4.5
STRONG_Z = 4.0


@dataclass(frozen=True)
class Instruments:
    """One gene's eQTL, strongest first."""

    snps: np.ndarray
    local: np.ndarray  # whether each is in the gene's window
    certainty: np.ndarray  # the probability that each is an eQTL

    def subset(self, kept: np.ndarray) -> "Instruments":
        return Instruments(self.snps[kept], self.local[kept], self.certainty[kept])


def choose_instruments(
    genes: np.ndarray,
    windows: np.ndarray,
    distant: np.ndarray,
    all_snps: int,
    genotypes: Callable[[np.ndarray], np.ndarray],
    freedom: int,
) -> dict[int, Instruments]:
    """The instruments of each row of `genes` that has any.

    `genes` (genes by samples) and `genotypes(snps)` are residuals with `freedom` degrees of
    freedom. Gene g is tested on the SNPs `range(*windows[g])`, which start at -1 if it has no
    position, and on the SNPs `distant`, a choice from `all_snps`.
    """

    def units(rows: np.ndarray) -> np.ndarray:
        return unit_rows(rows).astype(np.float32)

    chosen, most = {}, max(BLOCK_CELLS // genes.shape[1], len(distant) // 2)
    distant_units = units(genotypes(distant))
    for block in _blocks(windows, most):
        first, last = windows[block].T
        own = np.setdiff1d(np.concatenate([*map(np.arange, first, last)]), distant)
        snps = np.r_[distant, own]
        local = (first[:, None] <= snps) & (snps < last[:, None])
        far = np.log(all_snps) + np.where(first < 0, UNPLACED_MARGIN, DISTANT_MARGIN)
        near = np.log(np.maximum(last - first, 10)) + LOCAL_MARGIN
        cost = np.where(np.isin(snps, distant), far[:, None], np.inf)
        cost = np.where(local, near[:, None], cost).astype(np.float32)
        x, y = np.vstack([distant_units, units(genotypes(own))]), units(genes[block])
        for gene, steps in _forward(x, y, cost, freedom).items():
            picks, log_odds = list(steps), list(steps.values())
            chosen[int(block[gene])] = Instruments(snps[picks], local[gene, picks], expit(log_odds))
    return dict(sorted(chosen.items()))


def inherit_instruments(
    given: list[list[np.ndarray]], snps: np.ndarray, freedom: int
) -> dict[int, Instruments]:
    """Instruments for genes that follow another gene, and so its eQTL (equation 12).

    Each of `given` is unit rows under one adjustment: of the genes, of the donors, and of the
    donors' instruments `snps`. The evidence must hold under every adjustment.
    """
    linked, log_factors = [], []
    for genes, donors, x in given:
        on_donor, on_gene = np.vecdot(x, donors), genes @ x.T
        products, spread = genes @ donors.T - on_donor * on_gene, np.maximum(1 - on_donor**2, 1e-6)
        linked.append(products**2 * freedom > STRONG_Z**2 * spread * (1 - on_gene**2))
        expected = on_donor * products / spread
        log_factors.append(freedom * expected * (on_gene - expected / 2))
    follows = np.all(linked, axis=0)
    log_odds = np.where(follows, np.min(log_factors, axis=0), -np.inf)
    log_odds -= np.log(1 + follows.sum(axis=1, keepdims=True))
    return {
        gene: Instruments(snps[[donor]], np.array([False]), expit(log_odds[gene, [donor]]))
        for gene, donor in enumerate(log_odds.argmax(axis=1))
        if log_odds[gene, donor] > 0
    }


def fellow_targets(
    genes: np.ndarray, snps: np.ndarray, others: np.ndarray, freedom: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of gene and SNP by `others`: whether the two share the SNP through one regulator.

    All are unit rows. A fellow follows the SNP, and also the gene's deviations from the SNP, by at
    least a third of the slope that one regulator would give (equation 11). The second result is
    whether the other's r² with the SNP is at least half of the gene's.
    """
    on_gene, on_other = np.vecdot(snps, genes)[:, None], snps @ others.T
    products, spread = genes @ others.T - on_gene * on_other, 1 - on_gene**2
    least = STRONG_Z**2 / freedom
    fellow = (on_other**2 > least) & (products**2 > least * spread * (1 - on_other**2))
    fellow &= products * on_gene * on_other > spread * on_other**2 / 3
    return fellow, on_other**2 > on_gene**2 / 2


def _blocks(windows: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Runs of genes, in genome order, whose windows cover about `most` SNPs together."""
    order = np.argsort(windows[:, 0], kind="stable")
    first, last = windows[order].T
    reached = np.maximum.accumulate(np.r_[0, last])[:-1]
    block = np.maximum(last - np.maximum(first, reached), 0).cumsum() // max(most, 1)
    for number in np.unique(block):
        yield order[block == number]


def _forward(
    x: np.ndarray, y: np.ndarray, cost: np.ndarray, freedom: int
) -> dict[int, dict[int, float]]:
    """For each row of `y`, the rows of `x` that repay their `cost`, with their log odds."""
    found: dict[int, dict[int, float]] = {}
    genes, products = np.arange(len(y)), y @ x.T
    y_left, x_left = np.ones((len(y), 1), np.float32), np.ones(cost.shape, np.float32)
    basis = np.empty((len(y), 0, x.shape[1]), np.float32)
    for step in range(MAX_INSTRUMENTS if len(x) else 0):
        # A SNP that the earlier ones all but predict adds only rounding error.
        r2 = np.square(products) / (np.where(x_left > 0.05, x_left, np.inf) * y_left)
        gains = -0.5 * (freedom - step - 1) * np.log1p(-np.minimum(r2, 0.999999)) - cost
        best, gain = gains.argmax(axis=1), gains.max(axis=1)
        for gene, snp, log_odds in zip(genes, best, gain, strict=True):
            if log_odds > 0:
                found.setdefault(int(gene), {})[int(snp)] = float(log_odds)
        genes, best, cost, products, x_left, y_left, basis = (
            each[gain > 0] for each in (genes, best, cost, products, x_left, y_left, basis)
        )
        new = x[best] - np.einsum("gk,gkn->gn", np.einsum("gkn,gn->gk", basis, x[best]), basis)
        new /= np.linalg.norm(new, axis=1, keepdims=True)
        on_x, on_y = new @ x.T, np.sum(new * y[genes], axis=1, keepdims=True)
        products, x_left = products - on_y * on_x, x_left - on_x**2
        y_left = np.maximum(y_left - on_y**2, 1e-4)
        basis = np.concatenate([basis, new[:, None]], axis=1)
    return found
