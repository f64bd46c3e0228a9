"""Groups of SNPs and of genes, for the penalties that select whole groups."""

from pathlib import Path

import numpy as np
import pandas as pd

from genopath.data.findings import Findings, InputFile
from genopath.data.genes import base_names
from genopath.errors import UserError
from genopath.formats.annotation import unversioned
from genopath.formats.genotypes import Genotypes
from genopath.formats.names import examples
from genopath.formats.pairs import read_groups


def listed_snp_groups(path: Path, genotypes: Genotypes, findings: Findings) -> pd.DataFrame:
    """An ID that several variants share stands for all of them."""
    snps = genotypes.variants["snp"]
    aliases = _aliases(snps, [snps, genotypes.given_names])
    return _listed(path, "snp", aliases, findings)


def listed_gene_groups(path: Path, measured: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Pathways may name the `measured` genes by ID or by symbol."""
    genes = measured["gene"]
    aliases = _aliases(genes, [base_names(genes), measured["symbol"]])
    return _listed(path, "gene", aliases, findings)


def snp_groups_from_genes(markers: pd.DataFrame, genes: pd.DataFrame, window: int) -> pd.DataFrame:
    """A SNP joins every gene that holds it, or else the nearest within `window` bases."""
    placed = genes.dropna(subset=["chrom", "start"]).sort_values("gene")
    by_chromosome = dict(list(placed.groupby("chrom")))
    pairs = [
        _on_one_chromosome(snps, by_chromosome[chrom], window)
        for chrom, snps in markers.dropna(subset="pos").groupby("chrom")
        if chrom in by_chromosome
    ]
    return memberships("snp", pd.concat(pairs) if pairs else None)


def memberships(member: str, pairs: pd.DataFrame | None = None) -> pd.DataFrame:
    """The stored form of (member, group) pairs: distinct, sorted, and perhaps none."""
    columns = [member, "group"]
    pairs = pd.DataFrame(pairs, columns=columns).astype("str").drop_duplicates()
    return pairs.sort_values(columns[::-1], ignore_index=True)


def _aliases(members: pd.Series, spellings: list[pd.Series]) -> pd.DataFrame:
    frames = [pd.DataFrame({"member": names, "name": members}) for names in spellings]
    return pd.concat(frames).dropna().drop_duplicates()


def _listed(path: Path, member: str, aliases: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    def is_known(names: pd.Series) -> pd.Series:
        return unversioned(names).isin(aliases["member"])

    pairs, form = read_groups(path, is_known)
    known, kind = is_known(pairs["member"]), {"snp": "SNP", "gene": "measured gene"}[member]
    if not known.any():
        raise UserError(
            f"{path} names no known {kind}: it has {examples(pairs['member'])}, and the cohort "
            f"has {examples(aliases['name'])}.\nUse the same names in both."
        )
    findings.files.append(InputFile(f"{member}_groups", path, form, len(pairs)))
    findings.drop(f"names in {path.name}", f"not a known {kind}", set(pairs["member"][~known]))
    pairs = pairs.assign(member=unversioned(pairs["member"])).merge(aliases, on="member")
    return memberships(member, pairs.rename(columns={"name": member}))


def _on_one_chromosome(snps: pd.DataFrame, genes: pd.DataFrame, window: int) -> pd.DataFrame:
    """`snps` are sorted by position, and `genes` by name, which settles ties."""
    pos = snps["pos"].to_numpy(np.int64)
    starts, ends = genes["start"].to_numpy(np.int64), genes["end"].to_numpy(np.int64)
    first, stop = np.searchsorted(pos, starts), np.searchsorted(pos, ends, "right")
    gene = np.repeat(np.arange(len(genes)), stop - first)
    snp = np.arange(len(gene)) + (stop - np.cumsum(stop - first))[gene]
    outside = np.setdiff1d(np.arange(len(pos)), snp)
    after, to_after = _next(starts, pos[outside])
    before, to_before = _next(-ends, -pos[outside])
    nearest = np.where(
        (to_before < to_after) | (to_before == to_after) & (before < after), before, after
    )
    near = np.minimum(to_before, to_after) <= window
    snp, gene = np.r_[snp, outside[near]], np.r_[gene, nearest[near]]
    return pd.DataFrame({"snp": snps["snp"].array[snp], "group": genes["gene"].array[gene]})


def _next(edges: np.ndarray, pos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each position, which of `edges` is the first beyond it, and how far."""
    order = np.argsort(edges, kind="stable")
    found = np.searchsorted(edges[order], pos)
    return np.append(order, -1)[found], np.append(edges[order], np.inf)[found] - pos
