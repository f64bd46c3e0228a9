"""The tables of causes and of signals."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from genopath.network.causes import MAX_CANDIDATES
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Node
from genopath.network.ranking import Chain
from genopath.network.subnetwork import Subnetwork
from genopath.stats.study_wide import study_q_values

LISTED = 0.01  # the least probability of a gene that is on no path
CAUSE_COLUMNS = [
    *("phenotype", "layer", "gene", "probability", "q_value", "study_q_value"),
    *("effect", "effect_se", "snp", "evidence", "gene_symbol", "signal", "chain"),
]
SIGNAL_COLUMNS = [
    *("phenotype", "signal", "snp", "chrom", "pos", "start", "end", "p_value"),
    *("variance_explained", "candidates", "credible_set_size"),
    *("effect_allele", "other_allele", "effect_allele_frequency"),
]


def causes_table(
    genome: Genome, subnetworks: Mapping[int, Subnetwork], paths: Iterable[Chain]
) -> pd.DataFrame:
    """Each phenotype's likely causes and the genes on its `paths`, likeliest first."""
    listed = {(path.nodes[-1][1], gene) for path in paths for gene in path.nodes[1:-1]}
    for phenotype, subnetwork in subnetworks.items():
        causes = subnetwork.verdicts.causes
        listed |= {(phenotype, gene) for gene in causes if causes[gene].probability >= LISTED}
    rows = [_cause(genome, subnetworks[p], gene) for p, gene in sorted(listed) if p in subnetworks]
    table = pd.DataFrame(rows).reindex(columns=CAUSE_COLUMNS)
    judged = table.dropna(subset="q_value")
    table.loc[judged.index, "study_q_value"] = study_q_values(
        judged["q_value"].to_numpy(float), judged["phenotype"].factorize()[0], len(subnetworks)
    )
    return table.sort_values(["probability", "phenotype"], ascending=[False, True], kind="stable")


def _cause(genome: Genome, subnetwork: Subnetwork, gene: Node) -> dict[str, Any]:
    verdicts, feature = subnetwork.verdicts, genome.features(gene[0]).iloc[gene[1]]
    row = {"phenotype": genome.label(*verdicts.phenotype), "layer": gene[0], "gene": feature["id"]}
    row |= {"gene_symbol": feature["symbol"], "evidence": "no_instrument"}
    if not (cause := verdicts.causes.get(gene)):
        return row
    steps = [verdicts.direct[pair] for pair in pairwise(cause.chain)]
    effects, errors = np.array([(step.effect, step.effect_se) for step in steps]).T
    carried = [subnetwork.leads.get(snp, snp) for snp in verdicts.carried(gene)]
    return row | {
        "probability": round(cause.probability, 6),
        "q_value": cause.q_value,
        # The mean and deviation of a product of independent effects.
        "effect": effects.prod(),
        "effect_se": np.sqrt(np.prod(effects**2 + errors**2) - np.prod(effects**2)),
        "snp": genome.label(SNP, carried[0]),
        "evidence": max(step.evidence for step in steps),  # genetic_only, if any link is
        "signal": next(filter(None, map(subnetwork.signal, carried)), None),
        "chain": genome.chain(cause.chain),
    }


def signals_table(genome: Genome, subnetworks: Mapping[int, Subnetwork]) -> pd.DataFrame:
    """Each phenotype's independent signals, strongest first."""
    tables = [
        signals.assign(
            phenotype=genome.label(PHENOTYPE, phenotype),
            signal=signals.index + 1,
            credible_set_size=signals["credible_set"].map(len),
            candidates=[_candidates(genome, subnetwork, row) for row in signals.itertuples()],
            **genome.snps(signals["snp"]),
        )[SIGNAL_COLUMNS]
        for phenotype, subnetwork in subnetworks.items()
        if len(signals := subnetwork.signals)
    ]
    return pd.concat(tables) if tables else pd.DataFrame(columns=SIGNAL_COLUMNS)


def _candidates(genome: Genome, subnetwork: Subnetwork, signal: Any) -> str | None:
    """Called causes come first, including those that act through later genes."""
    verdicts = subnetwork.verdicts
    called = sorted(verdicts.called, key=lambda gene: (-verdicts.causes[gene].probability, gene))
    first = [gene for gene in called if subnetwork.carries(gene, signal.snp)]
    genes = list(dict.fromkeys([*first, *map(tuple, signal.candidates)]))[:MAX_CANDIDATES]
    return ",".join(genome.label(*gene) for gene in genes) or None
