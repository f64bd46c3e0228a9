"""The kept edges of all links, with their effects, names and loci."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr

from genopath.data.store import map_positions
from genopath.network.batches import batches
from genopath.network.genome import Genome
from genopath.network.links import PHENOTYPE, SNP, Link, Node
from genopath.network.reach import Pools
from genopath.network.study import Study
from genopath.stats.association import Tests
from genopath.stats.local_fdr import local_fdr

ENDS = ["source_assay", "source", "target_assay", "target"]
COLUMNS = dict(zip(ENDS, [str, int, str, int], strict=True))
COLUMNS |= {"phenotype": int, "score": float, "q_value": float, "local_fdr": float}
LOCUS_COLUMNS = ["target", "lead", "snp", "r2", "chrom", "pos", "start", "end"]


def kept_edges(pools: Pools) -> pd.DataFrame:
    """COLUMNS, with a row for each edge and each phenotype whose pool kept it."""
    rows = [
        (link.source, edge["source"], link.target, edge["target"], phenotype, *values)
        for link, by_phenotype in pools.items()
        for phenotype, kept in by_phenotype.items()
        for edge, *values in zip(
            kept.edges, kept.scores, kept.q_values, local_fdr(kept.q_values), strict=True
        )
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def tested(study: Study, pairs: pd.DataFrame, by_sex: bool = False) -> pd.DataFrame:
    """`pairs`, which has the columns ENDS, with the test of each source alone on its target.

    With `by_sex`, each is also tested for an interaction with sex, where that is known.
    """
    distinct, parts = pairs[ENDS].drop_duplicates(), []
    columns = [*Tests._fields, *["sex_interaction_p"] * by_sex]
    for (source, target), some in distinct.groupby(["source_assay", "target_assay"]):
        wanted = {t: edges["source"].to_numpy() for t, edges in some.groupby("target")}
        for batch in batches(study, Link(source, target), wanted):
            ends = dict(zip(ENDS, (source, batch.sources, target, batch.target), strict=True))
            part = pd.DataFrame(ends | batch.tests._asdict())
            if by_sex and len(sex := study.array("sex")[:, batch.rows]):
                tests = [batch.association.interaction(x, sex[0]) for x in batch.features]
                part["sex_interaction_p"] = tests
            parts.append(part.reindex(columns=ENDS + columns))
    for name, gwas in study.gwas.items():
        target = study.store.phenotypes.names.index(name)
        own = distinct.query(
            "source_assay == @SNP & target_assay == @PHENOTYPE & target == @target"
        )
        z, effect = gwas.z[own["source"]], gwas.effect[own["source"]]
        error = np.abs(effect / np.where(z == 0, np.nan, z))
        part = own.assign(effect=effect, effect_se=error, p_value=2 * ndtr(-np.abs(z)))
        parts.append(part.reindex(columns=ENDS + columns))
    if not parts:
        return pairs.assign(**dict.fromkeys(columns, np.nan))
    return pairs.merge(pd.concat(parts), how="left", on=ENDS).set_index(pairs.index)


def edge_tables(
    genome: Genome,
    links: list[Link],
    edges: pd.DataFrame,
    min_r2: float | None,
    local_p: Mapping[Node, float],
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The tables of tested `edges` by name, and the table of their loci.

    `min_r2` joins SNPs in a locus. With None, only identical ones are joined. `local_p` has the
    p-values of genes' neighbourhoods.
    """
    distinct = (
        edges.drop(columns=["phenotype", "probability", "local_fdr"])
        .groupby(ENDS, sort=False)
        .min()
        .reset_index()
    )
    parts: dict[str, list[pd.DataFrame]] = {}
    loci = []
    stand_ins = [Link(SNP, PHENOTYPE), Link(SNP, ""), Link("", PHENOTYPE)]  # for empty tables
    for link in dict.fromkeys([*(Link(each.source, each.target) for each in links), *stand_ins]):
        mine = (distinct["source_assay"] == link.source) & (distinct["target_assay"] == link.target)
        table = distinct[mine].reset_index(drop=True)
        if link.source == SNP:
            table, members = _with_loci(genome, link, table, min_r2)
            loci += members
            if link.target != PHENOTYPE:
                p_values = [local_p.get((link.target, gene), np.nan) for gene in table["target"]]
                table["local_p"] = np.where(table["local"].fillna(False), p_values, np.nan)
        parts.setdefault(link.table, []).append(_named(genome, link, table))
    order = {"by": ["target", "score", "source"], "ascending": [True, False, True]}
    tables = {name: pd.concat(parts[name]).sort_values(**order) for name in parts}
    loci_table = pd.DataFrame(loci, columns=LOCUS_COLUMNS)
    return tables, loci_table.sort_values(["target", "lead"], kind="stable")


def _with_loci(
    genome: Genome, link: Link, edges: pd.DataFrame, min_r2: float | None
) -> tuple[pd.DataFrame, list[tuple]]:
    """SNP edges with their alleles and positions, and their loci. Earlier leads choose first."""
    snps = genome.snps(edges["source"])
    local, members = pd.array([None] * len(edges), "boolean"), []
    claimed: dict[int, set[str]] = {}
    for row, (source, target) in enumerate(zip(edges["source"], edges["target"], strict=True)):
        locus = genome.locus(source, min_r2, (link.target, target))
        if link.target != PHENOTYPE:
            local[row] = genome.local(locus, link.target, np.array([target]))[0]
        taken, name = claimed.setdefault(target, set()), genome.label(link.target, target)
        own = locus[~locus["snp"].isin(taken)].assign(pos=map_positions)
        span = own["pos"].min(), own["pos"].max()
        for member in own[["snp", "r2", "chrom", "pos"]].itertuples(index=False):
            members.append((name, snps["snp"].iloc[row], *member, *span))
        taken.update(locus["snp"])
    edges = edges.assign(
        effect=edges["effect"] * snps["sign"],
        **snps.drop(columns=["snp", "sign"]),
        **({} if link.target == PHENOTYPE else {"local": local}),
    )
    return edges, members


def _named(genome: Genome, link: Link, edges: pd.DataFrame) -> pd.DataFrame:
    ends = {"source": link.source, "target": link.target}
    features = {end: genome.features(assay).iloc[edges[end]] for end, assay in ends.items()}
    genes = [end for end, assay in ends.items() if assay not in (SNP, PHENOTYPE)]
    named = edges.drop(columns=["source_assay", "target_assay"])
    named = named.assign(**{end: features[end]["id"].array for end in ends})
    if len(genes) == 1:
        return named.assign(gene_symbol=features[genes[0]]["symbol"].array, layer=ends[genes[0]])
    for end in genes:
        named[f"{end}_symbol"], named[f"{end}_layer"] = features[end]["symbol"].array, ends[end]
    return named
