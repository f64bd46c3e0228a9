import numpy as np
import pytest

from genopath.data.store import ALLELE
from genopath.stats.candidates import MiddleLayer
from genopath.stats.causes import cause_q_values, judge_genes
from genopath.stats.hidden_factors import hidden_factors
from genopath.stats.instruments import choose_instruments
from genopath.stats.signals import GenotypePanel

SAMPLES, SNPS, GENES = 600, 300, 60


class World:
    """Independent SNPs and genes. Gene g is local to the five SNPs from 5g, the first its eQTL."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        dosages = self.rng.binomial(2, 0.4, (SNPS, SAMPLES))
        self.codes, self.x = (dosages * ALLELE).astype(np.uint8), (dosages - 0.8) / np.sqrt(0.48)
        self.genes = 0.6 * self.x[::5] + 0.8 * self.noise(GENES)
        self.windows = 5 * np.arange(GENES)[:, None] + [0, 5]
        self.covariates = np.empty((0, SAMPLES))

    def noise(self, *rows):
        return self.rng.normal(size=(*rows, SAMPLES))

    def judge(self, y, measured=True, binary=False, target=None):
        measured = np.broadcast_to(measured, SAMPLES)
        values = self.genes / self.genes.std(axis=1, keepdims=True) * measured
        layer = MiddleLayer(
            values.astype(np.float32), measured, self.windows, self.covariates[:0], target
        )
        panel = GenotypePanel(self.codes, np.arange(SNPS) // 50, self.covariates, np.empty((0, 3)))
        verdicts, self.signals = judge_genes(panel, y, binary, [layer])
        self.verdicts = {verdict.gene: verdict for verdict in verdicts}
        return sorted(verdict.gene for verdict in verdicts if verdict.probability > 0.8)


@pytest.mark.parametrize("placed", [True, False])
def test_a_cause_is_told_from_a_decoy_a_reactive_gene_and_its_own_target(placed):
    w = World()
    w.windows[:] = w.windows if placed else -1
    y = 0.5 * w.genes[0] + 0.3 * w.x[5] + w.noise()
    w.genes[2] += y
    w.genes[3] += 0.7 * w.genes[0]
    assert w.judge(y) == [0]
    assert w.verdicts[1].probability < 0.25  # A very noisy assay of a cause would look alike.
    assert w.verdicts[2].probability < 0.05
    assert w.verdicts[3].probability < 0.25
    cause = w.verdicts[0]
    assert (cause.snp, cause.evidence) == (0, "genetic_and_expression")
    assert abs(cause.effect - 0.5) < 2.5 * cause.effect_se < 0.2
    assert [w.signals[number].lead for number in cause.shared] == [0]
    assert sorted(signal.lead for signal in w.signals) == [0, 5]


def test_a_gene_that_only_reacts_has_no_instrument():
    w = World()
    y = 0.6 * w.x[1] + w.noise()
    w.genes[0] = y + w.noise()
    assert w.judge(y) == []
    assert w.verdicts[0].evidence == "no_instrument"
    assert np.isnan(w.verdicts[0].probability)


def test_a_gene_that_is_all_but_its_genotype_is_listed_and_not_called():
    w = World()
    w.genes[0] = w.x[0] + 0.02 * w.noise()
    assert w.judge(0.5 * w.x[0] + w.noise()) == []
    assert list(w.verdicts[0].shared) == [0]


def test_two_probes_of_one_gene_share_the_probability():
    w = World()
    w.genes[1], w.windows[1] = w.genes[0], w.windows[0]
    w.judge(0.5 * w.genes[0] + w.noise())
    twins = np.array([w.verdicts[gene].probability for gene in (0, 1)])
    assert twins == pytest.approx(0.5, abs=0.01)
    assert cause_q_values(np.r_[np.ones(20), twins])[20:].min() > 0.4


def test_a_cause_carries_a_signal_for_each_of_its_eqtl():
    w = World()
    w.genes[0] += 0.6 * w.x[2]
    assert w.judge(0.6 * w.genes[0] + w.noise()) == [0]
    assert sorted(w.signals[number].lead for number in w.verdicts[0].shared) == [0, 2]


def test_the_last_gene_of_a_chain_is_the_direct_cause_by_a_distant_instrument():
    w = World()
    w.genes[30] = 0.8 * w.genes[0] + 0.6 * w.noise()
    assert w.judge(0.6 * w.genes[30] + w.noise()) == [30]
    assert w.verdicts[30].snp == 0


def test_a_link_between_genes_is_called_in_its_own_direction_only():
    w = World()
    w.genes[30] += 0.6 * w.genes[0]
    assert w.judge(w.genes[30], target=30) == [0]
    assert w.judge(w.genes[0], target=0) == []


def test_fellow_targets_of_an_unmeasured_cause_are_not_called():
    w = World()
    regulator = 0.7 * w.x[1] + 0.7 * w.noise()
    w.genes[30:34] = regulator + np.array([0.1, 0.5, 0.6, 0.7])[:, None] * w.noise(4)
    assert w.judge(regulator + 0.7 * w.noise()) == []
    assert w.verdicts[30].probability <= 0.25


def test_a_covariate_that_moves_a_gene_and_the_target_is_removed():
    w = World()
    w.covariates = w.noise(1)
    w.genes[0] += w.covariates[0]
    y = 0.3 * w.x[0] + w.covariates[0] + w.noise()
    assert w.judge(y) == []
    w.covariates = w.covariates[:0]
    assert w.judge(y) == [0]


def test_an_effect_on_cases_is_in_log_odds():
    w = World()
    cases = w.rng.logistic(w.genes[0]) > 0.5
    assert w.judge(cases.astype(float), binary=True) == [0]
    assert 0.6 < w.verdicts[0].effect < 1.2


@pytest.mark.parametrize(
    ("shared", "evidence"), [(0, "genetic_only"), (150, "genetic_and_expression")]
)
def test_expression_and_the_target_may_come_from_different_samples(shared, evidence):
    w, order = World(), np.arange(SAMPLES)
    y = np.where(order >= 250 - shared, 0.7 * w.genes[0] + w.noise(), np.nan)
    assert w.judge(y, measured=order < 250) == [0]
    assert w.verdicts[0].evidence == evidence


def test_targets_with_nothing_behind_them_seldom_have_a_cause():
    w = World()
    assert sum(bool(w.judge(w.noise())) for _ in range(20)) <= 2


def test_q_values_are_the_mean_error_of_the_calls_so_far():
    q = cause_q_values(np.array([0.9, np.nan, 1.0, 0.7, 0.9, 0.3]))
    assert q == pytest.approx([0.2 / 3, np.nan, 0, 0.5 / 4, 0.2 / 3, 0.7], nan_ok=True)
    assert cause_q_values(np.empty(0)).shape == (0,)


def test_instruments_are_those_of_forward_selection_by_least_squares():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(40, 200)) + rng.normal(size=200)
    gene = 1.2 * x[7] - 0.8 * x[20] + 0.5 * x[33] + rng.normal(size=200)
    found = choose_instruments(
        gene[None], np.array([[0, 25]]), np.array([33]), 40, x.__getitem__, 199
    )
    chosen = []
    for _ in range(3):
        errors = {
            snp: np.linalg.lstsq(np.c_[np.ones(200), x[[*chosen, snp]].T], gene)[1][0]
            for snp in {*range(25), 33} - {*chosen}
        }
        chosen.append(min(errors, key=errors.get))
    assert found[0].snps.tolist() == chosen
    assert found[0].local.tolist() == [snp < 25 for snp in chosen]


def test_hidden_factors_hold_a_confounder_but_not_the_target_that_genes_react_to():
    rng = np.random.default_rng(4)
    confounder, own = rng.normal(size=(2, 300))
    target = confounder + own
    genes = np.outer(rng.normal(0, 0.7, 400), confounder) + rng.normal(size=(400, 300))
    genes[:40] += np.outer(rng.normal(size=40), target)
    (factor,) = hidden_factors(genes, target)
    assert abs(np.corrcoef(factor, confounder)[0, 1]) > 0.99
