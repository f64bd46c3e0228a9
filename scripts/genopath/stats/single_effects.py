"""A target as a sum of a few single effects, for each of which genes and SNPs compete.

The model reads only z-scores and correlations. Equation numbers are those of docs/causes.md.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

# An effect's prior is a mixture of normals, in residual SDs per SD of a gene or SNP.
EFFECT_SDS = np.array([0.12, 0.25, 0.5, 1.2])
EFFECT_WEIGHTS = np.array([0.2, 0.4, 0.37, 0.03])
# The share of a gene's non-genetic part that acts, the remainder being noise of the assay.
RELIABILITIES = np.array([0.4, 0.6, 0.8, 1.0])
NULL_SDS = np.array([1.0, 1.4, 2.0, 3.0, 5.0, 9.0])
NULL_PRIOR_GENES = np.array([8, 1, 0.5, 0.5, 0.5, 0.5])  # They keep the tails open.
MAX_EFFECTS = 20
MAX_SWEEPS = 5
COVERAGE = 0.95
# An effect is fitted if one of the likeliest features, with those in LD with it, has odds above 1.
LEADS_TRIED, CONTENDERS, LOCUS_R2 = 10, 100, 0.25


@dataclass(frozen=True)
class ZScores:
    """Variables' z-scores against the target, and unit rows whose products are their correlations.

    A z-score is r√n, for a correlation r in n samples. The rows may come from other samples.
    """

    z: np.ndarray
    roots: np.ndarray

    def given(self, fitted: np.ndarray) -> np.ndarray:
        """The z-scores less what `fitted`, a combination of roots, explains (equation 3)."""
        return self.z - self.roots @ fitted


@dataclass(frozen=True)
class EmpiricalNull:
    """The z-scores of genes that are no causes: normals of NULL_SDS, mixed by `weights`."""

    weights: np.ndarray

    @classmethod
    def of(cls, z: np.ndarray) -> "EmpiricalNull":
        """Fit all genes' z-scores by EM, with NULL_PRIOR_GENES added to the components."""
        likelihood = np.exp(_log_normal(np.clip(z, -50, 50)[:, None], NULL_SDS**2))
        weights = np.full(len(NULL_SDS), 1 / len(NULL_SDS))
        for _ in range(100):
            weights = weights * (likelihood.T @ (1 / (likelihood @ weights))) + NULL_PRIOR_GENES
            weights /= weights.sum()
        return cls(weights)

    def log_density(self, z: np.ndarray) -> np.ndarray:
        return _log_sum(np.log(self.weights) + _log_normal(z[..., None], NULL_SDS**2), -1)


@dataclass(frozen=True)
class GeneScores:
    """Genes, each split into the part that its instruments predict and the rest (equation 2).

    A length is a part's norm, in the gene's SDs, so an effect β adds β × length to its z-score.
    The rest has length zero where no sample has both the gene and the target.
    """

    genetic: ZScores
    rest: ZScores
    genetic_length: np.ndarray
    rest_length: np.ndarray
    log_prior: np.ndarray
    trust: np.ndarray  # the chance that a gene that fits an effect is no proxy for another
    null: EmpiricalNull


@dataclass(frozen=True)
class Borrowed:
    """For SNPs whose z-scores come from a GWAS, and whose roots from `people` others."""

    people: int
    length: float  # the z-score of an effect of one, as EFFECT_SDS measure it
    one_effect: bool  # where the roots do not fit the z-scores, so that none can be conditioned on


@dataclass(frozen=True)
class SingleEffect:
    """One effect. Features are numbered with the SNPs first, and then the genes."""

    lead: int
    probabilities: np.ndarray  # that each feature is this effect; the remainder is "no effect"

    def credible_set(self) -> np.ndarray:
        """The lead and the fewest other features that hold COVERAGE of the effect."""
        return np.union1d(credible_set(self.probabilities), [self.lead])


@dataclass(frozen=True)
class Posterior:
    """The effects, and for each gene its probability and its effect if it is a cause."""

    effects: list[SingleEffect]
    probability: np.ndarray
    effect: np.ndarray
    effect_se: np.ndarray


def credible_set(weights: np.ndarray) -> np.ndarray:
    """The positions of the fewest `weights` that hold COVERAGE of their sum."""
    order = np.argsort(-weights, kind="stable")
    return np.sort(order[: np.searchsorted(weights[order].cumsum(), COVERAGE * weights.sum()) + 1])


def snp_log_bayes_factors(z: np.ndarray, samples: float) -> np.ndarray:
    """For SNPs with z-scores r√n in n `samples` (equation 4)."""
    return _log_sum(_regression(z, np.sqrt([samples]), samples)[0], 1)


def fit_single_effects(
    snps: ZScores,
    snp_log_prior: np.ndarray,
    samples: float,
    genes: GeneScores | None = None,
    borrowed: Borrowed | None = None,
) -> Posterior:
    """Fit the effects one at a time, each given the others' leads, until no lead changes.

    Priors are log odds that a feature has an effect. `samples` is the target's degrees of freedom.
    """
    model = _Model(snps, snp_log_prior, samples, genes, borrowed)
    most = 1 if borrowed and borrowed.one_effect else MAX_EFFECTS
    leads: list[_Lead] = []
    for _ in range(MAX_SWEEPS):
        before = [lead.feature for lead in leads]
        for lead in leads.copy():
            leads.remove(lead)
            leads += model.odds(leads).best(leads)
        while len(leads) < most and (added := model.odds(leads).best(leads)):
            leads += added
        if before == [lead.feature for lead in leads]:
            break

    spare, first_gene = model.odds(leads), len(snps.z)
    effects, shares = [], [spare.gene_shares()]
    choices = [spare]
    for lead in leads:
        odds = model.odds([other for other in leads if other is not lead])
        if borrowed:  # The error that the lead adds takes nothing from any feature.
            spare = _Odds(model, np.sum([each.fitted for each in leads], axis=0), odds.sd)
        # Equation 7: a feature competes for this effect with the odds that the lead takes from it.
        top = max(odds.log_odds.max(), 0)
        lost = -np.expm1(np.minimum(spare.log_odds - odds.log_odds, 0)) if most > 1 else 1
        taken = np.exp(odds.log_odds - top) * lost
        probabilities = odds.screened(taken / (np.exp(-top) + taken.sum()))
        effects.append(SingleEffect(lead.feature, probabilities))
        shares.append(probabilities[first_gene:])
        choices.append(odds)
    where = np.argmax(shares, axis=0), np.arange(len(shares[0]))
    return Posterior(
        effects,
        (1 - np.prod(1 - np.array(shares), axis=0)) * (genes.trust if genes else 1),
        np.array([odds.effect for odds in choices])[where],
        np.array([odds.effect_se for odds in choices])[where],
    )


@dataclass(frozen=True, eq=False)
class _Lead:
    """A feature's fitted values, as a combination of roots, and their product with the target."""

    feature: int
    fitted: np.ndarray
    product: float


@dataclass(frozen=True)
class _Model:
    snps: ZScores
    snp_log_prior: np.ndarray
    samples: float
    genes: GeneScores | None
    borrowed: Borrowed | None

    def snp_regression(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        length = self.borrowed.length if self.borrowed else np.sqrt(self.samples)
        return _regression(z, np.array([length]), self.samples)

    def genetic_roots(self, features: np.ndarray) -> np.ndarray:
        """The roots of the SNPs, and of the genetic parts of the genes, among `features`."""
        genes = features - len(self.snps.z)
        roots = self.snps.roots[np.where(genes < 0, features, 0)]
        if self.genes:
            roots[genes >= 0] = self.genes.genetic.roots[genes[genes >= 0]]
        return roots

    def odds(self, leads: list[_Lead]) -> "_Odds":
        fitted = sum((lead.fitted for lead in leads), np.zeros(self.snps.roots.shape[1]))
        explained = 2 * sum(lead.product for lead in leads) - fitted @ fitted
        # A borrowed correlation is off by 1/√people, and so is each unit that is subtracted by it.
        ld_error = fitted @ fitted / self.borrowed.people if self.borrowed else 0
        variance = max(1 - explained / self.samples, 1e-4) + ld_error
        return _Odds(self, fitted, float(np.sqrt(variance)))


class _Odds:
    """Each feature's posterior odds of being one more effect, beyond those `fitted`."""

    def __init__(self, model: _Model, fitted: np.ndarray, residual_sd: float) -> None:
        self._model, self.sd = model, residual_sd
        self._snp_z = model.snps.given(fitted) / residual_sd
        self.log_odds = model.snp_log_prior + _log_sum(model.snp_regression(self._snp_z)[0], 1)
        self.effect: np.ndarray = np.empty(0)
        self.effect_se: np.ndarray = np.empty(0)
        if genes := model.genes:
            self._rest_z = genes.rest.given(fitted) / residual_sd
            gene_odds = self._weigh_genes(genes, genes.genetic.given(fitted) / residual_sd)
            self.log_odds = np.r_[self.log_odds, genes.log_prior + gene_odds]

    def _weigh_genes(self, genes: GeneScores, genetic_z: np.ndarray) -> np.ndarray:
        """Log Bayes factors (equation 6). Axes: gene, effect SD, reliability, null component."""
        parts = _regression(genetic_z, genes.genetic_length, self._model.samples)
        genetic, shrink, left = (part[..., None, None] for part in parts)
        unit = np.sqrt(left)
        mean = shrink * genetic_z[:, None, None, None] / unit
        rest_z = self._rest_z[:, None, None, None] / unit
        ratio = (genes.rest_length / genes.genetic_length)[:, None, None, None]
        ratio = ratio * RELIABILITIES[:, None]
        variance, gap = NULL_SDS**2 + ratio**2 * shrink, rest_z - ratio * mean
        joint = genetic - genes.null.log_density(rest_z) + np.log(genes.null.weights)
        joint = joint + _log_normal(gap, variance)

        axes, total = (1, 2, 3), _log_sum(joint, (1, 2, 3))
        weights = np.exp(joint - total[:, None, None, None])
        size = (mean + ratio * shrink * gap / variance) * unit
        first = np.sum(weights * size, axes)
        second = np.sum(weights * (size**2 + shrink * left * NULL_SDS**2 / variance), axes)
        self._rest_size = np.sum(weights * size * ratio, axes)
        self.effect = first * self.sd / genes.genetic_length
        self.effect_se = np.sqrt(second - first**2) * self.sd / genes.genetic_length
        return total - np.log(len(RELIABILITIES))

    def best(self, others: list[_Lead]) -> list[_Lead]:
        """The likeliest feature at its posterior mean, or none if no effect is likelier."""
        log_odds, snps, genes = self.log_odds.copy(), self._model.snps, self._model.genes
        log_odds[[lead.feature for lead in others]] = -1e300
        top = np.argsort(-log_odds, kind="stable")[:CONTENDERS]
        roots = self._model.genetic_roots(top)
        odds = np.exp(log_odds[top] - max(log_odds.max() - 500, 0))
        linked = (roots[:LEADS_TRIED] @ roots.T) ** 2 > LOCUS_R2
        loci = linked @ odds
        if not np.any(loci > 1):
            return []
        choice, shares = np.argmax(loci > 1), np.zeros(len(log_odds))
        shares[top] = odds * linked[choice] / (1 + loci[choice])
        shares = self.screened(shares)
        feature = int(np.argmax(shares))
        gene = feature - len(snps.z)
        if genes is None or gene < 0:
            z = self._snp_z[feature : feature + 1]
            log_factors, shrink, _ = self._model.snp_regression(z)
            terms = [(snps, feature, z[0] * self.sd * (softmax(log_factors) * shrink).sum())]
        else:
            terms = [(genes.genetic, gene, self.effect[gene] * genes.genetic_length[gene])]
            # Conditioning on a gene that is no cause would tie its own causes to the target.
            if genes.trust[gene] * shares[feature] > 0.5:
                terms.append((genes.rest, gene, self._rest_size[gene] * self.sd))
        fitted = np.sum([size * scores.roots[row] for scores, row, size in terms], axis=0)
        return [_Lead(feature, fitted, sum(size * scores.z[row] for scores, row, size in terms))]

    def gene_shares(self) -> np.ndarray:
        """Each gene's probability of being one more effect, against the features in LD with it."""
        odds, model = np.exp(np.minimum(self.log_odds, 50)), self._model
        own = odds[len(self._snp_z) :]
        total, likely = own.copy(), np.flatnonzero(own > 1e-3)
        if model.genes:
            parts = model.snps.roots, model.genes.genetic.roots
            r = np.hstack([parts[1][likely] @ part.T for part in parts])
            total[likely] = (r**2 > LOCUS_R2) @ odds
        return own / (1 + np.maximum(total, own))

    def screened(self, shares: np.ndarray) -> np.ndarray:
        """Features' shares of one effect, with genes' moved to the gene that explains the others.

        This is equation 8. It tells a cause from its targets, and from the genes upstream of it.
        """
        first_gene = len(self._snp_z)
        genes, rivals = self._model.genes, np.flatnonzero(shares[first_gene:] > 1e-3)
        if genes is None or len(rivals) < 2:
            return shares
        roots, z, samples = genes.rest.roots[rivals], self._rest_z[rivals], self._model.samples
        r, own = roots @ roots.T, z[:, None]
        spread = np.maximum((1 - r**2) * (1 - own**2 / samples), 1e-6)
        partial = genes.null.log_density((z - r * own) / np.sqrt(spread))
        gains = partial - genes.null.log_density(z)
        np.fill_diagonal(gains, 0)
        moved, before = shares.copy(), shares[first_gene + rivals]
        after = softmax(np.log(before) + gains @ before / before.max())
        moved[first_gene + rivals] = before.sum() * after
        return moved


def _regression(
    z: np.ndarray, length: np.ndarray, samples: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By variable and effect SD: weighted log Bayes factor, shrinkage and variance left."""
    prior = np.square(length[:, None] * EFFECT_SDS)
    shrink = prior / (1 + prior)
    left = 1 - shrink * np.minimum(z[:, None] ** 2 / samples, 1)
    return np.log(EFFECT_WEIGHTS) - 0.5 * (np.log1p(prior) + samples * np.log(left)), shrink, left


def _log_normal(z: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Up to a constant."""
    return -0.5 * (z**2 / variance + np.log(variance))


def _log_sum(logs: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """SciPy's logsumexp, at a fifth of its cost on small arrays."""
    top = logs.max(axis, keepdims=True)
    return np.log(np.exp(logs - top).sum(axis)) + top.squeeze(axis)
